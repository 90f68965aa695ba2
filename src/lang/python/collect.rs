//! Which functions and classes of a file the runner takes for tests, and which it passes over.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Class;
use super::marks::{self, Kind};
use super::members::{Member, class_members};
use super::modules::serves_tests;
use super::names::{Code, Names, Reach, Value, is_imported_name, live_sites};
use super::nodes::{Shapes, is_definition};
use super::record::{Group, Recorder};
use super::selection::{PYTEST, UNITTEST};
use super::settings::Settings;
use super::vocabulary::is_assertion;
use crate::lang::Collected;
use crate::model::{Condition, Diagnostic, Place, Test, Uncollected};

/// Why the runner passes over a declaration, and the line to blame.
type Refusal = (&'static str, Option<Place>);

struct Collector<'n, 'a> {
    names: &'n Names<'a>,
    recorder: Recorder<'n, 'a>,
    settings: &'a Settings,
    module: Code<'a>,
    is_unittest: bool,
    /// The names that the file uses, as opposed to defines.
    used: OnceCell<FxHashSet<&'a str>>,
    out: Collected,
}

pub fn collect<'a>(names: &Names<'a>, module: Code<'a>) -> Collected {
    let mut out = Collected::of(module.path, &module.outline.tree);
    if let Some(line) = module.outline.fault.filter(|_| out.diagnostics.is_empty()) {
        out.diagnostics.push(Diagnostic::error("parse-error", module.path, Some(line), "it has a syntax error"));
    }
    let members = names.module_members(module);
    let is_unittest = is_for_unittest(names, module, &members);
    let settings = names.project.settings(module.path);
    let recorder = Recorder::new(names, module, if is_unittest { UNITTEST } else { PYTEST });
    let mut collector = Collector { names, recorder, settings, module, is_unittest, used: OnceCell::new(), out };
    let refusal = collector.turned_away(live_sites(module, "__test__", None));
    let group = collector.recorder.module_group();
    members.iter().for_each(|member| collector.member(member, &group, refusal.clone()));
    let mut out = collector.out;
    if names.is_exhausted() {
        return Collected::past_limit(module.path);
    }
    separate_shared_ids(&mut out.tests);
    out
}

/// A file is unittest's when nothing speaks of pytest, and pytest would miss it or it holds a `TestCase`.
fn is_for_unittest<'a>(names: &Names<'a>, module: Code<'a>, members: &[Member<'a>]) -> bool {
    let is_test_case = |member: &Member<'a>| {
        let class = member.site.node.parent().and_then(|class| names.class(member.site.at(class)));
        class.is_some_and(|class| class.is_test_case())
    };
    let project = names.project;
    !project.uses_pytest(module.path)
        && !module.outline.tree.text().contains("pytest")
        && (!project.settings(module.path).python_files.match_path(module.path) || members.iter().any(is_test_case))
}

/// One function may be many tests, by inheritance or by rows, and each needs an id of its own.
fn separate_shared_ids(tests: &mut [Test]) {
    let mut counts = FxHashMap::<_, usize>::default();
    for test in tests.iter().filter(|test| !test.explicit_ids.is_empty()) {
        *counts.entry(test.function.clone()).or_default() += 1;
    }
    for test in tests.iter_mut().filter(|test| counts.get(&test.function).is_some_and(|count| *count > 1)) {
        let row = test.cases.index.map_or(String::new(), |index| format!("[{index}]"));
        let suffix = format!("@{}{row}", test.suite_path.join("."));
        test.explicit_ids.iter_mut().for_each(|id| id.push_str(&suffix));
    }
}

impl<'n, 'a> Collector<'n, 'a> {
    /// `refusal` is that of the class or module around it.
    fn member(&mut self, member: &Member<'a>, group: &Group<'n, 'a>, refusal: Option<Refusal>) {
        let name = member.name();
        let is_imported = member.star.is_some() || member.site.node.parent().is_some_and(is_imported_name);
        if self.out.is_too_large() || is_imported && !self.settings.collects_imported_tests {
            return;
        }
        let is_named = self.is_function_name(name, group) || self.settings.python_classes.match_name(name);
        let value = self.names.of_site(member.site, if is_named { Reach::Project } else { Reach::Tests });
        let replaced = member.replaced_by.map(|site| match site.node.parent().is_some_and(is_definition) {
            true => ("a later definition has the same name", Some(site.place())),
            false => ("its name is deleted or given another value", Some(site.place())),
        });
        if replaced.is_some() && !member.is_written_out() {
            return;
        }
        if let Some(class) = value.code().and_then(|code| self.names.class(code)) {
            self.class(member, &class, group, refusal.or(replaced));
        } else if let Some(function) = self.function_of(&value).filter(|_| is_named || member.is_written_out()) {
            self.function(member, function, group, refusal.or(replaced));
        }
    }

