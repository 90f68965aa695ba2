//! Swift's syntax, and what of it swift-format and SwiftFormat may change.

use crate::lang::lexical::{between_quotes, inner_lines, margin};
use crate::syntax::{Branch, Form, Grammar, Node, Rules, unescape};

pub static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_swift::LANGUAGE.into(), &RULES);

static RULES: Rules = Rules {
    punctuation: &["(", ")", "[", "]", "{", "}", ",", ";", ":", "\"", "\"\"\"", "@"],
    comments: &["comment", "multiline_comment"],
    quote: '"',
    parentheses: &["tuple_expression"],
    special: &[
        "bin_literal",
        "hex_literal",
        "integer_literal",
        "line_str_text",
        "line_string_literal",
        "multi_line_str_text",
        "multi_line_string_literal",
        "navigation_expression",
        "raw_string_literal",
        "real_literal",
        "value_arguments",
    ],
    form,
    operators: &[
        "additive_expression",
        "bitwise_operation",
        "comparison_expression",
        "conjunction_expression",
        "disjunction_expression",
        "equality_expression",
        "infix_expression",
        "multiplicative_expression",
        "nil_coalescing_expression",
        "range_expression",
    ],
    branches: &[Branch { kind: "ternary_expression", condition: "condition", then: "if_true", otherwise: "if_false" }],
};

fn form(node: Node<'_>) -> Form<'_> {
    let (text, is_plain) = (node.text(), || node.field("interpolation").is_none());
    match node.kind() {
        "line_string_literal" if is_directive(node) => {
            Form::Word(text.split_whitespace().collect::<Vec<_>>().join(" ").into())
        }
        "line_string_literal" if is_masked(node) => Form::Word(text.split_whitespace().collect::<String>().into()),
        "line_string_literal" if is_plain() => Form::Text(unescape(between_quotes(text), false)),
        "multi_line_string_literal" if is_plain() => {
            Form::Text(unescape(&inner_lines(text), false).into_owned().into())
        }
        "raw_string_literal" if text.trim_start_matches('#').starts_with("\"\"\"\n") => {
            Form::Text(inner_lines(text).into())
        }
        "raw_string_literal" if is_plain() => Form::Text(between_quotes(text.trim_matches('#')).into()),
        "line_str_text" => Form::Word(text.into()),
        "multi_line_str_text" => {
            let indentation = node.parent().map_or("", |literal| margin(literal.text()));
            Form::Word(text.replace(&format!("\n{indentation}"), "\n").into())
        }
        // `self.` may be written or left out.
        "navigation_expression"
            if node.parts().count() == 2 && node.child(0).is_some_and(|target| target.kind() == "self_expression") =>
        {
            Form::Only(node.field("suffix").and_then(|suffix| suffix.field("suffix")))
        }
        // So may empty parentheses before a trailing closure.
        "value_arguments"
            if node.child(0).is_none() && node.parent().is_some_and(|suffix| suffix.child(1).is_some()) =>
        {
            Form::Nothing
        }
        kind if kind.ends_with("_literal") && !kind.contains("string") => {
            Form::Word(text.replace('_', "").to_ascii_lowercase().into())
        }
        _ => Form::AsIs,
    }
}

/// Whether a node stands for a directive, or for a statement that the grammar lacks.
pub fn is_masked(node: Node<'_>) -> bool {
    node.kind() == "line_string_literal" && !node.text().starts_with('"')
}

pub fn is_directive(node: Node<'_>) -> bool {
    is_masked(node) && ["#if", "#else", "#endif"].iter().any(|keyword| node.text().starts_with(keyword))
}

/// A name without its backticks and its module selector.
pub fn name_of(node: Node<'_>) -> &str {
    let text = node.text();
    if text.starts_with('`') { text.trim_matches('`') } else { text.rsplit("::").next().unwrap_or(text) }
}

/// The names in `A.B<C>`.
pub fn type_path(node: Node<'_>) -> Vec<&str> {
    match node.kind() {
        "user_type" => node.children().filter(|part| part.kind() == "type_identifier").map(name_of).collect(),
        _ => vec![name_of(node)],
    }
}

pub fn has_modifier(declaration: Node<'_>, wanted: &[&str]) -> bool {
    let listed = declaration.child_of_kind("modifiers").into_iter().flat_map(Node::children);
    let is_class_member = declaration.kind() == "function_declaration" && declaration.child_of_kind("class").is_some();
    listed.map(Node::text).chain(is_class_member.then_some("class")).any(|modifier| wanted.contains(&modifier))
}

/// Each `@name` of a declaration.
pub fn attributes<'t>(declaration: Node<'t>, name: &str) -> impl Iterator<Item = Node<'t>> {
    let listed =
        declaration.child_of_kind("modifiers").into_iter().flat_map(Node::children).chain(declaration.children());
    listed.filter(move |node| {
        node.kind() == "attribute" && node.child(0).is_some_and(|kind| type_path(kind).last() == Some(&name))
    })
}

