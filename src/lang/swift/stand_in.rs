//! Parsing Swift with a grammar that lacks some of it.
//!
//! The grammar reads a copy of the text in which what it is known to lack has been replaced. If it still
//! fails, the tokens decide whether the file is broken, and a sound file loses at most single statements.

use std::ops::Range;

use super::grammar::GRAMMAR;
use super::lexer::{Kind, Token, Tokens};
use crate::model::is_among;
use crate::syntax::{Refusal, Tree};

/// After these, `()` is a value or a type, and no list of arguments.
const BEFORE_OPERAND: &[&str] = &["(", "[", "{", ",", ":", "=", "==", "!=", "??", "return", "in", "yield"];
const AFTER_PARAMETERS: &[&str] = &["->", "async", "in", "throws"];
/// Modifiers that say nothing about a test, with any parentheses after them.
const IGNORED: &[&str] = &["@_lifetime", "@convention", "@isolated", "@lifetime", "_const", "nonisolated"];
/// Words that another name or a literal may follow on one line.
const LEADING_WORDS: &str = "actor any as associatedtype async await borrowing case catch class consume consuming \
    convenience copy default defer deinit discard distributed do dynamic each else enum extension fileprivate final for \
    func get guard if import in indirect infix init inout internal is isolated lazy let macro mutating nonisolated \
    nonmutating of open operator optional override package postfix precedencegroup prefix private protocol public \
    repeat required rethrows return break continue sending set some static struct subscript switch throw throws try \
    typealias unowned unsafe var weak where while yield";
/// Words that start a declaration and need a name after them.
const DECLARING: &[&str] = &["class", "enum", "extension", "func", "import", "let", "struct", "var"];

pub fn parse(text: &str, tokens: &Tokens<'_>) -> Result<Tree, Refusal> {
    let mut copy = StandIn { bytes: text.as_bytes().to_vec(), tokens };
    (0..tokens.all.len()).for_each(|rank| copy.replace_at(rank));
    let mut tree = Tree::parse_stand_in(&GRAMMAR, &copy.text(0..text.len()), text.to_owned())?;
    if tree.errors().is_empty()
        || !tokens.is_sound
        || (1..tokens.all.len()).any(|rank| is_impossible(&tokens.all, rank))
    {
        return Ok(tree);
    }
    if !has_every_block(&tree, tokens) {
        copy.mask_failing_statements()?;
        tree = Tree::parse_stand_in(&GRAMMAR, &copy.text(0..text.len()), text.to_owned())?;
    }
    if has_every_block(&tree, tokens) {
        tree.forget_errors();
    }
    Ok(tree)
}

/// Whether no Swift has this token after the one before it.
fn is_impossible(tokens: &[Token<'_>], rank: usize) -> bool {
    let (first, second) = (tokens[rank - 1], tokens[rank]);
    let is_name = |token: Token<'_>| {
        let is_plain = token.text.is_ascii() && !token.text.starts_with(['@', '#', '_']);
        token.kind == Kind::Literal || token.kind == Kind::Word && is_plain && !is_among(LEADING_WORDS, token.text)
    };
    let is_member = rank > 1 && tokens[rank - 2].text == ".";
    // A parameter has two names, and a platform its version.
    let may_be_a_pair = tokens.get(rank + 1).is_some_and(|next| next.text == ":") || first.text.contains("OS");
    match (first.text, second.text) {
        (_, marker) if second.starts_line && ["<<<<<<<", "=======", ">>>>>>>"].contains(&marker) => true,
        ("=" | "->", "=" | ")" | "]" | "}" | "," | ";" | "let" | "var" | "func") | ("->", "{") => true,
        ("(" | "[" | ",", "," | ";" | "=") | (".", ")" | "]" | "}" | ",") => true,
        (keyword, "=" | "{" | "}" | ")") | (keyword @ "func", "(") if DECLARING.contains(&keyword) => !is_member,
        (_, ")" | "]" | "}") if ["==", "!=", "&&", "||", "+", "-"].contains(&first.text) => {
            rank < 2 || !["(", ",", ":"].contains(&tokens[rank - 2].text)
        }
        _ => {
            !second.starts_line
                && is_name(first)
                && is_name(second)
                && !may_be_a_pair
                && !is_in_version_list(tokens, rank)
        }
    }
}

fn is_in_version_list(tokens: &[Token<'_>], rank: usize) -> bool {
    let opener = tokens[..rank].iter().rev().take(64).skip_while(|token| token.depth >= tokens[rank].depth).nth(1);
    opener.is_some_and(|token| token.text.contains("vailable") || token.text.starts_with('@'))
}

/// Whether each function and each block among the declarations is in the tree, from its start to its end.
fn has_every_block(tree: &Tree, tokens: &Tokens<'_>) -> bool {
    tokens.all.iter().filter(|token| !token.is_in_code).all(|token| {
        let node = || tree.root().at(token.start as u32);
        match token.text {
            "func" => node().parent().is_some_and(|parent| parent.kind().ends_with("function_declaration")),
            "{" => {
                node().end() as usize == tokens.all[token.closer].range().end
                    && node().ancestors().all(|outer| outer.kind() != "ERROR")
            }
            _ => true,
        }
    })
}

struct StandIn<'c> {
    bytes: Vec<u8>,
    tokens: &'c Tokens<'c>,
}

