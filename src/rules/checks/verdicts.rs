//! Whether what became of an assertion is worth telling.

use super::Fate;
use super::pairing::Pairing;
use super::ranking::{Rank, finds_something, is_existence, is_length};
use super::subjects::{is_about_an_error, is_built_from, is_part, parts_of};
use crate::model::{Assertion, Check, Claim, Defect, Premise, Purpose, Shape, Strength, Value};

impl Pairing<'_> {
    pub(super) fn judge(&self, old: &Assertion, new: &Assertion, rank: Rank) -> Option<Fate> {
        let has_same_style = style(&old.text) == style(&new.text);
        // `toBe(true)` may well become another library's `ok`.
        let is_dialect = !has_same_style
            && new.claim.check == Check::Truthy
            && matches!(old.claim.expected.first().map(Value::shape), Some(Shape::Bool(_)));
        let is_query = old.claim.check == Check::Present && new.defect == Some(Defect::Unawaited);
        match (new.defect, rank) {
            _ if old.purpose == Purpose::Incidental && !is_query => None,
            _ if self.is_now_rethrown(old) => None,
            _ if old.helper != new.helper && new.purpose != Purpose::Deliberate && self.is_preparation(old) => None,
            (Some(defect), _) if new.defect != old.defect && (!new.may_fail() || rank != Rank::Unknown) => {
                Some(Fate::Spoiled(defect))
            }
            (_, Rank::Looser) if !is_dialect && !self.is_made_up_for(&old.claim) => Some(Fate::Loosened),
            (_, Rank::Flipped) => Some(Fate::Flipped),
            _ if self.is_newly_conditional(old, new) => Some(Fate::Conditional),
            (_, Rank::Kept) if has_same_style && is_less_strict(&old.claim, &new.claim) => Some(Fate::Loosened),
            (_, Rank::Changed) if !self.runs_more_often(old, new) => Some(Fate::Changed),
            _ => None,
        }
    }

    pub(super) fn runs_more_often(&self, old: &Assertion, new: &Assertion) -> bool {
        self.is_now_table || new.is_repeated && !old.is_repeated
    }

    fn is_newly_conditional(&self, old: &Assertion, new: &Assertion) -> bool {
        // A helper or a table that is shared has conditions that tell its uses apart.
        let is_shared = old.helper != new.helper || self.runs_more_often(old, new);
        let arm = |premise: &Premise| (premise.branch, premise.holds);
        let checked_arms = || self.sound().flat_map(|other| &other.conditions).map(arm).collect();
        let has_other_branch =
            |branch, holds: bool| self.checked_arms.get_or_init(checked_arms).contains(&(branch, !holds));
        let one_sided = new.conditions.iter().filter(|premise| !has_other_branch(premise.branch, premise.holds));
        let one_sided = one_sided.filter(|premise| !only_skips_a_pass(premise, &new.claim));
        let one_sided = one_sided.filter(|premise| !new.conditions.iter().any(|other| follows(premise, other)));
        !is_shared && one_sided.count() > old.conditions.len()
    }

    /// Whether a new assertion pins down what a loosened one no longer does, in a way that cannot be ranked.
    fn is_made_up_for(&self, old: &Claim) -> bool {
        let mut others = self.new_claims().filter(|new| !new.is_negated);
        if old.check == Check::Throws {
            return others.any(|new| new.check != Check::Throws && !is_existence(new));
        }
        let is_known_part = |new: &Claim| !parts_of(old).is_empty() && is_part(&new.subject, &old.subject);
        others.any(|new| {
            new.check.strength() == Some(Strength::Exact)
                && !is_length(&new.subject)
                && !is_known_part(new)
                && is_built_from(&new.subject, &old.subject)
        })
    }

    /// A helper that holds all of a test's assertions is the test, whatever else it does.
    fn is_preparation(&self, old: &Assertion) -> bool {
        let is_other_check = |other: &Assertion| {
            other.helper != old.helper && matches!(other.purpose, Purpose::Deliberate | Purpose::Setup)
        };
        old.purpose == Purpose::Setup && self.before.assertions.iter().any(is_other_check)
    }

    /// Whether a handler that failed for some errors now throws them on, which fails the test as well.
    fn is_now_rethrown(&self, old: &Assertion) -> bool {
        old.claim.check == Check::Fails
            && old.conditions.iter().any(|premise| is_about_an_error(&premise.value))
            && self.new_claims().any(|new| is_about_an_error(&new.subject))
    }

    /// Whether the test made the same check twice, with nothing in between that could change its result.
    fn is_a_repeat(&self, old: &Assertion) -> bool {
        let steps = &self.before.steps;
        let source = old.step.checked_sub(1).and_then(|last| steps.get(last));
        let source = source.filter(|step| step.receiver().is_some() && is_part(&old.claim.subject, step));
        let is_undisturbed = |twin: &Assertion| {
            let between = steps.get(twin.step.min(old.step)..twin.step.max(old.step)).into_iter().flatten();
            let mut between = between.filter(|step| !is_about_an_error(step));

            between.all(|step| source.is_some_and(|source| source.receiver() == step.receiver()))
                && !self.throws_between(old, twin)
        };
        let is_twin = |other: &&Assertion| {
            other.claim == old.claim && other.text == old.text && other.may_fail() && other.conditions == old.conditions
        };
        let twins = self.kept.iter().map(|(other, _)| *other).filter(is_twin);
        // A call that is made twice may be there to try a cache.
        !matches!(old.claim.subject.shape(), Shape::Call(..))
            && twins.min_by_key(|twin| twin.step.abs_diff(old.step)).is_some_and(is_undisturbed)
    }

    /// A call that must throw is an assertion and no step, yet may change what later ones see.
    pub(super) fn throws_between(&self, a: &Assertion, b: &Assertion) -> bool {
        let mut stretches = self.before.assertions.split(|other| std::ptr::eq(other, a) || std::ptr::eq(other, b));
        stretches
            .nth(1)
            .into_iter()
            .flatten()
            .any(|other| other.claim.check == Check::Throws && !other.claim.is_negated)
    }

    /// Whether nothing is lost with an assertion, or nothing that was there to be checked.
    pub(super) fn goes_quietly(&self, old: &Assertion) -> bool {
        let (claim, after) = (&old.claim, self.after);
        let is_still_run = || after.steps.iter().any(|step| step.descendants().any(|part| *part == claim.subject));
        let is_error =
            ["e", "err", "error"].iter().any(|name| Value::name(*name).spelling() == claim.subject.spelling());
        match (old.purpose, &claim.check) {
            (Purpose::Incidental, _) => true,
            _ if is_about_constants(claim) || self.is_a_repeat(old) || self.is_now_rethrown(old) => true,
            (Purpose::Setup, _) if self.is_preparation(old) => {
                let is_still_called = old.helper.as_ref().is_some_and(|name| after.names.binary_search(name).is_ok());
                !is_still_called || after.assertions.iter().any(|new| new.text == old.text)
            }
            // An error that is thrown fails the test by itself.
            (_, Check::Throws) if claim.is_negated => {
                after.steps.len() > self.before.steps.len() || is_still_run() || !self.gained.is_empty()
            }
            // A callback that must not run may as well set a flag, or be a spy.
            (_, Check::Other(name)) if name == Check::NEVER_CALLED => {
                self.new_claims().any(|new| finds_something(new) == Some(false))
            }
            // A count matters only where a handler's assertions run if something throws.
            (_, Check::Plan) => {
                let is_in_handler =
                    |new: &Assertion| new.claim.subject.chain().any(|at| at.operands("thrown").is_some());
                !self.sound().any(is_in_handler) || self.sound().any(|new| new.claim.check == Check::Throws)
            }
            _ if finds_something(claim) != Some(false) => false,
            // A check that there is no error goes with the callback or the result that brought one.
            _ if matches!(claim.subject.shape(), Shape::Name(_)) => {
                is_error && (self.before.steps != after.steps || !self.gained.is_empty())
            }
            _ => claim.subject.operands("thrown").is_some() || is_error && !is_still_run(),
        }
    }
}

