//! A file with its outline, and a node with its file, in any language.

use crate::model::{FilePath, Handle, Place};
use crate::snapshot::File;
use crate::syntax::{Node, Tree};

pub struct Parsed<'a, Outline> {
    pub file: &'a File,
    pub outline: &'a Outline,
}

pub struct Located<'a, Outline> {
    pub source: Parsed<'a, Outline>,
    pub node: Node<'a>,
}

impl<'a, Outline: AsRef<Tree>> Parsed<'a, Outline> {
    pub fn path(self) -> &'a FilePath {
        &self.file.path
    }

    pub fn root(self) -> Node<'a> {
        self.node(0)
    }

    pub fn node(self, index: u32) -> Node<'a> {
        self.outline.as_ref().node(index)
    }

    pub fn at(self, node: Node<'a>) -> Located<'a, Outline> {
        Located { source: self, node }
    }

    /// `at` the node that has this index.
    pub fn located(self, index: u32) -> Located<'a, Outline> {
        self.at(self.node(index))
    }

    pub fn is_broken(self) -> bool {
        !self.outline.as_ref().errors().is_empty()
    }
}

impl<'a, Outline> Located<'a, Outline> {
    /// Another node of the same file.
    pub fn at(self, node: Node<'a>) -> Self {
        Self { node, ..self }
    }

    pub fn path(self) -> &'a FilePath {
        &self.source.file.path
    }

    pub fn place(self) -> Place {
        self.node.place(self.path())
    }

    pub fn handle(self) -> Handle {
        self.node.handle(self.path())
    }
}

// Deriving these would ask the same of `Outline`.
impl<Outline> Copy for Parsed<'_, Outline> {}
impl<Outline> Copy for Located<'_, Outline> {}

impl<Outline> Clone for Parsed<'_, Outline> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Outline> Clone for Located<'_, Outline> {
    fn clone(&self) -> Self {
        *self
    }
}
