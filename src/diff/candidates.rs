//! Picks, for each test, the few of the other side that are worth scoring. This keeps matching near linear.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::likeness::Profiles;
use super::matcher::{At, Couple, Matcher};
use super::surroundings::Surroundings;
use super::words::code;
use crate::model::Listed;

/// The candidates that one test puts forward.
const CANDIDATES: usize = 8;
/// A clue that more tests have than this points at none of them.
const MAX_HOLDERS: usize = 32;
/// How many values of a body's sketch serve as clues.
const BODY_CLUES: usize = 32;

/// Sorted, without repeats.
pub fn among<T: Listed>(
    matcher: &Matcher<'_, T>,
    open: &[At],
    profiles: &Profiles,
    around: &Surroundings,
) -> Vec<Couple> {
    let clues = |at: At| {
        let (home, profile) = (matcher.entries[at].home, profiles.get(at));
        let parts = profile.title.iter().chain(profile.body.iter().take(BODY_CLUES)).map(|(value, _)| *value);
        let places = around.bearings(at).iter().enumerate().map(code);
        parts.flat_map(move |value| [code(value), code((home, value))]).chain(places)
    };
    let (old, new) = open.split_at(open.partition_point(|at| matcher.entries[*at].side == 0));
    let proposals = |askers: &[At], others: &[At]| -> Vec<Couple> {
        let mut holders = FxHashMap::<u64, Vec<At>>::default();
        for (clue, at) in others.iter().flat_map(|at| clues(*at).map(move |clue| (clue, *at))) {
            let list = holders.entry(clue).or_default();
            if list.len() <= MAX_HOLDERS {
                list.push(at);
            }
        }
        let propose = |asker: &At| {
            let lists = clues(*asker).filter_map(|clue| holders.get(&clue)).filter(|list| list.len() <= MAX_HOLDERS);
            let asker = *asker;
            most_named(lists).into_iter().map(move |other| [asker.min(other), asker.max(other)])
        };
        askers.par_iter().flat_map_iter(propose).collect()
    };
    let (mut couples, more) = rayon::join(|| proposals(old, new), || proposals(new, old));
    couples.extend(more);
    couples.retain(|couple| !matcher.barred.contains(couple));
    couples.sort_unstable();
    couples.dedup();
    couples
}

/// The tests that these lists name most, where a shorter list counts for more.
fn most_named<'l>(lists: impl Iterator<Item = &'l Vec<At>>) -> Vec<At> {
    let mut votes = FxHashMap::<At, usize>::default();
    for list in lists {
        list.iter().for_each(|at| *votes.entry(*at).or_default() += MAX_HOLDERS / list.len());
    }
    let mut ranked: Vec<_> = votes.into_iter().map(|(at, votes)| (std::cmp::Reverse(votes), at)).collect();
    if ranked.len() > CANDIDATES {
        ranked.select_nth_unstable(CANDIDATES);
    }
    ranked.into_iter().take(CANDIDATES).map(|(_, at)| at).collect()
}
