//! Rust's grammar, and what rustfmt may change without changing the code.

use super::tokens::Tokens;
use crate::syntax::{Branch, Form, Grammar, Node, Rules, unescape};

pub static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_rust::LANGUAGE.into(), &RULES);

static RULES: Rules = Rules {
    punctuation: &["(", ")", "[", "]", "{", "}", ",", ";", ".", ":", "\""],
    comments: &["line_comment", "block_comment"],
    quote: '"',
    parentheses: &["parenthesized_expression"],
    special: &[
        "string_literal",
        "raw_string_literal",
        "integer_literal",
        "empty_statement",
        "expression_statement",
        "block",
        "token_tree",
        "array_expression",
        "or_pattern",
        "extern_modifier",
        "use_declaration",
    ],
    form,
    operators: &["binary_expression", "unary_expression"],
    branches: &[Branch {
        kind: "if_expression",
        condition: "condition",
        then: "consequence",
        otherwise: "alternative",
    }],
};

fn form(node: Node<'_>) -> Form<'_> {
    let text = node.text();
    let only_child = || node.child(0).filter(|_| node.child(1).is_none());
    match node.kind() {
        "string_literal" | "raw_string_literal" => string_value(text).map_or(Form::Word(text.into()), Form::Text),
        "integer_literal" if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) => Form::Word(text.into()),
        // The stand-in of an argument that is no expression.
        "integer_literal" => Form::Word(Tokens::of(text).all().print().into()),
        // rustfmt sorts imports, so a file's hash takes them from its outline.
        "empty_statement" | "use_declaration" => Form::Nothing,
        "expression_statement" => Form::Only(node.child(0)),
        "block" => {
            let is_body =
                node.parent().is_some_and(|parent| matches!(parent.kind(), "closure_expression" | "match_arm"));
            only_child().filter(|_| is_body).map_or(Form::AsIs, |only| Form::Only(Some(only)))
        }
        "token_tree" if text.starts_with('{') && follows_arrow_or_bar(node) => Form::Children,
        "array_expression" => match node.child(0).zip(node.field("length")) {
            Some((item, length)) => Form::Word(format!("[{}; {}]", item.print_for_id(), length.print_for_id()).into()),
            None => Form::AsIs,
        },
        "or_pattern" if text.starts_with('|') && only_child().is_some() => Form::Only(only_child()),
        "extern_modifier" if node.child(0).is_none_or(|abi| abi.text() == "\"C\"") => Form::Word("extern".into()),
        _ => Form::AsIs,
    }
}

/// Whether a token tree is the body of a closure or of a match arm, where braces are optional.
fn follows_arrow_or_bar(tree: Node<'_>) -> bool {
    matches!(tree.tree().node(tree.index() - 1).kind(), "|" | "||" | "=>")
}

/// The value of `"…"` or `r#"…"#`.
pub fn string_value(literal: &str) -> Option<std::borrow::Cow<'_, str>> {
    if let Some(raw) = literal.strip_prefix('r') {
        return Some(raw.trim_matches('#').strip_prefix('"')?.strip_suffix('"')?.into());
    }
    let inner = literal.strip_prefix('"')?.strip_suffix('"')?;
    if !inner.contains("\\\n") {
        return Some(unescape(inner, false));
    }
    // A backslash at the end of a line also takes the next line's indentation.
    let (mut joined, mut continues) = (String::new(), false);
    for line in inner.split_inclusive('\n') {
        let line = if continues { line.trim_start() } else { line };
        let backslashes = line.strip_suffix('\n').map_or(0, |rest| rest.len() - rest.trim_end_matches('\\').len());
        continues = backslashes % 2 == 1 || continues && line.is_empty();
        joined.push_str(line);
    }
    Some(unescape(&joined, false).into_owned().into())
}

/// Whether this call was written with a `!`.
pub fn is_macro_call(call: Node<'_>) -> bool {
    let gap = call
        .field("function")
        .zip(call.field("arguments"))
        .map(|(name, list)| name.end() as usize..list.start() as usize);
    gap.is_some_and(|gap| call.tree().text()[gap].contains('!'))
}

/// The last word of the name of a macro that this node calls, whether or not its arguments were parsed.
pub fn macro_name<'t>(node: Node<'t>) -> Option<&'t str> {
    let path = match node.kind() {
        "macro_invocation" => node.field("macro")?,
        "call_expression" if is_macro_call(node) => node.field("function")?,
        _ => return None,
    };
    Some(path.field("name").unwrap_or(path).text())
}
