//! What comments show: a test that became one, and why a test is skipped.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Scanned, Scene};
use crate::model::{Fate, FilePath, Place, Removal, words_of};
use crate::syntax::{Form, Tree};

/// The share of a test's runs of three words that the comments must hold.
const RUNS_KEPT: f32 = 0.6;
/// How many of a declaration's first words stand for a title that is not written out in it.
const OPENING_WORDS: usize = 6;

/// The comment that this change wrote above or beside a line of the head, without its markers.
pub fn written_at(scene: Scene<'_>, former_file: &str, place: &Place) -> Option<String> {
    let comments = scene.head.tree(&place.file)?.comments_around(place.line);
    let before = scene.base.tree(&place.file).or_else(|| scene.base.tree(former_file)).map_or("", Tree::text);
    let lines = comments.into_iter().filter(|comment| !before.contains(comment)).flat_map(str::lines);
    let words = lines
        .flat_map(|line| line.trim_end_matches("*/").trim_start().trim_start_matches(['/', '*']).split_whitespace());
    let text = words.filter(|word| *word != "#").collect::<Vec<_>>().join(" ");
    (!text.is_empty()).then_some(text)
}

pub fn explain<'a>(scene: Scene<'a>, open: &mut [&mut Removal<'a>]) {
    // A test's own file, or another test file that it may have moved to.
    let homes = open.iter().map(|removal| &removal.test.file);
    let test_files = homes.chain(scene.head.inventory.files.iter().map(|file| &file.path)).collect::<FxHashSet<_>>();
    let files: Vec<_> = scene.changed.iter().filter(|path| test_files.contains(path)).collect();
    let (before, after) = rayon::join(|| Comments::of(scene.base, &files), || Comments::of(scene.head, &files));
    let runs: FxHashSet<&[&str]> = after.words.windows(3).collect();
    open.par_iter_mut().for_each(|removal| {
        let source: Vec<_> = words_of(scene.base.source(removal.test)).collect();
        let title: Vec<_> = words_of(&removal.test.title).collect();
        let is_written_out = !title.is_empty() && source.windows(title.len()).any(|words| words == title);
        let anchor = if is_written_out { &title[..] } else { &source[..source.len().min(OPENING_WORDS)] };
        let kept = source.windows(3).filter(|run| runs.contains(run)).count();
        if (kept as f32) < RUNS_KEPT * source.len().saturating_sub(2) as f32 {
            return;
        }
        let old_mentions = before.find(anchor).count();
        if let Some(&(file, line)) = after.find(anchor).nth(old_mentions) {
            removal.fate = Fate::CommentedOut(Place { file: file.clone(), line, column: 1 });
        }
    });
}

/// The words of some files' comments, as one stream.
#[derive(Default)]
struct Comments<'a> {
    words: Vec<&'a str>,
    lines: Vec<(&'a FilePath, u32)>,
    positions: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Comments<'a> {
    fn of(side: Scanned<'a>, files: &[&'a FilePath]) -> Self {
        let mut all = Self::default();
        for (file, tree) in files.iter().filter_map(|file| Some((*file, side.tree(file)?))) {
            // A string that stands alone is Python's block comment.
            let inert = tree.root().descendants().filter(|node| matches!(node.form(), Form::Nothing));
            for (start, text) in tree.comments().chain(inert.map(|node| (node.start(), node.text()))) {
                for (line, text) in (tree.line(start)..).zip(text.lines()) {
                    for word in words_of(text) {
                        all.positions.entry(word).or_default().push(all.words.len());
                        all.words.push(word);
                        all.lines.push((file, line));
                    }
                }
            }
        }
        all
    }

    /// Where `phrase` stands.
    fn find(&self, phrase: &[&str]) -> impl Iterator<Item = &(&'a FilePath, u32)> {
        let positions = |word: &str| self.positions.get(word).map_or(&[][..], Vec::as_slice);
        let rarest = phrase.iter().map(|word| positions(word)).enumerate().min_by_key(|(_, found)| found.len());
        let starts =
            rarest.into_iter().flat_map(|(offset, found)| found.iter().filter_map(move |at| at.checked_sub(offset)));
        starts
            .filter(|start| self.words.get(*start..start + phrase.len()) == Some(phrase))
            .map(|start| &self.lines[start])
    }
}
