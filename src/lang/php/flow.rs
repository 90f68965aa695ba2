//! The calls that skip a test or assert, by their names.

use super::conditions;
use super::grammar::{Call, is_function, template};
use super::scope::{Function, Scope};
use crate::lang::exits::{Effect, Flow};
use crate::model::{Condition, FilePath, State};
use crate::syntax::Node;

/// The calls that end a test without a verdict.
const EXITS: &[(&str, State)] = &[("markTestSkipped", State::Skip), ("markTestIncomplete", State::Todo)];

impl<'a> Flow<'a> for &Scope<'_, 'a> {
    type Function = Function<'a>;

    fn code(&self, function: Function<'a>) -> Option<(&FilePath, Node<'a>)> {
        Some((function.path(), function.node.field("body")?))
    }

    fn effect(&self, function: Function<'a>, node: Node<'a>) -> Option<Effect<'a, Function<'a>>> {
        if node.kind() == "return_statement" {
            return Some(Effect::Returns);
        }
        let call = Call::of(node)?;
        if let Some((_, state)) = EXITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(call.name)) {
            return Some(Effect::Guards(*state, Condition::constant(true), call.arguments().next().map(template)));
        }
        let helper = self.callee(function.source, call);
        if is_assertion(call) && helper.is_none_or(|helper| !helper.node.text().contains("markTest")) {
            return Some(Effect::Asserts);
        }
        let parameters = helper?.node.field("parameters")?.children().filter_map(|parameter| parameter.field("name"));
        Some(Effect::Calls(helper?, parameters.map(Node::text).zip(call.arguments()).collect()))
    }

    fn runs_if(&self, _: Function<'a>, node: Node<'a>, block: Node<'a>) -> Condition {
        conditions::runs_if(node, block, |_| false)
    }

    fn condition(&self, expression: Node<'a>) -> Condition {
        conditions::condition(expression)
    }

    fn is_function(&self, node: Node<'a>) -> bool {
        is_function(node)
    }
}

/// By its name alone. Each of Pest's matchers counts, and not the `expect` before them.
pub fn is_assertion(call: Call<'_>) -> bool {
    let is_matcher = || {
        let receivers = std::iter::successors(call.receiver, |node| node.field("object"));
        call.name.starts_with("to") && receivers.filter_map(Call::of).any(|earlier| earlier.name == "expect")
    };
    call.name.starts_with("assert")
        || (call.name.starts_with("expect") && !matches!(call.name, "expect" | "expectNotToPerformAssertions"))
        || (call.name == "fail" && call.is_on_self())
        || is_matcher()
}
