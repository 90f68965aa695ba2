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
pub fn add_earlier_writers(graph: &mut Graph, components: &Components, own_files: &[FilePath]) {
    let mut is_variable = vec![false; graph.units.len()];
    graph.units.iter().flat_map(|unit| &unit.writes).for_each(|write| is_variable[write.variable as usize] = true);
    if !is_variable.contains(&true) {
        return;
    }
    let touches = components.merged(|members| {
        let touches = members.iter().flat_map(|&unit| {
            let writes = graph.units[unit as usize].writes.iter();
            let writes = writes.map(move |it| Touch { variable: it.variable, writer: Some(unit), resets: it.resets });
            writes.chain(is_variable[unit as usize].then_some(Touch { variable: unit, writer: None, resets: false }))
        });
        touches.collect::<Vec<_>>()
    });
    let batches = graph.roots.par_chunks(BATCH).with_max_len(1);
    let batches: Vec<_> = batches.map(|roots| touched(components, &touches, roots)).collect();
    // By variable, for the file that the last batch ended in.
    let mut histories = FxHashMap::<u32, History>::default();
    for ((touches, files), first) in batches.iter().zip(own_files.chunks(BATCH)).zip((0..).step_by(BATCH)) {
        let (mut earlier, mut start) = (vec![vec![]; files.len()], 0);
        for tests in files.chunk_by(|a, b| a == b) {
            let of_file = Roots::MAX >> (BATCH - tests.len()) << start;
            start += tests.len();
            let goes_on = own_files.get(first + start) == Some(&tests[0]);
            if tests.len() == 1 && !goes_on && histories.is_empty() {
                continue;
            }
            for touches in touches.chunk_by(|(a, _), (b, _)| a.variable == b.variable) {
                let (variable, touchers) = (touches[0].0.variable, roots_that(touches, |_| true) & of_file);
                // Mostly every test of a file reaches the same writers, and so has none to learn of.
                let are_alike = || touches.iter().all(|(_, by)| by & of_file == 0 || by & of_file == touchers);
                if touchers != 0 && (goes_on || histories.contains_key(&variable) || !are_alike()) {
                    histories.entry(variable).or_default().follow(touches, touchers, graph, &mut earlier);
                }
            }
            if !goes_on {
                histories.clear();
            }
        }
        for (root, groups) in (first..).zip(earlier).filter(|(_, groups)| !groups.is_empty()) {
            graph.roots[root] = add_group(graph, [graph.roots[root]].into_iter().chain(groups).collect());
        }
    }
}

/// What a batch of roots touches, sorted by variable, each with the roots that do.
fn touched(components: &Components, touches: &[Vec<Touch>], roots: &[u32]) -> Vec<(Touch, Roots)> {
    let mut found = vec![];
    components.flow(roots, touches, |touches, by| found.extend(touches.iter().map(|&touch| (touch, by))));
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

fn roots_that(touches: &[(Touch, Roots)], is_wanted: fn(&Touch) -> bool) -> Roots {
    touches.iter().filter(|(touch, _)| is_wanted(touch)).fold(0, |all, (_, by)| all | by)
}

impl History {
    /// Takes each of `touchers` in turn, and adds to its `earlier` the writers that it does not reach itself.
    fn follow(&mut self, touches: &[(Touch, Roots)], touchers: Roots, graph: &mut Graph, earlier: &mut [Vec<u32>]) {
        let resetters = roots_that(touches, |touch| touch.resets);
        let mut writers: Vec<_> = (touches.iter().filter(|(_, by)| by & touchers != 0))
            .filter_map(|(touch, by)| Some((touch.writer?, by)))
            .map(|(writer, by)| (writer, by, self.writers.contains(&writer)))
            .collect();
        for bit in bits(touchers) {
            let is_own = |by: &Roots| by >> bit & 1 == 1;
            let known = writers.iter().filter(|(_, by, is_known)| *is_known && is_own(by)).count();
            if !is_own(&resetters) && known < self.writers.len() {
                earlier[bit].extend(self.close(graph));
            }
            for (writer, _, is_known) in writers.iter_mut().filter(|(_, by, is_known)| !is_known && is_own(by)) {
                *is_known = self.writers.insert(*writer);
                self.pending.push(*writer);
            }
        }
    }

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
