//! Walking a tree. Every step sees through redundant parentheses.

use std::fmt;

use super::grammar::{KindInfo, Role, word_code};
use super::tree::Slot;
use super::{Form, Tree};
use crate::model::{FilePath, Handle, Place, Span};

#[derive(Clone, Copy)]
pub struct Node<'t> {
    pub(super) tree: &'t Tree,
    pub(super) index: u32,
}

impl<'t> Node<'t> {
    pub fn tree(self) -> &'t Tree {
        self.tree
    }

    /// Its rank in source order, which `Tree::node` turns back into the node.
    pub fn index(self) -> u32 {
        self.index
    }

    #[inline]
    pub fn kind(self) -> &'t str {
        &self.info().name
    }

    /// False for keywords and operators.
    #[inline]
    pub fn is_named(self) -> bool {
        self.info().is_named
    }

    #[inline]
    pub fn text(self) -> &'t str {
        self.tree.slice(self.start(), self.end())
    }

    #[inline]
    pub fn start(self) -> u32 {
        self.slot().start
    }

    #[inline]
    pub fn end(self) -> u32 {
        self.slot().end
    }

    pub fn line(self) -> u32 {
        self.tree.line(self.start())
    }

    pub fn span(self) -> Span {
        let ((line_start, column_start), (line_end, column_end)) =
            (self.tree.position(self.start()), self.tree.position(self.end()));
        Span { line_start, line_end, column_start, column_end }
    }

    pub fn place(self, file: &FilePath) -> Place {
        let (line, column) = self.tree.position(self.start());
        Place { file: file.clone(), line, column }
    }

    pub fn handle(self, file: &FilePath) -> Handle {
        Handle { file: file.clone(), node: self.index }
    }

    #[inline]
    pub fn parent(self) -> Option<Self> {
        (self.index != 0).then(|| self.tree.node(self.slot().parent))
    }

    /// Nearest first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// The field of its parent that it fills, or `""`.
    pub fn field_name(self) -> &'t str {
        &self.tree.tables.fields[usize::from(self.wrapped().slot().field)]
    }

    /// Whether the source has parentheses around it.
    pub fn is_parenthesized(self) -> bool {
        self.wrapped() != self
    }

    /// Its named children.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.parts().filter(|part| part.is_named())
    }

    /// Its children, keywords and operators included.
    pub fn parts(self) -> impl Iterator<Item = Self> + Clone {
        self.slots().map(Self::unwrapped)
    }

    /// Its `nth` named child.
    #[inline]
    pub fn child(self, nth: usize) -> Option<Self> {
        self.children().nth(nth)
    }

    /// Its first child of this kind, which may be a keyword.
    pub fn child_of_kind(self, kind: &str) -> Option<Self> {
        self.parts().find(|part| part.kind() == kind)
    }

    // Inlined so that the name's code is worked out by the compiler.
    #[inline(always)]
    pub fn field(self, name: &str) -> Option<Self> {
        self.first_field_coded(word_code(name))
    }

    #[inline(always)]
    pub fn fields(self, name: &str) -> impl Iterator<Item = Self> {
        self.fields_coded(word_code(name))
    }

    fn first_field_coded(self, wanted: u32) -> Option<Self> {
        self.fields_coded(wanted).next()
    }

    fn fields_coded(self, wanted: u32) -> impl Iterator<Item = Self> {
        let codes = &self.tree.tables.field_codes;
        self.slots().filter(move |part| codes[usize::from(part.slot().field)] == wanted).map(Self::unwrapped)
    }

    /// It and all below it, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.slot().after).map(move |index| self.tree.node(index))
    }

    /// As `descendants`, but yields nothing below a descendant for which `enter` is false.
    pub fn descendants_where(self, mut enter: impl FnMut(Self) -> bool) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |node| {
            let next = if node.index == self.index || enter(*node) { node.index + 1 } else { node.slot().after };
            (next < self.slot().after).then(|| self.tree.node(next))
        })
    }

    /// Whether `other` is this node or lies below it.
    pub fn contains(self, other: Self) -> bool {
        std::ptr::eq(self.tree, other.tree) && (self.index..self.slot().after).contains(&other.index)
    }

    /// The innermost node below it that covers a byte.
    pub fn at(self, offset: u32) -> Self {
        let below = &self.tree.slots[self.index as usize..self.slot().after as usize];
        let mut node =
            self.tree.node(self.index + (below.partition_point(|slot| slot.start <= offset) as u32).saturating_sub(1));
        while node.index > self.index && node.end() <= offset {
            node = self.tree.node(node.slot().parent);
        }
        node
    }

    pub fn comments_above(self) -> Vec<&'t str> {
        self.tree.comments_above(self.start())
    }

    #[inline]
    pub fn form(self) -> Form<'t> {
        if self.info().role == Role::Special { (self.tree.grammar.rules.form)(self) } else { Form::AsIs }
    }

    /// Its value, when it is a string literal with no interpolation.
    pub fn string(self) -> Option<std::borrow::Cow<'t, str>> {
        match self.form() {
            Form::Text(value) => Some(value),
            _ => None,
        }
    }

    /// As the key of a map: a string's value, or else its source.
    pub fn key(self) -> String {
        self.string().map_or_else(|| self.print(), String::from)
    }

    pub(super) fn slot(self) -> &'t Slot {
        &self.tree.slots[self.index as usize]
    }

    pub(super) fn info(self) -> &'t KindInfo {
        &self.tree.tables.kinds[usize::from(self.slot().kind)]
    }

    pub(super) fn is_leaf(self) -> bool {
        self.slot().after == self.index + 1
    }

    /// Its children as parsed, parentheses and all.
    pub(super) fn slots(self) -> impl Iterator<Item = Self> + Clone {
        let (mut next, after) = (self.index + 1, self.slot().after);
        std::iter::from_fn(move || {
            let child = (next < after).then(|| self.tree.node(next))?;
            next = child.slot().after;
            Some(child)
        })
    }

    pub(super) fn only_groups(self) -> bool {
        self.info().role == Role::Parentheses
            && !self.is_leaf()
            && self.tree.slots[self.index as usize + 1].after == self.slot().after
    }

    pub(super) fn unwrapped(mut self) -> Self {
        while self.only_groups() {
            self.index += 1;
        }
        self
    }

    fn wrapped(mut self) -> Self {
        while self.index != 0 && self.tree.node(self.index - 1).only_groups() {
            self.index -= 1;
        }
        self
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.tree, other.tree)
    }
}

impl Eq for Node<'_> {}

/// The tree as an S-expression with field names.
impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.field_name().is_empty() {
            write!(f, "{}: ", self.field_name())?;
        }
        match (self.is_named(), self.is_leaf()) {
            (false, _) => write!(f, "{:?}", self.text()),
            (true, true) => write!(f, "({} {:?})", self.kind(), self.text()),
            (true, false) => {
                write!(f, "({}", self.kind())?;
                self.parts().try_for_each(|part| write!(f, " {part:?}"))?;
                write!(f, ")")
            }
        }
    }
}
