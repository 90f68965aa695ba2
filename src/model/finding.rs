//! A judgement that a reviewer should look at something.

use std::fmt;

use super::{FilePath, Hash, Place, Test};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, std::hash::Hash)]
pub enum Level {
    Note,
    Warning,
    Error,
}

impl Level {
    pub fn word(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// One cause, with every test that it touches.
#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub rule: String,
    pub level: Level,
    /// The suites and title that its tests share. Empty when they share none, or it is about a file.
    pub name: Vec<String>,
    pub location: Location,
    pub message: Message,
    pub tests: Listing,
    /// The tests that arrived where these left.
    pub added: Listing,
}

/// Tests to show. `count` stays true when `entries` is cut.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Listing {
    pub count: usize,
    pub entries: Vec<Entry>,
}

impl FromIterator<Entry> for Listing {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let entries = Vec::from_iter(entries);
        Self { count: entries.len(), entries }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub id: Hash,
    /// Suites, then the title.
    pub name: Vec<String>,
    pub location: Location,
    pub remark: Message,
}

impl Entry {
    pub fn of(test: &Test, revision: Revision, remark: Message) -> Self {
        let name = test.suite_path.iter().chain([&test.title]).cloned().collect();
        Self { id: test.id, name, location: Location::new(revision, &test.place()), remark }
    }
}

/// One of the two sides of a comparison.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, std::hash::Hash)]
pub enum Revision {
    Base,
    Head,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, std::hash::Hash)]
pub struct Location {
    pub file: FilePath,
    /// From 1.
    pub line: u32,
    pub revision: Revision,
}

impl Location {
    pub fn new(revision: Revision, place: &Place) -> Self {
        Self { file: place.file.clone(), line: place.line.max(1), revision }
    }
}

/// A sentence that keeps our words apart from the project's, so that each format can escape the latter.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, std::hash::Hash)]
pub struct Message(pub Vec<Phrase>);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, std::hash::Hash)]
pub enum Phrase {
    /// Our own plain prose.
    Text(String),
    /// Anything that the project's authors wrote.
    Code(String),
}

impl Message {
    pub fn new(text: impl Into<String>) -> Self {
        Self::default().text(text)
    }

    pub fn text(mut self, text: impl Into<String>) -> Self {
        self.0.push(Phrase::Text(text.into()));
        self
    }

    pub fn code(mut self, code: impl Into<String>) -> Self {
        self.0.push(Phrase::Code(code.into()));
        self
    }

    /// From a sentence that has the project's words between backticks.
    pub fn quoting(sentence: &str) -> Self {
        let parts = sentence.split('`').enumerate().filter(|(_, part)| !part.is_empty());
        parts.fold(Self::default(), |all, (at, part)| if at % 2 == 0 { all.text(part) } else { all.code(part) })
    }

    /// Continues the sentence.
    pub fn and(mut self, rest: Self) -> Self {
        self.0.extend(rest.0);
        self
    }

    /// Adds another sentence, if it says anything.
    pub fn then(self, next: Self) -> Self {
        if self.is_empty() || next.is_empty() { self.and(next) } else { self.text(". ").and(next) }
    }

    /// Adds the first few of `codes`, and the number of the rest.
    pub fn list<S: Into<String>>(mut self, codes: impl IntoIterator<Item = S>) -> Self {
        const SHOWN: usize = 3;
        let mut codes = codes.into_iter();
        for (at, code) in codes.by_ref().take(SHOWN).enumerate() {
            self = if at == 0 { self } else { self.text(", ") }.code(code);
        }
        match codes.count() {
            0 => self,
            rest => self.text(format!(" and {} more", number(rest))),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Not escaped: for JSON, or as the input of an escaper.
impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|phrase| match phrase {
            Phrase::Text(text) => f.write_str(text),
            Phrase::Code(code) => write!(f, "`{code}`"),
        })
    }
}

/// `2,890`.
pub fn number(value: usize) -> String {
    if value < 1000 { value.to_string() } else { format!("{},{:03}", number(value / 1000), value % 1000) }
}

/// `1 test`, `2,890 tests`.
pub fn counted(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}

/// `orders › cancels an order`.
pub fn shown_name(parts: &[String]) -> String {
    parts.join(" › ")
}
