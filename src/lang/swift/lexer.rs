//! Swift's tokens and brackets. They say what the grammar cannot: whether a file that it rejects is broken.

use std::ops::Range;

use crate::lang::lexical::comment_end;
use crate::limits;

const TYPE_KEYWORDS: &[&str] = &["actor", "class", "enum", "extension", "protocol", "struct"];
/// Words that follow `class` where that is a modifier, or `actor` where that is a name.
const NOT_TYPE_NAMES: &[&str] = &[
    "as",
    "else",
    "final",
    "func",
    "in",
    "internal",
    "is",
    "let",
    "open",
    "override",
    "private",
    "public",
    "subscript",
    "var",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A name or keyword, with any `#`, `@` or backticks.
    Word,
    /// A number, string or regular expression.
    Literal,
    Operator,
    Punctuation,
    /// A whole `#if`, `#elseif`, `#else` or `#endif` line, up to any comment.
    Directive,
}

#[derive(Clone, Copy)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub start: usize,
    pub starts_line: bool,
    /// It stands in a function or another block of code, and not among declarations.
    pub is_in_code: bool,
    /// The brackets that are open around it.
    pub depth: usize,
    /// For an opening bracket, the rank of the one that closes it. For any other token, its own.
    pub closer: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

pub struct Tokens<'s> {
    pub all: Vec<Token<'s>>,
    /// Each bracket, string and comment is closed.
    pub is_sound: bool,
}

impl<'s> Tokens<'s> {
    pub fn of(text: &'s str) -> Self {
        let mut lexer = Lexer { text, at: 0, is_sound: true, strings: 0 };
        let (mut all, mut open) = (Vec::<Token<'s>>::with_capacity(text.len() / 6), Vec::<(usize, bool)>::new());
        let (mut awaits_members, mut starts_line) = (false, true);
        // The parser refuses what nests deeper, and its tokens could fill the memory.
        while open.len() <= limits::NESTING
            && let Some((kind, range, after_break)) = lexer.next(all.last())
        {
            let (word, rank) = (&text[range.clone()], all.len());
            if matches!(word, ")" | "]" | "}") {
                let opener = open.pop().map(|(opener, _)| &mut all[opener]);
                lexer.is_sound &= opener
                    .as_ref()
                    .is_some_and(|opener| matches!((opener.text, word), ("(", ")") | ("[", "]") | ("{", "}")));
                opener.into_iter().for_each(|opener| opener.closer = rank);
            }
            let is_in_code = open.last().is_some_and(|(_, is_code)| *is_code);
            starts_line |= after_break;
            all.push(Token {
                kind,
                text: word,
                start: range.start,
                starts_line,
                is_in_code,
                depth: open.len(),
                closer: rank,
            });
            starts_line = false;
            awaits_members |= rank > 0 && names_a_type(&all, rank);
            if matches!(word, "(" | "[" | "{") {
                open.push((rank, !(word == "{" && std::mem::take(&mut awaits_members))));
            }
        }
        Self { is_sound: lexer.is_sound && open.is_empty(), all }
    }

    /// The text of the token of this rank, or `""`.
    pub fn text(&self, rank: usize) -> &'s str {
        self.all.get(rank).map_or("", |token| token.text)
    }
}

/// Whether a token is the name after `class`, `extension` or their like.
pub fn names_a_type(tokens: &[Token<'_>], rank: usize) -> bool {
    let before = |steps: usize| rank.checked_sub(steps).map_or("", |rank| tokens[rank].text);
    let name = tokens[rank];
    name.kind == Kind::Word
        && !name.starts_line
        && TYPE_KEYWORDS.contains(&before(1))
        && !NOT_TYPE_NAMES.contains(&name.text)
        && !matches!(before(2), "." | "import" | "(" | ",")
}

struct Lexer<'s> {
    text: &'s str,
    at: usize,
    is_sound: bool,
    /// How many strings' interpolations are open.
    strings: usize,
}

