//! Valid Python that the grammar lacks, replaced by text of the same length that it can parse.
//! Each replacement needs well-formed code around it, so a broken file stays broken.

use std::ops::Range;

use super::grammar::GRAMMAR;
use crate::limits;
use crate::syntax::{Refusal, Tree};

/// The words after which `*` unpacks and `[` opens a list.
const BEFORE_VALUE: &[&str] = &["return", "yield", "in", "and", "or", "not", "if", "else", "assert", "match"];

pub fn parse(text: String) -> Result<Tree, Refusal> {
    let tree = Tree::parse(&GRAMMAR, text)?;
    if tree.errors().is_empty() {
        return Ok(tree);
    }
    let mended = stand_in(tree.text())
        .filter(|stand_in| stand_in != tree.text())
        .and_then(|stand_in| Tree::parse_stand_in(&GRAMMAR, &stand_in, tree.text().to_owned()).ok());
    Ok(mended.filter(|mended| mended.errors().is_empty()).unwrap_or(tree))
}

/// `None` when a bracket or a string is left open.
fn stand_in(text: &str) -> Option<String> {
    let mut out = text.as_bytes().to_vec();
    let mut open: Vec<Bracket> = vec![];
    let (mut before_last, mut last, mut at) = ("\n", "\n", 0);
    while at < text.len() {
        let range = at..token_end(text, at, 0)?;
        let token = &text[range.clone()];
        at = range.end;
        let follows_value = last.ends_with(|c| is_word(c) || ")]}'\"".contains(c)) && !BEFORE_VALUE.contains(&last);
        match token {
            // The grammar takes a line inside brackets for the end of a block when it is indented less.
            _ if !open.is_empty() && token.starts_with(['\n', '#']) => {
                out[range].fill(b' ');
                continue;
            }
            _ if token.starts_with([' ', '\t', '\\', '#']) => continue,
            "[" if matches!(before_last, "def" | "class" | "type") && follows_value => {
                open.push(Bracket::TypeParameters);
            }
            "[" if follows_value => open.push(Bracket::Subscript),
            "(" | "[" | "{" => open.push(Bracket::Other),
            ")" | "]" | "}" => _ = open.pop()?,
            // A type parameter's default.
            "=" if open.last() == Some(&Bracket::TypeParameters) => out[range.start] = b',',
            // Outside calls and lists the grammar unpacks only names.
            "*" if !follows_value
                && last != "\n"
                && last != "*"
                && open.last() != Some(&Bracket::Other)
                && text[at..].starts_with(['(', '[', '{', '"', '\'']) =>
            {
                out[range.start] = b'+';
            }
            "import" | "from" if (before_last, last) == ("\n", "lazy") => {
                let start = text[..range.start].rfind(last)?;
                out[start..at].rotate_left(range.start - start);
                out[start + token.len()..at].fill(b' ');
            }
            _ if token.ends_with(['"', '\'']) && token.contains(['{', '\\']) && !parses(token) => {
                out[string_content(text, range)].fill(b'_');
            }
            _ => {}
        }
        (before_last, last) = (last, token);
    }
    open.is_empty().then(|| String::from_utf8(out).ok())?
}

#[derive(PartialEq)]
enum Bracket {
    TypeParameters,
    Subscript,
    Other,
}

fn parses(source: &str) -> bool {
    GRAMMAR.parse(source).is_ok_and(|tree| !tree.root_node().has_error())
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The end of the word, string, comment or single character at `start`.
fn token_end(text: &str, start: usize, depth: usize) -> Option<usize> {
    let rest = &text[start..];
    let word = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
    let is_prefix = word <= 2 && rest[..word].chars().all(|c| "rbuftRBUFT".contains(c));
    match rest.chars().next()? {
        _ if is_prefix && rest[word..].starts_with(['"', '\'']) => {
            string_end(text, start + word, rest[..word].contains(['f', 'F', 't', 'T']), depth)
        }
        _ if word > 0 => Some(start + word),
        '#' => Some(start + rest.find('\n').unwrap_or(rest.len())),
        '\\' if rest.starts_with("\\\n") => Some(start + 2),
        other => Some(start + other.len_utf8()),
    }
}

fn quote_at(text: &str, start: usize) -> &str {
    let is_triple = text[start..].starts_with("\"\"\"") || text[start..].starts_with("'''");
    &text[start..start + if is_triple { 3 } else { 1 }]
}

fn string_content(text: &str, token: Range<usize>) -> Range<usize> {
    let start = token.start + text[token.clone()].find(['"', '\'']).unwrap_or(0);
    let quote = quote_at(text, start).len();
    start + quote..token.end - quote
}

fn string_end(text: &str, start: usize, is_formatted: bool, depth: usize) -> Option<usize> {
    let quote = quote_at(text, start).as_bytes();
    let mut at = start + quote.len();
    loop {
        at = match &text.as_bytes()[at..] {
            rest if rest.starts_with(quote) => return Some(at + quote.len()),
            [] => return None,
            [b'\n', ..] if quote.len() == 1 => return None,
            [b'\\', b'{', ..] => at + 1,
            [b'\\', _, ..] | [b'{', b'{', ..] => at + 2,
            [b'{', ..] if is_formatted => field_end(text, at + 1, depth + 1)?,
            _ => at + 1,
        };
    }
}

/// The end of an f-string's replacement field, whose expression starts at `at`.
fn field_end(text: &str, mut at: usize, depth: usize) -> Option<usize> {
    if depth > limits::HELPER_DEPTH {
        return None;
    }
    let mut brackets = 0_usize;
    while brackets > 0 || !text[at..].starts_with([':', '}']) {
        let end = token_end(text, at, depth)?;
        match &text[at..end] {
            "(" | "[" | "{" => brackets += 1,
            ")" | "]" | "}" => brackets = brackets.checked_sub(1)?,
            _ => {}
        }
        at = end;
    }
    loop {
        at += text[at..].find(['{', '}'])? + 1;
        if text[..at].ends_with('}') {
            return Some(at);
        }
        at = field_end(text, at, depth + 1)?;
    }
}
