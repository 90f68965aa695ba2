//! State that one test leaves for the next.
//!
//! The tests of a file share their modules. A test that reads a variable and never resets it sees
//! what earlier tests wrote there, so it also depends on the code that did the writing.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::components::{BATCH, Components, Roots, bits};
use crate::model::{FilePath, Graph, Unit};

/// A unit that writes a variable, or with no `writer` the variable itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Touch {
    variable: u32,
    writer: Option<u32>,
    resets: bool,
}

/// Within one file, the writers of one variable that tests have reached so far.
#[derive(Default)]
struct History {
    writers: rustc_hash::FxHashSet<u32>,
    /// The unit that groups all but `pending`. Each adds to the one before, so that their size stays linear.
    group: Option<u32>,
    pending: Vec<u32>,
}

/// Adds to each root the writers that earlier roots of its file reach. `own_files` has each root's file.
pub fn add_earlier_writers(graph: &mut Graph, own_files: &[FilePath]) {
    let mut is_variable = vec![false; graph.units.len()];
    graph.units.iter().flat_map(|unit| &unit.writes).for_each(|write| is_variable[write.variable as usize] = true);
    if !is_variable.contains(&true) {
        return;
    }
    let components = Components::of(graph, |members| {
        let touches = members.iter().flat_map(|&unit| {
            let writes = graph.units[unit as usize].writes.iter();
            let writes = writes.map(move |it| Touch { variable: it.variable, writer: Some(unit), resets: it.resets });
            writes.chain(is_variable[unit as usize].then_some(Touch { variable: unit, writer: None, resets: false }))
        });
        touches.collect::<Vec<_>>()
    });
    let batches: Vec<_> = graph.roots.par_chunks(BATCH).map(|roots| touched(&components, roots)).collect();
    let mut histories = FxHashMap::<(&FilePath, u32), History>::default();
    for ((touches, files), first) in batches.iter().zip(own_files.chunks(BATCH)).zip((0..).step_by(BATCH)) {
        let mut earlier = vec![vec![]; files.len()];
        for touches in touches.chunk_by(|(a, _), (b, _)| a.variable == b.variable) {
            let any = |is_wanted: fn(&Touch) -> bool| {
                touches.iter().filter(|(it, _)| is_wanted(it)).fold(0, |all, (_, by)| all | by)
            };
            let resetters = any(|touch| touch.resets);
            for bit in bits(any(|_| true)) {
                let history = histories.entry((&files[bit], touches[0].0.variable)).or_default();
                let own = touches.iter().filter(|(_, by)| by >> bit & 1 == 1).filter_map(|(touch, _)| touch.writer);
                let known_before = history.writers.len();
                let (known, new): (Vec<_>, Vec<_>) = own.partition(|writer| history.writers.contains(writer));
                if resetters >> bit & 1 == 0 && known.len() < known_before {
                    earlier[bit].extend(history.close(graph));
                }
                history.writers.extend(&new);
                history.pending.extend(new);
            }
        }
        for (root, groups) in (first..).zip(earlier).filter(|(_, groups)| !groups.is_empty()) {
            graph.roots[root] = add_group(graph, [graph.roots[root]].into_iter().chain(groups).collect());
        }
        histories.retain(|(file, _), _| Some(*file) == files.last());
    }
}

/// What a batch of roots touches, sorted by variable, each with the roots that do.
fn touched(components: &Components<Vec<Touch>>, roots: &[u32]) -> Vec<(Touch, Roots)> {
    let mut found = vec![];
    components.flow(roots, |touches, by| found.extend(touches.iter().map(|&touch| (touch, by))));
    found.sort_unstable();
    // One writer may both reset a variable and add to it.
    found.dedup_by(|later, first| {
        (later.0.variable, later.0.writer) == (first.0.variable, first.0.writer) && {
            first.0.resets |= later.0.resets;
            true
        }
    });
    found
}

impl History {
    /// The unit that groups all its writers.
    fn close(&mut self, graph: &mut Graph) -> Option<u32> {
        if !self.pending.is_empty() {
            self.group = Some(add_group(graph, self.pending.drain(..).chain(self.group).collect()));
        }
        self.group
    }
}

fn add_group(graph: &mut Graph, uses: Vec<u32>) -> u32 {
    graph.units.push(Unit::group(uses));
    graph.units.len() as u32 - 1
}
