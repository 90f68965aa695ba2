//! What became of each assertion of one test.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use similar::{Algorithm, DiffOp};

use super::ranking::{Rank, finds_something, is_existence, is_length};
use super::subjects::*;
use super::{Fate, Outcome};
use crate::model::{Assertion, Check, Claim, Defect, Detail, Purpose, Shape, Strength, Value};

/// With more pairs of assertions to weigh than this, a test counts as rewritten.
const MAX_PAIRS: usize = 4_000_000;

/// An assertion that has no identical counterpart.
#[derive(Clone, Copy)]
struct Loose<'d> {
    assertion: &'d Assertion,
    /// The stretch between two unchanged assertions that it is in.
    gap: usize,
}

struct Pairing<'d> {
    before: &'d Detail,
    after: &'d Detail,
    lost: Vec<Loose<'d>>,
    /// Each with whether it has taken the place of a lost one.
    gained: Vec<(Loose<'d>, bool)>,
    kept: Vec<(&'d Assertion, &'d Assertion)>,
    /// The test became a table, so each new assertion runs many times.
    is_now_table: bool,
    outcomes: Vec<Outcome<'d>>,
}

/// The assertions of `before` that `after` does not have as they were.
pub fn outcomes<'d>(before: &'d Detail, after: &'d Detail, is_now_table: bool) -> Vec<Outcome<'d>> {
    let mut pairing =
        Pairing { before, after, lost: vec![], gained: vec![], kept: vec![], is_now_table, outcomes: vec![] };
    pairing.pair_identical();
    pairing.lost.retain(|old| old.assertion.may_fail());
    if pairing.lost.len() * after.assertions.len() > MAX_PAIRS {
        return vec![];
    }
    pairing.pair_by_rank(Rank::Kept);
    pairing.settle(Pairing::covered);
    pairing.settle(Pairing::split);
    pairing.pair_by_rank(Rank::Unknown);
    pairing
        .pair(|old, new| (says_the_same(old, new) && is_built_from(subject(new), subject(old))).then_some(Rank::Kept));
    pairing.pair_by_rank(Rank::Looser);
    pairing.pair(|old, new| is_one_alternative(&old.assertion.claim, &new.assertion.claim).then_some(Rank::Looser));
    pairing.pair(|old, new| (says_the_same(old, new) && is_near(old, new)).then_some(Rank::Kept));
    pairing.pair(|old, new| is_respelled(old, new).then(|| respelled_rank(old, new)));
    pairing.settle(Pairing::replaced);
    pairing.pair(|old, new| is_glimpse(&old.assertion.claim, &new.assertion.claim).then_some(Rank::Looser));
    pairing.pair(|_, new| (new.assertion.defect == Some(Defect::Tautology)).then_some(Rank::Kept));
    for old in std::mem::take(&mut pairing.lost) {
        if !after.is_partial && !pairing.goes_quietly(old.assertion) {
            pairing.outcomes.push(Outcome { old: old.assertion, new: None, fate: Fate::Dropped });
        }
    }
    pairing.outcomes.retain(|outcome| !matches!(outcome.old.purpose, Purpose::Hook | Purpose::Subtest));
    pairing.outcomes.sort_by_key(|outcome| outcome.old.called_at.as_ref().unwrap_or(&outcome.old.place).line);
    pairing.outcomes
}

/// Equal for two assertions that say the same in the same circumstances. `name` identifies a subject.
fn key(assertion: &Assertion, name: impl Fn(&Value) -> u64) -> u64 {
    let Claim { subject, check, expected, is_negated, is_strict } = &assertion.claim;
    let expected: Vec<_> = expected.iter().map(Value::id).collect();
    let circumstances = (assertion.defect.map(|defect| defect as u8), assertion.conditions.len());
    FxBuildHasher.hash_one((name(subject), check, expected, is_negated, is_strict, circumstances))
}

