//! tree-sitter's Python grammar, and what in it a formatter may change.

use std::borrow::Cow;

use crate::syntax::{Form, Grammar, Node, Rules, unescape};

pub static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_python::LANGUAGE.into(), &RULES);

static RULES: Rules = Rules {
    punctuation: &["(", ")", "[", "]", "{", "}", ",", ";", "."],
    comments: &["comment", "line_continuation"],
    quote: '\'',
    parentheses: &["parenthesized_expression"],
    special: &[
        "string",
        "concatenated_string",
        "integer",
        "float",
        "expression_statement",
        "expression_list",
        "pattern_list",
        "tuple",
        "tuple_pattern",
        "argument_list",
        "type",
    ],
    form,
    operators: &["boolean_operator", "not_operator", "comparison_operator", "binary_operator", "unary_operator"],
    // `elif` and conditional expressions do not fit the table; `conditions.rs` reads all branches.
    branches: &[],
};

fn form(node: Node<'_>) -> Form<'_> {
    let parent = || node.parent().map_or("", Node::kind);
    let only_child = || node.child(0).filter(|_| node.child(1).is_none());
    match node.kind() {
        "string" | "concatenated_string" => string(node),
        "integer" | "float" => Form::Word(number(node.text())),
        "type" => annotation(node),
        "expression_statement" if is_docstring(node) => Form::Nothing,
        "expression_list" | "tuple" if matches!(parent(), "expression_statement" | "delete_statement") => {
            Form::Children
        }
        "expression_list" => Form::Like("tuple"),
        "pattern_list" => Form::Like("tuple_pattern"),
        "tuple_pattern" if only_child().is_some() && !node.text().contains(',') => Form::Children,
        "argument_list" if node.child(0).is_none() && parent() == "class_definition" => Form::Nothing,
        "argument_list" if only_child().is_some_and(|only| only.kind() == "generator_expression") => Form::Children,
        _ => Form::AsIs,
    }
}

/// A string that stands alone does nothing, so it counts as a comment.
pub fn is_docstring(statement: Node<'_>) -> bool {
    statement.kind() == "expression_statement"
        && statement.children().all(|child| matches!(child.kind(), "string" | "concatenated_string"))
}

/// The grammar reads `A[B] | C` as a type, and the same in parentheses as an expression.
fn annotation(node: Node<'_>) -> Form<'_> {
    let is_string = |node: Node<'_>| matches!(node.kind(), "string" | "concatenated_string");
    let leaves =
        node.descendants_where(|inner| !is_string(inner)).filter(|it| is_string(*it) || it.parts().next().is_none());
    Form::Word(leaves.map(Node::print).collect::<Vec<_>>().join(" ").into())
}

fn number(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.into();
    }
    let text = text.to_ascii_lowercase().replace("e+", "e");
    let Some((whole, rest)) = text.split_once('.') else { return text.into() };
    let zero_before = if whole.is_empty() { "0" } else { "" };
    let zero_after = if rest.starts_with(|c: char| c.is_ascii_digit()) { "" } else { "0" };
    format!("{zero_before}{whole}.{zero_after}{rest}").into()
}

/// Adjacent literals count as one, whatever their quotes.
fn string(node: Node<'_>) -> Form<'_> {
    let (mut value, mut is_bytes, mut is_computed) = (Cow::Borrowed(""), false, false);
    let is_single = node.kind() == "string";
    for literal in is_single.then_some(node).into_iter().chain(node.children().filter(|_| !is_single)) {
        let prefix = literal.child(0).map_or("", Node::text);
        is_bytes |= prefix.contains(['b', 'B']);
        for part in literal.children() {
            match part.kind() {
                "string_content" => value += content(part.text(), prefix),
                "interpolation" => {
                    is_computed = true;
                    value.to_mut().push_str(&interpolation(part));
                }
                _ => {}
            }
        }
    }
    match (is_bytes, is_computed) {
        (false, false) => Form::Text(value),
        _ => Form::Word(format!("{}'{}'", if is_bytes { 'b' } else { 'f' }, value.escape_debug()).into()),
    }
}

fn content<'t>(source: &'t str, prefix: &str) -> Cow<'t, str> {
    let decoded = if prefix.contains(['r', 'R']) { source.into() } else { unescape(source, true) };
    let decoded = if prefix.contains(['f', 'F', 't', 'T']) {
        decoded.replace("{{", "{").replace("}}", "}").into()
    } else {
        decoded
    };
    if prefix.contains(['r', 'R']) || !decoded.contains("\\N{") {
        return decoded;
    }
    // The names of characters are the same in any case.
    let named = |piece: &str| match piece.split_once('}') {
        Some((name, rest)) => format!("\\N{{{}}}{rest}", name.to_uppercase()),
        None => format!("\\N{{{piece}"),
    };
    let mut pieces = decoded.split("\\N{");
    (pieces.next().unwrap_or_default().to_owned() + &pieces.map(named).collect::<String>()).into()
}

fn interpolation(node: Node<'_>) -> String {
    let part = |part: Node<'_>| match part.kind() {
        "format_specifier" => part.text().replace([' ', '"', '\''], ""),
        _ => part.print(),
    };
    format!("{{{}}}", node.parts().map(part).collect::<String>())
}
