//! The tests of one file: XCTest's methods and Swift Testing's `@Test` functions.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::flow::Run;
use super::grammar::{Call, attributes, has_modifier, name_of};
use super::scope::{Member, Part, Scope, Source, Type, parameters};
use super::traits::{Traits, tables};
use super::{SWIFT_TESTING, XCTEST};
use crate::lang::exits::Exits;
use crate::lang::{Collected, expansion, explicit_ids};
use crate::model::{FilePath, Guard, Origin, Suite, Test, Uncollected};
use crate::syntax::Node;

/// What XCTest calls before each test.
pub const SET_UP: &[&str] = &["setUp", "setUpWithError"];

pub struct Collector<'s, 'a> {
    scope: &'s Scope<'s, 'a>,
    source: Source<'a>,
    /// Where the runner is taken to find the file.
    path: &'s FilePath,
    expands: bool,
    /// The functions of its own that the file calls.
    used: OnceCell<FxHashSet<&'a str>>,
    found: Collected,
}

/// A type, or the file, as one of its blocks passes it down to the tests in it.
struct Owner<'s, 'a> {
    part: Part<'a>,
    kind: Rc<Type<'a>>,
    traits: Traits,
    exits: Exits<Run<'s, 'a>>,
}

impl<'s, 'a> Collector<'s, 'a> {
    pub fn collect(scope: &'s Scope<'s, 'a>, source: Source<'a>, path: &'s FilePath, expands: bool) -> Collected {
        let found = Collected::of(path, &source.outline.tree);
        let mut collector = Self { scope, source, path, expands, used: OnceCell::new(), found };
        source.parts().for_each(|part| collector.block(part));
        collector.found.tests.sort_by_key(|test| test.span.line_start);
        collector.found
    }

    fn block(&mut self, part: Part<'a>) {
        if self.found.is_too_large() {
            return;
        }
        let kind = self.scope.type_named(self.source, &part.block.path);
        let mut traits = Traits::default();
        for length in 1..=part.block.path.len() {
            let outer = self.scope.type_named(self.source, &part.block.path[..length]).declaration();
            outer.into_iter().for_each(|outer| {
                traits.add(self.scope, outer.source.located(outer.block.node), "Suite", Origin::Suite)
            });
        }
        let mut owner = Owner { part, exits: Exits::new(Run { scope: self.scope, own: kind.clone() }), kind, traits };
        let count = self.found.tests.len();
        for function in part.block.functions.iter().map(|index| part.source.located(*index)) {
            if self.found.is_too_large() {
                return;
            }
            self.function(&mut owner, function);
        }
        let is_declaration = !part.block.is_extension && part.node().kind() == "class_declaration";
        if is_declaration && owner.kind.is_test_case {
            self.inherited(&mut owner);
        }
        if is_declaration && (self.found.tests.len() > count || attributes(part.node(), "Suite").next().is_some()) {
            let is_own =
                |guard: &Guard| guard.place.line >= part.node().line() && guard.place.file == self.source.file.path;
            self.found.suites.push(Suite {
                file: self.path.clone(),
                path: part.block.path.clone(),
                span: part.node().span(),
                guards: owner.traits.guards.into_iter().filter(is_own).collect(),
                tags: owner.traits.tags,
                ..Suite::default()
            });
        }
    }

    fn function(&mut self, owner: &mut Owner<'s, 'a>, function: Member<'a>) {
        if attributes(function.node, "Test").next().is_some() {
            let test = self.test(owner, function, SWIFT_TESTING);
            return expansion::add(&mut self.found.tests, test, self.expands, |_, _| {});
        }
        let is_generic =
            owner.kind.declaration().is_some_and(|class| class.node().child_of_kind("type_parameters").is_some());
        let reason = match why_no_test(function.node) {
            // Its subclasses run it.
            None if owner.kind.is_test_case && is_generic => return,
            None if owner.kind.is_test_case => {
                let test = self.test(owner, function, XCTEST);
                return self.found.tests.push(test);
            }
            _ if !self.reads_like_a_test(function.node) => return,
            Some(reason) if owner.kind.is_test_case => reason,
            None if !function.node.text().contains("#expect") => "its class does not descend from `XCTestCase`",
            _ => "it has no `@Test`",
        };
        let runner = if function.node.text().contains("#expect") { SWIFT_TESTING } else { XCTEST };
        let test = self.test(owner, function, runner);
        self.found.uncollected.push(Uncollected { test, reason: reason.into(), cause: None });
    }