impl<'d> Pairing<'d> {
    fn pair_identical(&mut self) {
        let (old, new) = (&self.before.assertions, &self.after.assertions);
        let keys = |all: &[Assertion]| all.iter().map(|found| key(found, Value::spelling)).collect::<Vec<_>>();
        let mut gap = 0;
        for stretch in similar::capture_diff_slices(Algorithm::Myers, &keys(old), &keys(new)) {
            let (old, new) = (&old[stretch.old_range()], &new[stretch.new_range()]);
            if matches!(stretch, DiffOp::Equal { .. }) {
                self.kept.extend(old.iter().zip(new));
                // Those that are there for another reason do not part one edit into two.
                gap += usize::from(old.iter().any(|kept| kept.purpose == Purpose::Deliberate));
            } else {
                self.lost.extend(old.iter().map(|assertion| Loose { assertion, gap }));
                self.gained.extend(new.iter().map(|assertion| (Loose { assertion, gap }, false)));
            }
        }
        for name in [Value::id, Value::spelling] {
            let mut waiting = FxHashMap::<u64, Vec<usize>>::default();
            for (index, (new, _)) in self.gained.iter().enumerate().rev() {
                waiting.entry(key(new.assertion, name)).or_default().push(index);
            }
            self.lost.retain(|old| {
                let Some(index) = waiting.get_mut(&key(old.assertion, name)).and_then(Vec::pop) else { return true };
                self.gained[index].1 = true;
                self.kept.push((old.assertion, self.gained[index].0.assertion));
                false
            });
            self.gained.retain(|(_, is_taken)| !is_taken);
        }
    }

    /// Pairs assertions on one subject whose rank is no worse than `worst`.
    fn pair_by_rank(&mut self, worst: Rank) {
        self.pair(|old, new| rank_alike(&old.assertion.claim, &new.assertion.claim).filter(|rank| *rank <= worst));
    }

    /// Gives each lost assertion the free new one that ranks best, a near one first.
    fn pair(&mut self, rank: impl Fn(&Loose<'d>, &Loose<'d>) -> Option<Rank>) {
        for old in std::mem::take(&mut self.lost) {
            let free = self.gained.iter().enumerate().filter(|(_, (_, is_taken))| !is_taken);
            let ranked = free.filter_map(|(index, (new, _))| {
                let distance = (new.gap.abs_diff(old.gap), subject(new) != subject(&old));
                Some((new.assertion.defect.is_some(), rank(&old, new)?, distance, index))
            });
            let Some((_, rank, _, index)) = ranked.min() else {
                self.lost.push(old);
                continue;
            };
            self.gained[index].1 = true;
            let (old, new) = (old.assertion, self.gained[index].0.assertion);
            let outcome = self.judge(old, new, rank).map(|fate| Outcome { old, new: Some(new), fate });
            self.outcomes.extend(outcome);
        }
    }

