//! One Rust file, or one macro's output: its items, and its syntax tree once that is needed.

use std::ops::Range;
use std::sync::OnceLock;

use super::items::{self, Item};
use super::stand_in;
use super::tokens::{Kind, Tokens};
use crate::lang::mentions::Mentions;
use crate::limits;
use crate::syntax::{Refusal, Tree};

pub struct Outline {
    pub text: String,
    pub items: Vec<Item>,
    /// The inner attributes of the whole.
    pub attributes: Vec<Range<u32>>,
    /// Where its brackets, strings or comments first fail to close.
    pub fault: Option<u32>,
    tree: OnceLock<Result<Tree, Refusal>>,
    words: OnceLock<Mentions>,
}

impl Outline {
    pub fn of(text: String) -> Result<Self, Refusal> {
        let tokens = Tokens::of(&text);
        if tokens.depth > limits::NESTING {
            return Err(format!("it nests deeper than the limit of {} levels", limits::NESTING));
        }
        let ((items, attributes), fault) = (items::read(tokens.all()), tokens.fault);
        Ok(Self { text, items, attributes, fault, tree: OnceLock::new(), words: OnceLock::new() })
    }

    pub fn tree(&self) -> Result<&Tree, &str> {
        self.tree.get_or_init(|| stand_in::parse(&self.text)).as_ref().map_err(String::as_str)
    }

    pub fn slice(&self, range: &Range<u32>) -> &str {
        &self.text[range.start as usize..range.end as usize]
    }

    pub fn tokens(&self, range: &Range<u32>) -> Tokens<'_> {
        Tokens::within(&self.text, range)
    }

    pub fn name(&self, item: &Item) -> &str {
        self.slice(&item.name)
    }

    /// Whether a word stands anywhere but after `fn`.
    pub fn mentions(&self, word: &str) -> bool {
        let read = || {
            let tokens = Tokens::of(&self.text);
            let pairs = tokens.all().suffixes().zip(tokens.all().suffixes().skip(1));
            let words = pairs.filter(|(before, word)| word.kind() == Some(Kind::Word) && before.head() != "fn");
            words.map(|(_, word)| word.head()).collect()
        };
        self.words.get_or_init(read).has(word)
    }
}