impl<'s> Lexer<'s> {
    fn rest(&self) -> &'s [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|byte| wanted(**byte)).count();
    }

    /// The next token, and whether a line ends before it.
    fn next(&mut self, previous: Option<&Token<'_>>) -> Option<(Kind, Range<usize>, bool)> {
        let before = self.at;
        self.skip_trivia();
        let (start, rest) = (self.at, self.rest());
        let after_break = self.text.as_bytes().get(before..start)?.contains(&b'\n');
        let hashes = rest.iter().take_while(|byte| **byte == b'#').count();
        let kind = match (*rest.first()?, rest.get(hashes)) {
            (_, Some(b'"')) => self.string(hashes),
            (b'#', Some(b'/')) => self.until(hashes + 1, &["/", &"#".repeat(hashes)].concat(), Kind::Literal),
            (b'`', _) => self.until(1, "`", Kind::Word),
            (b'/', _) if let Some(length) = self.bare_regex(previous) => {
                self.at += length;
                Kind::Literal
            }
            (first, _) if is_wordy(first) || matches!(first, b'#' | b'@') => self.word(hashes.max(1)),
            (first, _) if is_operator(first) => self.operator(),
            _ => {
                self.at += 1;
                Kind::Punctuation
            }
        };
        self.at = self.at.min(self.text.len());
        Some((kind, start..self.at, after_break))
    }

    fn skip_trivia(&mut self) {
        loop {
            self.skip_while(|byte| byte.is_ascii_whitespace());
            match self.rest() {
                [b'/', b'/', ..] => self.skip_while(|byte| byte != b'\n'),
                [b'/', b'*', ..] => self.block_comment(),
                _ => return,
            }
        }
    }

    fn block_comment(&mut self) {
        let end = comment_end(self.text.as_bytes(), self.at);
        self.is_sound &= end.is_some();
        self.at = end.unwrap_or(self.text.len());
    }

    fn word(&mut self, sigils: usize) -> Kind {
        let start = self.at;
        self.at += sigils;
        self.skip_while(is_wordy);
        match &self.text[start..self.at] {
            "#if" | "#elseif" | "#else" | "#endif" => {
                self.skip_while(|byte| !matches!(byte, b'\n' | b'/' | b'{' | b'}'));
                self.at = start + self.text[start..self.at].trim_end().len();
                Kind::Directive
            }
            word if word.starts_with(|c: char| c.is_ascii_digit()) => Kind::Literal,
            _ => Kind::Word,
        }
    }

    fn operator(&mut self) -> Kind {
        let is_dotted = self.rest().starts_with(b"..");
        let is_member = !is_dotted && self.rest().starts_with(b".");
        self.at += 1;
        while let [next, after @ ..] = self.rest()
            && !is_member
            && is_operator(*next)
            && (is_dotted || *next != b'.')
            && !(*next == b'/' && matches!(after.first(), Some(b'/' | b'*')))
        {
            self.at += 1;
        }
        Kind::Operator
    }

    fn until(&mut self, opening: usize, closing: &str, kind: Kind) -> Kind {
        let length = memchr::memmem::find(&self.rest()[opening..], closing.as_bytes());
        self.is_sound &= length.is_some();
        self.at = length.map_or(self.text.len(), |length| self.at + opening + length + closing.len());
        kind
    }

    /// The length of a `/regex/`, where an operand may stand.
    fn bare_regex(&self, previous: Option<&Token<'_>>) -> Option<usize> {
        let previous = previous?;
        let awaits_operand = previous.kind == Kind::Operator
            || ["(", "[", "{", ",", ":", "return", "try", "case"].contains(&previous.text);
        let rest =
            Some(self.rest()).filter(|rest| awaits_operand && !matches!(rest.get(1), Some(b' ' | b')' | b',')))?;
        let mut at = 1;
        loop {
            match rest.get(at)? {
                b'\n' => return None,
                b'/' => return Some(at + 1),
                b'\\' => at += 2,
                _ => at += 1,
            }
        }
    }

    fn string(&mut self, hashes: usize) -> Kind {
        self.at += hashes;
        let is_block =
            self.rest().strip_prefix(b"\"\"\"").is_some_and(|rest| hashes == 0 || rest.first() == Some(&b'\n'));
        let quotes: &[u8] = if is_block { b"\"\"\"" } else { b"\"" };
        let has_hashes = |rest: &[u8]| rest.get(..hashes).is_some_and(|marks| marks.iter().all(|mark| *mark == b'#'));
        self.at += quotes.len();
        loop {
            self.skip_while(|byte| !matches!(byte, b'"' | b'\\' | b'\n'));
            match self.rest() {
                rest if rest.strip_prefix(quotes).is_some_and(has_hashes) => {
                    self.at += quotes.len() + hashes;
                    return Kind::Literal;
                }
                [b'\\', rest @ ..] if has_hashes(rest) => {
                    self.at += hashes + 2;
                    if rest.get(hashes) == Some(&b'(') {
                        self.interpolation();
                    }
                }
                [first, ..] if is_block || *first != b'\n' => self.at += 1,
                _ => {
                    self.is_sound = false;
                    return Kind::Literal;
                }
            }
        }
    }

    fn interpolation(&mut self) {
        self.strings += 1;
        if self.strings > limits::NESTING {
            self.at = self.text.len();
        }
        let mut depth = 1;
        while depth > 0
            && let Some((_, range, _)) = self.next(None)
        {
            depth += i32::from(&self.text[range.clone()] == "(") - i32::from(&self.text[range] == ")");
        }
        self.strings -= 1;
    }
}

fn is_wordy(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

fn is_operator(byte: u8) -> bool {
    b"/=-+!*%<>&|^~?.".contains(&byte)
}
