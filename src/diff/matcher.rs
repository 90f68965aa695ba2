//! Who is paired with whom so far, and the ways in which a step may add pairs.
//!
//! Nothing here tells the base from the head, so swapping the sides mirrors the result.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Side;
use crate::model::{Listed, Match, MatchedBy};

/// Past this many pairs a group is not compared all against all.
const MAX_PAIRS_IN_GROUP: usize = 64 * 64;

/// A test's index in `Matcher::entries`.
pub type At = usize;
/// A test of the base and one of the head.
pub type Couple = [At; 2];
/// Some tests of the base and some of the head, each in the order of declaration.
pub type Group = [Vec<At>; 2];

pub struct Entry<'a, T> {
    pub test: &'a T,
    /// 0 for the base, 1 for the head.
    pub side: usize,
    /// Its file or package, as a number. A moved file has the same on both sides.
    pub home: usize,
    /// Its index among the declarations that the runner passes over, if it is one.
    pub uncollected: Option<usize>,
    pub partner: Option<At>,
}

pub struct Matcher<'a, T> {
    /// The base's tests, then the head's.
    pub entries: Vec<Entry<'a, T>>,
    pub pairs: Vec<(Couple, Match)>,
    /// Pairs that an author has unlinked.
    pub barred: FxHashSet<Couple>,
}

impl<'a, T: Listed> Matcher<'a, T> {
    pub(super) fn new(sides: [&Side<'a, T>; 2]) -> Self {
        let mut homes = FxHashMap::default();
        let mut entries = Vec::with_capacity(sides.iter().map(|side| side.tests.len() + side.uncollected.len()).sum());
        for (side, Side { tests, uncollected, .. }) in sides.into_iter().enumerate() {
            let passed_over = uncollected.iter().enumerate().map(|(index, test)| (*test, Some(index)));
            for (test, uncollected) in tests.iter().map(|test| (test, None)).chain(passed_over) {
                let next = homes.len();
                let home = *homes.entry(test.home()).or_insert(next);
                entries.push(Entry { test, side, home, uncollected, partner: None });
            }
        }
        Self { entries, pairs: vec![], barred: FxHashSet::default() }
    }

    /// The pairs of collected tests, in the base's order.
    pub fn into_pairs(self) -> Vec<([&'a T; 2], Match)> {
        let Self { entries, mut pairs, .. } = self;
        pairs.retain(|(couple, _)| couple.iter().all(|at| entries[*at].uncollected.is_none()));
        pairs.sort_unstable_by_key(|(couple, _)| *couple);
        pairs.into_iter().map(|(couple, evidence)| (couple.map(|at| entries[at].test), evidence)).collect()
    }

    pub fn test(&self, at: At) -> &'a T {
        self.entries[at].test
    }

    pub fn is_open(&self, at: At) -> bool {
        self.entries[at].partner.is_none()
    }

    /// All that has no partner yet, uncollected declarations included.
    pub fn unpaired(&self) -> Vec<At> {
        (0..self.entries.len()).filter(|at| self.is_open(*at)).collect()
    }

    /// The collected tests that have no partner yet.
    pub fn open(&self) -> Vec<At> {
        let mut open = self.unpaired();
        open.retain(|at| self.entries[*at].uncollected.is_none());
        open
    }

    /// Whether any of `among` on each side is still without a partner.
    pub fn can_pair(&self, among: &[At]) -> bool {
        [0, 1].into_iter().all(|side| among.iter().any(|at| self.entries[*at].side == side && self.is_open(*at)))
    }

    pub fn pair(&mut self, couple: Couple, evidence: impl Into<Match>) {
        let evidence = evidence.into();
        let is_barred = evidence.by != MatchedBy::ExplicitId && self.barred.contains(&couple);
        if !is_barred && couple.iter().all(|at| self.is_open(*at)) {
            self.entries[couple[0]].partner = Some(couple[1]);
            self.entries[couple[1]].partner = Some(couple[0]);
            self.pairs.push((couple, evidence));
        }
    }

    pub fn dissolve(&mut self, couples: &[Couple]) {
        couples.as_flattened().iter().for_each(|at| self.entries[*at].partner = None);
        self.pairs.retain(|([old, _], _)| self.entries[*old].partner.is_some());
    }

    /// How alike two bodies are, from 0 to 1, when both have a sketch.
    pub fn body_likeness(&self, [old, new]: Couple) -> Option<f32> {
        Some(self.test(old).sketch()?.likeness(&*self.test(new).sketch()?))
    }

    /// The open tests of `among` by key, for each key that both sides have.
    pub fn groups<K: Hash + Eq>(&self, among: &[At], key: impl Fn(&Entry<'a, T>) -> Option<K>) -> Vec<Group> {
        let open = among.iter().filter(|at| self.is_open(**at));
        self.grouped(open.filter_map(|at| Some((key(&self.entries[*at])?, *at))))
    }

    /// As `groups`, where a test may have any number of keys.
    pub fn grouped<K: Hash + Eq>(&self, keyed: impl IntoIterator<Item = (K, At)>) -> Vec<Group> {
        let (mut numbers, mut groups) = (FxHashMap::default(), Vec::<Group>::new());
        for (key, at) in keyed {
            let number = *numbers.entry(key).or_insert(groups.len());
            if number == groups.len() {
                groups.push(Group::default());
            }
            groups[number][self.entries[at].side].push(at);
        }
        groups.retain(|group| group.iter().all(|side| !side.is_empty()));
        groups
    }

    /// Pairs the tests that are alone on each side with their key.
    pub fn pair_unique<K: Hash + Eq>(&mut self, among: &[At], by: MatchedBy, key: impl Fn(&Entry<'a, T>) -> Option<K>) {
        for couple in self.groups(among, key).iter().filter_map(only_couple) {
            self.pair(couple, by);
        }
    }

    /// Every pair that a group allows, or none when it is too large.
    pub fn couples<'g>(&'g self, [old, new]: &'g Group) -> impl Iterator<Item = Couple> + 'g {
        let old = if old.len() * new.len() > MAX_PAIRS_IN_GROUP { &[] } else { &old[..] };
        let all = old.iter().flat_map(move |old| new.iter().map(move |new| [*old, *new]));
        all.filter(|couple| couple.iter().all(|at| self.is_open(*at)) && !self.barred.contains(couple))
    }
}

pub fn only_couple([old, new]: &Group) -> Option<Couple> {
    (old.len() == 1 && new.len() == 1).then(|| [old[0], new[0]])
}

/// A pair that is the first choice of both its members.
pub struct Favourite {
    pub couple: Couple,
    pub score: f32,
    /// How far it is ahead of the next choice of either. Never zero.
    pub lead: f32,
}

/// The first choices that are returned. The two sides' numbers must differ from each other.
pub fn favourites(scored: &[(Couple, f32)]) -> Vec<Favourite> {
    let mut best = FxHashMap::<At, [f32; 2]>::default();
    for (couple, score) in scored {
        for at in couple {
            let [first, second] = best.entry(*at).or_default();
            *second = second.max(first.min(*score));
            *first = first.max(*score);
        }
    }
    let favourite = |&(couple, score): &(Couple, f32)| {
        let lead = score - best[&couple[0]][1].max(best[&couple[1]][1]);
        (lead > 0.0).then_some(Favourite { couple, score, lead })
    };
    scored.iter().filter_map(favourite).collect()
}
