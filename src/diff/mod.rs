//! Matches the tests of two inventories and says what happened to each. It reads nothing else.

mod bodies;
mod candidates;
mod declared;
mod kinds;
mod likeness;
mod matcher;
mod moved_files;
mod names;
mod saved;
mod similar;
mod surroundings;
mod words;

use rayon::iter::Either;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::model::{
    Change, Clones, Diagnostic, Diff, Inventory, Kinds, LINKS_PATH, Link, Listed, Match, Matched, MatchedBy, Sides,
    Test, UNREADABLE_LINKS, contested_ids,
};
use crate::wire::fields::Compared;
use matcher::Matcher;
pub use saved::diff_saved;

/// What a diff reads of one inventory.
struct Side<'a, T> {
    tests: &'a [T],
    uncollected: Vec<&'a T>,
    links: &'a [Link],
    diagnostics: &'a [Diagnostic],
}

impl<T: Listed> Side<'_, T> {
    fn unreadable_files(&self) -> FxHashSet<&str> {
        self.diagnostics.iter().filter(|found| found.is_error).map(|found| &*found.file).collect()
    }

    /// `side` is `base` or `head`.
    fn warnings(&self, side: &str) -> Vec<String> {
        let unreadable = self.unreadable_files();
        let errors = unreadable.iter().min().map(|first| {
            let others =
                if unreadable.len() > 1 { format!(" and {} more", unreadable.len() - 1) } else { String::new() };
            format!("The {side} scan has errors in `{first}`{others}. Tests missing there are listed as unknown.")
        });
        let links = self.diagnostics.iter().find(|found| found.code == UNREADABLE_LINKS);
        let links = links.map(|_| format!("The {side}'s `{LINKS_PATH}` cannot be read, so its links are not used."));
        let ids = contested_ids(self.tests).into_iter().map(|(id, tests)| {
            format!("In the {side}, {} tests have the id `{id}`, so it matches none of them.", tests.len())
        });
        errors.into_iter().chain(links).chain(ids).collect()
    }
}

impl<'a> Side<'a, Test> {
    fn of(inventory: &'a Inventory) -> Self {
        Self {
            tests: &inventory.tests,
            uncollected: inventory.uncollected.iter().map(|uncollected| &uncollected.test).collect(),
            links: &inventory.links,
            diagnostics: &inventory.diagnostics,
        }
    }
}

pub fn diff<'a>(base: &'a Inventory, head: &'a Inventory) -> Diff<'a> {
    let sides = [&Side::of(base), &Side::of(head)];
    describe(sides, matched(sides), true)
}

/// Every matched test, before and after, when the change itself declares `links`.
pub fn pairs<'a>(base: &'a Inventory, head: &'a Inventory, links: &'a [Link]) -> Vec<([&'a Test; 2], Match)> {
    let sides = [&Side { links: &[], ..Side::of(base) }, &Side { links, ..Side::of(head) }];
    matched(sides).into_pairs()
}

/// What changed between two records of one test, if anything did.
pub fn kinds_between(before: &Test, after: &Test) -> Option<Kinds> {
    compare(before, after, MatchedBy::Id.into(), true).map(|changed| changed.kinds)
}

/// What the pairs that `matcher` made, and the tests that it left, amount to.
fn describe<'a, T: Compared>(
    [base, head]: [&Side<'a, T>; 2],
    matcher: Matcher<'a, T>,
    hashes_comparable: bool,
) -> Diff<'a, T> {
    let unreadable = [base, head].map(Side::unreadable_files);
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
    let (changed, unchanged): (Vec<_>, Vec<_>) =
        matcher.into_pairs().into_par_iter().partition_map(|([before, after], evidence)| {
            let changed = compare(before, after, evidence, hashes_comparable);
            changed.map_or(Either::Right((before, after)), |changed| Either::Left(Change::Matched(changed)))
        });
    changes.extend(changed);
    changes.par_sort_by_cached_key(|change| {
        let test = change.test();
        (test.path(), test.name(), test.id(), change.after().is_some())
    });
    let clones = Sides { before: clones(base.tests), after: clones(head.tests) };
    let warnings = [base.warnings("base"), head.warnings("head")].concat();
    Diff { changes, unchanged, unknown, clones, hashes_comparable, warnings }
}

/// Runs the steps, from the strongest evidence to the weakest.
fn matched<'a, T: Listed>(sides: [&Side<'a, T>; 2]) -> Matcher<'a, T> {
    let mut matcher = Matcher::new(sides);
    declared::pair(&mut matcher, sides.map(|side| side.links));
    names::pair(&mut matcher, MatchedBy::Id);
    pair_by_id(&mut matcher);
    if moved_files::rehome(&mut matcher) {
        names::pair(&mut matcher, MatchedBy::MovedFile);
    }
    names::part_reused(&mut matcher);
    bodies::pair(&mut matcher);
    similar::pair(&mut matcher);
    pair_with_uncollected(&mut matcher);
    matcher
}

/// What is left may still be in the source, where the runner passes over it.
fn pair_with_uncollected<T: Listed>(matcher: &mut Matcher<'_, T>) {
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

fn clones<T: Listed>(tests: &[T]) -> Vec<Clones> {
    let mut bodies: Vec<_> = tests.iter().filter_map(|test| Some((test.body_hash()?, test.id()))).collect();
    bodies.sort_unstable();
    let groups = bodies.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
    groups.map(|group| Clones { body_hash: group[0].0, test_ids: group.iter().map(|(_, id)| *id).collect() }).collect()
}
