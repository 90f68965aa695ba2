//! Hashes of code that no formatter changes.

use super::grammar::word_code;
use super::{Form, Node};
use crate::model::{Body, Hash, Sketch};

/// Words that any test has. A body with no others is trivial.
const COMMON_WORDS: &[&str] = &[
    "expect",
    "assert",
    "assert_eq",
    "assertTrue",
    "XCTAssert",
    "XCTAssertTrue",
    "toBe",
    "toEqual",
    "toBeTruthy",
    "ok",
    "equal",
    "to",
    "be",
    "pass",
    "done",
    "true",
    "True",
    "false",
    "False",
    "0",
    "1",
    "t",
    "T",
    "testing",
    "self",
    "this",
    "todo",
    "...",
];

const COMMON_CODES: [u32; COMMON_WORDS.len()] = {
    let (mut codes, mut at) = ([0; COMMON_WORDS.len()], 0);
    while at < codes.len() {
        codes[at] = word_code(COMMON_WORDS[at]);
        at += 1;
    }
    codes
};

/// A longer string, such as a snapshot or an inline file, is sketched by its words, so that it can be partly the same.
const LONG_TEXT: usize = 60;

/// The stream that is hashed: each entry starts with a tag, so no two trees give the same bytes.
#[derive(Default)]
struct Stream {
    bytes: Vec<u8>,
    /// Kept only for a body.
    words: Option<Vec<u32>>,
}

impl Stream {
    fn node<'t>(&mut self, node: Node<'t>, form: &mut impl FnMut(Node<'t>) -> Form<'t>) {
        match form(node) {
            Form::Nothing => {}
            Form::Children => node.parts().for_each(|part| self.node(part, form)),
            Form::Only(part) => part.into_iter().for_each(|part| self.node(part, form)),
            Form::Text(value) => self.word(b'"', &value),
            Form::Word(word) => self.word(b'w', &word),
            Form::AsIs if !node.is_named() => self.kind(b'k', node.info().code),
            // A list with nothing in it is a leaf whose text is only layout and comments.
            Form::AsIs if node.is_leaf() && !node.text().starts_with(['(', '[', '{']) => self.word(b'w', node.text()),
            shape @ (Form::AsIs | Form::List | Form::Like(_)) => {
                self.kind(b'(', if let Form::Like(kind) = shape { word_code(kind) } else { node.info().code });
                node.parts().for_each(|part| self.node(part, form));
                self.bytes.push(b')');
            }
        }
    }

    fn kind(&mut self, tag: u8, code: u32) {
        self.bytes.push(tag);
        self.bytes.extend(code.to_le_bytes());
    }

    fn word(&mut self, tag: u8, word: &str) {
        self.bytes.push(tag);
        self.bytes.extend(word.as_bytes());
        // Never a byte of UTF-8.
        self.bytes.push(0xff);
        match &mut self.words {
            Some(words) if word.len() > LONG_TEXT => words.extend(word.split_ascii_whitespace().map(word_code)),
            Some(words) => words.push(word_code(word)),
            None => {}
        }
    }
}

impl<'t> Node<'t> {
    /// SHA-256 over the syntax tree.
    pub fn hash(self) -> Hash {
        self.hash_where(|_| true)
    }

    /// As `hash`, leaving out each node for which `keep` is false. `keep` is asked in source order.
    pub fn hash_where(self, mut keep: impl FnMut(Node<'_>) -> bool) -> Hash {
        self.hash_as(|node| if keep(node) { node.form() } else { Form::Nothing })
    }

    /// As `hash`, with `form` in place of `Node::form`. It is asked in source order.
    pub fn hash_as(self, mut form: impl FnMut(Self) -> Form<'t>) -> Hash {
        let mut stream = Stream { bytes: Vec::with_capacity(self.text().len() * 2), words: None };
        stream.node(self, &mut form);
        Hash::of(&stream.bytes)
    }

    /// The body that these nodes make up: usually a function's parameters and its block.
    pub fn body(parts: impl IntoIterator<Item = Self>) -> Body {
        Self::body_where(parts, |_| true)
    }

    /// As `body`, leaving out each node for which `keep` is false. `keep` is asked in source order.
    pub fn body_where(parts: impl IntoIterator<Item = Self>, mut keep: impl FnMut(Node<'_>) -> bool) -> Body {
        let mut stream = Stream { bytes: Vec::with_capacity(2048), words: Some(Vec::with_capacity(128)) };
        let mut form = |node: Self| if keep(node) { node.form() } else { Form::Nothing };
        parts.into_iter().for_each(|part| stream.node(part, &mut form));
        let words = stream.words.unwrap_or_default();
        Body {
            hash: Hash::of(&stream.bytes),
            sketch: Sketch::of(&words),
            is_trivial: words.iter().all(|word| COMMON_CODES.contains(word)),
        }
    }
}
