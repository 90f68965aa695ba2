//! PHP's syntax, and what of it PHP-CS-Fixer, Pint and Prettier may change.

use std::borrow::Cow;

use crate::lang::lexical::{between_quotes, inner_lines};
use crate::syntax::{Branch, Form, Grammar, Node, Rules, unescape};

pub static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_php::LANGUAGE_PHP.into(), &RULES);

static RULES: Rules = Rules {
    punctuation: &[
        "(", ")", "[", "]", "{", "}", ",", ";", ":", "'", "\"", "$", "array", "list", "if", "else", "elseif",
    ],
    comments: &["comment"],
    quote: '\'',
    parentheses: &["parenthesized_expression"],
    special: &[
        "arguments",
        "array_creation_expression",
        "boolean",
        "compound_statement",
        "else_clause",
        "else_if_clause",
        "empty_statement",
        "encapsed_string",
        "heredoc",
        "if_statement",
        "nowdoc",
        "null",
        "qualified_name",
        "relative_scope",
        "string",
        "string_content",
        "variable_name",
    ],
    form,
    operators: &["binary_expression", "unary_op_expression"],
    branches: &[Branch {
        kind: "conditional_expression",
        condition: "condition",
        then: "body",
        otherwise: "alternative",
    }],
};

fn form(node: Node<'_>) -> Form<'_> {
    let is_below = |kind| node.parent().is_some_and(|parent| parent.kind() == kind);
    let quoted = || between_quotes(node.text().trim_start_matches(['b', 'B']));
    let is_plain = |part: Node<'_>| matches!(part.kind(), "string_content" | "escape_sequence");
    match node.kind() {
        "arguments" if node.child(0).is_none() && is_below("object_creation_expression") => Form::Nothing,
        "empty_statement" => Form::Nothing,
        "array_creation_expression" => Form::List,
        "boolean" | "null" | "relative_scope" => Form::Word(node.text().to_ascii_lowercase().into()),
        // Braces around one statement, and `else if` for `elseif`.
        "compound_statement" | "else_if_clause" => Form::Children,
        "else_clause" if node.field("body").is_some_and(|body| body.kind() == "if_statement") => Form::Children,
        "if_statement" if is_below("else_clause") => Form::Children,
        // A name may be written in full or imported.
        "qualified_name" if !is_below("namespace_use_clause") => Form::Word(short_name(node.text()).into()),
        "string" => Form::Text(single_quoted(quoted())),
        "encapsed_string" if node.children().all(is_plain) => Form::Text(double_quoted(quoted())),
        "nowdoc" => Form::Text(inner_lines(node.text()).into()),
        "heredoc" if node.field("value").is_none_or(|value| value.children().all(is_plain)) => {
            Form::Text(double_quoted(&inner_lines(node.text())).into_owned().into())
        }
        "string_content" if is_below("heredoc_body") => Form::Word(node.text().trim_start().into()),
        "string_content" | "variable_name" => Form::Word(node.text().into()),
        _ => Form::AsIs,
    }
}

fn single_quoted(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    text.split("\\\\").map(|part| part.replace("\\'", "'")).collect::<Vec<_>>().join("\\").into()
}

fn double_quoted(text: &str) -> Cow<'_, str> {
    if text.contains("\\$") {
        unescape(&text.replace("\\$", "$"), true).into_owned().into()
    } else {
        unescape(text, true)
    }
}

/// A name without its namespace.
pub fn short_name(name: &str) -> &str {
    name.rsplit('\\').next().unwrap_or(name)
}

pub fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "anonymous_function" | "arrow_function" | "method_declaration" | "function_definition")
}

/// A call of a function or a method.
#[derive(Clone, Copy)]
pub struct Call<'t> {
    pub node: Node<'t>,
    /// What stands before `->` or `::`.
    pub receiver: Option<Node<'t>>,
    /// Without its namespace.
    pub name: &'t str,
}

impl<'t> Call<'t> {
    pub fn of(node: Node<'t>) -> Option<Self> {
        let (receiver, name) = match node.kind() {
            "function_call_expression" => (None, node.field("function")?),
            "member_call_expression" | "nullsafe_member_call_expression" => (node.field("object"), node.field("name")?),
            "scoped_call_expression" => (node.field("scope"), node.field("name")?),
            _ => return None,
        };
        Some(Self { node, receiver, name: short_name(name.text()) })
    }

    pub fn arguments(self) -> impl Iterator<Item = Node<'t>> {
        self.node.field("arguments").into_iter().flat_map(arguments)
    }

    /// Whether it is called on `$this`, `self` or `static`, or on Pest's `test()`.
    pub fn is_on_self(self) -> bool {
        self.receiver.is_some_and(|receiver| matches!(receiver.text(), "$this" | "self" | "static" | "test()"))
    }
}

/// The values in a list of arguments.
pub fn arguments(list: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    list.children().filter_map(|argument| argument.children().last())
}

/// The value of an array's item, and its key.
pub fn item(element: Node<'_>) -> Option<(Option<Node<'_>>, Node<'_>)> {
    let first = element.child(0)?;
    Some(element.child(1).map_or((None, first), |value| (Some(first), value)))
}

/// A string, with `${source}` for each part that is known only at run time.
pub fn template(node: Node<'_>) -> String {
    match (node.string(), node.operation(), node.kind()) {
        (Some(text), ..) => text.into_owned(),
        (_, Some((Some(left), ".", right)), _) => template(left) + &template(right),
        (.., "encapsed_string") => node.children().map(template).collect(),
        (.., "string_content" | "escape_sequence" | "integer") => double_quoted(node.text()).into_owned(),
        _ => format!("${{{}}}", node.print()),
    }
}
