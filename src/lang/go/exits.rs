//! The skips and early returns that the walk meets.

use super::body::{Route, Walk};
use super::calls::{Call, calls, classify, is_check};
use super::conditions::runs_if;
use super::nodes::{arguments, is_function, method_call, statements};
use super::values::Expr;
use crate::model::{Condition, Guard, State};
use crate::syntax::Node;

impl<'a> Walk<'a, '_> {
    pub fn skip(&mut self, call: &Expr<'a>, route: &Route<'a>) {
        // In a fuzz target a conditional skip only passes over one input.
        let in_fuzz_target =
            || call.node.ancestors().any(|outer| method_call(outer).is_some_and(|(_, name)| name == "Fuzz"));
        if !route.condition.is_always() && in_fuzz_target() {
            return;
        }
        let reason = arguments(call.node).next().and_then(|first| call.at(first).resolved().node.string());
        let guard =
            Guard { reason: reason.map(Into::into), origin: route.origin, ..Guard::new(State::Skip, call.place()) };
        self.tests[route.test].guards.extend(guard.only_if(route.condition.clone()));
    }

    pub fn note_early_return(&mut self, statement: &Expr<'a>, body: Node<'a>, route: &Route<'a>) {
        if statements(body).last().is_some_and(|last| last.start() > statement.node.start()) {
            let reason = Some("returns before its assertions".to_owned());
            self.tests[route.test].guards.push(Guard { reason, ..Guard::new(State::Skip, statement.place()) });
        }
    }
}

/// What a `return` or `continue` leaves, and when, unless it only follows a failed check.
pub fn exit<'a>(statement: &Expr<'a>, body: Node<'a>) -> Option<(Node<'a>, Condition)> {
    let is_return = statement.node.kind() == "return_statement";
    let is_left = |outer: &Node<'_>| is_function(*outer) || !is_return && outer.kind() == "for_statement";
    let scope = statement.node.ancestors().find(is_left)?;
    let between = || statement.node.ancestors().take_while(|outer| *outer != scope);
    if between().any(|outer| outer.kind() == "for_statement") || is_return && !scope.contains(body) {
        return None;
    }
    let branch = between().find(|outer| matches!(outer.kind(), "if_statement") || outer.kind().ends_with("_case"));
    let ends_anyway = |call: Expr<'_>| is_check(&call) || classify(&call) == Call::Skip;
    if branch.is_some_and(|branch| calls(&statement.at(branch)).any(ends_anyway)) {
        return None;
    }
    Some((scope, runs_if(statement, scope)))
}

/// Whether a check only makes sure that the test's set-up worked.
pub fn only_checks_error(call: Node<'_>) -> bool {
    let guard = call.ancestors().take(4).find_map(|outer| outer.field("condition"));
    method_call(call).is_some_and(|(_, name)| name.starts_with("NoError"))
        || guard.is_some_and(|condition| condition.print() == "err != nil")
}