/// `n > 1`, where `n` is 5.
fn is_about_constants(claim: &Claim) -> bool {
    matches!(claim.check, Check::Above | Check::AtLeast | Check::Below | Check::AtMost)
        && claim.expected.iter().chain([&claim.subject]).all(|value| value.as_number().is_some())
}

/// `a || b` holds wherever `a` does.
fn follows(premise: &Premise, other: &Premise) -> bool {
    premise.holds && other.holds && premise.value.operands("||").is_some_and(|either| either.contains(&other.value))
}

/// Whether `premise` says that two things differ, and `claim` only compares their pieces to show where.
fn only_skips_a_pass(premise: &Premise, claim: &Claim) -> bool {
    let operators = if premise.holds { ["!=", "!=="] } else { ["==", "==="] };
    let Some([a, b]) = operators.iter().find_map(|operator| premise.value.operands(operator)) else { return false };
    let [expected] = &claim.expected[..] else { return false };
    let is_from = |piece: &Value, whole: &Value| {
        (!whole.is_scalar() || whole.as_text().is_some()) && piece.descendants().skip(1).any(|part| part == whole)
    };
    claim.check == Check::Equal
        && !claim.is_negated
        && [(a, b), (b, a)].iter().any(|(a, b)| is_from(&claim.subject, a) && is_from(expected, b))
}

/// `toStrictEqual` to `toEqual`, `assertSame` to `assertEquals`.
fn is_less_strict(old: &Claim, new: &Claim) -> bool {
    let has_parts = old.expected.iter().any(|value| !value.is_scalar());
    old.check == Check::Equal && new.check == Check::Alike && !old.is_negated && !is_part(&old.subject, &new.subject)
        || old.is_strict == Some(true) && new.is_strict == Some(false) && has_parts && !old.is_negated
}

/// What tells one library's assertions from another's: `expect`, `assert.`, `t.assert.`.
fn style(text: &str) -> (&str, bool) {
    let callee = text.trim_start_matches("await ").split('(').next().unwrap_or(text);
    (callee.rfind(['.', '>', ':']).map_or(callee, |end| &callee[..end]), text.contains(").to."))
}
