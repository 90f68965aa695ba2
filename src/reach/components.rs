//! A graph with each cycle merged into one component, through which 64 roots are followed at a time.

use rayon::prelude::*;

use crate::model::Graph;

/// One bit for each root of a batch.
pub type Roots = u64;
pub const BATCH: usize = Roots::BITS as usize;

#[derive(Default)]
pub struct Components {
    /// Each stands after all that it uses.
    list: Vec<Component>,
    /// By unit.
    component_of: Vec<u32>,
}

struct Component {
    members: Vec<u32>,
    uses: Vec<u32>,
}

impl Components {
    pub fn of(graph: &Graph) -> Self {
        let mut components = Self::default();
        components.add(graph, cycles(graph));
        components
    }

    /// Takes in the units that `graph` has gained, each of which uses only earlier ones.
    pub fn catch_up(&mut self, graph: &Graph) {
        self.add(graph, (self.component_of.len() as u32..graph.units.len() as u32).map(|unit| vec![unit]).collect());
    }

    fn add(&mut self, graph: &Graph, cycles: Vec<Vec<u32>>) {
        let Self { list, component_of } = self;
        component_of.resize(graph.units.len(), 0);
        for (index, cycle) in (list.len() as u32..).zip(&cycles) {
            cycle.iter().for_each(|&unit| component_of[unit as usize] = index);
        }
        list.par_extend(cycles.into_par_iter().map(|members| {
            let own = component_of[members[0] as usize];
            let uses = members.iter().flat_map(|&unit| &graph.units[unit as usize].uses);
            let mut uses: Vec<_> = uses.map(|&used| component_of[used as usize]).filter(|&it| it != own).collect();
            uses.sort_unstable();
            uses.dedup();
            Component { members, uses }
        }));
    }

    /// For each component, what `merge` makes of its units.
    pub fn merged<T: Send>(&self, merge: impl Fn(&[u32]) -> T + Sync) -> Vec<T> {
        self.list.par_iter().map(|component| merge(&component.members)).collect()
    }

    /// Visits what is `merged` of each component that any of `roots` reaches, once, with all the roots that do.
    pub fn flow<T>(&self, roots: &[u32], merged: &[T], mut visit: impl FnMut(&T, Roots)) {
        let mut reached: Vec<Roots> = vec![0; self.list.len()];
        for (bit, &root) in roots.iter().enumerate() {
            reached[self.component_of[root as usize] as usize] |= 1 << bit;
        }
        let mut end = reached.len();
        while let Some(index) = reached[..end].iter().rposition(|&roots| roots != 0) {
            let reached_by = reached[index];
            visit(&merged[index], reached_by);
            self.list[index].uses.iter().for_each(|&used| reached[used as usize] |= reached_by);
            end = index;
        }
    }
}

/// The strongly connected components, each after all that it uses.
fn cycles(graph: &Graph) -> Vec<Vec<u32>> {
    let mut edges = petgraph::Graph::<(), ()>::with_capacity(graph.units.len(), 0);
    for _ in &graph.units {
        edges.add_node(());
    }
    for (index, unit) in (0..).zip(&graph.units) {
        edges.extend_with_edges(unit.uses.iter().map(|&used| (index, used)));
    }
    // Unlike petgraph's Tarjan, this does not recurse.
    let cycles = petgraph::algo::kosaraju_scc(&edges).into_iter();
    cycles.map(|cycle| cycle.into_iter().map(|unit| unit.index() as u32).collect()).collect()
}

pub fn bits(mut roots: Roots) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (roots != 0).then(|| roots.trailing_zeros() as usize)?;
        roots &= roots - 1;
        Some(bit)
    })
}
