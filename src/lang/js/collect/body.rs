//! What is read straight from a test's function.

use crate::lang::explicit_ids;
use crate::lang::js::ast;
use crate::syntax::Node;

const ASSERTION_ROOTS: [&str; 5] = ["expect", "assert", "expectTypeOf", "assertType", "expectAsync"];

/// The `expect` and `assert` calls written in it.
pub fn assertions_in(code: Node<'_>) -> u32 {
    let starts_assertion = |call: &Node<'_>| match ast::callee(*call) {
        Some(callee) if let Some((object, name)) = ast::member(callee) => match object.text() {
            "expect" => matches!(&*name, "soft" | "poll" | "element"),
            other => other == "assert" || other == "t.assert",
        },
        callee => callee.is_some_and(|callee| ASSERTION_ROOTS.contains(&callee.text())),
    };
    code.descendants().filter(|node| node.kind() == "call_expression").filter(starts_assertion).count() as u32
}

pub fn is_empty(function: Node<'_>) -> bool {
    function.field("body").is_some_and(|body| {
        body.kind() == "statement_block" && body.children().all(|statement| statement.kind() == "empty_statement")
    })
}

/// A `return` that always runs, ahead of every assertion and with more of the test after it.
pub fn early_return(function: Node<'_>) -> Option<Node<'_>> {
    let body = function.field("body").filter(|body| body.kind() == "statement_block")?;
    let exit = body.children().find(|statement| always_returns(*statement))?;
    let (before, after): (Vec<_>, Vec<_>) = body.children().partition(|statement| statement.index() <= exit.index());
    let is_dead = |statement: &Node<'_>| {
        !ast::is_function(*statement) && statement.descendants().any(|node| node.kind() == "call_expression")
    };
    (after.iter().any(is_dead) && !before.into_iter().any(may_assert)).then_some(exit)
}

fn always_returns(statement: Node<'_>) -> bool {
    match statement.kind() {
        "return_statement" => true,
        "statement_block" => statement.children().any(always_returns),
        "if_statement" => {
            statement.field("consequence").is_some_and(always_returns)
                && statement.field("condition").is_some_and(|test| test.condition().is_always())
        }
        _ => false,
    }
}

fn may_assert(statement: Node<'_>) -> bool {
    statement.descendants().any(|node| match node.kind() {
        "property_identifier" => matches!(node.text(), "should" | "expect"),
        "call_expression" => {
            ast::root_of(node).text() == "t"
                || ASSERTION_ROOTS.iter().any(|word| ast::root_of(node).text().starts_with(word))
        }
        _ => false,
    })
}

/// The ids of `tiden.id(42)` calls.
pub fn tiden_ids(function: Node<'_>) -> Vec<String> {
    if !function.text().contains("tiden") {
        return vec![];
    }
    let is_id = |call: &Node<'_>| {
        ast::callee(*call).and_then(ast::member).is_some_and(|(object, name)| object.text() == "tiden" && name == "id")
    };
    function.descendants().filter(is_id).filter_map(|call| call.field("arguments")).flat_map(tiden_numbers).collect()
}

/// The ids in a number or a list of numbers.
pub fn tiden_numbers(node: Node<'_>) -> impl Iterator<Item = String> {
    node.descendants()
        .filter_map(|part| ast::number_value(part).or_else(|| part.string()?.parse().ok()))
        .map(explicit_ids::tiden)
}
