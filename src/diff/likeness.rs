//! How alike two tests are. What many tests of a file share, such as its set-up, counts for little.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::matcher::{At, Couple, Matcher};
use super::words;
use crate::model::{Listed, Sketch, overlap};

/// The parts of a test, each with how much it tells the test from the others of its file.
#[derive(Default)]
pub struct Profile {
    pub title: Vec<(u32, f32)>,
    /// Empty for a trivial body.
    pub body: Vec<(u32, f32)>,
    /// The last value that the body's sketch can speak for.
    limit: u32,
    suites: Vec<(u32, f32)>,
}

pub struct Profiles(FxHashMap<At, Profile>);

/// Each from 0 to 1.
pub struct Likeness {
    pub title: f32,
    /// `None` when either body is trivial or has no sketch.
    pub body: Option<f32>,
    pub suites: f32,
}

impl Likeness {
    /// Of what the two tests say and do, wherever they stand.
    pub fn of_content(&self) -> f32 {
        self.body.map_or(self.title, |body| 0.6 * body + 0.4 * self.title)
    }
}

pub fn percent(score: f32) -> u8 {
    (score * 100.0).round() as u8
}

impl Profiles {
    pub fn of<T: Listed>(matcher: &Matcher<'_, T>, tests: &[At]) -> Self {
        let mut files = FxHashMap::<(usize, &str), [Vec<At>; 2]>::default();
        let file = |at: At| (matcher.entries[at].side, matcher.test(at).path());
        tests.iter().for_each(|at| files.entry(file(*at)).or_default()[0].push(*at));
        if !files.is_empty() {
            (0..matcher.entries.len()).for_each(|at| files.get_mut(&file(at)).into_iter().for_each(|f| f[1].push(at)));
        }
        Self(files.par_iter().flat_map_iter(|(_, [wanted, all])| in_file(matcher, wanted, all)).collect())
    }

    pub fn has(&self, couple: Couple) -> bool {
        couple.iter().all(|at| self.0.contains_key(at))
    }

    pub fn get(&self, at: At) -> &Profile {
        &self.0[&at]
    }

    pub fn between(&self, couple: Couple) -> Likeness {
        let [old, new] = couple.map(|at| self.get(at));
        let has_bodies = !old.body.is_empty() && !new.body.is_empty();
        let have_no_suites = old.suites.is_empty() && new.suites.is_empty();
        Likeness {
            title: overlap(&old.title, &new.title, u32::MAX),
            body: has_bodies.then(|| overlap(&old.body, &new.body, old.limit.min(new.limit))),
            suites: if have_no_suites { 1.0 } else { overlap(&old.suites, &new.suites, u32::MAX) },
        }
    }
}

/// The profiles of `wanted`, weighed against `all` the tests of their file, which are in order.
fn in_file<T: Listed>(matcher: &Matcher<'_, T>, wanted: &[At], all: &[At]) -> Vec<(At, Profile)> {
    let parts = |at: &At| {
        let test = matcher.test(*at);
        let sketch = test.sketch().filter(|_| !test.has_trivial_body());
        let body = sketch.iter().flat_map(|sketch| sketch.values()).collect();
        ([words::of([test.title()]), body], sketch.as_deref().map_or(0, Sketch::limit))
    };
    let parts: Vec<([Vec<u32>; 2], u32)> = all.par_iter().with_min_len(256).map(parts).collect();
    let counts = [0, 1].map(|part| {
        let mut counts = FxHashMap::<u32, f32>::default();
        parts.iter().flat_map(|(parts, _)| &parts[part]).for_each(|value| *counts.entry(*value).or_default() += 1.0);
        counts
    });
    let profile = |at: &At| {
        let (parts, limit) = &parts[all.partition_point(|other| other < at)];
        let weighed = |part: usize| parts[part].iter().map(|value| (*value, weight(counts[part][value]))).collect();
        let suites = words::of(matcher.test(*at).suites().iter().map(String::as_str));
        let suites = suites.into_iter().map(|word| (word, 1.0)).collect();
        (*at, Profile { title: weighed(0), body: weighed(1), limit: *limit, suites })
    };
    wanted.par_iter().with_min_len(256).map(profile).collect()
}

/// What something counts for when so many tests of the file have it.
fn weight(tests: f32) -> f32 {
    1.0 / tests.sqrt()
}
