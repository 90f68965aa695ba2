//! What a test checks: its names resolved for the assertion walker.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::collect::SET_UP;
use super::grammar::{Call, is_directive};
use super::lower::Lowering;
use super::scope::{Member, Scope, Type, overload};
use super::vocabulary::VOCABULARY;
use super::{SwiftProject, XCTEST, directives};
use crate::lang::checks::{self, Definition, Dialect, Reading, Source, Vocabulary, callee_and_arguments};
use crate::model::{Assertion, Check, Claim, Condition, Detail, FilePath, Purpose, Shape, Test, Value};
use crate::syntax::Node;

const TEAR_DOWN: &[&str] = &["tearDown", "tearDownWithError"];

struct Names<'s, 'a> {
    project: &'s SwiftProject<'a>,
    scope: Scope<'s, 'a>,
    own: Rc<Type<'a>>,
}

pub fn of(project: &SwiftProject<'_>, test: &Test) -> Option<Detail> {
    let (handle, scope) = (test.function.as_ref()?, Scope::new(project));
    let function = project.source(&handle.file)?.located(handle.node);
    let own = scope.type_named(project.source(&test.file).unwrap_or(function.source), &test.suite_path);
    let hooks = if *test.runner == *XCTEST { [SET_UP, TEAR_DOWN].concat() } else { vec!["init"] };
    let hooks = hooks.iter().flat_map(|name| own.members(name, 0)).map(lowered).collect();
    let discovery = &project.sources.options.discovery;
    let mut detail = checks::read(&Names { project, scope, own }, discovery, lowered(function), hooks);
    demote_unwrappings(&mut detail.assertions);
    // An `await` alone does not make a test one that asserts.
    if *test.runner != *XCTEST && detail.assertions.iter().any(|found| found.defect.is_none()) {
        detail.assertions.extend(first_await(function, detail.steps.len()));
    }
    Some(detail)
}

/// A `let` whose `else` fails only unwraps, as `XCTUnwrap` does, when another check cannot pass without its value.
fn demote_unwrappings(assertions: &mut [Assertion]) {
    let needs_a_value = |claim: &&Claim| {
        let expects_nil = claim.expected.iter().any(|value| matches!(value.shape(), Shape::Null));
        !claim.is_negated && claim.check != Check::Present && !expects_nil
    };
    let claims = assertions.iter().filter(|found| found.may_fail()).map(|found| &found.claim).filter(needs_a_value);
    let needed: FxHashSet<_> = claims.flat_map(|claim| claim.subject.descendants()).map(Value::id).collect();
    for found in assertions.iter_mut().filter(|found| found.purpose == Purpose::Deliberate) {
        let is_unwrapping = found.claim.check == Check::Present && found.text.starts_with("fail unless ");
        if is_unwrapping && !found.claim.is_negated && needed.contains(&found.claim.subject.id()) {
            found.purpose = Purpose::Incidental;
        }
    }
}

/// Swift Testing has no expectations to wait for. A test that awaits stands in for those that it had in XCTest.
fn first_await(function: Member<'_>, step: usize) -> Option<Assertion> {
    let at = function.node.descendants().find(|node| node.kind() == "await_expression")?;
    let (_, waits) = VOCABULARY.assertions.read(&Value::name("fulfillment"))?;
    Some(Assertion {
        // Not identical to a wait, so that it may stand for any number of them, wherever they were.
        claim: Claim { is_strict: Some(true), ..waits },
        place: at.place(function.source.path()),
        called_at: None,
        helper: None,
        text: "await".to_owned(),
        defect: None,
        conditions: vec![],
        purpose: Purpose::Incidental,
        is_repeated: false,
        step,
    })
}

fn lowered(member: Member<'_>) -> Source<'_> {
    Source { file: member.source.file.path.clone(), code: Lowering(member.source.outline).lower(member.node) }
}

impl<'a> Dialect<'a> for Names<'_, 'a> {
    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn condition(&self, at: Node<'a>) -> Condition {
        if is_directive(at) { directives::condition_of(at.text()).shown_as(at.print()) } else { at.condition() }
    }

    fn resolve(&self, file: &FilePath, at: Node<'a>, path: &[&str]) -> Option<Definition<'a>> {
        let (receiver, name) = match *path {
            [name] => (None, name),
            [receiver, name] => (Some(receiver), name),
            _ => return None,
        };
        let source = self.project.source(file)?;
        let mut members = self.scope.members(&self.own, source.at(at), receiver, name);
        // Overloads may differ only in their types. One that calls its own name hands over to another.
        members.sort_by_key(|member| member.source.file.path == *file && member.node.contains(at));
        let call = at
            .ancestors()
            .take(4)
            .filter_map(Call::of)
            .find(|call| call.name == name && call.node.child(0).is_some_and(|callee| callee.contains(at)));
        // A project's own copy of one of XCTest's assertions means the same.
        let is_known = name.starts_with("XCT") && VOCABULARY.assertions.find(&Value::name(name)).is_some();
        let member = match call {
            Some(call) if !is_known => overload(&members, &call.arguments())
                .map(|found| found.0)
                .or(members.iter().copied().find(|member| member.node.kind() == "lambda_literal")),
            _ if is_known => None,
            _ => members.first().copied(),
        };
        let under_test = || {
            let file =
                self.project.under_test(name).filter(|_| receiver.is_none() && members.is_empty() && !is_known)?;
            Some(Definition::project(&file.path, name))
        };
        member.map(lowered).map(Definition::Helper).or_else(under_test)
    }

    /// A method of a value that one of the tests' own types made, such as a robot or a spy.
    fn method(&self, file: &FilePath, receiver: &Value, name: &str) -> Option<Source<'a>> {
        let Shape::Name(kind) = receiver.chain().last()?.shape() else { return None };
        let kind = self.scope.type_named(self.project.source(file)?, std::slice::from_ref(kind));
        kind.declaration()?;
        let [only] = kind.members(name, 0)[..] else { return None };
        (only.node.kind() == "function_declaration").then(|| lowered(only))
    }

    fn read(&self, value: &Value) -> Option<Reading> {
        match callee_and_arguments(value).0.last_word()? {
            // What is unwrapped to be used is as good as checked by that use.
            "XCTUnwrap" => Some(Reading::query([VOCABULARY.assertions.read(value)?.1])),
            // These only make an expectation. Waiting for it is the check.
            "expectation" | "XCTestExpectation" => Some(Reading::of([])),
            _ => None,
        }
    }
}