    /// XCTest runs the tests of each superclass again, as the subclass's.
    fn inherited(&mut self, owner: &mut Owner<'s, 'a>) {
        let kind = owner.kind.clone();
        let functions = |part: &Part<'a>| {
            let source = part.source;
            part.block
                .functions
                .iter()
                .map(move |index| source.located(*index))
                .filter(|function| why_no_test(function.node).is_none())
        };
        let mut names: FxHashSet<_> =
            kind.parts.iter().flat_map(functions).map(|function| title(function.node)).collect();
        for part in kind.superclasses.iter().flatten() {
            if part.source.is_broken() && part.source.file != self.source.file {
                self.found.lacks_inherited(self.path, owner.part.node().line(), part.source.path());
            }
            for function in functions(part).filter(|function| names.insert(title(function.node))) {
                let declared_at = Some(function.place());
                let test = Test { span: owner.part.node().span(), declared_at, ..self.test(owner, function, XCTEST) };
                self.found.tests.push(test);
            }
        }
    }

    /// Whether a function that no runner calls is no helper either.
    fn reads_like_a_test(&self, function: Node<'a>) -> bool {
        let used = || {
            let calls = self.source.root().descendants().filter_map(Call::of);
            let is_own =
                |call: &Call<'a>| call.receiver.is_none_or(|receiver| matches!(receiver.text(), "self" | "Self"));
            calls.filter(is_own).map(|call| call.name).collect()
        };
        let looks_so = title(function).to_ascii_lowercase().contains("test")
            || ["XCTAssert", "#expect", "#require"].iter().any(|word| function.text().contains(word));
        looks_so && !has_modifier(function, &["override"]) && !self.used.get_or_init(used).contains(title(function))
    }

    fn test(&self, owner: &mut Owner<'s, 'a>, function: Member<'a>, runner: &str) -> Test {
        let (node, block) = (function.node, function.node.field("body"));
        let mut traits = owner.traits.clone();
        traits.add(self.scope, function, "Test", Origin::Test);
        let hooks = if runner == XCTEST { SET_UP } else { &["init"] };
        let hooks = hooks
            .iter()
            .flat_map(|name| owner.kind.members(name, 0))
            .filter(|hook| hook.node.child_of_kind("parameter").is_none());
        traits.guards.extend(hooks.flat_map(|hook| owner.exits.of_hook(hook)));
        let reading = owner.exits.of_test(function);
        let compiled_if = |member: Member<'a>| member.source.outline.regions.condition(member.node.start(), 0);
        let in_block = compiled_if(self.source.located(owner.part.block.node));
        let declared_if =
            if owner.part.node().contains(node) { compiled_if(function) } else { in_block.and(compiled_if(function)) };

        traits.tags.sort();
        traits.tags.dedup();
        Test {
            runner: runner.into(),
            file: self.path.clone(),
            suite_path: owner.part.block.path.clone(),
            title: title(node).to_owned(),
            span: node.span(),
            body: Some(Node::body(
                node.children().filter(|part| part.kind() == "parameter").chain(block.and_then(|block| block.child(0))),
            )),
            has_empty_body: block.is_some_and(|block| block.child(0).is_none()),
            guards: [traits.guards, reading.guards].concat(),
            declared_if: declared_if.unless_always(),
            tags: traits.tags,
            annotations: traits.annotations,
            timeout: traits.timeout,
            expect_count: Some(reading.assertions),
            cases: expansion::cases(tables(self.scope, &owner.kind, function)),
            explicit_ids: explicit_ids::around(node.tree(), node.start()..node.field("name").unwrap_or(node).start()),
            declaration: function.handle(),
            function: Some(function.handle()),
            ..Test::default()
        }
    }
}

fn title(function: Node<'_>) -> &str {
    function.field("name").map_or("", name_of)
}

/// Why XCTest would pass over this method of a test case.
fn why_no_test(method: Node<'_>) -> Option<&'static str> {
    let extension = method.parent().and_then(Node::parent).filter(|owner| owner.child_of_kind("extension").is_some());
    let is_private = |declaration: Node<'_>| has_modifier(declaration, &["private", "fileprivate"]);
    let result = method.parts().skip_while(|part| part.kind() != "->").nth(1);
    if !title(method).starts_with("test") {
        Some("its name does not start with `test`")
    } else if has_modifier(method, &["static", "class"]) {
        Some("it is no instance method")
    } else if (is_private(method) || extension.is_some_and(is_private)) && attributes(method, "objc").next().is_none() {
        Some("it is private")
    } else if !parameters(method).is_empty() || method.child_of_kind("type_parameters").is_some() {
        Some("it has parameters")
    } else if result.is_some_and(|result| !matches!(result.text(), "Void" | "()")) {
        Some("it returns a value")
    } else {
        None
    }
}
