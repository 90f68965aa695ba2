//! What may stand for an assertion that has no counterpart of its own.

use super::pairing::{Loose, Pairing, subject};
use super::ranking::Rank;
use super::subjects::*;
use crate::model::{Assertion, Check, Claim, Purpose};

impl<'d> Pairing<'d> {
    /// By a check of the whole, or by one that is made at the same moment and says as much.
    pub(super) fn covered(&self, old: &Loose<'d>) -> Option<(Rank, &'d Assertion)> {
        let (lost, claim) = (old.assertion, &old.assertion.claim);
        let has_successor =
            self.gained.iter().any(|(new, is_taken)| !is_taken && is_same(subject(new), &claim.subject));
        let new = self.gained.iter().map(|(new, _)| (true, new.assertion));
        let is_at_hand =
            |was: &Assertion| was.step == lost.step && (was.claim != *claim || !self.throws_between(was, lost));
        let kept = self.kept.iter().filter(|_| !has_successor).map(|(was, is)| (is_at_hand(was), *is));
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
    pub(super) fn split(&self, old: &Loose<'d>) -> Option<(Rank, &'d Assertion)> {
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
    pub(super) fn replaced(&self, old: &Loose<'d>) -> Option<(Rank, &'d Assertion)> {
        let (lost, claim) = (old.assertion, &old.assertion.claim);
        let stands_in = |(new, is_taken): &&(Loose<'d>, bool)| {
            let (found, said) = (new.assertion, &new.assertion.claim);
            let runs_often = self.runs_more_often(lost, found);
            let is_about_error = is_about_an_error(&claim.subject);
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
                new.gap == old.gap
                    || runs_often
                    || self.is_reworked
                    || is_related() && (is_broad(said) || said.check == claim.check)
            }
        };
        self.gained.iter().find(stands_in).map(|(new, _)| (Rank::Unknown, new.assertion))
    }
}
