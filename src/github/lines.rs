//! Where a line of one commit is in another.

use rustc_hash::FxHashMap;
use similar::{DiffOp, DiffTag};

use crate::model::{FilePath, Location};
use crate::snapshot::Snapshot;

pub struct LineMap<'s> {
    from: &'s Snapshot,
    to: &'s Snapshot,
    /// Empty for a file that is the same on both sides.
    edits: FxHashMap<FilePath, Vec<DiffOp>>,
}

impl<'s> LineMap<'s> {
    pub fn new(from: &'s Snapshot, to: &'s Snapshot) -> Self {
        Self { from, to, edits: FxHashMap::default() }
    }

    /// The same line, or for one that is gone, the place where it was. `None` when its file is gone.
    pub fn line(&mut self, location: &Location) -> Option<u32> {
        let (old, new) = (self.from.file(&location.file)?, self.to.file(&location.file)?);
        let edits = self.edits.entry(location.file.clone()).or_insert_with(|| {
            let texts = (old.id != new.id).then(|| self.from.text(old).ok().zip(self.to.text(new).ok())).flatten();
            texts.map_or_else(Vec::new, |(old, new)| similar::TextDiff::from_lines(&old, &new).ops().to_vec())
        });
        let index = location.line.saturating_sub(1) as usize;
        let Some(edit) = edits.get(edits.partition_point(|edit| edit.old_range().end <= index)) else {
            return Some(location.line);
        };
        let offset = if edit.tag() == DiffTag::Equal { index - edit.old_range().start } else { 0 };
        let last_line =
            edits.iter().rev().map(DiffOp::new_range).find(|lines| !lines.is_empty()).map_or(1, |it| it.end);
        Some((edit.new_range().start + offset + 1).min(last_line) as u32)
    }
}
