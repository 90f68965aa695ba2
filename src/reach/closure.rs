//! From a graph to the set of units that each root reaches, and that set's hash.
//!
//! A set's hash is the sum of its members' hashes, so neither order nor route changes it. Cycles are
//! merged first. Then 64 roots at a time, one bit each, flow down through what is left.

use std::collections::BinaryHeap;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::model::{Dependencies, FilePath, Graph, Hash, Unfollowed};

/// One bit for each root of a batch.
type Roots = u64;
const BATCH: usize = Roots::BITS as usize;

/// For each of the graph's roots. `own_files` has the file of each, which is always listed.
pub fn dependencies(graph: &Graph, own_files: &[FilePath]) -> Vec<Dependencies> {
    let files = Sets::of(graph.units.iter().filter_map(|unit| unit.file.as_ref()).chain(own_files));
    let unfollowed = Sets::of(graph.units.iter().flat_map(|unit| &unit.unfollowed));
    let closure = Closure::new(graph, files, unfollowed);
    let batches = graph.roots.par_chunks(BATCH).zip(own_files.par_chunks(BATCH));
    batches.flat_map_iter(|(roots, own_files)| closure.batch(roots, own_files)).collect()
}

/// A cycle of units, or one unit that is in none.
#[derive(Default)]
struct Component {
    sum: u64,
    /// Always components with lower indexes.
    uses: Vec<u32>,
    files: Vec<u32>,
    unfollowed: Vec<u32>,
}

struct Closure<'g> {
    components: Vec<Component>,
    /// By unit.
    component_of: Vec<u32>,
    files: Sets<'g, FilePath>,
    unfollowed: Sets<'g, Unfollowed>,
}

impl<'g> Closure<'g> {
    fn new(graph: &Graph, files: Sets<'g, FilePath>, unfollowed: Sets<'g, Unfollowed>) -> Self {
        let cycles = cycles(graph);
        let mut component_of = vec![0; graph.units.len()];
        for (index, cycle) in cycles.iter().enumerate() {
            cycle.iter().for_each(|unit| component_of[unit.index()] = index as u32);
        }
        let merge = |(index, cycle): (usize, &Vec<petgraph::graph::NodeIndex>)| {
            let mut merged = Component::default();
            for unit in cycle.iter().map(|unit| &graph.units[unit.index()]) {
                merged.sum = merged.sum.wrapping_add(unit.hash.map_or(0, |hash| hash.0));
                let uses = unit.uses.iter().map(|&used| component_of[used as usize]);
                merged.uses.extend(uses.filter(|&used| used as usize != index));
                merged.files.extend(unit.hash.and(unit.file.as_ref()).map(|file| files.rank(file)));
                merged.unfollowed.extend(unit.unfollowed.iter().map(|place| unfollowed.rank(place)));
            }
            for list in [&mut merged.uses, &mut merged.files] {
                list.sort_unstable();
                list.dedup();
            }
            merged
        };
        let components = cycles.par_iter().enumerate().map(merge).collect();
        Self { components, component_of, files, unfollowed }
    }

    fn batch(&self, roots: &[u32], own_files: &[FilePath]) -> Vec<Dependencies> {
        // Most components are reached by the same few groups of roots, so sums are kept by group.
        let mut sums = FxHashMap::<Roots, u64>::default();
        let (mut files, mut unfollowed) = (FxHashMap::default(), FxHashMap::default());
        for (bit, file) in own_files.iter().enumerate() {
            *files.entry(self.files.rank(file)).or_default() |= 1 << bit;
        }
        self.flow(roots, |component, reached_by| {
            let sum = sums.entry(reached_by).or_default();
            *sum = sum.wrapping_add(component.sum);
            component.files.iter().for_each(|&file| *files.entry(file).or_default() |= reached_by);
            component.unfollowed.iter().for_each(|&place| *unfollowed.entry(place).or_default() |= reached_by);
        });
        let mut totals = [0_u64; BATCH];
        for (reached_by, sum) in sums {
            bits(reached_by).for_each(|bit| totals[bit] = totals[bit].wrapping_add(sum));
        }
        let sets = self.files.by_root(files, roots.len()).zip(self.unfollowed.by_root(unfollowed, roots.len()));
        let hashes = totals.map(|total| Hash::of(&total.to_le_bytes()));
        sets.zip(hashes).map(|((files, unfollowed), hash)| Dependencies { hash, files, unfollowed }).collect()
    }

    /// Visits each component that any of `roots` reaches once, with all the roots that do.
    fn flow(&self, roots: &[u32], mut visit: impl FnMut(&Component, Roots)) {
        let mut reached = FxHashMap::<u32, Roots>::default();
        for (bit, &root) in roots.iter().enumerate() {
            *reached.entry(self.component_of[root as usize]).or_default() |= 1 << bit;
        }
        let mut waiting: BinaryHeap<u32> = reached.keys().copied().collect();
        while let Some(index) = waiting.pop() {
            let (component, reached_by) = (&self.components[index as usize], reached[&index]);
            visit(component, reached_by);
            for &used in &component.uses {
                *reached.entry(used).or_insert_with(|| {
                    waiting.push(used);
                    0
                }) |= reached_by;
            }
        }
    }
}

