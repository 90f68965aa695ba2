//! The tests that `go test` finds in one file, and the functions that it passes over.

use super::body::Walk;
use super::calls::{Call, calls, classify};
use super::examples::{add_output, expected_output};
use super::nodes::{parameters, receiver_type};
use super::packages::{Binder, Packages, Source};
use super::suites::{name, suite_type};
use super::types::last_name;
use super::values::Expr;
use super::{RUNNER, test_main};
use crate::lang::{Collected, explicit_ids};
use crate::model::{Condition, FilePath, Guard, Place, Test, Uncollected};
use crate::paths;

/// What a function's name must start with, and the type of its one parameter.
const KINDS: [(&str, Option<&str>); 3] = [("Test", Some("T")), ("Fuzz", Some("F")), ("Example", None)];

pub fn collect<'a>(packages: &'a Packages<'_>, source: Source<'a>, path: &FilePath) -> Collected {
    let root = Expr::new(packages, source, source.root());
    let built_if = packages.constraint(source.outline, path);
    let template = Test {
        runner: RUNNER.into(),
        file: path.clone(),
        package: Some(paths::parent(path).into()),
        guards: main_guards(packages, &root, &built_if),
        declared_if: built_if.clone().unless_always(),
        ..Test::default()
    };
    let mut collected = Collected::of(path, &source.outline.tree);
    let (mut walk, mut passed_over) = (Walk::new(packages), vec![]);
    let declared = |function: &Expr<'_>| Test {
        title: name(function).to_owned(),
        span: function.node.span(),
        explicit_ids: explicit_ids::in_comments(&function.node.comments_above()),
        declaration: function.node.handle(source.path()),
        ..template.clone()
    };
    for function in root.node.children().map(|node| root.at(node)) {
        match verdict(packages, &function) {
            Some(Ok(())) => {
                let at = walk.tests.len();
                walk.add(declared(&function), Some(function.clone()), function.node, &[]);
                add_output(&mut walk.tests[at], function.node);
            }
            Some(Err(reason)) => passed_over.push((function, reason)),
            None => {}
        }
    }
    passed_over.extend(idle_suite_methods(packages, &root));
    for (function, reason) in passed_over {
        let mut alone = Walk::new(packages);
        let suite_path = receiver_type(function.node).map(|suite| suite.text().to_owned()).into_iter().collect();
        alone.add(Test { suite_path, ..declared(&function) }, Some(function.clone()), function.node, &[]);
        collected.uncollected.extend(uncollected(alone.tests, reason, None));
    }
    if walk.budget == 0 {
        return Collected::past_limit(path);
    }
    if built_if.is_never() {
        let cause = source.outline.constraint.as_ref().map(|(_, line)| Place::line(path, *line));
        collected.uncollected.extend(uncollected(walk.tests, "the file's build constraint never holds", cause));
    } else {
        collected.tests = walk.tests;
    }
    collected
}

fn uncollected(tests: Vec<Test>, reason: &str, cause: Option<Place>) -> impl Iterator<Item = Uncollected> {
    tests.into_iter().map(move |test| Uncollected { test, reason: reason.to_owned(), cause: cause.clone() })
}

fn main_guards(packages: &Packages<'_>, root: &Expr<'_>, built_if: &Condition) -> Vec<Guard> {
    let names = packages.test_names(paths::parent(root.source.path()));
    let binders = names.and_then(|names| names.binders.get("TestMain")).into_iter().flatten();
    let guard = |Binder { source, node }: &Binder<'_>| {
        let main = node.parent().filter(|function| test_main::is_test_main(*function))?;
        let needed = packages.constraint(source.outline, source.path()).beyond(built_if);
        test_main::guard(&Expr::new(packages, *source, main), needed)
    };
    binders.filter_map(guard).collect()
}

/// `Ok` for a test, the reason for a function that only looks like one, and `None` for anything else.
fn verdict(packages: &Packages<'_>, function: &Expr<'_>) -> Option<Result<(), &'static str>> {
    let (node, name) = (function.node, name(function));
    if node.kind() != "function_declaration"
        || node.field("result").is_some_and(|result| result.child(0).is_some() || result.kind() != "parameter_list")
    {
        return None;
    }
    let parameter = node.field("parameters")?.child(0).and_then(|first| first.field("type")).map(last_name);
    let (prefix, _) = KINDS.iter().find(|(_, wanted)| *wanted == parameter && parameters(node).count() < 2)?;
    let is_named_so = name.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    let has_output = parameter.is_none() && expected_output(node).is_some();
    match (is_named_so, parameter.is_some() || has_output) {
        (true, true) => Some(Ok(())),
        (true, false) => Some(Err("an example without an `Output:` comment is compiled but not run")),
        (false, true) if !is_used(packages, function) => Some(Err(match *prefix {
            "Test" => "its name is not of the form `TestXxx`",
            "Fuzz" => "its name is not of the form `FuzzXxx`",
            _ => "its name is not of the form `ExampleXxx`",
        })),
        (false, _) => None,
    }
}

/// Whether any test file of the package names this function again, as it would a helper.
fn is_used(packages: &Packages<'_>, function: &Expr<'_>) -> bool {
    packages.is_mentioned(paths::parent(function.source.path()), name(function))
}

/// The methods of suites that read like tests but that no `suite.Run` starts.
fn idle_suite_methods<'a>(packages: &'a Packages<'_>, root: &Expr<'a>) -> Vec<(Expr<'a>, &'static str)> {
    let methods = root.node.children().filter(|node| node.kind() == "method_declaration").map(|node| root.at(node));
    let methods = methods.filter(|method| parameters(method.node).next().is_none() && method.is_suite_method());
    let run_in = |source| {
        let root = Expr::new(packages, source, Source::root(source));
        let types = calls(&root).filter(|call| classify(call) == Call::Suite).filter_map(|call| suite_type(&call));
        types.flat_map(|written| written.with_embedded()).map(|written| written.node.text().to_owned()).collect()
    };
    let folder = paths::parent(root.source.path());
    let reason = |method: &Expr<'_>| match name(method) {
        test if test.starts_with("Test") => (!packages.runs_suite(folder, receiver_type(method.node)?.text(), run_in))
            .then_some("no `suite.Run` starts its suite"),
        hook if ["Setup", "TearDown"].iter().any(|prefix| hook.starts_with(prefix)) => None,
        _ => (!is_used(packages, method)).then_some("its name does not start with `Test`"),
    };
    methods.filter_map(|method| Some((method.clone(), reason(&method)?))).collect()
}
