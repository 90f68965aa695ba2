//! The chain from a test to the code that changed.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Chain, Graph, Hash, Hop};

/// A shortest chain from a test's root to a unit that it reaches on one side only.
pub fn chain(base: (&Graph, u32), head: (&Graph, u32)) -> Option<Chain> {
    let (base, head) = (Walk::from(base), Walk::from(head));
    let (in_base, in_head) = (base.hashes(), head.hashes());
    // Code explains more than the links that lead to it.
    let attempts = [false, true].into_iter().flat_map(|is_link| [(is_link, false), (is_link, true)]);
    attempts.into_iter().find_map(|(is_link, is_in_base)| {
        let (walk, other) = if is_in_base { (&base, &in_head) } else { (&head, &in_base) };
        let end = walk.order.iter().copied().find(|&unit| {
            let unit = &walk.graph.units[unit as usize];
            unit.is_link == is_link && unit.hash.is_some_and(|hash| !other.contains(&hash))
        })?;
        Some(Chain { hops: walk.hops_to(end), is_in_base })
    })
}

/// All that one root reaches, nearest first.
struct Walk<'g> {
    graph: &'g Graph,
    order: Vec<u32>,
    reached_from: FxHashMap<u32, Option<u32>>,
}

impl<'g> Walk<'g> {
    fn from((graph, root): (&'g Graph, u32)) -> Self {
        let (mut order, mut reached_from) = (vec![root], FxHashMap::from_iter([(root, None)]));
        let mut next = 0;
        while let Some(&unit) = order.get(next) {
            for &used in &graph.units[unit as usize].uses {
                if let Entry::Vacant(entry) = reached_from.entry(used) {
                    entry.insert(Some(unit));
                    order.push(used);
                }
            }
            next += 1;
        }
        Self { graph, order, reached_from }
    }

    fn hashes(&self) -> FxHashSet<Hash> {
        self.order.iter().filter_map(|&unit| self.graph.units[unit as usize].hash).collect()
    }

    fn hops_to(&self, end: u32) -> Vec<Hop> {
        let backwards = std::iter::successors(Some(end), |unit| self.reached_from[unit]);
        let shown = backwards.map(|index| (index, &self.graph.units[index as usize])).filter_map(|(index, unit)| {
            let file = unit.file.clone().filter(|_| index == end || !unit.is_link)?;
            Some(Hop { file, line: unit.line, name: unit.name.clone() })
        });
        let mut hops: Vec<_> = shown.collect();
        hops.reverse();
        hops.dedup();
        hops
    }
}
