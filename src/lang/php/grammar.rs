//! PHP's syntax, and what of it PHP-CS-Fixer, Pint and Prettier may change.

use std::borrow::Cow;

use crate::model::Condition;
use crate::syntax::{Branch, Form, Grammar, Node, Rules, unescape};

pub static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_php::LANGUAGE_PHP.into(), &RULES);

static RULES: Rules = Rules {
    punctuation: &[
        "(", ")", "[", "]", "{", "}", ",", ";", ":", "'", "\"", "$", "array", "list", "if", "else", "elseif",
    ],
    comments: &["comment"],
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
        "string" => Form::Text(single_quoted(between_quotes(node.text()))),
        "encapsed_string" if node.children().all(is_plain) => Form::Text(double_quoted(between_quotes(node.text()))),
        "nowdoc" => Form::Text(document(node.text()).into()),
        "heredoc" if node.field("value").is_none_or(|value| value.children().all(is_plain)) => {
            Form::Text(double_quoted(&document(node.text())).into_owned().into())
        }
        "string_content" if is_below("heredoc_body") => Form::Word(node.text().trim_start().into()),
        "string_content" | "variable_name" => Form::Word(node.text().into()),
        _ => Form::AsIs,
    }
}

fn between_quotes(literal: &str) -> &str {
    let quoted = literal.trim_start_matches(['b', 'B']);
    quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default()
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

/// The lines of a heredoc or nowdoc, less the indentation of its closing word.
fn document(source: &str) -> String {
    let Some((lines, closing)) = source.split_once('\n').and_then(|(_, rest)| rest.rsplit_once('\n')) else {
        return String::new();
    };
    let indentation = &closing[..closing.len() - closing.trim_start().len()];
    lines
        .split('\n')
        .map(|line| line.strip_prefix(indentation).unwrap_or(line.trim_start()))
        .collect::<Vec<_>>()
        .join("\n")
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

/// An expression as a condition. A class may be named by a string or by `::class`.
pub fn condition(expression: Node<'_>) -> Condition {
    expression.condition_with(&mut |part| {
        let call =
            Call::of(part).filter(|call| ["class_exists", "interface_exists", "method_exists"].contains(&call.name))?;
        let name = |argument: Node<'_>| match argument.string() {
            Some(text) => short_name(&text).to_owned(),
            None => argument.print().replace(":: ", "::").trim_end_matches("::class").to_owned(),
        };
        Some(Condition::term(format!("{}({})", call.name, call.arguments().map(name).collect::<Vec<_>>().join(", "))))
    })
}

/// What must hold for `node` to run once `outer` runs.
pub fn runs_if<'t>(node: Node<'t>, outer: Node<'t>, is_always_called: impl Fn(Node<'t>) -> bool) -> Condition {
    node.runs_if(outer, &mut |parent, child| {
        let condition_of = |branch: Node<'t>| branch.field("condition").map(condition);
        match (parent.kind(), child.field_name()) {
            ("if_statement" | "else_if_clause", "body") => condition_of(parent),
            ("if_statement", "alternative") => {
                let earlier = parent.fields("alternative").take_while(|other| *other != child);
                [parent]
                    .into_iter()
                    .chain(earlier)
                    .filter_map(condition_of)
                    .map(|met| met.negated())
                    .reduce(Condition::and)
            }
            ("catch_clause", "body") => Some(Condition::term(format!("catch ({})", parent.field("type")?.print()))),
            ("switch_block" | "match_block", _) => {
                let label = child.field("value").or(child.field("conditional_expressions"));
                let subject = parent.parent()?.field("condition")?.print();
                Some(Condition::term(format!("{subject} == {}", label.map_or("default".into(), Node::print))))
            }
            (_, "body") if is_function(parent) && !is_always_called(parent) => Some(Condition::term("a callback runs")),
            _ => None,
        }
    })
}
