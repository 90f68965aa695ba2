//! Small readers of the shapes that the JavaScript and TypeScript trees share.

use std::borrow::Cow;

use super::grammar::number;
use crate::syntax::{Form, Node};

pub fn is_function(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "arrow_function"
            | "function_expression"
            | "function_declaration"
            | "generator_function"
            | "generator_function_declaration"
            | "method_definition"
    )
}

pub fn is_class(node: Node<'_>) -> bool {
    matches!(node.kind(), "class" | "class_declaration" | "abstract_class_declaration")
}

/// The nearest function around a node, or else the program.
pub fn enclosing_function(node: Node<'_>) -> Node<'_> {
    node.ancestors().find(|outer| is_function(*outer)).unwrap_or(node.tree().root())
}

/// The expression inside `as`, `satisfies`, `!`, `<T>` and `await`.
pub fn bare(mut node: Node<'_>) -> Node<'_> {
    loop {
        let inner = match node.kind() {
            "as_expression"
            | "satisfies_expression"
            | "non_null_expression"
            | "await_expression"
            | "instantiation_expression" => node.child(0),
            "type_assertion" => node.child(1),
            _ => None,
        };
        match inner {
            Some(inner) => node = inner,
            None => return node,
        }
    }
}

/// A function's parameters, as written.
pub fn parameters<'t>(function: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    function.field("parameter").into_iter().chain(function.field("parameters").into_iter().flat_map(Node::children))
}

/// A parameter's name or pattern, without its type and default.
pub fn parameter_pattern(parameter: Node<'_>) -> Node<'_> {
    parameter.field("pattern").or_else(|| parameter.field("left")).unwrap_or(parameter)
}

/// What a call calls.
pub fn callee(call: Node<'_>) -> Option<Node<'_>> {
    call.field("function").or_else(|| call.field("constructor")).map(bare)
}

/// The name that a chain of members and calls starts with.
pub fn root_of(mut node: Node<'_>) -> Node<'_> {
    node = bare(node);
    while let Some(inner) = node.field("object").or_else(|| node.field("function")) {
        node = bare(inner);
    }
    node
}

/// A call's arguments. A tagged template has one, its template.
pub fn arguments<'t>(call: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    let (list, template) = match call.field("arguments") {
        Some(list) if list.kind() == "arguments" => (Some(list), None),
        template => (None, template),
    };
    list.into_iter().flat_map(Node::children).chain(template)
}

/// The object and the name in `object.name` and `object['name']`.
pub fn member(node: Node<'_>) -> Option<(Node<'_>, Cow<'_, str>)> {
    let name = match node.kind() {
        "member_expression" => node.field("property")?.text().into(),
        "subscript_expression" => node.field("index")?.string()?,
        _ => return None,
    };
    Some((bare(node.field("object")?), name))
}

/// The name that a key of an object or of a pattern spells, unless it is computed.
pub fn key(node: Node<'_>) -> Option<Cow<'_, str>> {
    match (node.kind(), node.form()) {
        ("computed_property_name", _) => node.child(0)?.string(),
        (_, Form::Text(name) | Form::Word(name)) => Some(name),
        _ => Some(node.text().into()),
    }
}

/// The name and value of an entry of an object literal: a pair, a method or a shorthand.
pub fn property(entry: Node<'_>) -> Option<(Cow<'_, str>, Node<'_>)> {
    match entry.kind() {
        "pair" => Some((key(entry.field("key")?)?, entry.field("value")?)),
        "method_definition" => Some((key(entry.field("name")?)?, entry)),
        "shorthand_property_identifier" => Some((entry.text().into(), entry)),
        _ => None,
    }
}

/// The pattern of a regular expression, after `(?i)` if it ignores case.
pub fn regex(literal: Node<'_>) -> String {
    let ignores_case = literal.field("flags").is_some_and(|flags| flags.text().contains('i'));
    [if ignores_case { "(?i)" } else { "" }, literal.field("pattern").map_or("", Node::text)].concat()
}

pub fn number_value(node: Node<'_>) -> Option<f64> {
    (node.kind() == "number").then(|| number(node.text())).flatten()
}

/// The specifier in `require('x')` and `import('x')`, when it is a literal.
pub fn required(node: Node<'_>) -> Option<Cow<'_, str>> {
    let is_loader = node.kind() == "call_expression" && matches!(callee(node)?.text(), "require" | "import");
    is_loader.then(|| arguments(node).next()?.string()).flatten()
}