    /// The function that a value is, or that a call wraps or returns.
    fn function_of(&self, value: &Value<'a>) -> Option<Code<'a>> {
        let code = value.code()?;
        match code.node.kind() {
            "function_definition" | "lambda" => Some(code),
            "call" => self.names.follow(code, || {
                let callee = self.names.resolve(code.at(code.node.callee()), Reach::Tests);
                let made = callee.of_kind("function_definition").into_iter().flat_map(|factory| {
                    let results = factory.node.own_nodes().filter(|node| node.kind() == "return_statement");
                    results.filter_map(move |result| Some(factory.at(result.child(0)?)))
                });
                let wraps = code.node.callee().kind() == "call" || callee.external().starts_with("functools.partial");
                let wrapped = code.node.positional().take(usize::from(wraps)).map(|argument| code.at(argument));
                made.chain(wrapped).find_map(|inner| self.function_of(&self.names.resolve(inner, Reach::Tests)))
            }),
            _ => None,
        }
    }

    fn is_function_name(&self, name: &str, group: &Group<'n, 'a>) -> bool {
        match &group.class {
            Some(class) if group.is_test_case => {
                let has_tests = || class_members(class).iter().any(|member| member.name().starts_with("test"));
                name.starts_with("test") || name == "runTest" && !has_tests()
            }
            _ => self.settings.python_functions.match_name(name),
        }
    }

    fn class(
        &mut self,
        member: &Member<'a>,
        class: &std::rc::Rc<Class<'a>>,
        outer: &Group<'n, 'a>,
        refusal: Option<Refusal>,
    ) {
        let (name, own) = (member.name(), class.lineage[0]);
        let flag = Some(attribute_sites(member, "__test__")).filter(|sites| !sites.is_empty());
        let flag = flag.unwrap_or_else(|| class.sites("__test__"));
        let is_test_case = class.is_test_case();
        let is_meant = is_test_case || self.settings.python_classes.match_name(name) || self.is_switched_on(&flag);
        let is_own = member.is_written_out() && member.site.path == self.module.path;
        if let Some(unread) = class.unread.filter(|path| is_meant || serves_tests(path)) {
            self.out.lacks_inherited(self.module.path, member.site.node.line(), unread);
        }
        // A base class or a helper is no test gone missing.
        if !is_meant && (!is_own || outer.is_test_case || self.is_used(name)) {
            return;
        }
        let refusal = refusal.or_else(|| self.turned_away(flag)).or_else(|| match (is_test_case, is_meant) {
            _ if outer.is_test_case => Some(("its class is nested in a `TestCase`", None)),
            _ if class.is_abstract() => Some(("its class is abstract", Some(own.place()))),
            (true, _) => None,
            _ if self.is_unittest => Some(("its class is no `TestCase`", Some(own.place()))),
            (_, false) => {
                Some(("its class's name does not match `python_classes`", self.settings.python_classes.place.clone()))
            }
            _ => self.constructor(class).map(|place| ("its class has a constructor", Some(place))),
        });
        if refusal.is_some() && !is_own {
            return;
        }
        self.names.follow(own, || {
            let group = self.recorder.class_group(member, class, is_test_case, outer);
            if refusal.is_none() {
                self.out.suites.push(self.recorder.suite(&group));
            }
            for member in class_members(class) {
                if is_meant || self.is_function_name(member.name(), &group) {
                    self.member(&member, &group, refusal.clone());
                }
            }
            Some(())
        });
    }

    fn constructor(&self, class: &Class<'a>) -> Option<Place> {
        let written = ["__init__", "__new__"].into_iter().flat_map(|name| class.sites(name));
        let marks = class.lineage.iter().flat_map(|base| self.names.marks(*base));
        written.chain(marks.filter(|mark| mark.kind == Kind::Constructor).map(|mark| mark.site)).next().map(Code::place)
    }

    fn function(&mut self, member: &Member<'a>, function: Code<'a>, group: &Group<'n, 'a>, refusal: Option<Refusal>) {
        let (name, flag) = (member.name(), attribute_sites(member, "__test__"));
        let marks = self.recorder.marks(member, function);
        let is_meant =
            self.is_function_name(name, group) || self.is_switched_on(&flag) || marks::has(&marks, Kind::IsTest);
        let is_disguised = marks::has(&marks, Kind::Fixture) || marks::has(&marks, Kind::NoTest);
        let refusal = refusal.or_else(|| self.turned_away(flag)).or_else(|| match is_meant {
            false if group.is_test_case => Some(("its name does not start with `test`", None)),
            false => Some(("its name does not match `python_functions`", self.settings.python_functions.place.clone())),
            true if is_disguised => Some(("a decorator makes it something other than a test", None)),
            true if self.is_unittest && !group.is_test_case => {
                Some(("unittest runs only methods of a `TestCase`", None))
            }
            true => None,
        });
        if let Some(refusal) = refusal {
            let is_test_like = is_meant && !is_disguised || !self.is_used(name) && reads_like_test(name, function);
            if is_test_like && (is_meant || !is_disguised && function.path == self.module.path) {
                self.pass_over(self.recorder.declared(member, function, group), refusal);
            }
            return;
        }
        let declared = self.recorder.declared(member, function, group);
        let (tests, mark_names) = self.recorder.complete(declared, function, &marks, group);
        for test in tests {
            match self.deselected(&test, &mark_names) {
                Some(refusal) => self.pass_over(test, refusal),
                None => self.out.tests.push(test),
            }
        }
        if member.is_written_out() && function.path == self.module.path {
            self.nested(function, group);
        }
    }

    /// A test that is indented into the one above it.
    fn nested(&mut self, test: Code<'a>, group: &Group<'n, 'a>) {
        let definitions = test.node.field("body").into_iter().flat_map(|body| body.children());
        for function in definitions.map(|statement| statement.field("definition").unwrap_or(statement)) {
            let Some(name) = function.field("name").filter(|_| function.kind() == "function_definition") else {
                continue;
            };
            if self.is_function_name(name.text(), group)
                && !self.is_used(name.text())
                && reads_like_test("", test.at(function))
            {
                let member = Member { site: test.at(name), star: None, replaced_by: None };
                self.pass_over(
                    self.recorder.declared(&member, test.at(function), group),
                    ("it is nested in another function", None),
                );
            }
        }
    }

    fn deselected(&self, test: &Test, marks: &[String]) -> Option<Refusal> {
        let settings = self.settings;
        let id = || {
            [&*test.file]
                .into_iter()
                .chain(test.suite_path.iter().chain([&test.title]).map(String::as_str))
                .collect::<Vec<_>>()
                .join("::")
        };
        let fails = |filter: &Option<Condition>, has: &dyn Fn(&str) -> bool| {
            filter.as_ref().is_some_and(|filter| {
                !filter.any_of.iter().any(|all| all.iter().all(|term| has(&term.text) == term.holds))
            })
        };
        let has_word = |word: &str| {
            format!("{} {}", id(), marks.join(" ")).to_lowercase().contains(&word.replace(' ', "").to_lowercase())
        };
        let reason = if settings.deselect.words.iter().any(|prefix| id().starts_with(prefix)) {
            "`--deselect` leaves it out"
        } else if fails(&settings.mark_filter, &|name| marks.iter().any(|mark| mark == name)) {
            "`-m` leaves it out"
        } else if fails(&settings.name_filter, &has_word) {
            "`-k` leaves it out"
        } else {
            return None;
        };
        Some((reason, settings.deselect.place.clone()))
    }

    fn pass_over(&mut self, test: Test, (reason, cause): Refusal) {
        self.out.uncollected.push(Uncollected { test, reason: reason.to_owned(), cause });
    }

    /// `__test__ = False`, which only pytest heeds.
    fn turned_away(&self, sites: Vec<Code<'a>>) -> Option<Refusal> {
        let site = sites.last().filter(|site| !self.is_unittest && self.names.runs_if(**site).is_always())?;
        self.names.condition(site.assigned()?).is_never().then(|| ("`__test__` is false", Some(site.place())))
    }

    fn is_switched_on(&self, sites: &[Code<'a>]) -> bool {
        sites.last().and_then(|site| site.assigned()).is_some_and(|value| value.node.kind() == "true")
    }

    fn is_used(&self, name: &str) -> bool {
        let used = self.used.get_or_init(|| {
            let identifiers = self.module.node.descendants().filter(|node| node.kind() == "identifier");
            identifiers.filter(|name| !name.parent().is_some_and(is_definition)).map(|name| name.text()).collect()
        });
        used.contains(name)
    }
}

/// The sites of `member.attribute = …` beside a member.
fn attribute_sites<'a>(member: &Member<'a>, attribute: &str) -> Vec<Code<'a>> {
    live_sites(member.site.at(member.site.node.scope()), &[member.name(), ".", attribute].concat(), None)
}

fn reads_like_test(name: &str, function: Code<'_>) -> bool {
    let is_hook = ["setup", "teardown", "asyncsetup", "asyncteardown", "pytest_", "load_tests", "__"];
    let name = name.to_ascii_lowercase();
    !is_hook.iter().any(|start| name.starts_with(start))
        && (name.contains("test") || function.node.own_nodes().any(is_assertion))
}
