//! A conditional skip that became an `if` around the assertions. They run where they ran before.

use super::{Fate, Outcome};
use crate::model::{Premise, Test, Words, word_set};

/// Words that only join or negate the parts of a condition.
const JOINERS: [&str; 5] = ["and", "if", "is", "not", "or"];

/// Whether each condition that an assertion gained is the opposite of one that skipped the test `before`.
pub(super) fn explain(outcome: &Outcome<'_>, before: &Test) -> bool {
    let Some(new) = outcome.new.filter(|_| outcome.fate == Fate::Conditional) else { return false };
    let skips = || before.guards.iter().filter(|guard| guard.stops()).filter_map(|guard| guard.condition.as_ref());
    // A skip's condition and an `if` are read by different walkers, and have only their text in common.
    let was_a_skip = |premise: &Premise| {
        skips().any(|skip| {
            subjects(&premise.text) == subjects(&skip.text)
                && (is_negated(&premise.text) != is_negated(&skip.text)) == premise.holds
        })
    };
    let is_old = |premise: &Premise| outcome.old.conditions.iter().any(|old| old.text == premise.text);
    let mut gained = new.conditions.iter().filter(|premise| !is_old(premise)).peekable();
    gained.peek().is_some() && gained.all(was_a_skip)
}

fn subjects(condition: &str) -> Words<'_> {
    &word_set([condition]) - &Words::from_iter(JOINERS)
}

fn is_negated(condition: &str) -> bool {
    condition.contains('!') || word_set([condition]).contains("not")
}
