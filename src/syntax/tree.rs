//! A flat copy of tree-sitter's tree, and the text that it shows.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::OnceLock;

use super::grammar::{Role, Tables};
use super::{Grammar, Node, Parser};
use crate::limits;

/// Why a file was not parsed at all. Completes "could not be read: …".
pub type Refusal = String;

/// Columns this far into a line are counted; further ones, as in minified code, are looked up.
const SHORT_LINE: u32 = 256;

/// A thread keeps no more room than this for its next tree.
const KEPT_SLOTS: usize = 1 << 20;

/// Nodes stand in source order, each followed by its descendants.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub kind: u16,
    pub field: u16,
    pub start: u32,
    pub end: u32,
    /// Past any parentheses that only group it.
    pub parent: u32,
    /// The index that follows its last descendant.
    pub after: u32,
}

pub struct Tree {
    pub(super) grammar: &'static Grammar,
    pub(super) tables: &'static Tables,
    pub(super) text: String,
    pub(super) slots: Box<[Slot]>,
    pub(super) comments: Vec<Range<u32>>,
    line_starts: Vec<u32>,
    /// After each character that is not ASCII: its end, and by how much the bytes so far outnumber the UTF-16 units.
    surplus: OnceLock<Vec<(u32, u32)>>,
    errors: Vec<Range<u32>>,
}

thread_local! {
    /// Where a tree is built, before it is copied out at its exact size.
    static SLOTS: RefCell<Vec<Slot>> = const { RefCell::new(vec![]) };
}

impl Tree {
    pub fn parse(grammar: &'static Grammar, text: String) -> Result<Self, Refusal> {
        Parser::new(grammar).parse(text)
    }

    pub fn parse_stand_in(grammar: &'static Grammar, stand_in: &str, text: String) -> Result<Self, Refusal> {
        Parser::new(grammar).parse_stand_in(stand_in, text)
    }

    /// A copy of what was `parsed` from `text`, still without a text to show.
    pub(super) fn of(grammar: &'static Grammar, parsed: &tree_sitter::Tree, text: &str) -> Result<Self, Refusal> {
        let tables = grammar.tables();
        let (slots, comments, line_starts, errors) = Default::default();
        let mut tree = Self {
            grammar,
            tables,
            text: String::new(),
            slots,
            comments,
            line_starts,
            surplus: OnceLock::new(),
            errors,
        };
        SLOTS.with_borrow_mut(|slots| tree.copy(parsed, text, slots))?;
        Ok(tree)
    }

