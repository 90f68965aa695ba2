//! What a test's code can call: its class's methods, the tests' own functions, and their effect on its run.

use super::classes::{Class, Classes, Lineage, Method, Script, is_test_side};
use super::grammar::{self, Call, is_function, template};
use super::outline::Outline;
use crate::lang::exits::{Effect, Flow};
use crate::lang::parsed::Located;
use crate::model::{Condition, FilePath, State};
use crate::syntax::Node;

/// The calls that end a test without a verdict.
const EXITS: &[(&str, State)] = &[("markTestSkipped", State::Skip), ("markTestIncomplete", State::Todo)];

/// A method, function or closure, and the file that it is written in.
pub type Function<'a> = Located<'a, Outline>;

impl<'a> From<Method<'a>> for Function<'a> {
    fn from(method: Method<'a>) -> Self {
        method.owner.script.located(method.member.node)
    }
}

pub struct Scope<'s, 'a> {
    pub classes: &'s Classes<'a>,
    /// What `$this` is.
    pub lineage: Lineage<'a>,
    /// The files that are loaded before any test.
    pub shared: Vec<Script<'a>>,
}

impl<'a> Scope<'_, 'a> {
    /// A class of the tests, as it is named at a node.
    pub fn class(&self, script: Script<'a>, name: &str, at: Node<'a>) -> Option<Class<'a>> {
        self.classes.find(&script.outline.qualify(name, at.start()), script, is_test_side)
    }

    /// The method that `receiver::name` or `$this->name` stands for at a node.
    pub fn method(&self, script: Script<'a>, at: Node<'a>, receiver: &str, name: &str) -> Option<Method<'a>> {
        if receiver == "parent" {
            let class = script.class_around(at)?;
            return self.with_lineage(script, at, "self", |lineage| lineage.inherited_method(class, name));
        }
        self.with_lineage(script, at, receiver, |lineage| lineage.method(name))
    }

    /// The value of `receiver::NAME` or `receiver::$name` at a node.
    pub fn value(&self, script: Script<'a>, at: Node<'a>, receiver: &str, name: &str) -> Option<Located<'a, Outline>> {
        self.with_lineage(script, at, receiver, |lineage| lineage.value(name))
    }

    fn with_lineage<T>(
        &self,
        script: Script<'a>,
        at: Node<'a>,
        receiver: &str,
        read: impl FnOnce(&Lineage<'a>) -> Option<T>,
    ) -> Option<T> {
        let class = match receiver {
            "$this" | "self" | "static" | "test()" => match script.class_around(at) {
                Some(class) if !self.lineage.classes.iter().any(|known| known.is(class)) => class,
                _ => return read(&self.lineage),
            },
            _ if receiver.starts_with('$') => return None,
            _ => self.class(script, receiver, at)?,
        };
        read(&self.classes.lineage([class]))
    }

    /// A function or a constant outside any class.
    pub fn global(&self, script: Script<'a>, name: &str) -> Option<Function<'a>> {
        let declared_in = |script: &Script<'a>| Some(script.located(*script.outline.globals.get(name)?));
        declared_in(&script).or_else(|| self.shared.iter().find_map(declared_in))
    }

    /// The helper of the tests that a call runs.
    pub fn callee(&self, script: Script<'a>, call: Call<'a>) -> Option<Function<'a>> {
        match call.receiver {
            None => self.global(script, call.name),
            Some(receiver) if call.is_on_self() || call.node.kind() == "scoped_call_expression" => {
                self.method(script, call.node, receiver.text(), call.name).map(Function::from)
            }
            Some(_) => None,
        }
    }
}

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
        grammar::runs_if(node, block, |_| false)
    }

    fn condition(&self, expression: Node<'a>) -> Condition {
        grammar::condition(expression)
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
