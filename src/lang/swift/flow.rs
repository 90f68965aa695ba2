//! The calls that skip a test or expect it to fail, and the branches around them.

use std::rc::Rc;

use super::expression::{Clause, condition, equality, pattern};
use super::grammar::{Call, is_function};
use super::scope::{Member, Scope, Type, overload};
use crate::lang::exits::{Effect, Flow};
use crate::model::{Condition, FilePath, State};
use crate::syntax::Node;

/// The run of a test of one type.
pub struct Run<'s, 'a> {
    pub scope: &'s Scope<'s, 'a>,
    pub own: Rc<Type<'a>>,
}

impl<'a> Flow<'a> for Run<'_, 'a> {
    type Function = Member<'a>;

    fn code(&self, function: Member<'a>) -> Option<(&FilePath, Node<'a>)> {
        Some((function.source.path(), function.node.field("body")?))
    }

    fn effect(&self, function: Member<'a>, node: Node<'a>) -> Option<Effect<'a, Member<'a>>> {
        if node.kind() == "control_transfer_statement" {
            return node.child_of_kind("return").map(|_| Effect::Returns);
        }
        let call = Call::of(node).filter(|call| !call.is_implicit)?;
        if let Some((state, condition)) = guard(call) {
            return Some(Effect::Guards(state, condition, call.message()));
        }
        if is_assertion(call) {
            return Some(Effect::Asserts);
        }
        let receiver = call.receiver.map(Node::text);
        if receiver.is_some_and(|receiver| receiver.contains(['.', '('])) {
            return None;
        }
        let members = self.scope.members(&self.own, function.at(node), receiver, call.name);
        let (helper, arguments) = overload(members.first().map(|_| &members)?, &call.arguments())?;
        Some(Effect::Calls(helper, arguments))
    }

    fn runs_if(&self, function: Member<'a>, node: Node<'a>, block: Node<'a>) -> Condition {
        let compiled_if = function.source.outline.regions.condition(node.start(), block.start());
        compiled_if.and(node.runs_if(block, &mut branch))
    }

    fn condition(&self, expression: Node<'a>) -> Condition {
        condition(expression)
    }

    fn is_function(&self, node: Node<'a>) -> bool {
        is_function(node)
    }
}

/// The state that a call gives its test, and when.
pub fn guard(call: Call<'_>) -> Option<(State, Condition)> {
    let first = || call.arguments().first().map(|argument| condition(argument.value));
    let only_if = |label| call.argument(label).map_or(Condition::constant(true), condition);
    let is_tried = || call.node.parent().is_none_or(|outer| !outer.text().starts_with("try?"));
    let is_thrown = || call.node.parent().is_some_and(|outer| outer.child_of_kind("throw_keyword").is_some());
    Some(match call.name {
        "XCTSkip" if is_thrown() => (State::Skip, Condition::constant(true)),
        "XCTSkipIf" if is_tried() => (State::Skip, first()?),
        "XCTSkipUnless" if is_tried() => (State::Skip, first()?.negated()),
        "cancel" if call.receiver?.text() == "Test" => (State::Skip, Condition::constant(true)),
        "XCTExpectFailure" => (State::ExpectedToFail, only_if("enabled")),
        "withKnownIssue" => (State::ExpectedToFail, only_if("when")),
        _ => return None,
    })
}

/// By its name alone.
pub fn is_assertion(call: Call<'_>) -> bool {
    call.name.starts_with("XCTAssert")
        || matches!(call.name, "#expect" | "#require" | "XCTFail" | "XCTUnwrap")
        || (call.name == "record" && call.receiver.is_some_and(|receiver| receiver.text() == "Issue"))
}

fn branch<'t>(parent: Node<'t>, child: Node<'t>) -> Option<Condition> {
    let holds = || Condition::all(Clause::all_of(parent).iter().map(Clause::condition));
    match (parent.kind(), child.kind()) {
        ("if_statement" | "guard_statement", "statements" | "if_statement") => {
            let is_otherwise = parent.child_of_kind("else").is_some_and(|keyword| keyword.start() < child.start());
            Some(if is_otherwise { holds().negated() } else { holds() })
        }
        ("switch_entry", "statements") => Some(equality(parent.parent()?.field("expr")?.print(), case_label(parent))),
        ("catch_block", "statements") => {
            let error = parent.field("error").map(|error| pattern(error.text()));
            Some(Condition::term(format!("catch {}", error.unwrap_or_default()).trim_end()))
        }
        _ => None,
    }
}

pub fn case_label(entry: Node<'_>) -> String {
    let labels = entry.children().filter(|part| part.kind() != "statements").map(|label| pattern(label.text()));
    labels.collect::<Vec<_>>().join(",")
}
