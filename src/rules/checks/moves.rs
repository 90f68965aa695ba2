//! Assertions that left one test for another.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Outcome;
use super::subjects::is_same;
use crate::model::{Assertion, Detail, Evidence, Shape, Value};

/// How many tests that gained one and the same assertion are looked at.
const MAX_CANDIDATES: usize = 64;

/// The assertions that new tests have and that other tests gained, by what they expect.
pub struct Moves<'e>(FxHashMap<u64, Vec<(&'e Assertion, &'e Detail)>>);

impl<'e> Moves<'e> {
    pub fn of(evidence: &'e Evidence<'e>) -> Self {
        let added = evidence.added.iter().filter(|added| added.test.can_run());
        let added = added.filter_map(|added| Some((None, added.detail.as_ref()?)));
        let mut gained = FxHashMap::<u64, Vec<_>>::default();
        for (before, after) in added.chain(evidence.detailed().map(|(_, before, after)| (Some(before), after))) {
            let had: FxHashSet<_> = before.iter().flat_map(|before| &before.assertions).flat_map(keys).collect();
            for new in after.assertions.iter().filter(|new| new.defect.is_none()) {
                if keys(new).iter().all(|key| !had.contains(key)) {
                    keys(new).into_iter().for_each(|key| gained.entry(key).or_default().push((new, after)));
                }
            }
        }
        Self(gained)
    }

    /// Whether another test now checks what `old` did. `expect(res.status).toBe(200)` is in many tests,
    /// so the other must also do what led up to it, unless the subject itself says what was done.
    pub fn has(&self, outcome: &Outcome<'_>, before: &Detail, after: &Detail) -> bool {
        let old = outcome.old;
        let last_step = old.step.checked_sub(1).and_then(|step| before.steps.get(step));
        let has_input = |part: &Value| matches!(part.shape(), Shape::Call(_, arguments) if !arguments.is_empty());
        let is_distinctive = outcome.new.is_none()
            && old
                .claim
                .expected
                .iter()
                .any(|value| !value.is_scalar() || value.as_text().is_some_and(|text| text.len() > 8));
        let is_it = |(new, other): &&(&Assertion, &Detail)| {
            let is_self_evident =
                new.claim.subject == old.claim.subject && new.claim.subject.descendants().any(has_input);
            let follows_same_step =
                last_step.is_none_or(|last| other.steps.iter().any(|step| does_the_same(step, last)));
            !std::ptr::eq(*other, after) && (is_distinctive || is_self_evident || follows_same_step)
        };
        keys(old)
            .iter()
            .filter_map(|key| self.0.get(key))
            .any(|found| found.iter().take(MAX_CANDIDATES).any(|at| is_it(&at)))
    }
}

/// `r.json()` is written alike after any request, so the nearest call behind it that has input must agree too.
fn does_the_same(a: &Value, b: &Value) -> bool {
    fn action(step: &Value) -> Option<(Option<&str>, Vec<u64>)> {
        step.descendants().find_map(|part| match part.shape() {
            Shape::Call(callee, input) if !input.is_empty() => {
                Some((callee.last_word(), input.iter().map(Value::spelling).collect()))
            }
            _ => None,
        })
    }
    a == b || is_same(a, b) && action(a).zip(action(b)).is_none_or(|(a, b)| a == b)
}

/// By the subject's value, and by its spelling.
fn keys(assertion: &Assertion) -> [u64; 2] {
    let claim = &assertion.claim;
    let expected: Vec<_> = claim.expected.iter().map(Value::id).collect();
    let key = |subject| {
        FxBuildHasher.hash_one((subject, claim.check.strength().map(|at| at as u8), &expected, claim.is_negated))
    };
    [key(claim.subject.id()), key(claim.subject.spelling())]
}
