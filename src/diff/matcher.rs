//! Who is paired with whom so far.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Side;
use crate::model::{Listed, Match, MatchedBy};

pub struct Matcher<'a, T> {
    before: Vec<&'a T>,
    after: Vec<&'a T>,
    partners: Vec<Option<(usize, Match)>>,
    is_taken: Vec<bool>,
}

pub struct Outcome<'a, T> {
    pub pairs: Vec<(&'a T, &'a T, Match)>,
    pub gone: Vec<(&'a T, Option<usize>)>,
    pub new: Vec<&'a T>,
}

impl<'a, T: Listed> Matcher<'a, T> {
    pub fn new(base: &Side<'a, T>, head: &Side<'a, T>) -> Self {
        let (before, after): (Vec<_>, Vec<_>) = (base.tests.iter().collect(), head.tests.iter().collect());
        Self { partners: vec![None; before.len()], is_taken: vec![false; after.len()], before, after }
    }

    /// Pairs the tests that are alone on each side with their key.
    pub fn pair_unique<K: Hash + Eq>(&mut self, by: MatchedBy, key: impl Fn(&'a T) -> Option<K>) {
        let mut groups = FxHashMap::<K, [Vec<usize>; 2]>::default();
        for (at, test) in self.before.iter().enumerate().filter(|(at, _)| self.partners[*at].is_none()) {
            key(test).into_iter().for_each(|key| groups.entry(key).or_default()[0].push(at));
        }
        for (at, test) in self.after.iter().enumerate().filter(|(at, _)| !self.is_taken[*at]) {
            key(test).into_iter().for_each(|key| groups.entry(key).or_default()[1].push(at));
        }
        for [old, new] in groups.into_values() {
            if let ([old], [new]) = (&old[..], &new[..]) {
                self.partners[*old] = Some((*new, by.into()));
                self.is_taken[*new] = true;
            }
        }
    }

    pub fn finish(self) -> Outcome<'a, T> {
        let new = self.after.iter().zip(&self.is_taken).filter(|(_, taken)| !**taken).map(|(test, _)| *test).collect();
        let mut outcome = Outcome { pairs: vec![], gone: vec![], new };
        for (test, partner) in self.before.into_iter().zip(self.partners) {
            match partner {
                Some((at, evidence)) => outcome.pairs.push((test, self.after[at], evidence)),
                None => outcome.gone.push((test, None)),
            }
        }
        outcome
    }
}