impl StandIn<'_> {
    fn text(&self, range: Range<usize>) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.bytes[range])
    }

    fn replace_at(&mut self, rank: usize) {
        let (tokens, token) = (self.tokens, self.tokens.all[rank]);
        let (before, next) = (tokens.text(rank.wrapping_sub(1)), tokens.text(rank + 1));
        let through = |last: usize| token.start..tokens.all[last].range().end;
        match token.text {
            _ if token.kind == Kind::Directive => self.directive(rank),
            "(" if next == ")"
                && (token.starts_line || BEFORE_OPERAND.contains(&before))
                && !AFTER_PARAMETERS.contains(&tokens.text(rank + 2)) =>
            {
                self.bytes[through(rank + 1)].fill(b'_');
            }
            // A module selector, `Swift::Int`.
            ":" if self.bytes.get(token.start + 1) == Some(&b':') => self.bytes[through(rank + 1)].fill(b'_'),
            // The grammar takes the block for a trailing closure.
            "await" if matches!(before, "if" | "while" | "switch" | "in" | "," | "&&" | "||") => {
                self.bytes[token.range()].fill(b' ')
            }
            "#warning" | "#error" => self.bytes[token.start] = b'_',
            word if IGNORED.contains(&word) && before != "." => {
                let last = if next == "(" { tokens.all[rank + 1].closer } else { rank };
                self.bytes[through(last)].fill(b' ');
            }
            _ => {}
        }
    }

    /// Where a statement may stand it becomes one, so that it is part of the body. Elsewhere it becomes a comment.
    fn directive(&mut self, rank: usize) {
        let (all, token) = (&self.tokens.all, self.tokens.all[rank]);
        let is_code = |other: &&Token<'_>| other.kind != Kind::Directive;
        let (before, next) =
            (all[..rank].iter().rev().take(16).find(is_code), all[rank..].iter().take(16).find(is_code));
        let is_statement = token.is_in_code
            && token.starts_line
            && before
                .is_some_and(|before| !matches!(before.text, "(" | "[" | "," | "=") && !before.text.starts_with('@'))
            && next.is_some_and(|next| {
                next.kind != Kind::Operator
                    && !matches!(next.text, "case" | "default" | "@unknown" | ")" | "]" | "," | "set")
            });
        if is_statement {
            self.mask(token.range());
        } else if all.get(rank + 1).is_none_or(|next| next.starts_line) {
            self.bytes[token.start..token.start + 2].fill(b'/');
        } else {
            self.bytes[token.range()].fill(b' ');
        }
    }

    /// Makes a range a string literal, which `grammar::is_masked` knows from a real one.
    fn mask(&mut self, range: Range<usize>) {
        if let [first, middle @ .., last] = &mut self.bytes[range] {
            (*first, *last) = (b'"', b'"');
            middle.fill(b'_');
        }
    }

    fn mask_failing_statements(&mut self) -> Result<(), Refusal> {
        let all = &self.tokens.all;
        let mut rank = 0;
        while let Some(token) = all.get(rank) {
            let opens_code = token.text == "{" && all.get(rank + 1).is_some_and(|first| first.is_in_code);
            if opens_code && self.fails(token.start + 1..all[token.closer].start)? {
                for statement in statements(all, rank) {
                    if self.fails(statement.clone())? {
                        self.mask(statement);
                    }
                }
            }
            rank = if opens_code { token.closer + 1 } else { rank + 1 };
        }
        Ok(())
    }

    fn fails(&self, statements: Range<usize>) -> Result<bool, Refusal> {
        Ok(GRAMMAR.parse(&format!("func f() {{\n{}\n}}", self.text(statements)))?.root_node().has_error())
    }
}

/// The bytes of each statement in the block that the token of this rank opens.
fn statements(all: &[Token<'_>], opener: usize) -> Vec<Range<usize>> {
    let mut statements: Vec<Range<usize>> = vec![];
    let mut rank = opener + 1;
    while rank < all[opener].closer {
        let (before, token) = (all[rank - 1], all[rank]);
        let awaits_more =
            before.text == "," || (before.kind == Kind::Operator && !before.text.ends_with(['!', '?', '>']));
        let goes_on = !token.starts_line
            || awaits_more
            || token.kind == Kind::Operator
            || matches!(token.text, "{" | "else" | "catch" | "where");
        let end = all[token.closer].range().end;
        match statements.last_mut() {
            Some(last) if goes_on => last.end = end,
            _ => statements.push(token.start..end),
        }
        rank = token.closer + 1;
    }
    statements
}
