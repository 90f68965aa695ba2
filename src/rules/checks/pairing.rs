//! What became of each assertion of one test.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use similar::{Algorithm, DiffOp};

use super::ranking::{Rank, is_length};
use super::subjects::*;
use super::{Fate, Outcome};
use crate::model::{Assertion, Check, Claim, Defect, Detail, Purpose, Value};

/// With more pairs of assertions to weigh than this, a test counts as rewritten.
const MAX_PAIRS: usize = 4_000_000;

/// An assertion that has no identical counterpart.
#[derive(Clone, Copy)]
pub(super) struct Loose<'d> {
    pub assertion: &'d Assertion,
    /// The stretch between two unchanged assertions that it is in.
    pub gap: usize,
}

pub(super) struct Pairing<'d> {
    pub before: &'d Detail,
    pub after: &'d Detail,
    lost: Vec<Loose<'d>>,
    /// Each with whether it has taken the place of a lost one.
    pub gained: Vec<(Loose<'d>, bool)>,
    pub kept: Vec<(&'d Assertion, &'d Assertion)>,
    /// The test became a table, so each new assertion runs many times.
    pub is_now_table: bool,
    /// Its other statements were replaced too, and it gained as many assertions as it lost.
    pub is_reworked: bool,
    /// The arms of `if`s that hold an assertion now, as a premise's `branch` and `holds`.
    pub checked_arms: OnceCell<FxHashSet<(usize, bool)>>,
    outcomes: Vec<Outcome<'d>>,
}

/// The assertions of `before` that `after` does not have as they were.
pub fn outcomes<'d>(before: &'d Detail, after: &'d Detail, is_now_table: bool) -> Vec<Outcome<'d>> {
    let mut pairing = Pairing {
        before,
        after,
        lost: vec![],
        gained: vec![],
        kept: vec![],
        is_now_table,
        is_reworked: false,
        checked_arms: OnceCell::new(),
        outcomes: vec![],
    };
    pairing.pair_identical();
    pairing.lost.retain(|old| old.assertion.may_fail());
    if pairing.lost.len() * after.assertions.len() > MAX_PAIRS {
        return vec![];
    }
    // A check for presence must not take the successor of a stronger one.
    pairing.pair(|old, new| rank_of_equalities(old, new).filter(|rank| *rank == Rank::Kept));
    pairing.pair(|old, new| rank_of_equalities(old, new).filter(|rank| *rank == Rank::Changed));
    pairing.pair_by_rank(Rank::Kept);
    pairing.settle(Pairing::covered);
    pairing.settle(Pairing::split);
    pairing.pair_by_rank(Rank::Unknown);
    pairing
        .pair(|old, new| (says_the_same(old, new) && is_built_from(subject(new), subject(old))).then_some(Rank::Kept));
    pairing.pair_by_rank(Rank::Looser);
    pairing.pair(|old, new| {
        (!new.assertion.may_fail() && is_built_from(subject(new), subject(old))).then_some(Rank::Kept)
    });
    pairing.pair(|old, new| is_one_alternative(&old.assertion.claim, &new.assertion.claim).then_some(Rank::Looser));
    // A renamed method goes first, or an assertion that was really lost would take its successor.
    pairing.pair(|old, new| {
        (says_the_same(old, new) && is_near(old, new) && have_same_input(subject(old), subject(new)))
            .then_some(Rank::Kept)
    });
    pairing.pair(|old, new| (says_the_same(old, new) && is_near(old, new)).then_some(Rank::Kept));
    pairing.pair(|old, new| is_respelled(old, new).then(|| respelled_rank(old, new)));
    pairing.is_reworked =
        pairing.has_lost_its_setting() && pairing.gained.iter().filter(|new| !new.1).count() >= pairing.lost.len();
    pairing.settle(Pairing::replaced);
    pairing.pair(|old, new| is_glimpse(&old.assertion.claim, &new.assertion.claim).then_some(Rank::Looser));
    let lost = std::mem::take(&mut pairing.lost);
    pairing.lost = lost.into_iter().filter(|old| !after.is_partial && !pairing.goes_quietly(old.assertion)).collect();
    pairing.pair(|_, new| (new.assertion.defect == Some(Defect::Tautology)).then_some(Rank::Kept));
    let dropped = |old: &Loose<'d>| Outcome { old: old.assertion, new: None, fate: Fate::Dropped };
    pairing.outcomes.extend(pairing.lost.iter().map(dropped));
    let gained: Vec<_> = pairing.gained.iter().map(|(new, _)| new.assertion).collect();
    super::arms::excuse(&mut pairing.outcomes, before, &gained);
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

    /// Whether a statement went, or with a change of statements whatever the lost assertions were about.
    fn has_lost_its_setting(&self) -> bool {
        let has_vanished = |old: &Loose<'_>| {
            let root = subject(old).chain().last().and_then(Value::last_word);
            root.is_some_and(|root| self.after.names.binary_search_by(|name| (**name).cmp(root)).is_err())
        };
        if self.before.steps != self.after.steps && self.lost.iter().all(has_vanished) {
            return true;
        }
        let steps: FxHashSet<_> = self.after.steps.iter().flat_map(|step| [step.id(), step.spelling()]).collect();
        self.before.steps.iter().any(|step| !steps.contains(&step.id()) && !steps.contains(&step.spelling()))
    }

    pub(super) fn sound(&self) -> impl Iterator<Item = &'d Assertion> {
        self.after.assertions.iter().filter(|assertion| assertion.may_fail())
    }

    pub(super) fn new_claims(&self) -> impl Iterator<Item = &'d Claim> {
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
}

pub(super) fn subject<'d>(loose: &Loose<'d>) -> &'d Value {
    &loose.assertion.claim.subject
}

fn rank_of_equalities(old: &Loose<'_>, new: &Loose<'_>) -> Option<Rank> {
    let (old, new) = (&old.assertion.claim, &new.assertion.claim);
    (old.check == Check::Equal && new.check == Check::Equal).then(|| rank_alike(old, new))?
}

fn says_the_same(old: &Loose<'_>, new: &Loose<'_>) -> bool {
    let (old, new) = (&old.assertion.claim, &new.assertion.claim);
    let is_same_check =
        old.check == new.check || [old, new].iter().all(|claim| matches!(claim.check, Check::Equal | Check::Alike));
    is_same_check && old.is_negated == new.is_negated && old.expected == new.expected
}

fn is_near(old: &Loose<'_>, new: &Loose<'_>) -> bool {
    let has_telling_value = old.assertion.claim.expected.iter().any(|value| {
        value.as_number().map_or(value.as_text().is_some() || !value.is_scalar(), |number| number.abs() > 9.0)
    });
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