    fn judge(&self, old: &Assertion, new: &Assertion, rank: Rank) -> Option<Fate> {
        let has_same_style = style(&old.text) == style(&new.text);
        // `toBe(true)` may well become another library's `ok`.
        let is_dialect = !has_same_style
            && new.claim.check == Check::Truthy
            && matches!(old.claim.expected.first().map(Value::shape), Some(Shape::Bool(_)));
        let is_query = old.claim.check == Check::Present && new.defect == Some(Defect::Unawaited);
        match (new.defect, rank) {
            _ if old.purpose == Purpose::Incidental && !is_query => None,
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

    fn runs_more_often(&self, old: &Assertion, new: &Assertion) -> bool {
        self.is_now_table || new.is_repeated && !old.is_repeated
    }

    fn is_newly_conditional(&self, old: &Assertion, new: &Assertion) -> bool {
        // A helper or a table that is shared has conditions that tell its uses apart.
        let is_shared = old.helper != new.helper || self.runs_more_often(old, new);
        let has_other_branch = |branch: usize, holds: bool| {
            let mut premises = self.sound().flat_map(|other| &other.conditions);
            premises.any(|premise| premise.branch == branch && premise.holds != holds)
        };
        let one_sided = new.conditions.iter().filter(|premise| !has_other_branch(premise.branch, premise.holds));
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

    fn sound(&self) -> impl Iterator<Item = &'d Assertion> {
        self.after.assertions.iter().filter(|assertion| assertion.may_fail())
    }

    fn new_claims(&self) -> impl Iterator<Item = &'d Claim> {
        self.gained.iter().filter(|(new, _)| new.assertion.may_fail()).map(|(new, _)| &new.assertion.claim)
    }

    /// Takes out each lost assertion for which `rank` finds an answer that needs no partner of its own.
    fn settle(&mut self, rank: fn(&Self, &Loose<'d>) -> Option<(Rank, &'d Assertion)>) {
        for old in std::mem::take(&mut self.lost) {
            match rank(self, &old) {
                Some((rank, new)) => {
                    let fate = self.judge(old.assertion, new, rank);
                    self.outcomes.extend(fate.map(|fate| Outcome { old: old.assertion, new: Some(new), fate }));
                }
                None => self.lost.push(old),
            }
        }
    }

    /// By a check of the whole, or by one that is made at the same moment and says as much.
    fn covered(&self, old: &Loose<'d>) -> Option<(Rank, &'d Assertion)> {
        let (lost, claim) = (old.assertion, &old.assertion.claim);
        let has_successor =
            self.gained.iter().any(|(new, is_taken)| !is_taken && is_same(subject(new), &claim.subject));
        let new = self.gained.iter().map(|(new, _)| (true, new.assertion));
        let kept = self.kept.iter().filter(|_| !has_successor).map(|(was, is)| (was.step == lost.step, *is));
        let ranks = new.chain(kept).filter(|(_, other)| other.may_fail()).filter_map(|(is_at_hand, other)| {
            let said = &other.claim;
            let is_query = other.purpose == Purpose::Incidental;
            let rank = match rank_whole(claim, said) {
                _ if presupposes(claim, said) && (is_at_hand || !is_query && said.check != claim.check) => Rank::Kept,
                _ if is_at_hand && is_past_the_end(claim, said) => Rank::Kept,
                Some(rank) if is_at_hand && !has_successor => rank,
                _ => rank_alike(claim, said).filter(|rank| is_at_hand && *rank == Rank::Kept && !has_successor)?,
            };
            Some((other.conditions.len(), rank, other))
        });
        let is_new = |other: &Assertion| self.gained.iter().any(|(new, _)| std::ptr::eq(new.assertion, other));
        let usable = ranks.filter(|(conditions, rank, other)| {
            is_new(other) || *rank == Rank::Kept && *conditions <= lost.conditions.len()
        });
        usable.min_by_key(|(conditions, rank, _)| (*rank, *conditions)).map(|(_, rank, other)| (rank, other))
    }

    /// Into checks of each field or item.
    fn split(&self, old: &Loose<'d>) -> Option<(Rank, &'d Assertion)> {
        let parts = parts_of(&old.assertion.claim);
        let is_about =
            |new: &Claim, part: &Claim| is_same(&new.subject, &part.subject) || is_part(&new.subject, &part.subject);
        let sound = self.gained.iter().map(|(new, _)| new.assertion).filter(|new| new.may_fail());
        let first = sound.clone().find(|new| parts.iter().any(|part| is_about(&new.claim, part)))?;
        let is_whole_checked =
            |new: &Claim| rank_alike(&old.assertion.claim, new).is_some_and(|rank| rank <= Rank::Changed);
        if self.new_claims().any(is_whole_checked) {
            return None;
        }
        Some((parts.iter().map(|part| self.rank_part(part)).max()?, first))
    }

    fn rank_part(&self, part: &Claim) -> Rank {
        let direct =
            self.sound().filter_map(|new| rank_alike(part, &new.claim).or_else(|| rank_whole(part, &new.claim)));
        let is_split = self.sound().any(|new| is_part(&new.claim.subject, &part.subject));
        let deeper =
            is_split.then(|| parts_of(part).iter().map(|part| self.rank_part(part)).max().unwrap_or(Rank::Unknown));
        direct.chain(deeper).min().map_or(Rank::Looser, |rank| if rank == Rank::Flipped { Rank::Changed } else { rank })
    }

    /// By something in its place that it cannot be ranked against.
    fn replaced(&self, old: &Loose<'d>) -> Option<(Rank, &'d Assertion)> {
        let (lost, claim) = (old.assertion, &old.assertion.claim);
        let stands_in = |(new, is_taken): &&(Loose<'d>, bool)| {
            let (found, said) = (new.assertion, &new.assertion.claim);
            let runs_often = self.runs_more_often(lost, found);
            let is_about_error = claim.subject.descendants().any(|part| part.operands("thrown").is_some());
            let is_related = || have_something_in_common(claim, said);
            if !found.may_fail() || said.check == Check::Plan && claim.check != Check::Throws {
                false
            } else if is_about_error && said.check == Check::Throws && !said.expected.is_empty() {
                true
            } else if said.check == Check::Includes && is_part(&claim.subject, &said.subject) {
                // Had it held the field, it would have covered it.
                false
            } else if *is_taken {
                // A text that is reworded may well be looked for in fewer pieces.
                let is_reworded = is_same(&said.subject, &claim.subject)
                    && [said, claim]
                        .iter()
                        .all(|at| !at.is_negated && matches!(at.check, Check::Contains | Check::Matches));
                new.gap == old.gap && (runs_often || is_reworded || is_broad(said) && is_related())
            } else if found.purpose == Purpose::Incidental {
                // A helper that can no longer be read must not pass for the assertions that it had.
                let is_former_helper = matches!(&said.check, Check::Other(name) if lost.helper.as_ref() == Some(name));
                !is_former_helper && (is_related() || said.check == Check::Plan) && !is_glimpse(claim, said)
            } else if is_glimpse(claim, said) || is_weak(said) && !is_weak(claim) {
                false
            } else {
                new.gap == old.gap || runs_often || is_related() && (is_broad(said) || said.check == claim.check)
            }
        };
        self.gained.iter().find(stands_in).map(|(new, _)| (Rank::Unknown, new.assertion))
    }

    /// A helper that holds all of a test's assertions is the test, whatever else it does.
    fn is_preparation(&self, old: &Assertion) -> bool {
        let is_other_check = |other: &Assertion| {
            other.helper != old.helper && matches!(other.purpose, Purpose::Deliberate | Purpose::Setup)
        };
        old.purpose == Purpose::Setup && self.before.assertions.iter().any(is_other_check)
    }

    /// Whether nothing is lost with an assertion, or nothing that was there to be checked.
    fn goes_quietly(&self, old: &Assertion) -> bool {
        let (claim, after) = (&old.claim, self.after);
        let is_still_run = || after.steps.iter().any(|step| step.descendants().any(|part| *part == claim.subject));
        let is_error_check = finds_something(claim) == Some(false)
            && ["e", "err", "error"].iter().any(|name| Value::name(*name).spelling() == claim.subject.spelling());
        match (old.purpose, &claim.check) {
            (Purpose::Incidental, _) => true,
            (Purpose::Setup, _) if self.is_preparation(old) => {
                let is_still_called = old.helper.as_ref().is_some_and(|name| after.names.binary_search(name).is_ok());
                !is_still_called || after.assertions.iter().any(|new| new.text == old.text)
            }
            // An error that is thrown fails the test by itself.
            (_, Check::Throws) if claim.is_negated => {
                after.steps.len() > self.before.steps.len() || is_still_run() || !self.gained.is_empty()
            }
            // A count matters only where a handler's assertions run if something throws.
            (_, Check::Plan) => {
                let is_in_handler =
                    |new: &Assertion| new.claim.subject.chain().any(|at| at.operands("thrown").is_some());
                !self.sound().any(is_in_handler) || self.sound().any(|new| new.claim.check == Check::Throws)
            }
            _ => is_error_check && (claim.subject.operands("thrown").is_some() || !is_still_run()),
        }
    }
}

fn subject<'d>(loose: &Loose<'d>) -> &'d Value {
    &loose.assertion.claim.subject
}

