//! Rust's grammar, and what rustfmt may change without changing the code.
//!
//! The grammar leaves a macro's arguments as tokens. So the text is parsed through a stand-in in which
//! `assert_eq!(…)` and its like are plain calls, whose arguments are then expressions like any other.

use super::tokens::{Kind, Run, Tokens};
use crate::syntax::{Branch, Form, Grammar, Node, Refusal, Rules, Tree, unescape};

pub static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_rust::LANGUAGE.into(), &RULES);

static RULES: Rules = Rules {
    punctuation: &["(", ")", "[", "]", "{", "}", ",", ";", ".", ":", "\""],
    comments: &["line_comment", "block_comment"],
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

/// The macros that take expressions, beside those with `assert` in their name.
const EXPRESSION_MACROS: [&str; 18] = [
    "bail",
    "check",
    "dbg",
    "ensure",
    "eprint",
    "eprintln",
    "format",
    "format_args",
    "matches",
    "panic",
    "print",
    "println",
    "todo",
    "unimplemented",
    "unreachable",
    "vec",
    "write",
    "writeln",
];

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
            Some((item, length)) => Form::Word(format!("[{}; {}]", item.print(), length.print()).into()),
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

pub fn parse(text: &str) -> Result<Tree, Refusal> {
    let tokens = Tokens::of(text);
    let mut stand_in = StandIn(text.as_bytes().to_vec());
    if tokens.fault.is_none() {
        stand_in.group(tokens.all(), false);
    }
    let stand_in = String::from_utf8(stand_in.0).expect("whole tokens are replaced");
    let mut tree = Tree::parse_stand_in(&GRAMMAR, &stand_in, text.to_owned())?;
    if !tree.errors().is_empty() && tokens.fault.is_none() && is_valid(text) {
        tree.forget_errors();
    }
    Ok(tree)
}

/// tree-sitter cannot tell broken code from syntax that it lacks; syn can. An included file may be one expression.
fn is_valid(text: &str) -> bool {
    syn::parse_file(text).is_ok() || syn::parse_str::<syn::Expr>(text).is_ok()
}

struct StandIn(Vec<u8>);

impl StandIn {
    fn group(&mut self, mut run: Run<'_>, is_code: bool) {
        let (mut in_signature, mut previous) = (false, "");
        while let Some(tree) = run.next() {
            match tree.head() {
                "fn" => in_signature = true,
                ";" => in_signature = false,
                "#" => _ = run.eat("["),
                "macro_rules" => _ = run.nth(2),
                "!" if run.kind() == Some(Kind::Group) && is_name(previous) => {
                    let arguments = run.next().unwrap_or(run);
                    if is_code {
                        self.macro_call(previous, tree, arguments);
                    }
                }
                // proptest's `x in strategy`, and the several attributes that rstest puts on one parameter.
                "(" if in_signature && tree.inner().any(|part| matches!(part.head(), "in" | "#")) => {
                    self.fill(tree.inner(), b' ')
                }
                "(" | "[" => self.group(tree.inner(), is_code),
                "{" => self.group(tree.inner(), is_code || std::mem::take(&mut in_signature)),
                _ => {}
            }
            previous = tree.head();
        }
    }

    fn macro_call(&mut self, name: &str, bang: Run<'_>, group: Run<'_>) {
        let takes_expressions = name.contains("assert") || EXPRESSION_MACROS.contains(&name);
        if !takes_expressions || group.head() == "{" {
            return;
        }
        let range = group.range();
        self.fill(bang, b' ');
        (self.0[range.start as usize], self.0[range.end as usize - 1]) = (b'(', b')');
        for (position, argument) in group.inner().arguments().enumerate() {
            let is_pattern = position == 1 && name.contains("matches");
            if is_pattern || !is_expression(argument) {
                self.fill(argument, b'1');
            } else {
                self.group(argument, true);
            }
        }
    }

    fn fill(&mut self, run: Run<'_>, byte: u8) {
        let range = run.range();
        self.0[range.start as usize..range.end as usize].fill(byte);
    }
}

fn is_name(word: &str) -> bool {
    word.ends_with(|c: char| c.is_alphanumeric() || c == '_')
        && !matches!(word, "if" | "while" | "return" | "match" | "in" | "break" | "else" | "mut")
}

pub fn is_expression(mut argument: Run<'_>) -> bool {
    let is_special = matches!(argument.head(), "let" | "#" | "$" | "%" | "?");
    argument.expression();
    !is_special && argument.is_empty()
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
