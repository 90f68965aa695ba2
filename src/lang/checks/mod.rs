//! Reading assertions out of a body, in any language.
//!
//! A language lowers its syntax to `Code`, says what names stand for and supplies a `Vocabulary`.
//! One walker does the rest.

mod calls;
mod claims;
mod code;
mod constants;
mod control;
mod record;
mod scopes;
mod vocabulary;
mod walker;

pub use code::{Catch, Code, Function, Pattern};
pub use vocabulary::{Fixed, Vocabulary, Word, Words, callee_and_arguments, ends_in, unranked, word};
pub use walker::{read, read_parts};

use crate::model::{Claim, Condition, FilePath, Use, Value};
use crate::syntax::Node;

/// Code, and the file in which its names are resolved.
pub struct Source<'t> {
    pub file: FilePath,
    pub code: Code<'t>,
}

/// What a name that the test does not declare stands for.
pub enum Definition<'t> {
    /// A helper or a constant of the tests. Never a variable that is assigned again.
    Helper(Source<'t>),
    /// Code under test. It is not entered: what it throws or asserts is not the test's doing.
    Project(Use),
    /// Something from a package, by the dotted name that the vocabulary knows, whatever it was imported as.
    Package(String),
}

impl Definition<'_> {
    pub fn project(file: &FilePath, name: &str) -> Self {
        Self::Project(Use { file: file.clone(), name: name.to_owned() })
    }
}

/// An assertion that a dialect reads by itself.
pub struct Reading {
    pub claims: Vec<Claim>,
    /// It fails only through a promise.
    pub is_async: bool,
    /// It counts as `Purpose::Incidental` when its value is used.
    pub is_query: bool,
}

impl Reading {
    pub fn of(claims: impl Into<Vec<Claim>>) -> Self {
        Self { claims: claims.into(), is_async: false, is_query: false }
    }

    pub fn query(claims: impl Into<Vec<Claim>>) -> Self {
        Self { is_query: true, ..Self::of(claims) }
    }

    pub fn awaited_if(self, is_async: bool) -> Self {
        Self { is_async, ..self }
    }
}

pub trait Dialect<'t> {
    fn vocabulary(&self) -> &'static Vocabulary;

    /// What `path` (`check`, `self.check`, `helpers.check`) stands for, where `at` is its first name in
    /// `file`. The whole path is asked first, then ever shorter ones.
    fn resolve(&self, file: &FilePath, at: Node<'t>, path: &[&str]) -> Option<Definition<'t>>;

    /// The helper behind a call of `name` on a value, such as a page object.
    fn method(&self, _file: &FilePath, _receiver: &Value, _name: &str) -> Option<Source<'t>> {
        None
    }

    /// Whether `toBeTruthy` accepts more than `toBe(true)` in the eyes of this language's users.
    fn has_truthy_values(&self) -> bool {
        false
    }

    /// The condition of a `Code::If`, in the terms that a skip under it would have.
    fn condition(&self, at: Node<'t>) -> Condition {
        at.condition()
    }

    /// For calls and fields that no table can describe. Asked before the vocabulary.
    fn read(&self, _value: &Value) -> Option<Reading> {
        None
    }
}
