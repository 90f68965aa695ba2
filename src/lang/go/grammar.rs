//! Go's grammar, and what gofmt may change without changing the code.

use crate::lang::lexical::between_quotes;
use crate::syntax::{Branch, Form, Grammar, Node, Rules, unescape};

pub static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_go::LANGUAGE.into(), &RULES);

static RULES: Rules = Rules {
    punctuation: &["(", ")", "[", "]", "{", "}", ",", ";", ".", ":", "\"", "`", "\0", ""],
    comments: &["comment"],
    quote: '"',
    parentheses: &["parenthesized_expression", "parenthesized_type", "expression_list", "literal_element"],
    special: &[
        "interpreted_string_literal",
        "raw_string_literal",
        "int_literal",
        "float_literal",
        "imaginary_literal",
        "empty_statement",
        "statement_list",
        "parameter_list",
        "slice_expression",
        "composite_literal",
        "import_declaration",
    ],
    form,
    operators: &["binary_expression", "unary_expression"],
    branches: &[Branch { kind: "if_statement", condition: "condition", then: "consequence", otherwise: "alternative" }],
};

fn form(node: Node<'_>) -> Form<'_> {
    let text = node.text();

    match node.kind() {
        "interpreted_string_literal" => Form::Text(unescape(between_quotes(text), false)),
        "raw_string_literal" => Form::Text(between_quotes(text).into()),
        "int_literal" | "float_literal" | "imaginary_literal" => Form::Word(number(text)),
        // gofmt sorts imports, so a file's hash takes them from its outline.
        "empty_statement" | "import_declaration" => Form::Nothing,
        "statement_list" => Form::Children,
        "parameter_list" if node.field_name() == "result" => match (node.child(0), node.child(1)) {
            (None, _) => Form::Nothing,
            (Some(only), None) if only.field("name").is_none() => Form::Only(only.field("type")),
            _ => Form::AsIs,
        },
        "slice_expression" => {
            let [operand, bounds @ ..] = ["operand", "start", "end", "capacity"]
                .map(|field| node.field(field).map(Node::print_for_id).unwrap_or_default());
            let count = if bounds[2].is_empty() { 2 } else { 3 };
            Form::Word(format!("{operand}[{}]", bounds[..count].join(":")).into())
        }
        "composite_literal" if repeats_element_type(node) => Form::Only(node.field("body")),
        _ => Form::AsIs,
    }
}

fn number(text: &str) -> std::borrow::Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.into();
    }
    let lower = text.to_ascii_lowercase().replace("0o", "0");
    if lower.ends_with('i') && !lower.contains(['x', '.']) { lower.trim_start_matches('0').to_owned() } else { lower }
        .into()
}

/// Whether this is the inner literal of `[]T{T{}}`, whose type `gofmt -s` drops.
fn repeats_element_type(literal: Node<'_>) -> bool {
    let element = element_type(literal).zip(literal.field("type"));
    element.is_some_and(|(element, own)| element.text() == own.text())
}

/// The type that the slice, array or map literal around `element` gives it.
pub fn element_type(element: Node<'_>) -> Option<Node<'_>> {
    let list = element.ancestors().find(|parent| parent.kind() != "keyed_element")?;
    let outer = list.parent().filter(|_| list.kind() == "literal_value")?.field("type")?;
    outer.field("element").or_else(|| outer.field("value"))
}