fn says_the_same(old: &Loose<'_>, new: &Loose<'_>) -> bool {
    let (old, new) = (&old.assertion.claim, &new.assertion.claim);
    let is_same_check =
        old.check == new.check || [old, new].iter().all(|claim| matches!(claim.check, Check::Equal | Check::Alike));
    is_same_check && old.is_negated == new.is_negated && old.expected == new.expected
}

fn is_near(old: &Loose<'_>, new: &Loose<'_>) -> bool {
    let has_telling_value =
        old.assertion.claim.expected.iter().any(|value| value.as_text().is_some() || !value.is_scalar());
    let is_real = new.assertion.defect != Some(Defect::Tautology);
    is_real && (old.gap == new.gap || has_telling_value || subject(old).last_word() == subject(new).last_word())
}

/// The same field or method of something that is now made in another way.
fn is_respelled(old: &Loose<'_>, new: &Loose<'_>) -> bool {
    let ending = |loose: &Loose<'_>| {
        let subject = subject(loose);
        let words = subject.chain().filter_map(Value::last_word).take(if is_length(subject) { 2 } else { 1 });
        words.map(str::to_owned).collect::<Vec<_>>()
    };
    old.gap == new.gap && !ending(old).is_empty() && ending(old) == ending(new)
}

/// With another input, another bound or text is only another expectation.
fn respelled_rank(old: &Loose<'_>, new: &Loose<'_>) -> Rank {
    let (old, new) = (&old.assertion.claim, &new.assertion.claim);
    match super::ranking::rank(old, new) {
        Rank::Looser if old.check != new.check && !new.is_negated || old.check == Check::Throws => Rank::Looser,
        Rank::Looser | Rank::Flipped => Rank::Changed,
        rank => rank,
    }
}

