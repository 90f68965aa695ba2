//! A graph with each cycle merged into one component, through which 64 roots are followed at a time.

use rayon::prelude::*;

use crate::model::Graph;

/// One bit for each root of a batch.
pub type Roots = u64;
pub const BATCH: usize = Roots::BITS as usize;

pub struct Components<T> {
    /// Each with the components that it uses, which all stand before it.
    list: Vec<(T, Vec<u32>)>,
    /// By unit.
    component_of: Vec<u32>,
}

impl<T: Send> Components<T> {
    /// `merge` is given the units of each component.
    pub fn of(graph: &Graph, merge: impl Fn(&[u32]) -> T + Sync) -> Self {
        let cycles = cycles(graph);
        let mut component_of = vec![0; graph.units.len()];
        for (index, cycle) in (0..).zip(&cycles) {
            cycle.iter().for_each(|&unit| component_of[unit as usize] = index);
        }
        let component = |(index, cycle): (usize, &Vec<u32>)| {
            let uses = cycle.iter().flat_map(|&unit| &graph.units[unit as usize].uses);
            let mut uses: Vec<_> =
                uses.map(|&used| component_of[used as usize]).filter(|&it| it as usize != index).collect();
            uses.sort_unstable();
            uses.dedup();
            (merge(cycle), uses)
        };
        Self { list: cycles.par_iter().enumerate().map(component).collect(), component_of }
    }

    /// Visits each component that any of `roots` reaches once, with all the roots that do.
    pub fn flow(&self, roots: &[u32], mut visit: impl FnMut(&T, Roots)) {
        let mut reached: Vec<Roots> = vec![0; self.list.len()];
        for (bit, &root) in roots.iter().enumerate() {
            reached[self.component_of[root as usize] as usize] |= 1 << bit;
        }
        let mut end = reached.len();
        while let Some(index) = reached[..end].iter().rposition(|&roots| roots != 0) {
            let ((content, uses), reached_by) = (&self.list[index], reached[index]);
            visit(content, reached_by);
            uses.iter().for_each(|&used| reached[used as usize] |= reached_by);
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
