//! Go's grammar, and what gofmt may change without changing the code.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::syntax::{Branch, Form, Grammar, Node, Refusal, Rules, Tree, unescape};

pub static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_go::LANGUAGE.into(), &RULES);

static RULES: Rules = Rules {
    punctuation: &["(", ")", "[", "]", "{", "}", ",", ";", ".", ":", "\"", "`", "\0", ""],
    comments: &["comment"],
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
    let quoted = || text.get(1..text.len().saturating_sub(1)).unwrap_or("");
    match node.kind() {
        "interpreted_string_literal" => Form::Text(unescape(quoted(), false)),
        "raw_string_literal" => Form::Text(quoted().into()),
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
                .map(|field| node.field(field).map(Node::print).unwrap_or_default());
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

/// Valid Go that the grammar lacks: `new(value)`, a variable named `make`, a group of declarations
/// that ends on the line of its last one, and a method with type parameters.
static LACKING: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"\b(?:new|make)\s*\(",
        r"\b(?:var|const)\s*(?<group>\((?:[^()\n]|\([^()\n]*\))+\))",
        r"(?m)^func\s*\([^()]*\)\s*\w+(?<generic>\[(?:[^\[\]]|\[[^\[\]]*\])+\])\(",
    ];
    Regex::new(&patterns.join("|")).expect("the pattern is valid")
});

pub fn parse(mut text: String) -> Result<Tree, Refusal> {
    if !text.ends_with('\n') {
        text.push('\n');
    }
    let tree = Tree::parse(&GRAMMAR, text)?;
    if tree.errors().is_empty() {
        return Ok(tree);
    }
    let is_near_error = |at: usize| {
        let (line, errors) = (tree.line(at as u32), tree.errors());
        let next = errors.partition_point(|error| tree.line(error.start) <= line + 1);
        errors[..next].iter().rev().take(8).any(|error| tree.line(error.end) >= line)
    };
    let stand_in = LACKING.replace_all(tree.text(), |found: &Captures<'_>| {
        if is_near_error(found.get_match().start()) { stand_in(found) } else { found[0].to_owned() }
    });
    let second = Tree::parse_stand_in(&GRAMMAR, &stand_in, tree.text().to_owned())?;
    Ok(if second.errors().len() < tree.errors().len() { second } else { tree })
}

fn stand_in(found: &Captures<'_>) -> String {
    let whole = &found[0];
    if let Some(group) = found.name("group") {
        let keyword = &whole[..whole.len() - group.len()];
        // The declarations after a semicolon become assignments, which is near enough.
        format!("{keyword} {} ", &group.as_str()[1..group.len() - 1])
    } else if let Some(generic) = found.name("generic") {
        format!("{}{}(", &whole[..whole.len() - generic.len() - 1], " ".repeat(generic.len()))
    } else {
        format!("_{}", &whole[1..])
    }
}
