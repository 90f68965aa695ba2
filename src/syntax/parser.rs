//! Running tree-sitter, within the limits of time and memory.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{InputEdit, Point};

use super::{Grammar, Refusal, Tree};
use crate::limits;
use crate::memory::Meter;

thread_local! {
    static PARSER: RefCell<tree_sitter::Parser> = RefCell::new(tree_sitter::Parser::new());
}

/// Parses one file and then, if that has errors, its stand-ins. Only what they replace is parsed again.
pub struct Parser {
    grammar: &'static Grammar,
    failed: Option<(String, tree_sitter::Tree)>,
}

impl Parser {
    pub fn new(grammar: &'static Grammar) -> Self {
        Self { grammar, failed: None }
    }

    pub fn parse(&mut self, text: String) -> Result<Tree, Refusal> {
        Ok(self.read(&text)?.showing(text))
    }

    /// Parses `stand_in`, a copy of `text` of the same length in which syntax that the grammar
    /// lacks has been replaced. Nodes show `text`.
    pub fn parse_stand_in(&mut self, stand_in: &str, text: String) -> Result<Tree, Refusal> {
        Ok(self.read(stand_in)?.showing(text))
    }

    fn read(&mut self, text: &str) -> Result<Tree, Refusal> {
        let old = self.failed.take().map(|(before, parsed)| edited(parsed, before.as_bytes(), text.as_bytes()));
        let mut meter = Meter::for_text(text);
        let parsed = self.grammar.parse_under(&mut meter, text, old.as_ref())?;
        let tree = Tree::of(self.grammar, &parsed, text)?;
        // A large tree may not outlive its meter.
        if parsed.root_node().has_error() && !meter.is_counting() {
            self.failed = Some((text.to_owned(), parsed));
        }
        Ok(tree)
    }
}

/// Marks each run of bytes that differs. Nothing reads tree-sitter's rows and columns, so they are left at zero.
fn edited(mut parsed: tree_sitter::Tree, before: &[u8], after: &[u8]) -> tree_sitter::Tree {
    let differing: Vec<_> = (0..before.len()).filter(|&at| before[at] != after[at]).collect();
    for run in differing.chunk_by(|a, b| a + 1 == *b) {
        let (start, end, point) = (run[0], run[0] + run.len(), Point::default());
        parsed.edit(&InputEdit {
            start_byte: start,
            old_end_byte: end,
            new_end_byte: end,
            start_position: point,
            old_end_position: point,
            new_end_position: point,
        });
    }
    parsed
}

impl Grammar {
    /// tree-sitter's own tree, for asking whether the grammar takes a snippet.
    pub fn parse(&'static self, text: &str) -> Result<tree_sitter::Tree, Refusal> {
        self.parse_under(&mut Meter::for_text(text), text, None)
    }

    fn parse_under(
        &'static self,
        meter: &mut Meter,
        text: &str,
        old: Option<&tree_sitter::Tree>,
    ) -> Result<tree_sitter::Tree, Refusal> {
        PARSER.with_borrow_mut(|parser| {
            parser.set_language(&self.tables().language).map_err(|error| error.to_string())?;
            let (mut started, mut checks) = (Instant::now(), 0_u32);
            let mut watch = |_: &tree_sitter::ParseState| {
                checks += 1;
                if meter.waited_its_turn() {
                    started = Instant::now();
                }
                let is_over = meter.is_past_limit() || checks % 16 == 0 && started.elapsed() > limits::PARSE_TIME;
                if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let options = tree_sitter::ParseOptions::new().progress_callback(&mut watch);
            let read = &mut |at, _| text.as_bytes().get(at..).unwrap_or_default();
            parser.parse_with_options(read, old, Some(options)).ok_or_else(|| {
                let refusal = match meter.is_past_limit() {
                    true => {
                        format!("it takes more memory to parse than the limit of {} MiB", limits::PARSE_BYTES >> 20)
                    }
                    false => {
                        format!("it takes longer to parse than the limit of {} seconds", limits::PARSE_TIME.as_secs())
                    }
                };
                // It would hold what it has built until its next file.
                parser.reset();
                refusal
            })
        })
    }
}
