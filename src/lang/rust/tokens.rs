//! Rust as token trees, which is all that items, attributes and macros need, at a fraction of a parse's cost.

use std::ops::Range;

use crate::lang::lexical::comment_end;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Literal,
    Lifetime,
    Mark,
    /// An opening bracket, which spans all up to its closing one.
    Group,
}

#[derive(Clone, Copy)]
struct Token {
    kind: Kind,
    start: u32,
    end: u32,
    /// How many tokens its tree has.
    size: u32,
}

const MARKS: [&str; 24] = [
    "..=", "...", "<<=", ">>=", "::", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "..", "<<", ">>", "+=", "-=",
    "*=", "/=", "%=", "^=", "&=", "|=",
];

/// By byte.
const IS_WORDY: [bool; 256] = {
    let (mut table, mut byte) = ([true; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

pub struct Tokens<'t> {
    text: &'t str,
    list: Vec<Token>,
    /// Where a bracket, string or comment is first left open or closed wrongly.
    pub fault: Option<u32>,
    pub depth: usize,
}

/// A sequence of token trees.
#[derive(Clone, Copy)]
pub struct Run<'t> {
    source: &'t str,
    list: &'t [Token],
}

impl<'t> Tokens<'t> {
    pub fn of(text: &'t str) -> Self {
        Self::within(text, &(0..text.len() as u32))
    }

    pub fn within(text: &'t str, range: &Range<u32>) -> Self {
        let text = &text[..range.end as usize];
        let mut tokens = Self { text, list: Vec::with_capacity(range.len() / 6), fault: None, depth: 0 };
        let (bytes, mut at, mut open) = (text.as_bytes(), range.start as usize, vec![]);
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at += 1;
            let (kind, end) = match byte {
                b' ' | b'\n' | b'\t' | b'\r' | 0x0b | 0x0c => continue,
                b')' | b']' | b'}' => {
                    tokens.close(open.pop(), at);
                    continue;
                }
                b'(' | b'[' | b'{' => {
                    open.push(tokens.list.len());
                    tokens.depth = tokens.depth.max(open.len());
                    (Some(Kind::Group), Some(at))
                }
                _ => token_at(text, start),
            };
            at = end.unwrap_or_else(|| {
                tokens.fault.get_or_insert(start as u32);
                bytes.len()
            });
            tokens.list.extend(kind.map(|kind| Token { kind, start: start as u32, end: at as u32, size: 1 }));
        }
        for index in open.into_iter().rev() {
            tokens.fault.get_or_insert(tokens.list[index].start);
            tokens.close(Some(index), bytes.len());
        }
        tokens
    }

    fn close(&mut self, index: Option<usize>, end: usize) {
        let (bytes, count) = (self.text.as_bytes(), self.list.len());
        let brackets = index.map(|index| (bytes[self.list[index].start as usize], bytes[end - 1]));
        if !matches!(brackets, Some((b'(', b')') | (b'[', b']') | (b'{', b'}'))) {
            self.fault.get_or_insert(end as u32 - 1);
        }
        if let Some(index) = index {
            (self.list[index].end, self.list[index].size) = (end as u32, (count - index) as u32);
        }
    }

    pub fn all(&self) -> Run<'_> {
        Run { source: self.text, list: &self.list }
    }
}

/// The kind of what starts at a byte (`None` for a comment), and its end if it has one.
fn token_at(text: &str, start: usize) -> (Option<Kind>, Option<usize>) {
    let (bytes, rest) = (text.as_bytes(), &text.as_bytes()[start..]);
    let is_wordy = |byte: &u8| IS_WORDY[usize::from(*byte)];
    let word_end = |from: usize| from + bytes[from..].iter().take_while(|byte| is_wordy(byte)).count();
    let (kind, end) = match rest {
        [b'/', b'/', ..] => return (None, Some(memchr::memchr(b'\n', rest).map_or(bytes.len(), |end| start + end))),
        [b'/', b'*', ..] => return (None, comment_end(bytes, start)),
        [b'"', ..] => (Kind::Literal, quote_end(bytes, start)),
        [b'\'', b'\\', ..] => (Kind::Literal, quote_end(bytes, start)),
        [b'\'', ..] if text[start..].chars().nth(2) == Some('\'') => (Kind::Literal, quote_end(bytes, start)),
        [b'\'', ..] => (Kind::Lifetime, Some(word_end(start + 1))),
        [b'0'..=b'9', ..] => match word_end(start) {
            end if matches!(bytes[end..], [b'.', b'0'..=b'9', ..]) => (Kind::Literal, Some(word_end(end + 1))),
            end => (Kind::Literal, Some(end)),
        },
        [first, ..] if is_wordy(first) => {
            let end = word_end(start);
            match (&bytes[start..end], &bytes[end..]) {
                (b"b" | b"c", [b'"', ..]) | (b"b", [b'\'', ..]) => (Kind::Literal, quote_end(bytes, end)),
                (b"r", [b'#', next, ..]) if is_wordy(next) => (Kind::Word, Some(word_end(end + 1))),
                (b"r" | b"br" | b"cr", [b'"' | b'#', ..]) => (Kind::Literal, raw_end(text, end)),
                _ => (Kind::Word, Some(end)),
            }
        }
        [b',' | b';' | b'#' | b'$', ..] => (Kind::Mark, Some(start + 1)),
        [_, b'=' | b'.' | b':' | b'<' | b'>' | b'&' | b'|', ..] => (
            Kind::Mark,
            Some(start + MARKS.iter().find(|mark| rest.starts_with(mark.as_bytes())).map_or(1, |mark| mark.len())),
        ),
        _ => (Kind::Mark, Some(start + 1)),
    };
    (Some(kind), end)
}

