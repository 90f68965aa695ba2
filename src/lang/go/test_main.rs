//! A `TestMain` that keeps its package's tests from running.

use super::calls::calls;
use super::conditions::runs_if;
use super::nodes::{arguments, is_function, method_call, parameters, selection, statements};
use super::types::last_name;
use super::values::Expr;
use crate::limits;
use crate::model::{Condition, Guard, Origin, State};
use crate::syntax::Node;

/// The packages whose calls only tell why the tests are not run.
const MESSENGERS: [&str; 3] = ["fmt", "log", "slog"];

pub fn is_test_main(function: Node<'_>) -> bool {
    let parameter = function.field("parameters").and_then(|list| list.child(0)?.field("type"));
    function.field("name").is_some_and(|name| name.text() == "TestMain")
        && parameter.is_some_and(|ty| last_name(ty) == "M")
}

/// `built_if` is the build constraint of its file, where that may differ from a test's.
pub fn guard(main: &Expr<'_>, built_if: Condition) -> Option<Guard> {
    let mut budget = 4 * limits::HELPER_DEPTH;
    let (condition, cause) = passes_over(main, parameters(main.node).next()?, &mut budget)?;
    let reason = Some("TestMain does not run the tests".to_owned());
    Guard { reason, origin: Origin::Config, ..Guard::new(State::Skip, cause.place()) }.only_if(built_if.and(condition))
}

/// When a function that has the `*testing.M` as `runner` ends in success without running it, and where.
fn passes_over<'a>(function: &Expr<'a>, runner: Option<Node<'a>>, budget: &mut usize) -> Option<(Condition, Expr<'a>)> {
    *budget = budget.checked_sub(1)?;
    let body = function.node.field("body")?;
    let is_use = |node: &Node<'a>| {
        node.kind() == "identifier"
            && runner.is_some_and(|runner| runner.text() == node.text())
            && function.source.outline.local(*node) == runner
            && !node
                .parent()
                .is_some_and(|parent| parent.kind() == "assignment_statement" && parent.text().starts_with('_'))
    };
    let uses: Vec<_> = body.descendants().filter(is_use).collect();
    let Some(first) = uses.first().map(|first| function.at(*first)) else {
        return Some((Condition::constant(true), function.clone()));
    };
    let earlier =
        body.descendants_where(|node| !is_function(node)).take_while(|node| node.start() < first.node.start());
    let exits = earlier.filter(|node| !node.contains(first.node) && is_exit(*node)).map(|exit| function.at(exit));
    let mut causes: Vec<_> =
        exits.filter(|exit| is_quiet(exit, body)).map(|exit| (runs_if(&exit, body), exit)).collect();
    let has_other_work = |outer: Node<'_>| outer.field("alternative").is_some() || outer.kind().ends_with("_case");
    if uses.len() == 1 && !first.node.ancestors().any(has_other_work) {
        causes.push((runs_if(&first, body).negated(), first.clone()));
        causes.extend(in_helper(&first, budget));
    }
    causes.retain(|(condition, _)| !condition.is_never());
    causes.into_iter().reduce(|(any, cause), (condition, _)| (any.or(condition), cause))
}

fn in_helper<'a>(runner: &Expr<'a>, budget: &mut usize) -> Option<(Condition, Expr<'a>)> {
    let call = runner.node.parent()?.parent()?;
    let position = arguments(call).position(|argument| argument == runner.node)?;
    let helper = runner.at(call.field("function")?).functions(true).into_iter().next()?;
    passes_over(&helper, parameters(helper.node).nth(position)?, budget)
}

/// `return`, `return 0` or `os.Exit(0)`.
fn is_exit(node: Node<'_>) -> bool {
    match method_call(node) {
        Some((_, "Exit")) => arguments(node).all(|code| code.text() == "0"),
        _ => node.kind() == "return_statement" && node.children().all(|code| code.text() == "0"),
    }
}

/// Whether the branch of an exit does nothing else. One that works is how a test binary acts as its own child process.
fn is_quiet(exit: &Expr<'_>, body: Node<'_>) -> bool {
    let is_branch = |outer: &Node<'_>| outer.kind() == "block" || outer.kind().ends_with("_case");
    let Some(branch) = exit.node.ancestors().find(is_branch).filter(|branch| *branch != body) else { return true };
    let only_tells = |call: Expr<'_>| {
        let function = call.node.field("function");
        call.node == exit.node
            || function.is_some_and(|function| function.text() == "println")
            || function.and_then(selection).is_some_and(|(package, _)| MESSENGERS.contains(&package.text()))
    };
    statements(branch).all(|statement| calls(&exit.at(statement)).all(only_tells))
}