    pub(super) fn showing(mut self, text: String) -> Self {
        self.line_starts =
            [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1)).collect();
        Self { text, ..self }
    }

    fn copy(&mut self, parsed: &tree_sitter::Tree, text: &str, slots: &mut Vec<Slot>) -> Result<(), Refusal> {
        let has_errors = parsed.root_node().has_error();
        let kinds = &self.tables.kinds;
        slots.clear();
        // Each open node with its children still to come: asking the cursor for one too many is slow.
        let mut open: Vec<(u32, u32)> = vec![];
        let (mut cursor, mut parentheses) = (parsed.walk(), vec![]);
        loop {
            let node = cursor.node();
            let kind = usize::from(node.kind_id()).min(kinds.len() - 1);
            let range = || node.start_byte() as u32..node.end_byte() as u32;
            if has_errors && (node.is_error() || node.is_missing()) {
                self.errors.push(range());
                if is_heap_of_openers(node, text) {
                    return Err(too_deep());
                }
            }
            match kinds[kind].role {
                Role::Punctuation => {}
                Role::Comment => self.comments.push(range()),
                role => {
                    let (index, Range { start, end }) = (slots.len() as u32, range());
                    if role == Role::Parentheses {
                        parentheses.push(index);
                    }
                    let field = cursor.field_id().map_or(0, u16::from);
                    slots.push(Slot {
                        kind: kind as u16,
                        field,
                        start,
                        end,
                        parent: open.last().map_or(0, |(parent, _)| *parent),
                        after: index + 1,
                    });
                    let children = if kinds[kind].is_atom && !has_errors { 0 } else { node.child_count() };
                    if children > 0 && cursor.goto_first_child() {
                        open.push((index, children - 1));
                        if open.len() > limits::NESTING {
                            return Err(too_deep());
                        }
                        continue;
                    }
                }
            }
            while !(open.last().is_some_and(|(_, to_come)| *to_come > 0) && cursor.goto_next_sibling()) {
                let Some((parent, _)) = open.pop() else {
                    // A missing token of a hidden kind has no node of its own.
                    if has_errors && self.errors.is_empty() {
                        self.errors.push(innermost_error(parsed.root_node()));
                    }
                    self.slots = if slots.len() > KEPT_SLOTS { std::mem::take(slots).into() } else { slots[..].into() };
                    self.see_through(&parentheses);
                    return Ok(());
                };
                slots[parent as usize].after = slots.len() as u32;
                cursor.goto_parent();
            }
            if let Some((_, to_come)) = open.last_mut() {
                *to_come -= 1;
            }
        }
    }

    fn see_through(&mut self, parentheses: &[u32]) {
        for &index in parentheses {
            if self.node(index).only_groups() {
                self.slots[index as usize + 1].parent = self.slots[index as usize].parent;
            }
        }
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    /// The root's last child, found without passing the others.
    pub fn last_statement(&self) -> Option<Node<'_>> {
        let last = self.node(self.slots.len() as u32 - 1);
        [last].into_iter().chain(last.ancestors()).find(|node| node.parent() == Some(self.root()))
    }

    /// The node whose `Node::index` this is.
    pub fn node(&self, index: u32) -> Node<'_> {
        Node { tree: self, index }
    }

    /// The outermost node below the root that starts at or after a `position`.
    pub fn node_from(&self, line: u32, column: u32) -> Option<Node<'_>> {
        let index = 1 + self.slots[1..].partition_point(|slot| self.position(slot.start) < (line, column));
        (index < self.slots.len()).then(|| self.node(index as u32))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The byte ranges that the grammar could not parse.
    pub fn errors(&self) -> &[Range<u32>] {
        &self.errors
    }

    /// Whether these bytes are within a line of an error, which the parser may notice a little late or early.
    pub fn is_near_error(&self, bytes: Range<u32>) -> bool {
        let around = self.line_range(self.line(bytes.start) - 1, self.line(bytes.end) + 1);
        let earlier = &self.errors[..self.errors.partition_point(|error| error.start < around.end)];
        earlier.iter().rev().take(8).any(|error| error.end >= around.start)
    }

    /// For text that another parser has found valid.
    pub fn forget_errors(&mut self) {
        self.errors.clear();
    }

    /// Each comment's first byte and text, in source order.
    pub fn comments(&self) -> impl DoubleEndedIterator<Item = (u32, &str)> {
        self.comments.iter().map(|range| (range.start, self.slice(range.start, range.end)))
    }

    /// The comments that start in a range of bytes, in source order.
    pub fn comments_in(&self, range: Range<u32>) -> impl DoubleEndedIterator<Item = &str> {
        let rank = |offset: u32| self.comments.partition_point(|comment| comment.start < offset);
        let within = self.comments.get(rank(range.start)..rank(range.end)).unwrap_or_default();
        within.iter().map(|comment| self.slice(comment.start, comment.end))
    }

    /// The comments that stand directly above `offset`, in source order.
    pub fn comments_above(&self, offset: u32) -> Vec<&str> {
        let mut above = vec![];
        let mut next = offset;
        for comment in self.comments[..self.comments.partition_point(|comment| comment.end <= offset)].iter().rev() {
            let gap = self.slice(comment.end, next);
            let before = self.slice(self.line_starts[self.line(comment.start) as usize - 1], comment.start);
            if !gap.trim_start().is_empty() || gap.matches('\n').count() > 1 || !before.trim_start().is_empty() {
                break;
            }
            above.push(self.slice(comment.start, comment.end));
            next = comment.start;
        }
        above.reverse();
        above
    }

    /// The comments directly above a line, then those on it.
    pub fn comments_around(&self, line: u32) -> Vec<&str> {
        let range = self.line_range(line, line);
        let indent = self.lines(line, line).bytes().take_while(u8::is_ascii_whitespace).count() as u32;
        self.comments_above(range.start + indent).into_iter().chain(self.comments_in(range)).collect()
    }

    /// The text from one line through another, both from 1.
    pub fn lines(&self, first: u32, last: u32) -> &str {
        let Range { start, end } = self.line_range(first, last);
        self.slice(start, end)
    }

    fn line_range(&self, first: u32, last: u32) -> Range<u32> {
        let start = |index: u32| self.line_starts.get(index as usize).map_or(self.text.len() as u32, |start| *start);
        start(first.saturating_sub(1))..start(last)
    }

    /// The line of a byte, from 1.
    pub fn line(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|start| *start <= offset) as u32
    }

    /// The line of a byte and its column in UTF-16 units, both from 1.
    pub fn position(&self, offset: u32) -> (u32, u32) {
        let line = self.line(offset);
        let start = self.line_starts[line as usize - 1];
        if offset - start < SHORT_LINE {
            return (line, self.slice(start, offset).encode_utf16().count() as u32 + 1);
        }
        let surplus = self.surplus.get_or_init(|| {
            let wide = self.text.char_indices().filter(|(_, c)| !c.is_ascii());
            let add = |total: &mut u32, (at, c): (usize, char)| {
                *total += (c.len_utf8() - c.len_utf16()) as u32;
                Some(((at + c.len_utf8()) as u32, *total))
            };
            wide.scan(0, add).collect()
        });
        let before =
            |at: u32| surplus[..surplus.partition_point(|(end, _)| *end <= at)].last().map_or(0, |(_, total)| *total);
        (line, offset - start - (before(offset) - before(start)) + 1)
    }

    #[inline]
    pub(super) fn slice(&self, start: u32, end: u32) -> &str {
        self.text.get(start as usize..end as usize).unwrap_or("")
    }
}

/// Brackets, closures and operators that never end lie side by side in an error, but nest for any other parser.
fn is_heap_of_openers(error: tree_sitter::Node<'_>, text: &str) -> bool {
    let is_open =
        |part: &tree_sitter::Node<'_>| !matches!(text.as_bytes()[..part.end_byte()].last(), Some(b';' | b'}'));
    let count = error.child_count() as usize;
    count - error.named_child_count() > limits::NESTING
        || count > 2 * limits::NESTING
            && error.children(&mut error.walk()).filter(is_open).count() > 2 * limits::NESTING
}

fn too_deep() -> Refusal {
    format!("it nests deeper than the limit of {} levels", limits::NESTING)
}

fn innermost_error(mut node: tree_sitter::Node<'_>) -> Range<u32> {
    while let Some(child) = node.children(&mut node.walk()).find(tree_sitter::Node::has_error) {
        node = child;
    }
    node.start_byte() as u32..node.end_byte() as u32
}
