//! Matches the tests of two inventories and says what happened to each. It reads nothing else.

mod kinds;
mod matcher;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::model::{Change, Clones, Diagnostic, Diff, Inventory, Link, Listed, Match, Matched, MatchedBy, Sides};
use crate::wire::fields::Compared;
use matcher::Matcher;

/// What a diff reads of one inventory.
pub struct Side<'a, T> {
    pub tests: &'a [T],
    pub uncollected: Vec<&'a T>,
    pub links: &'a [Link],
    pub diagnostics: &'a [Diagnostic],
}

impl<T: Listed> Side<'_, T> {
    fn unreadable_files(&self) -> FxHashSet<&str> {
        self.diagnostics.iter().filter(|found| found.is_error).map(|found| &*found.file).collect()
    }
}

pub fn diff<'a>(base: &'a Inventory, head: &'a Inventory) -> Diff<'a> {
    let side = |inventory: &'a Inventory| Side {
        tests: &inventory.tests,
        uncollected: inventory.uncollected.iter().map(|uncollected| &uncollected.test).collect(),
        links: &inventory.links,
        diagnostics: &inventory.diagnostics,
    };
    diff_sides(&side(base), &side(head), true)
}

pub fn diff_sides<'a, T: Compared>(base: &Side<'a, T>, head: &Side<'a, T>, hashes_comparable: bool) -> Diff<'a, T> {
    let mut matcher = Matcher::new(base, head);
    matcher.pair_unique(MatchedBy::Id, |test| Some(test.id()));
    if hashes_comparable {
        matcher.pair_unique(MatchedBy::BodyHash, |test| test.body_hash().filter(|_| !test.has_trivial_body()));
    }
    let outcome = matcher.finish();

    let (changed, unchanged): (Vec<_>, Vec<_>) =
        outcome.pairs.into_par_iter().partition_map(|(before, after, evidence)| {
            match compare(before, after, evidence, hashes_comparable) {
                Some(pair) => rayon::iter::Either::Left(Change::Matched(pair)),
                None => rayon::iter::Either::Right((before, after)),
            }
        });
    let (unread_before, unread_after) = (base.unreadable_files(), head.unreadable_files());
    let (mut changes, mut unknown) = (changed, Sides::<Vec<&T>>::default());
    for (before, uncollected) in outcome.gone {
        if uncollected.is_none() && unread_after.contains(before.path()) {
            unknown.before.push(before);
        } else {
            changes.push(Change::Removed { before, uncollected });
        }
    }
    for after in outcome.new {
        if unread_before.contains(after.path()) {
            unknown.after.push(after);
        } else {
            changes.push(Change::Added(after));
        }
    }
    changes.par_sort_by_cached_key(|change| {
        let test = change.test();
        (test.path(), test.name(), test.id(), change.after().is_some())
    });
    let warnings = [("base", unread_before), ("head", unread_after)].into_iter().filter_map(unreadable_warning);
    Diff {
        changes,
        unchanged,
        unknown,
        clones: Sides { before: clones(base.tests), after: clones(head.tests) },
        hashes_comparable,
        warnings: warnings.collect(),
    }
}

/// The change between two records of one test, if there is any.
pub fn compare<'a, T: Compared>(
    before: &'a T,
    after: &'a T,
    evidence: Match,
    with_hashes: bool,
) -> Option<Matched<'a, T>> {
    let mut changed_fields = before.changed_fields(after);
    changed_fields.retain(|field| with_hashes || !kinds::depends_on_hashing(field));
    changed_fields.sort_unstable();
    let kinds = kinds::of(&changed_fields, before.standing(), after.standing());
    kinds.iter().next().map(|_| Matched { before, after, kinds, evidence, changed_fields })
}

fn unreadable_warning((side, files): (&str, FxHashSet<&str>)) -> Option<String> {
    let first = files.iter().min()?;
    let others = if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
    Some(format!("The {side} scan has errors in {first}{others}. Tests missing there are listed as unknown."))
}

fn clones<T: Listed>(tests: &[T]) -> Vec<Clones> {
    let mut bodies: Vec<_> = tests.iter().filter_map(|test| Some((test.body_hash()?, test.id()))).collect();
    bodies.sort_unstable();
    let groups = bodies.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
    groups.map(|group| Clones { body_hash: group[0].0, test_ids: group.iter().map(|(_, id)| *id).collect() }).collect()
}
