//! Pairs the tests that keep their name.

use rustc_hash::FxHashSet;

use super::bodies::telling_body;
use super::matcher::{At, Couple, Entry, Group, Matcher, favourites, only_couple};
use crate::model::{Listed, MatchedBy};

/// How far the likeness of one namesake must be ahead of the next.
const LEAD: f32 = 0.05;
/// Below this likeness, two bodies under one name may be two tests.
const UNLIKE: f32 = 0.5;

pub fn name<'a, T: Listed>(entry: &Entry<'a, T>) -> Option<(usize, &'a [String], &'a str)> {
    Some((entry.home, entry.test.suites(), entry.test.title()))
}

pub fn pair<T: Listed>(matcher: &mut Matcher<'_, T>, by: MatchedBy) {
    for group in matcher.groups(&matcher.unpaired(), name) {
        // A declaration that is passed over counts here only when a namesake shadows it.
        if !group.iter().all(|side| side.iter().any(|at| matcher.entries[*at].uncollected.is_none())) {
            continue;
        }
        match only_couple(&group) {
            Some(couple) => matcher.pair(couple, by),
            None => pair_namesakes(matcher, &group.concat(), by),
        }
    }
}

/// Parts the unlike tests that only a name joins, when the body of either is in the same file under
/// a name without a partner: that test was renamed, and its name went to another.
pub fn part_reused<T: Listed>(matcher: &mut Matcher<'_, T>) {
    let body = |at: At, side: usize| Some((side, matcher.entries[at].home, telling_body(&matcher.entries[at])?));
    let unclaimed: FxHashSet<_> =
        matcher.open().into_iter().filter_map(|at| body(at, matcher.entries[at].side)).collect();
    let lives_on = |at: At, side: usize| {
        let is_unclaimed = |side| body(at, side).is_some_and(|body| unclaimed.contains(&body));
        is_unclaimed(1 - side) && !is_unclaimed(side)
    };
    let is_reused = |couple: &Couple| {
        (lives_on(couple[0], 0) || lives_on(couple[1], 1))
            && matcher.body_likeness(*couple).is_some_and(|likeness| likeness < UNLIKE)
    };
    let by_name = matcher.pairs.iter().filter(|(_, evidence)| evidence.by == MatchedBy::Id);
    let reused: Vec<_> = by_name.map(|(couple, _)| *couple).filter(is_reused).collect();
    matcher.dissolve(&reused);
}

/// An id holds a test's rank among its namesakes, which shifts when one is deleted, so bodies come first.
fn pair_namesakes<T: Listed>(matcher: &mut Matcher<'_, T>, namesakes: &[At], by: MatchedBy) {
    let is_collected = |entry: &Entry<'_, T>| entry.uncollected.is_none();
    let twins = matcher.groups(namesakes, |entry| {
        Some((entry.test.body_hash(), is_collected(entry), entry.test.standing(), entry.test.cases()))
    });
    pair_in_order(matcher, twins, by);
    let twins = matcher.groups(namesakes, |entry| Some((entry.test.body_hash(), is_collected(entry))));
    pair_in_order(matcher, twins, by);
    let twins = matcher.groups(namesakes, |entry| Some(entry.test.body_hash()));
    pair_in_order(matcher, twins, by);

    for rest in matcher.groups(namesakes, |_| Some(())) {
        let scored: Vec<_> =
            matcher.couples(&rest).filter_map(|couple| Some((couple, matcher.body_likeness(couple)?))).collect();
        for favourite in favourites(&scored).into_iter().filter(|favourite| favourite.lead >= LEAD) {
            matcher.pair(favourite.couple, by);
        }
    }
    let mut rest = matcher.groups(namesakes, |entry| is_collected(entry).then_some(()));
    rest.retain(|[old, new]| old.len() == new.len());
    pair_in_order(matcher, rest, by);
}

fn pair_in_order<T: Listed>(matcher: &mut Matcher<'_, T>, groups: Vec<Group>, by: MatchedBy) {
    for [old, new] in groups {
        old.into_iter().zip(new).for_each(|(old, new)| matcher.pair([old, new], by));
    }
}
