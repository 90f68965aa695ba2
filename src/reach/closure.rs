//! From a graph to the set of units that each root reaches, and that set's hash.
//!
//! A set's hash is the sum of its members' hashes, so neither order nor route changes it.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::components::{BATCH, Components, Roots, bits};
use crate::model::{Dependencies, FilePath, Graph, Hash, Unfollowed};

/// For each of the graph's roots. `own_files` has the file of each, which is always listed.
pub fn dependencies(graph: &Graph, components: &Components, own_files: &[FilePath]) -> Vec<Dependencies> {
    let (files, unfollowed) = rayon::join(
        || Sets::of(graph.units.iter().filter_map(|unit| unit.file.as_ref()).chain(own_files)),
        || Sets::of(graph.units.iter().flat_map(|unit| &unit.unfollowed)),
    );
    let contents = components.merged(|members| {
        let mut content = Content::default();
        for unit in members.iter().map(|&unit| &graph.units[unit as usize]) {
            content.sum = content.sum.wrapping_add(unit.hash.map_or(0, |hash| hash.0));
            content.files.extend(unit.hash.and(unit.file.as_ref()).map(|file| files.rank(file)));
            content.unfollowed.extend(unit.unfollowed.iter().map(|place| unfollowed.rank(place)));
        }
        content.files.sort_unstable();
        content.files.dedup();
        content
    });
    let closure = Closure { components, contents, files, unfollowed };
    let batches = graph.roots.par_chunks(BATCH).zip(own_files.par_chunks(BATCH)).with_max_len(1);
    batches.flat_map_iter(|(roots, own_files)| closure.batch(roots, own_files)).collect()
}

/// What the units of one component add to a set.
#[derive(Default)]
struct Content {
    sum: u64,
    files: Vec<u32>,
    unfollowed: Vec<u32>,
}

struct Closure<'g> {
    components: &'g Components,
    contents: Vec<Content>,
    files: Sets<'g, FilePath>,
    unfollowed: Sets<'g, Unfollowed>,
}

impl Closure<'_> {
    fn batch(&self, roots: &[u32], own_files: &[FilePath]) -> Vec<Dependencies> {
        // Most components are reached by the same few groups of roots, so sums are kept by group.
        let mut sums = FxHashMap::<Roots, u64>::default();
        let (mut files, mut unfollowed) = (vec![0; self.files.sorted.len()], vec![0; self.unfollowed.sorted.len()]);
        for (bit, file) in own_files.iter().enumerate() {
            files[self.files.rank(file) as usize] |= 1 << bit;
        }
        self.components.flow(roots, &self.contents, |content, reached_by| {
            let sum = sums.entry(reached_by).or_default();
            *sum = sum.wrapping_add(content.sum);
            content.files.iter().for_each(|&file| files[file as usize] |= reached_by);
            content.unfollowed.iter().for_each(|&place| unfollowed[place as usize] |= reached_by);
        });
        let mut totals = [0_u64; BATCH];
        for (reached_by, sum) in sums {
            bits(reached_by).for_each(|bit| totals[bit] = totals[bit].wrapping_add(sum));
        }
        let sets = self.files.by_root(&files, roots.len()).zip(self.unfollowed.by_root(&unfollowed, roots.len()));
        let hashes = totals.map(|total| Hash::of(&total.to_le_bytes()));
        sets.zip(hashes).map(|((files, unfollowed), hash)| Dependencies { hash, files, unfollowed }).collect()
    }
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
    fn by_root(&self, reached: &[Roots], count: usize) -> impl Iterator<Item = Arc<[T]>> {
        let mut lists = vec![vec![]; count];
        for (rank, &reached_by) in (0..).zip(reached) {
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
        let graph = units::graph(roots.iter().copied(), describe);
        dependencies(&graph, &Components::of(&graph), &own_files)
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
