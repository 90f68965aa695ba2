//! Writing down the assertions that the walker meets.

use std::ops::Range;

use super::Reading;
use super::claims::{simplify, verdict};
use super::walker::Walker;
use crate::model::{Assertion, Check, Claim, Defect, Hash, Purpose, Recording, Value};
use crate::syntax::Node;

/// How far back an assertion may stand and still make the `if` around later ones a formality.
const RECENT_ASSERTIONS: usize = 8;
/// The operation around what a helper returns once it has failed the test.
pub(super) const FAILED: &str = "failed";

impl<'t> Walker<'_, 't> {
    pub(super) fn record_reading(&mut self, reading: Reading, at: Node<'t>, is_used: bool) {
        let first = self.detail.assertions.len();
        let purpose = if reading.is_query && is_used { Purpose::Incidental } else { Purpose::Deliberate };
        reading.claims.into_iter().for_each(|claim| self.record(claim, at, purpose));
        if reading.is_async {
            self.pending.extend(first..self.detail.assertions.len());
        }
    }

    pub(super) fn record(&mut self, claim: Claim, at: Node<'t>, purpose: Purpose) {
        let (place, text) = (at.place(&self.frame.file), at.print());
        if claim.check == Check::Snapshot
            && let Some(inline) = claim.expected.last().and_then(Value::as_text)
        {
            let words = inline.split_whitespace().collect::<Vec<_>>().join(" ");
            self.detail.snapshots.push(Recording { place: place.clone(), content: Hash::of(words.as_bytes()) });
        }
        let (called_at, helper) = self.context.helper.clone().unzip();
        let assertion = Assertion {
            claim,
            place,
            called_at,
            helper,
            text,
            defect: self.context.is_unreachable.then_some(Defect::Unreachable),
            conditions: self.premises.clone(),
            purpose: match (self.context.purpose, purpose) {
                (Purpose::Hook, _) => Purpose::Hook,
                (outer, Purpose::Deliberate) => outer,
                (_, own) => own,
            },
            is_repeated: self.context.is_repeated,
            step: self.detail.steps.len(),
        };
        // Each copy of the conditions is work that the limit must see.
        self.progress += self.premises.len();
        let plain = self.simplified(&assertion);
        self.detail.assertions.extend(plain);
    }

    fn simplified(&self, assertion: &Assertion) -> Vec<Assertion> {
        let mut claims = vec![];
        simplify(assertion.claim.clone(), self.dialect, &mut claims);
        let with = |mut claim: Claim| {
            let defect = assertion.defect.or_else(|| (verdict(&claim) == Some(true)).then_some(Defect::Tautology));
            if verdict(&claim) == Some(false) && claim.subject.spelling() == claim.subject.id() {
                claim = Claim::fails();
            }
            Assertion { claim, defect, ..assertion.clone() }
        };
        claims.into_iter().map(with).collect()
    }

    /// Reads `if condition { fail }` as a claim of the opposite. Says whether this `if` was one.
    pub(super) fn turn_failures_into_claims(&mut self, first: usize, branch: usize) -> bool {
        let (mut found, mut further) = (false, vec![]);
        for index in first..self.detail.assertions.len() {
            let failure = &mut self.detail.assertions[index];
            if failure.claim.check != Check::Fails {
                continue;
            }
            let Some(premise) = failure.conditions.pop_if(|premise| premise.branch == branch) else { continue };
            failure.claim = Claim::new(premise.value, Check::Truthy, []).negated_if(premise.holds);
            failure.text = format!("fail {} {}", if premise.holds { "if" } else { "unless" }, premise.written.text);
            // One takes the failure's place, so that the ranks of pending assertions stay right.
            let mut plain = self.simplified(&self.detail.assertions[index]).into_iter();
            self.detail.assertions[index] = plain.next().expect("a claim simplifies to at least one");
            further.extend(plain);
            found = true;
        }
        self.detail.assertions.extend(further);
        found
    }

    /// Reads each failure that no further condition guards as `claim`.
    pub(super) fn reread_failures(&mut self, assertions: Range<usize>, claim: &Claim) {
        for assertion in &mut self.detail.assertions[assertions] {
            if assertion.claim.check == Check::Fails && assertion.conditions.len() == self.premises.len() {
                assertion.claim = claim.clone();
                // A handler that fails only does what the error would have done by itself.
                if claim.is_negated && assertion.purpose != Purpose::Hook {
                    assertion.purpose = Purpose::Incidental;
                }
            }
        }
    }

    /// Whether an assertion has just settled this condition, which then only narrows a type.
    pub(super) fn is_asserted(&self, condition: &Value) -> bool {
        let mut claims = vec![];
        simplify(Claim::new(condition.clone(), Check::Truthy, []), self.dialect, &mut claims);
        let recent = || self.detail.assertions.iter().rev().take(RECENT_ASSERTIONS);
        let is_settled = |claim: &Claim| {
            recent().any(|earlier| {
                let said = &earlier.claim;
                earlier.defect.is_none()
                    && earlier.conditions.len() <= self.premises.len()
                    && said.subject == claim.subject
                    && (said.check == claim.check || matches!(claim.check, Check::Truthy | Check::Present))
            })
        };
        let tells_of_failure = |claim: &Claim| {
            let results = claim.subject.operands("either").unwrap_or_default();
            matches!(claim.check, Check::Truthy | Check::Present)
                && results.iter().any(|result| result.operands(FAILED).is_some())
        };
        claims.iter().any(|claim| is_settled(claim) || tells_of_failure(claim))
    }
}
