//! Matches the tests of two inventories and says what happened to each. It reads nothing else.

mod bodies;
mod candidates;
mod declared;
mod kinds;
mod likeness;
mod matcher;
mod moved_files;
mod names;
mod similar;
mod surroundings;
mod words;

use rayon::iter::Either;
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
    let mut matcher = Matcher::new([base, head]);
    let unreadable = [base, head].map(Side::unreadable_files);
    let mut warnings: Vec<_> = ["base", "head"].into_iter().zip(&unreadable).filter_map(unreadable_warning).collect();
    if hashes_comparable {
        warnings.extend(declared::pair(&mut matcher, [base, head]));
        pair_automatically(&mut matcher);
    } else {
        pair_by_id(&mut matcher);
    }

    let (mut changes, mut unknown) = (vec![], Sides::<Vec<&T>>::default());
    for entry in matcher.entries.iter().filter(|entry| entry.uncollected.is_none()) {
        let uncollected = entry.partner.and_then(|partner| matcher.entries[partner].uncollected);
        let is_unknown = entry.partner.is_none() && unreadable[1 - entry.side].contains(entry.test.path());
        match (entry.side, is_unknown) {
            _ if entry.partner.is_some() && uncollected.is_none() => {}
            (0, true) => unknown.before.push(entry.test),
            (_, true) => unknown.after.push(entry.test),
            (0, false) => changes.push(Change::Removed { before: entry.test, uncollected }),
            (_, false) => changes.push(Change::Added(entry.test)),
        }
    }
    let Matcher { entries, mut pairs, .. } = matcher;
    pairs.retain(|(couple, _)| couple.iter().all(|at| entries[*at].uncollected.is_none()));
    pairs.sort_unstable_by_key(|(couple, _)| *couple);
    let (changed, unchanged): (Vec<_>, Vec<_>) = pairs.into_par_iter().partition_map(|(couple, evidence)| {
        let [before, after] = couple.map(|at| entries[at].test);
        let changed = compare(before, after, evidence, hashes_comparable);
        changed.map_or(Either::Right((before, after)), |changed| Either::Left(Change::Matched(changed)))
    });
    changes.extend(changed);
    changes.par_sort_by_cached_key(|change| {
        let test = change.test();
        (test.path(), test.name(), test.id(), change.after().is_some())
    });
    let clones = Sides { before: clones(base.tests), after: clones(head.tests) };
    Diff { changes, unchanged, unknown, clones, hashes_comparable, warnings }
}

/// The steps that need no word from the author, from the strongest evidence to the weakest.
fn pair_automatically<T: Listed>(matcher: &mut Matcher<'_, T>) {
    names::pair(matcher, MatchedBy::Id);
    pair_by_id(matcher);
    if moved_files::rehome(matcher) {
        names::pair(matcher, MatchedBy::MovedFile);
    }
    bodies::pair(matcher);
    similar::pair(matcher);

    // What is left may still be in the source, where the runner passes over it.
    for side in [0, 1] {
        let mut left = matcher.unpaired();
        left.retain(|at| (matcher.entries[*at].side == side) == matcher.entries[*at].uncollected.is_some());
        matcher.pair_unique(&left, MatchedBy::Id, names::name);
        matcher.pair_unique(&left, MatchedBy::Title, |entry| Some((entry.home, words::of([entry.test.title()]))));
        matcher.pair_unique(&left, MatchedBy::BodyHash, bodies::telling_body);
        matcher.pair_unique(&left, MatchedBy::BodyHash, |entry| Some((entry.home, bodies::telling_body(entry)?)));
    }
}

fn pair_by_id<T: Listed>(matcher: &mut Matcher<'_, T>) {
    matcher.pair_unique(&matcher.open(), MatchedBy::Id, |entry| Some(entry.test.id()));
}

/// The change between two records of one test, if there is any.
fn compare<'a, T: Compared>(before: &'a T, after: &'a T, evidence: Match, with_hashes: bool) -> Option<Matched<'a, T>> {
    let mut changed_fields = before.changed_fields(after);
    changed_fields.retain(|field| with_hashes || !kinds::depends_on_hashing(field));
    changed_fields.sort_unstable();
    let kinds = kinds::of(&changed_fields, before.standing(), after.standing());
    kinds.iter().next().map(|_| Matched { before, after, kinds, evidence, changed_fields })
}

fn unreadable_warning((side, files): (&str, &FxHashSet<&str>)) -> Option<String> {
    let first = files.iter().min()?;
    let others = if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
    Some(format!("The {side} scan has errors in `{first}`{others}. Tests missing there are listed as unknown."))
}

fn clones<T: Listed>(tests: &[T]) -> Vec<Clones> {
    let mut bodies: Vec<_> = tests.iter().filter_map(|test| Some((test.body_hash()?, test.id()))).collect();
    bodies.sort_unstable();
    let groups = bodies.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
    groups.map(|group| Clones { body_hash: group[0].0, test_ids: group.iter().map(|(_, id)| *id).collect() }).collect()
}
