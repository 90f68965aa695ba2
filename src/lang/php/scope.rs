//! What a test's code can call: its class's methods and the tests' own functions.

use super::classes::{Class, Classes, Script, is_test_side};
use super::grammar::Call;
use super::lineage::{Lineage, Method};
use super::outline::Outline;
use crate::lang::parsed::Located;
use crate::syntax::Node;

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
