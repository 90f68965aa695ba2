//! A conditional skip that became an `if` around the assertions. They run where they ran before.

use super::{Fate, Outcome};
use crate::model::{Condition, Premise, Test};

/// Whether each condition that an assertion gained holds wherever the test `before` was not skipped.
pub(super) fn explain(outcome: &Outcome<'_>, before: &Test) -> bool {
    let Some(new) = outcome.new.filter(|_| outcome.fate == Fate::Conditional) else { return false };
    let skips = || before.guards.iter().filter(|guard| guard.stops()).filter_map(|guard| guard.condition.as_ref());
    let was_a_skip = |premise: &Premise| {
        let left_out = premise.written.clone().negated_if(premise.holds);
        skips().any(|skip| left_out.implies(skip) || left_out.implies(&unresolved(skip)))
    };
    let is_old = |premise: &Premise| outcome.old.conditions.iter().any(|old| old.written == premise.written);
    let mut gained = new.conditions.iter().filter(|premise| !is_old(premise)).peekable();
    gained.peek().is_some() && gained.all(was_a_skip)
}

/// A skip on one name by that name, where its own terms are those of the name's value.
fn unresolved(skip: &Condition) -> Condition {
    match skip.text.strip_prefix('!').or_else(|| skip.text.strip_prefix("not ")) {
        Some(name) => Condition::term(name).negated(),
        None => Condition::term(&skip.text),
    }
}
