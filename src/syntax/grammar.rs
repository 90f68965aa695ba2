//! One grammar's quirks, as data.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::Node;

/// What a node counts as in hashes and printed text.
pub enum Form<'t> {
    AsIs,
    /// It does not count: an empty statement, a docstring.
    Nothing,
    /// Only its children count: a wrapper that a formatter may add or drop.
    Children,
    /// Only this child counts.
    Only(Option<Node<'t>>),
    /// Its named children in square brackets, however the list was written.
    List,
    /// It is hashed as a node of this kind, which says the same: `a, b` and `(a, b)`.
    Like(&'static str),
    /// A string literal with this value.
    Text(Cow<'t, str>),
    /// A single word spelled this way: a number, a key with or without quotes.
    Word(Cow<'t, str>),
}

/// A node kind that runs one part or another, with the names of its fields.
pub struct Branch {
    pub kind: &'static str,
    pub condition: &'static str,
    pub then: &'static str,
    pub otherwise: &'static str,
}

pub struct Rules {
    /// Tokens that are left out of the tree, because its shape already says what they do.
    pub punctuation: &'static [&'static str],
    pub comments: &'static [&'static str],
    /// The quote in which a string is shown.
    pub quote: char,
    /// Kinds that only group one expression. Walking, hashing and printing see through them.
    pub parentheses: &'static [&'static str],
    /// The kinds that `form` is asked about.
    pub special: &'static [&'static str],
    pub form: for<'t> fn(Node<'t>) -> Form<'t>,
    /// Kinds whose children are `left operator right`, or `operator operand`.
    pub operators: &'static [&'static str],
    pub branches: &'static [Branch],
}

pub struct Grammar {
    load: fn() -> tree_sitter::Language,
    pub(super) rules: &'static Rules,
    /// A kind whose children nobody reads, so that they need not be copied.
    atom: &'static str,
    tables: OnceLock<Tables>,
}

pub(super) struct Tables {
    pub language: tree_sitter::Language,
    /// By kind id. The last entry stands for tree-sitter's `ERROR`.
    pub kinds: Vec<KindInfo>,
    /// By field id.
    pub fields: Vec<Box<str>>,
    /// Of the same names, which are quicker to compare.
    pub field_codes: Vec<u32>,
}

pub(super) struct KindInfo {
    pub name: Box<str>,
    /// Of the name, so that a hash is the same in sibling grammars.
    pub code: u32,
    pub is_named: bool,
    pub is_atom: bool,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Plain,
    Punctuation,
    Comment,
    Parentheses,
    Special,
}

impl Grammar {
    pub const fn new(load: fn() -> tree_sitter::Language, rules: &'static Rules) -> Self {
        Self::with_atom(load, rules, "")
    }

    pub const fn with_atom(load: fn() -> tree_sitter::Language, rules: &'static Rules, atom: &'static str) -> Self {
        Self { load, rules, atom, tables: OnceLock::new() }
    }

    pub(super) fn tables(&self) -> &Tables {
        self.tables.get_or_init(|| {
            let language = (self.load)();
            let kind = |id| self.kind(language.node_kind_for_id(id).unwrap_or(""), language.node_kind_is_named(id));
            let kinds = (0..language.node_kind_count() as u16).map(kind).chain([self.kind("ERROR", true)]).collect();
            let fields: Vec<Box<str>> = (0..=language.field_count() as u16)
                .map(|id| language.field_name_for_id(id).unwrap_or("").into())
                .collect();
            Tables { language, kinds, field_codes: fields.iter().map(|name| word_code(name)).collect(), fields }
        })
    }

    fn kind(&self, name: &str, is_named: bool) -> KindInfo {
        let role = match is_named {
            false if self.rules.punctuation.contains(&name) => Role::Punctuation,
            true if self.rules.comments.contains(&name) => Role::Comment,
            true if self.rules.parentheses.contains(&name) => Role::Parentheses,
            true if self.rules.special.contains(&name) => Role::Special,
            _ => Role::Plain,
        };
        KindInfo { name: name.into(), code: word_code(name), is_named, is_atom: is_named && name == self.atom, role }
    }
}

/// FNV-1a, which is the same on every platform and in every release of every library.
#[inline]
pub(super) const fn word_code(word: &str) -> u32 {
    let (bytes, mut code, mut at) = (word.as_bytes(), 0x811c_9dc5_u32, 0);
    while at < bytes.len() {
        code = (code ^ bytes[at] as u32).wrapping_mul(0x0100_0193);
        at += 1;
    }
    code
}
