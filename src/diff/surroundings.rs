//! What the pairs made so far say about where an unpaired test belongs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bodies::telling_body;
use super::matcher::{At, Couple, Matcher};
use super::words::code;
use crate::model::Listed;

/// The nearest paired test before or after a test, or else the edge of its file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Landmark {
    Pair(At),
    Edge { home: usize },
}

/// A landmark, and how many unpaired tests stand between it and the test.
pub type Bearing = (Landmark, usize);

pub struct Surroundings {
    bearings: FxHashMap<At, Vec<Bearing>>,
    /// The unpaired tests whose body another of their side has too.
    twins: FxHashSet<At>,
    homes: FxHashSet<Couple>,
    suites: FxHashSet<[u64; 2]>,
}

impl Surroundings {
    pub fn of<T: Listed>(matcher: &Matcher<'_, T>) -> Self {
        let open = matcher.open();
        let busy: FxHashSet<_> = open.iter().map(|at| matcher.entries[*at].home).collect();
        let is_near = |at: &At| busy.contains(&matcher.entries[*at].home) && matcher.entries[*at].uncollected.is_none();
        let couples = || matcher.pairs.iter().map(|(couple, _)| *couple).filter(|couple| couple.iter().all(is_near));

        let mut bearings = FxHashMap::<At, Vec<Bearing>>::default();
        let near: Vec<At> = (0..matcher.entries.len()).filter(is_near).collect();
        let file = |at: &At| (matcher.entries[*at].side, matcher.test(*at).path());
        for tests in near.chunk_by(|a, b| file(a) == file(b)) {
            take_bearings(matcher, tests.iter().copied(), &mut bearings);
            take_bearings(matcher, tests.iter().copied().rev(), &mut bearings);
        }
        let (mut first_with_body, mut twins) = (FxHashMap::default(), FxHashSet::default());
        for at in open {
            let entry = &matcher.entries[at];
            if let Some(twin) = telling_body(entry).and_then(|body| first_with_body.insert((entry.side, body), at)) {
                twins.extend([twin, at]);
            }
        }
        Self {
            bearings,
            twins,
            homes: couples().map(|couple| couple.map(|at| matcher.entries[at].home)).collect(),
            suites: couples().map(|couple| couple.map(|at| suite(matcher, at))).collect(),
        }
    }

    /// Looking back, then looking ahead. A twin has none, since position never decides between identical bodies.
    pub fn bearings(&self, at: At) -> &[Bearing] {
        if self.twins.contains(&at) { &[] } else { self.position(at) }
    }

    fn position(&self, at: At) -> &[Bearing] {
        self.bearings.get(&at).map_or(&[], Vec::as_slice)
    }

    /// From 0 to 1, where one test stands just where the other stood.
    pub fn nearness(&self, [old, new]: Couple) -> f32 {
        let shared = self.position(old).iter().zip(self.position(new)).filter(|(old, new)| old.0 == new.0);
        shared.map(|(old, new)| 0.5 / (1 + old.1.abs_diff(new.1)) as f32).sum()
    }

    /// Whether the two are in one file, or other tests went from the one's file to the other's.
    pub fn share_home<T: Listed>(&self, matcher: &Matcher<'_, T>, couple: Couple) -> bool {
        let homes = couple.map(|at| matcher.entries[at].home);
        homes[0] == homes[1] || self.homes.contains(&homes)
    }

    /// The same for their suites.
    pub fn share_suite<T: Listed>(&self, matcher: &Matcher<'_, T>, couple: Couple) -> bool {
        let suites = couple.map(|at| suite(matcher, at));
        suites[0] == suites[1] || self.suites.contains(&suites)
    }
}

fn suite<T: Listed>(matcher: &Matcher<'_, T>, at: At) -> u64 {
    code((matcher.entries[at].home, matcher.test(at).suites()))
}

fn take_bearings<T: Listed>(
    matcher: &Matcher<'_, T>,
    tests: impl Iterator<Item = At>,
    bearings: &mut FxHashMap<At, Vec<Bearing>>,
) {
    let mut last = None;
    for at in tests {
        let entry = &matcher.entries[at];
        let (landmark, distance) = last.unwrap_or((Landmark::Edge { home: entry.home }, 0));
        last = Some(match entry.partner {
            Some(partner) => (Landmark::Pair(at.min(partner)), 0),
            None => {
                bearings.entry(at).or_default().push((landmark, distance));
                (landmark, distance + 1)
            }
        });
    }
}