fn quote_end(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening + 1;
    loop {
        at += memchr::memchr2(bytes[opening], b'\\', bytes.get(at..)?)?;
        if bytes[at] != b'\\' {
            return Some(at + 1);
        }
        at += 2;
    }
}

fn raw_end(text: &str, hashes_start: usize) -> Option<usize> {
    let inside = text[hashes_start..].trim_start_matches('#').strip_prefix('"')?;
    let closing = format!("\"{}", &text[hashes_start..text.len() - inside.len() - 1]);
    Some(text.len() - inside.len() + inside.find(&closing)? + closing.len())
}

/// Yields each tree as a run of its own.
impl<'t> Iterator for Run<'t> {
    type Item = Self;

    fn next(&mut self) -> Option<Self> {
        let (first, rest) = self.list.split_at(self.list.first()?.size as usize);
        self.list = rest;
        Some(Self { list: first, ..*self })
    }
}

impl<'t> Run<'t> {
    pub fn is_empty(self) -> bool {
        self.list.is_empty()
    }

    /// Of its first tree.
    pub fn kind(self) -> Option<Kind> {
        self.list.first().map(|first| first.kind)
    }

    /// The text of its first token, which for a group is the opening bracket. Empty at the end.
    pub fn head(self) -> &'t str {
        let end = |first: &Token| if first.kind == Kind::Group { first.start + 1 } else { first.end };
        self.list.first().map_or("", |first| &self.source[first.start as usize..end(first) as usize])
    }

    /// What stands between the brackets of its first tree.
    pub fn inner(self) -> Self {
        Self { list: self.list.first().map_or(&[], |first| &self.list[1..first.size as usize]), ..self }
    }

    /// All but its first tree.
    pub fn rest(mut self) -> Self {
        self.next();
        self
    }

    /// Takes its first tree, if that starts with `head`.
    pub fn eat(&mut self, head: &str) -> Option<Self> {
        if self.head() == head { self.next() } else { None }
    }

    /// The trees before `later`, which is what is left of this run.
    pub fn before(self, later: Self) -> Self {
        Self { list: &self.list[..self.list.len() - later.list.len()], ..self }
    }

    /// Takes trees for as long as `is_end` does not hold of what is left.
    pub fn until(&mut self, mut is_end: impl FnMut(Self) -> bool) -> Self {
        let start = *self;
        while !self.is_empty() && !is_end(*self) {
            self.next();
        }
        start.before(*self)
    }

    /// From each token at any depth to the end of this run.
    pub fn suffixes(self) -> impl Iterator<Item = Self> {
        (0..self.list.len()).map(move |at| Self { list: &self.list[at..], ..self })
    }

    pub fn start(self) -> u32 {
        self.list.first().map_or(0, |first| first.start)
    }

    pub fn range(self) -> Range<u32> {
        self.start()..self.last().map_or(0, |last| last.list[0].end)
    }

    pub fn text(self) -> &'t str {
        let range = self.range();
        &self.source[range.start as usize..range.end as usize]
    }

    /// Takes one expression, which ends before `,`, `;`, `=>` or anything else that cannot go on with it.
    pub fn expression(&mut self) -> Self {
        const KEYWORDS: [&str; 19] = [
            "as", "async", "break", "const", "dyn", "else", "for", "if", "in", "let", "loop", "match", "move", "mut",
            "raw", "ref", "return", "unsafe", "while",
        ];
        let (mut angles, mut in_parameters, mut after_operand, mut previous) = (0_usize, false, false, "");
        self.until(|next| {
            let head = next.head();
            let is_atom = matches!(next.kind(), Some(Kind::Word | Kind::Literal)) && !KEYWORDS.contains(&head);
            match head {
                "<" | "<<" if angles > 0 || previous == "::" || !after_operand => angles += head.len(),
                ">" | ">>" if angles > 0 => angles = angles.saturating_sub(head.len()),
                "|" if in_parameters || !after_operand => in_parameters = !in_parameters,
                _ if angles > 0 || in_parameters => {}
                "," | ";" | "=>" | "@" => return true,
                ":" if !previous.starts_with('\'') => return true,
                _ if is_atom && after_operand => return true,
                _ => {}
            }
            after_operand = is_atom || next.kind() == Some(Kind::Group) || head == "?";
            previous = head;
            false
        })
    }

    /// The parts between its commas.
    pub fn arguments(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let start = self;
            while !self.is_empty() && self.head() != "," {
                if self.expression().is_empty() {
                    self.next();
                }
            }
            let argument = start.before(self);
            (self.next().is_some() || !argument.is_empty()).then_some(argument)
        })
    }

    /// On one line, the same however it was formatted.
    pub fn print(self) -> String {
        let mut out = String::new();
        self.print_to(&mut out);
        out
    }

    fn print_to(mut self, out: &mut String) {
        let mut previous = "";
        while let Some(tree) = self.next() {
            let (head, is_wordy) = (tree.head(), |c: char| c.is_alphanumeric() || matches!(c, '_' | '"' | '\''));
            let is_spaced =
                |mark: &str| matches!(mark, "=" | "=>" | "==" | "!=" | "|" | "||" | "&&" | "+" | "{" | "if");
            if head == "," && self.is_empty() {
                continue;
            }
            let needs_space = is_spaced(head) || is_spaced(previous) || matches!(previous, "," | ":" | ";");
            if !previous.is_empty() && (needs_space || out.ends_with(is_wordy) && head.starts_with(is_wordy)) {
                out.push(' ');
            }
            out.push_str(head);
            if tree.kind() == Some(Kind::Group) {
                tree.inner().print_to(out);
                out.push(match head {
                    "(" => ')',
                    "[" => ']',
                    _ => '}',
                });
            }
            previous = head;
        }
    }
}