/// Whether `new` only sees that the subject of `old` is there, or how long it is.
fn is_glimpse(old: &Claim, new: &Claim) -> bool {
    let is_of_length =
        is_length(&new.subject) && new.subject.receiver().is_some_and(|whole| is_same(whole, &old.subject));
    let is_of_whole = is_part(&old.subject, &new.subject) && (is_existence(new) || new.check == Check::Type);
    let is_empty = finds_something(old) == Some(false) || finds_something(new) == Some(false);
    !old.is_negated
        && !is_existence(old)
        && (is_of_length && !is_empty && old.check.strength() > Some(Strength::Kind) || is_of_whole)
}

fn is_weak(claim: &Claim) -> bool {
    let is_plain = !matches!(claim.subject.shape(), Shape::Call(..) | Shape::Operation(..));
    !claim.is_negated && (claim.check == Check::Type || claim.check == Check::Present && is_plain)
        || is_existence(claim) && claim.check == Check::Truthy && claim.subject.receiver().is_none() && is_plain
}

/// Whether one claim can hold what several did.
fn is_broad(claim: &Claim) -> bool {
    let is_large = |value: &Value| !value.is_scalar() || value.as_text().is_some_and(|text| text.contains('\n'));
    !claim.is_negated
        && match claim.check {
            Check::Snapshot | Check::Other(_) => true,
            Check::Equal | Check::Alike | Check::Includes | Check::Throws => claim.expected.iter().any(is_large),
            _ => false,
        }
}

/// `toStrictEqual` to `toEqual`, `assertSame` to `assertEquals`.
fn is_less_strict(old: &Claim, new: &Claim) -> bool {
    let has_parts = old.expected.iter().any(|value| !value.is_scalar());
    old.check == Check::Equal && new.check == Check::Alike && !old.is_negated
        || old.is_strict == Some(true) && new.is_strict == Some(false) && has_parts && !old.is_negated
}

/// What tells one library's assertions from another's: `expect`, `assert.`, `t.assert.`.
fn style(text: &str) -> (&str, bool) {
    let callee = text.trim_start_matches("await ").split('(').next().unwrap_or(text);
    (callee.rfind(['.', '>', ':']).map_or(callee, |end| &callee[..end]), text.contains(").to."))
}
