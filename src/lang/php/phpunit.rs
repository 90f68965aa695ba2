//! The tests of PHPUnit's classes.

use super::classes::Class;
use super::grammar::{Call, short_name};
use super::lineage::{Lineage, Method};
use super::metadata::{Metadata, Provider};
use super::rows::{Listed, Rows, name_case, print_json};
use super::scope::{Function, Scope};
use super::{Collector, record};
use crate::lang::exits::Exits;
use crate::lang::expansion;
use crate::lang::mentions::Mentions;
use crate::model::{Guard, Origin, Setting, Suite, Test, Uncollected};
use crate::paths::stem;

/// The methods that run before each test, and so can skip it.
pub const SET_UP: &[&str] = &["setUpBeforeClass", "setUp", "assertPreConditions"];
/// The other methods that PHPUnit itself calls.
pub const TEAR_DOWN: &[&str] = &["assertPostConditions", "tearDown", "tearDownAfterClass"];

/// What a class passes down to its tests.
struct Inherited<'a> {
    class: Class<'a>,
    guards: Vec<Guard>,
    groups: Vec<String>,
}

impl<'a> Collector<'_, 'a> {
    pub(super) fn classes(&mut self) {
        let mut is_first = true;
        for class in self.script.classes().filter(|class| class.node().kind() == "class_declaration") {
            if self.found.is_too_large() {
                return;
            }
            let lineage = self.project.classes.lineage([class]);
            let passed_over = self.why_passed_over(class, &lineage, is_first);
            let is_base = || class.node().child_of_kind("abstract_modifier").is_some() && self.is_extended(class);
            if passed_over.is_some() && is_base() {
                continue;
            }
            if let Some(broken) = lineage.broken.filter(|broken| broken.path != self.script.file.path) {
                self.found.lacks_inherited(self.path, class.node().line(), &broken.path);
            }
            is_first &= passed_over.is_some();
            self.class(class, &self.project.scope(self.script, lineage), passed_over);
        }
    }

    fn why_passed_over(&self, class: Class<'a>, lineage: &Lineage<'a>, is_first: bool) -> Option<&'static str> {
        let is_test_case = lineage.outside_parent.is_some_and(is_test_case)
            || lineage.classes[1..].iter().any(|parent| parent.declared.name == "PHPUnit\\Framework\\TestCase");
        let name = class.declared.short_name().to_ascii_lowercase();
        let is_named_for = |path: &str| name.ends_with(&stem(path).to_ascii_lowercase());
        if class.node().child_of_kind("abstract_modifier").is_some() {
            Some("its class is abstract, and no class extends it")
        } else if !is_test_case {
            Some("its class does not extend `TestCase`")
        } else if self.majors.lowest >= 10
            && !(is_first && (is_named_for(self.path) || is_named_for(self.script.path())))
        {
            Some("PHPUnit 10 and later run only the class that is named like the file")
        } else {
            None
        }
    }

    fn is_extended(&self, class: Class<'a>) -> bool {
        self.script.classes().any(|other| other.declared.parent.as_ref() == Some(&class.declared.name))
            || self.project.classes.is_extended(class.declared.short_name())
    }

    fn class(&mut self, class: Class<'a>, scope: &Scope<'_, 'a>, passed_over: Option<&'static str>) {
        let metadata = |method: Method<'a>| {
            Metadata::of(method.owner.script, method.node(), method.member.lead, self.majors, Origin::Test)
        };
        // Where PHPUnit's own source is in the repository, every class inherits hundreds of its methods.
        let is_ours = |method: &Method<'a>| {
            !matches!(&*method.owner.declared.name, "PHPUnit\\Framework\\TestCase" | "PHPUnit\\Framework\\Assert")
        };
        let methods = scope.lineage.methods().into_iter().filter(is_ours);
        let methods: Vec<_> = methods.map(|method| (method, metadata(method))).collect();
        let own = Metadata::of(class.script, class.node(), class.declared.lead, self.majors, Origin::Suite);
        let mut exits = Exits::new(scope);
        let mut inherited = Inherited { class, guards: own.guards, groups: own.groups };
        for (hook, _) in methods.iter().filter(|(method, metadata)| {
            metadata.is_hook || SET_UP.iter().any(|name| name.eq_ignore_ascii_case(method.name))
        }) {
            inherited.guards.extend(exits.of_hook((*hook).into()));
        }
        let count = self.found.tests.len();
        for (method, metadata) in methods {
            let is_marked = metadata.is_test || method.name.starts_with("test");
            let reason = match (is_marked, method.is_public) {
                (true, true) => passed_over,
                _ if !reads_like_a_test(scope, method, &metadata) || (passed_over.is_some() && !is_marked) => continue,
                (true, false) => Some("it is not public"),
                (false, _) => {
                    metadata.unread_mark.or(Some("its name does not start with `test`, and nothing marks it as a test"))
                }
            };
            let listed = table(scope, method, &metadata.providers);
            let test = self.method(&inherited, method, metadata, &listed, &mut exits);
            match reason {
                Some(reason) => self.found.uncollected.push(Uncollected { test, reason: reason.into(), cause: None }),
                None => expansion::add(&mut self.found.tests, test, self.expands, |case, rank| {
                    name_case(case, listed.iter().flatten().find_map(|(_, keys)| keys[rank].as_deref()), rank)
                }),
            }
        }
        if self.found.tests.len() > count {
            self.found.suites.push(Suite {
                file: self.path.clone(),
                path: vec![class.declared.short_name().to_owned()],
                span: class.node().span(),
                guards: inherited.guards,
                tags: inherited.groups,
                ..Suite::default()
            });
        }
    }

    fn method(
        &self,
        inherited: &Inherited<'a>,
        method: Method<'a>,
        metadata: Metadata<'a>,
        listed: &Option<Option<Listed>>,
        exits: &mut Exits<&Scope<'_, 'a>>,
    ) -> Test {
        let (function, is_own) = (Function::from(method), method.owner.is(inherited.class));
        let reading = exits.of_test(function);
        let test = Test {
            suite_path: vec![inherited.class.declared.short_name().to_owned()],
            title: method.name.to_owned(),
            span: if is_own { method.node().span() } else { inherited.class.node().span() },
            declared_at: (!is_own).then(|| function.place()),
            guards: [inherited.guards.clone(), metadata.guards, reading.guards].concat(),
            tags: [inherited.groups.clone(), metadata.groups].concat(),
            retries: metadata.retries.map(|value| Setting { value, origin: Origin::Test }),
            expect_count: Some(reading.assertions + u32::from(metadata.expected_exception.is_some())),
            cases: expansion::cases(listed.iter().map(|listed| listed.as_ref().map(|(table, _)| table.clone()))),
            explicit_ids: metadata.ids,
            declaration: function.handle(),
            ..record(function)
        };
        self.finish(test)
    }
}

