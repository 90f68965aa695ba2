//! The shapes of Go's calls, functions and types.

use crate::syntax::Node;

pub fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "func_literal" | "function_declaration" | "method_declaration")
}

/// The expressions of a list, which the tree shows as its only one when it has no more.
pub fn items(list: Option<Node<'_>>) -> impl Iterator<Item = Node<'_>> {
    let many = list.filter(|list| list.kind() == "expression_list");
    many.into_iter().flat_map(Node::children).chain(list.filter(|_| many.is_none()))
}

pub fn arguments(call: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    call.field("arguments").into_iter().flat_map(Node::children)
}

/// The `x` and `name` of `x.name`.
pub fn selection<'t>(node: Node<'t>) -> Option<(Node<'t>, &'t str)> {
    (node.kind() == "selector_expression").then(|| Some((node.field("operand")?, node.field("field")?.text())))?
}

/// The `x` and `name` of `x.name(…)`.
pub fn method_call<'t>(call: Node<'t>) -> Option<(Node<'t>, &'t str)> {
    (call.kind() == "call_expression").then(|| selection(call.field("function")?))?
}

/// The identifiers of a function's parameters, with `None` for one that has no name.
pub fn parameters(function: Node<'_>) -> impl Iterator<Item = Option<Node<'_>>> {
    let declarations = function.field("parameters").into_iter().flat_map(Node::children);
    declarations.flat_map(|declaration| {
        declaration.fields("name").map(Some).chain(declaration.field("name").is_none().then_some(None))
    })
}

pub fn statements(block: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all = block.child_of_kind("statement_list").into_iter().flat_map(Node::children);
    all.filter(|statement| statement.kind() != "empty_statement")
}

/// The name in `T`, `*T` or `*T[K]`, which may be a `qualified_type`.
pub fn type_name(mut written: Node<'_>) -> Node<'_> {
    while matches!(written.kind(), "pointer_type" | "generic_type")
        && let Some(inner) = written.child(0)
    {
        written = inner;
    }
    written
}

pub fn receiver_type(method: Node<'_>) -> Option<Node<'_>> {
    Some(type_name(method.field("receiver")?.child(0)?.field("type")?))
}
