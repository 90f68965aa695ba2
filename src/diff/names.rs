//! Pairs the tests that keep their name.

use super::matcher::{At, Entry, Group, Matcher, favourites, only_couple};
use crate::model::{Listed, MatchedBy};

/// How far the likeness of one namesake must be ahead of the next.
const LEAD: f32 = 0.05;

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
        let likeness = |[old, new]: [At; 2]| Some(matcher.test(old).sketch()?.likeness(&*matcher.test(new).sketch()?));
        let scored: Vec<_> = matcher.couples(&rest).filter_map(|couple| Some((couple, likeness(couple)?))).collect();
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