/// The strongly connected components, each after all that it uses.
fn cycles(graph: &Graph) -> Vec<Vec<petgraph::graph::NodeIndex>> {
    let mut edges = petgraph::Graph::<(), ()>::with_capacity(graph.units.len(), 0);
    for _ in &graph.units {
        edges.add_node(());
    }
    for (index, unit) in graph.units.iter().enumerate() {
        edges.extend_with_edges(unit.uses.iter().map(|&used| (index as u32, used)));
    }
    // Unlike petgraph's Tarjan, this does not recurse.
    petgraph::algo::kosaraju_scc(&edges)
}

fn bits(mut roots: Roots) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (roots != 0).then(|| roots.trailing_zeros() as usize)?;
        roots &= roots - 1;
        Some(bit)
    })
}

/// Sorted sets of `T`, each kept once however many tests have it.
struct Sets<'g, T> {
    sorted: Vec<&'g T>,
    ranks: FxHashMap<&'g T, u32>,
    known: Mutex<FxHashMap<Vec<u32>, Arc<[T]>>>,
}

impl<'g, T: Clone + Ord + std::hash::Hash> Sets<'g, T> {
    fn of(items: impl Iterator<Item = &'g T>) -> Self {
        let mut ranks: FxHashMap<_, _> = items.map(|item| (item, 0)).collect();
        let mut sorted: Vec<_> = ranks.keys().copied().collect();
        sorted.sort_unstable();
        ranks.extend(sorted.iter().copied().zip(0..));
        Self { sorted, ranks, known: Mutex::default() }
    }

    fn rank(&self, item: &T) -> u32 {
        self.ranks[item]
    }

    /// The set of each of `count` roots, given the roots that reach each rank.
    fn by_root(&self, reached: FxHashMap<u32, Roots>, count: usize) -> impl Iterator<Item = Arc<[T]>> {
        let mut reached: Vec<_> = reached.into_iter().collect();
        reached.sort_unstable();
        let mut lists = vec![vec![]; count];
        for (rank, reached_by) in reached {
            bits(reached_by).for_each(|bit| lists[bit].push(rank));
        }
        lists.into_iter().map(|ranks| {
            let items = |ranks: &Vec<u32>| ranks.iter().map(|&rank| self.sorted[rank as usize].clone()).collect();
            self.known.lock().expect("no holder panics").entry(ranks).or_insert_with_key(items).clone()
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::lang::units;
    use crate::model::Unit;

    fn file(unit: usize) -> FilePath {
        format!("{}.ts", unit % 17).into()
    }

    fn own_hash(unit: usize) -> Hash {
        Hash::of(&unit.to_le_bytes())
    }

    fn dependencies_of(roots: &[usize], uses: impl Fn(usize) -> Vec<usize> + Sync) -> Vec<Dependencies> {
        let describe = |&unit: &usize| Unit::part(&file(unit), "", 1, own_hash(unit)).using(uses(unit));
        let own_files: Vec<_> = roots.iter().map(|&root| file(root)).collect();
        dependencies(&units::graph(roots.iter().copied(), describe), &own_files)
    }

    #[test]
    fn agrees_with_a_plain_search_in_any_order() {
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let count = random.usize(1..150);
            let uses: Vec<Vec<usize>> =
                (0..count).map(|_| (0..random.usize(..4)).map(|_| random.usize(..count)).collect()).collect();
            let mut roots: Vec<usize> = (0..count).collect();
            random.shuffle(&mut roots);
            for (&root, found) in roots.iter().zip(dependencies_of(&roots, |unit| uses[unit].clone())) {
                let (mut reached, mut waiting) = (BTreeSet::from([root]), vec![root]);
                while let Some(unit) = waiting.pop() {
                    waiting.extend(uses[unit].iter().filter(|&&used| reached.insert(used)));
                }
                let sum = reached.iter().fold(0_u64, |sum, &unit| sum.wrapping_add(own_hash(unit).0));
                let files: BTreeSet<_> = reached.into_iter().map(file).collect();
                assert_eq!(found.hash, Hash::of(&sum.to_le_bytes()), "seed {seed}");
                assert_eq!(found.files.to_vec(), Vec::from_iter(files), "seed {seed}");
            }
        }
    }

    #[test]
    fn a_long_cycle_has_one_hash_and_one_set_of_files() {
        let found = dependencies_of(&[0, 7], |unit| vec![(unit + 1) % 50_000]);
        assert_eq!(found[0].hash, found[1].hash);
        assert!(Arc::ptr_eq(&found[0].files, &found[1].files));
    }
}
