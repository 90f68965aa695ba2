//! The three grammars, and what of their trees a formatter may change.

use std::borrow::Cow;

use crate::lang::lexical::between_quotes;
use crate::syntax::{Branch, Form, Grammar, Node, Rules, unescape};

pub static JAVASCRIPT: Grammar = Grammar::with_atom(|| tree_sitter_javascript::LANGUAGE.into(), &RULES, "string");
pub static TYPESCRIPT: Grammar =
    Grammar::with_atom(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(), &RULES, "string");
pub static TSX: Grammar = Grammar::with_atom(|| tree_sitter_typescript::LANGUAGE_TSX.into(), &RULES, "string");

static RULES: Rules = Rules {
    punctuation: &["(", ")", "[", "]", "{", "}", ",", ";", ".", ":", "\"", "'", "`", "${"],
    comments: &["comment", "html_comment", "hash_bang_line"],
    quote: '\'',
    parentheses: &["parenthesized_expression", "parenthesized_type"],
    special: &[
        "string",
        "template_string",
        "number",
        "regex_flags",
        "empty_statement",
        "formal_parameters",
        "required_parameter",
        "arguments",
        "binary_expression",
        "union_type",
        "intersection_type",
        "type_identifier",
        "jsx_text",
        "jsx_expression",
        "html_character_reference",
        "string_fragment",
        "optional_chain",
    ],
    form,
    operators: &["binary_expression", "unary_expression"],
    branches: &[
        Branch { kind: "if_statement", condition: "condition", then: "consequence", otherwise: "alternative" },
        Branch { kind: "ternary_expression", condition: "condition", then: "consequence", otherwise: "alternative" },
    ],
};

/// Tags of templates whose text formatters lay out as code of another language.
const FORMATTED_TAGS: [&str; 8] = ["html", "css", "gql", "graphql", "markdown", "md", "keyframes", "createGlobalStyle"];

fn form(node: Node<'_>) -> Form<'_> {
    let parent_is = |kind| node.parent().is_some_and(|parent| parent.kind() == kind);
    match node.kind() {
        "string" if parent_is("jsx_attribute") => {
            Form::Text(between_quotes(node.text()).replace("&quot;", "\"").replace("&apos;", "'").into())
        }
        "string" if matches!(node.field_name(), "key" | "name" | "property") => {
            Form::Word(unescape(between_quotes(node.text()), false))
        }
        "string" => Form::Text(unescape(between_quotes(node.text()), false)),
        "template_string"
            if node.field_name() != "arguments" && node.child_of_kind("template_substitution").is_none() =>
        {
            Form::Text(unescape(between_quotes(node.text()), false))
        }
        "string_fragment" if node.parent().is_some_and(is_formatted_template) => match squeezed(node.text()) {
            text if text.is_empty() => Form::Nothing,
            text => Form::Word(text.into()),
        },
        "number" => {
            Form::Word(number(node.text()).map_or_else(|| node.text().to_lowercase(), |value| value.to_string()).into())
        }
        "regex_flags" => {
            let mut flags: Vec<char> = node.text().chars().collect();
            flags.sort_unstable();
            Form::Word(String::from_iter(flags).into())
        }
        "empty_statement" => Form::Nothing,
        "optional_chain" => Form::Word("?.".into()),
        "arguments" if parent_is("new_expression") && node.child(0).is_none() => Form::Nothing,
        "formal_parameters" if parent_is("arrow_function") && is_one_name(node) => Form::Only(node.child(0)),
        "formal_parameters" | "required_parameter" => Form::Children,
        "binary_expression" if continues_a_chain(node) => Form::Children,
        // A leading `|` makes a union of one.
        "union_type" | "intersection_type" if node.child(1).is_none() => Form::Only(node.child(0)),
        // What stands in for a type that the grammar lacks.
        "type_identifier" if node.text().contains(|c: char| c.is_ascii_punctuation() && c != '_' && c != '$') => {
            Form::Word(squeezed(node.text()).into())
        }
        "jsx_text" | "html_character_reference" => match node.text().split_whitespace().collect::<Vec<_>>().join(" ") {
            text if text.is_empty() => Form::Nothing,
            text => Form::Word(text.into()),
        },
        "jsx_expression" if node.child(0).is_none_or(|inner| inner.string().is_some_and(|text| text == " ")) => {
            Form::Nothing
        }
        _ => Form::AsIs,
    }
}

/// Whether parameters could be written without their parentheses.
fn is_one_name(parameters: Node<'_>) -> bool {
    let is_name =
        |only: Node<'_>| only.descendants().all(|part| matches!(part.kind(), "identifier" | "required_parameter"));
    parameters.child(0).is_some_and(is_name) && parameters.child(1).is_none()
}

/// Formatters rewrite `a && (b && c)` as `a && b && c`.
fn continues_a_chain(node: Node<'_>) -> bool {
    let operator = |node: Node<'_>| node.field("operator").map(|operator| operator.kind().to_owned());
    node.parent().is_some_and(|parent| {
        parent.kind() == "binary_expression"
            && matches!(operator(node).as_deref(), Some("&&" | "||" | "??"))
            && operator(parent) == operator(node)
    })
}

fn is_formatted_template(template: Node<'_>) -> bool {
    let tag =
        template.parent().filter(|_| template.field_name() == "arguments").and_then(|call| call.field("function"));
    tag.is_some_and(|tag| {
        FORMATTED_TAGS.contains(&tag.text()) || tag.text().starts_with("styled") || tag.text().ends_with(".each")
    })
}

fn squeezed(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace() && !matches!(c, '\'' | '"' | ';' | ',')).collect()
}

/// The value of a number literal, unless it is a BigInt.
pub fn number(text: &str) -> Option<f64> {
    let digits = if text.contains('_') { Cow::Owned(text.replace('_', "")) } else { text.into() };
    let radix = match digits.get(..2) {
        Some("0x" | "0X") => 16,
        Some("0o" | "0O") => 8,
        Some("0b" | "0B") => 2,
        _ => return digits.parse().ok(),
    };
    u128::from_str_radix(&digits[2..], radix).ok().map(|value| value as f64)
}
