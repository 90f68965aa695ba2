//! The last two steps, which follow a test through a rename or a move that also edits it.

use rayon::prelude::*;

use super::bodies::telling_body;
use super::likeness::{Likeness, Profiles, percent};
use super::matcher::{Couple, Entry, Favourite, Group, Matcher, favourites};
use super::surroundings::Surroundings;
use super::{candidates, words};
use crate::model::{Listed, Match, MatchedBy};

/// Each new pair settles its neighbours and rivals, so the steps repeat, but only so often.
const ROUNDS: usize = 6;

/// What a pair needs, which depends on how far apart its two tests are.
struct Bar {
    /// The likeness of the bodies, however like the titles are.
    like_body: f32,
    /// What its score counts for against its rivals'.
    weight: f32,
    /// How far it must be ahead of the next, on both sides.
    lead: f32,
}

/// In one suite, in one file, and anywhere.
const BARS: [Bar; 3] = [
    Bar { like_body: 0.0, weight: 1.0, lead: 0.05 },
    Bar { like_body: 0.38, weight: 0.88, lead: 0.07 },
    Bar { like_body: 0.45, weight: 0.8, lead: 0.12 },
];
/// The lead of a pair with one title.
const TITLE_LEAD: f32 = 0.03;
/// The lead of a plain test and a table, whose rows may each have been a test.
const LEAD_OVER_ROWS: f32 = 0.15;
/// The score that a pair with two titles needs.
const SIMILAR: f32 = 0.5;
/// What the likeness of its titles and bodies must add up to, so that standing in another's place is never enough.
const IN_COMMON: f32 = 0.8;

pub fn pair<T: Listed>(matcher: &mut Matcher<'_, T>) {
    let open = matcher.open();
    if !matcher.can_pair(&open) {
        return;
    }
    let profiles = Profiles::of(matcher, &open);
    let title = |entry: &Entry<'_, T>| words::plain(entry.test.title());
    // From narrow to wide, so that a title as common as `works` still finds its place.
    type Step<'s, T> = &'s dyn Fn(&Entry<'_, T>) -> u64;
    let steps: [Step<'_, T>; 3] = [
        &|entry| words::code((title(entry), entry.home, entry.test.suites().last())),
        &|entry| words::code((title(entry), entry.home)),
        &|entry| words::code(title(entry)),
    ];
    for _ in 0..ROUNDS {
        let paired = matcher.pairs.len();
        for key in steps {
            let groups = matcher.groups(&open, |entry| Some(key(entry)));
            if !groups.is_empty() {
                let found = Judge::new(matcher, &profiles).by_title(&groups);
                record(matcher, found, MatchedBy::Title);
            }
        }
        let found = Judge::new(matcher, &profiles).by_similarity();
        record(matcher, found, MatchedBy::Similarity);
        if matcher.pairs.len() == paired || !matcher.can_pair(&open) {
            break;
        }
    }
}

fn record<T: Listed>(matcher: &mut Matcher<'_, T>, found: Vec<Favourite>, by: MatchedBy) {
    for Favourite { couple, score, .. } in found {
        matcher.pair(couple, Match { score: Some(percent(score)), ..by.into() });
    }
}

fn unrivalled(title: f32, body: f32, nearness: f32) -> f32 {
    0.5 * body + 0.35 * title + 0.15 * nearness
}

struct Judge<'m, 'a, T> {
    matcher: &'m Matcher<'a, T>,
    profiles: &'m Profiles,
    around: Surroundings,
}

impl<'m, 'a, T: Listed> Judge<'m, 'a, T> {
    fn new(matcher: &'m Matcher<'a, T>, profiles: &'m Profiles) -> Self {
        Self { matcher, profiles, around: Surroundings::of(matcher) }
    }

    fn by_title(&self, groups: &[Group]) -> Vec<Favourite> {
        let couples: Vec<_> = groups.iter().flat_map(|group| self.matcher.couples(group)).collect();
        let score = |couple: &Couple| {
            let (likeness, distance) = (self.likeness(*couple), self.distance(*couple));
            let is_alike = match likeness.body {
                Some(body) => body >= BARS[distance].like_body,
                None => distance < 2 && self.lack_bodies(*couple),
            };
            let score = 0.6 * likeness.body.unwrap_or(0.5) + 0.25 * likeness.suites + 0.075 * (2 - distance) as f32;
            is_alike.then_some((*couple, score))
        };
        let mut found = favourites(&couples.par_iter().filter_map(score).collect::<Vec<_>>());
        found.retain(|favourite| favourite.lead >= TITLE_LEAD);
        found
    }

    fn by_similarity(&self) -> Vec<Favourite> {
        let couples = candidates::among(self.matcher, &self.matcher.open(), self.profiles, &self.around);
        let weighed = |couple: &Couple| (*couple, self.similarity(*couple) * BARS[self.distance(*couple)].weight);
        let mut found = favourites(&couples.par_iter().map(weighed).collect::<Vec<_>>());
        found.retain_mut(|Favourite { couple, score, lead }| {
            let [old, new] = couple.map(|at| self.matcher.test(at).cases().is_some());
            let Likeness { title, body, .. } = self.likeness(*couple);
            *score = self.similarity(*couple);
            if *score < SIMILAR && couple.iter().all(|at| self.around.bearings(*at).is_empty()) {
                // Twins that were edited in step: once titles have chosen among them, they count as any pair does.
                *score = body.map_or(0.0, |body| unrivalled(title, body, self.around.nearness(*couple)));
            }
            let bar = &BARS[self.distance(*couple)];
            let is_ahead = *lead >= if old == new { bar.lead } else { LEAD_OVER_ROWS };
            let is_alike = body.is_none_or(|body| body >= bar.like_body) && title + body.unwrap_or(0.0) >= IN_COMMON;
            is_ahead && is_alike && *score >= SIMILAR
        });
        found
    }

    fn similarity(&self, couple: Couple) -> f32 {
        let Likeness { title, body, .. } = self.likeness(couple);
        let (nearness, distance) = (self.around.nearness(couple), self.distance(couple));
        let has_twin = couple.iter().any(|at| self.around.bearings(*at).is_empty());
        match body {
            // A body that several have cannot say which of them this is.
            Some(body) if has_twin => 0.3 * body + 0.55 * title,
            Some(body) => unrivalled(title, body, nearness),
            None if distance < 2 && self.lack_bodies(couple) => 0.6 * title + 0.1 * nearness,
            None => 0.0,
        }
    }

    /// As the profiles have it, and knowing that equal hashes are equal bodies.
    fn likeness(&self, couple: Couple) -> Likeness {
        let likeness = self.profiles.between(couple);
        let [old, new] = couple.map(|at| telling_body(&self.matcher.entries[at]));
        if old.is_some() && old == new { Likeness { body: Some(1.0), ..likeness } } else { likeness }
    }

    /// 0 in one suite, 1 in one file, else 2. A suite or file counts as the one that its other tests went to.
    fn distance(&self, couple: Couple) -> usize {
        match self.around.share_home(self.matcher, couple) {
            true => usize::from(!self.around.share_suite(self.matcher, couple)),
            false => 2,
        }
    }

    /// Whether there is no body to compare, as against a body without a sketch in test-inventory's files.
    fn lack_bodies(&self, couple: Couple) -> bool {
        couple.iter().any(|at| self.matcher.test(*at).has_trivial_body())
    }
}
