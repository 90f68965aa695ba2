//! The grammar leaves a macro's arguments as tokens. So the text is parsed through a stand-in in which
//! `assert_eq!(…)` and its like are plain calls, whose arguments are then expressions like any other.

use super::grammar::GRAMMAR;
use super::tokens::{Kind, Run, Tokens};
use crate::syntax::{Refusal, Tree};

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