/// Whether a class from outside the repository is likely to descend from `TestCase`. PHP's own do not.
fn is_test_case(name: &str) -> bool {
    name.contains("Test") || short_name(name).ends_with("Case") || name.starts_with("Codeception")
}

/// The rows of all of a test's providers. The outer `None` is for a test that has none.
fn table<'a>(scope: &Scope<'_, 'a>, test: Method<'a>, providers: &[Provider<'a>]) -> Option<Option<Listed>> {
    let (script, mut rows) = (test.owner.script, Rows::new(scope));
    let mut add = |provider: &Provider<'a>| match provider {
        Provider::Row(row) => rows.add(row.place(script.path()), None, row.print()),
        Provider::Json(row) => rows.add(test.node().place(script.path()), None, print_json(row)),
        Provider::Function(function) => rows.of_expression(script, *function),
        Provider::Method(class, name) => {
            let receiver = class.as_ref().map_or("static".to_owned(), |class| format!("\\{class}"));
            rows.of_function(scope.method(script, test.node(), &receiver, name)?.into())
        }
    };
    let is_written_out = providers.iter().all(|provider| add(provider).is_some());
    (!providers.is_empty()).then(|| rows.finish().filter(|_| is_written_out))
}

/// Whether a method that PHPUnit does not run is no hook, provider or helper either.
fn reads_like_a_test<'a>(scope: &Scope<'_, 'a>, method: Method<'a>, metadata: &Metadata<'a>) -> bool {
    let (node, script) = (method.node(), method.owner.script);
    let is_marked = metadata.is_test || metadata.unread_mark.is_some() || method.name.starts_with("test");
    let has_other_use = metadata.is_hook
        || method.name.starts_with("__")
        || SET_UP.iter().chain(TEAR_DOWN).any(|hook| hook.eq_ignore_ascii_case(method.name));
    let gives_rows = || node.descendants().any(|part| matches!(part.kind(), "yield_expression" | "return_statement"));
    let may_be_a_test =
        is_marked || (method.is_public && !has_other_use && (node.text().contains("assert") || !gives_rows()));
    let calls = || script.root().descendants().filter_map(Call::of).filter(|call| call.is_on_self());
    struct Called(Mentions);
    let called = || scope.classes.sources.derived(script.file, 0, || Called(calls().map(|call| call.name).collect()));
    may_be_a_test && !called().0.has(method.name)
}