pub fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "lambda_literal" | "function_declaration" | "init_declaration" | "computed_property")
}

#[derive(Clone, Copy)]
pub struct Argument<'t> {
    pub label: Option<&'t str>,
    pub value: Node<'t>,
}

/// The arguments in a `call_suffix`, trailing closures included, or those of an attribute.
pub fn arguments(list: Node<'_>) -> Vec<Argument<'_>> {
    let (mut arguments, mut label) = (vec![], None);
    for part in list.children().skip(usize::from(list.kind() == "attribute")) {
        let is_label = || part.tree().text()[part.end() as usize..].trim_start().starts_with(':');
        match part.kind() {
            "value_arguments" => arguments.extend(part.children().filter_map(|argument| {
                Some(Argument { label: argument.field("name").map(name_of), value: argument.field("value")? })
            })),
            "simple_identifier" if is_label() => label = Some(name_of(part)),
            _ => arguments.push(Argument { label: label.take(), value: part }),
        }
    }
    arguments
}

/// A call of a function, a method or a macro.
#[derive(Clone, Copy)]
pub struct Call<'t> {
    pub node: Node<'t>,
    /// What stands before the dot.
    pub receiver: Option<Node<'t>>,
    /// A macro's has its `#`.
    pub name: &'t str,
    /// It starts with a dot, as in `.disabled()`.
    pub is_implicit: bool,
}

impl<'t> Call<'t> {
    pub fn of(node: Node<'t>) -> Option<Self> {
        let call = |receiver, name, is_implicit| Some(Self { node, receiver, name, is_implicit });
        match node.kind() {
            "macro_invocation" => call(None, node.text().get(..(node.child(0)?.end() - node.start()) as usize)?, false),
            "call_expression" => {
                let mut callee = node.child(0)?;
                // The grammar reads `!f()` as a call of `!f`.
                while callee.kind() == "prefix_expression" && !callee.text().starts_with('.') {
                    callee = callee.field("target")?;
                }
                match callee.kind() {
                    "simple_identifier" => call(None, name_of(callee), false),
                    "prefix_expression" => call(None, name_of(callee.field("target")?), true),
                    "navigation_expression" => {
                        call(callee.field("target"), name_of(callee.field("suffix")?.field("suffix")?), false)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub fn arguments(self) -> Vec<Argument<'t>> {
        self.node.child_of_kind("call_suffix").map(arguments).unwrap_or_default()
    }

    pub fn argument(self, label: &str) -> Option<Node<'t>> {
        self.arguments().into_iter().find(|argument| argument.label == Some(label)).map(|argument| argument.value)
    }

    /// The first argument that is a string, as it is to be shown.
    pub fn message(self) -> Option<String> {
        let text = self
            .arguments()
            .into_iter()
            .map(|argument| argument.value)
            .find(|value| value.kind().ends_with("string_literal"))?;
        Some(text.string().map_or_else(|| text.text().trim_matches(['"', '#']).trim().to_owned(), String::from))
    }
}

/// The expression that a closure or a computed property consists of. Any other node is its own.
pub fn answer(node: Node<'_>) -> Node<'_> {
    let only = || {
        let statements = Some(node)
            .filter(|node| is_function(*node) || node.kind() == "function_body")?
            .child_of_kind("statements")?;
        let first = statements.child(0).filter(|_| statements.child(1).is_none())?;
        Some(first.field("result").unwrap_or(first))
    };
    only().unwrap_or(node)
}
