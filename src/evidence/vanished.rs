//! Removed tests whose code under test goes in the same change.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clues::{self, is_listed, phrases, terms};
use super::{Scanned, Scene};
use crate::lang::language_of;
use crate::model::{Fate, Inventory, Removal, Span, Use};
use crate::paths;
use crate::syntax::{Form, Node};

/// Source that tests may exercise, beside that of the languages we read.
const OTHER_SOURCE: &str = "vue svelte astro marko html hbs ejs pug twig jinja j2 tmpl css scss graphql gql proto sql \
    c h cc cpp m mm pyx java kt cs rb sh";
const TEST_FOLDERS: &str =
    "test tests spec specs e2e cypress fixture fixtures mocks snapshots testdata testutil test-utils";
const MANIFESTS: &str = "package.json deno.json go.mod Cargo.toml pyproject.toml setup.py composer.json Package.swift";

pub fn explain<'a>(scene: Scene<'a>, open: &mut [&mut Removal<'a>]) {
    let sources: Vec<&str> = scene.changed.iter().map(|path| &**path).filter(|path| is_source(path)).collect();
    if sources.is_empty() {
        return;
    }
    let (before, after) = rayon::join(|| Code::of(scene.base, &sources), || Code::of(scene.head, &sources));
    let shift = Shift::of(scene, &before, &after);
    open.par_iter_mut().for_each(|removal| {
        let used = removal.detail.uses.iter().find_map(|used| shift.lost(used));
        if let Some(gone) = used.or_else(|| shift.lost_surroundings(removal)) {
            removal.fate = Fate::WentWith(gone.to_owned());
        }
    });

    let still_tested = Code::of(scene.head, &changed_homes(open));
    let [old, new, tested] = [&before, &after, &still_tested].map(Code::all_terms);
    let clues = |removal: &Removal<'_>| {
        let mut clues = clues::of(removal, scene.base.source(removal.test), |term| old.contains_key(term));
        // A message that was only reworded keeps some of its phrases. One that other messages share only gets rarer.
        if clues.iter().any(|clue| clue.contains(' ') && new.get(clue.as_str()) >= old.get(clue.as_str())) {
            clues.retain(|clue| !clue.contains(' '));
        }
        clues.retain(|clue| !new.contains_key(clue.as_str()) && !tested.contains_key(clue.as_str()));
        clues
    };
    let mut open: Vec<_> = open.iter_mut().filter(|removal| matches!(removal.fate, Fate::Deleted)).collect();
    let clues: Vec<_> = open.par_iter().map(|removal| clues(removal)).collect();
    let vanished = absent_from_the_rest(scene, clues.iter().flatten().map(String::as_str));
    for (removal, clues) in open.iter_mut().zip(&clues) {
        if let Some(name) = clues.iter().find(|clue| vanished.contains(clue.as_str())) {
            removal.fate = Fate::WentWith(name.clone());
        }
    }
}

fn changed_homes<'a>(open: &[&mut Removal<'a>]) -> Vec<&'a str> {
    let mut homes: Vec<&str> = open.iter().map(|removal| &*removal.test.file).collect();
    homes.dedup();
    homes.retain(|home| !is_source(home));
    homes
}

fn is_source(path: &str) -> bool {
    (language_of(path).is_some() || is_listed(OTHER_SOURCE, paths::extension(path))) && !is_test_code(path)
}

/// Stricter than a guess at what may help tests: a package named `test-runner` is a product.
fn is_test_code(path: &str) -> bool {
    let is_test_folder = |folder: &str| is_listed(TEST_FOLDERS, folder.trim_matches('_')) || folder.ends_with("Tests");
    let stem = paths::file_name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    let is_marked = stem.split(['.', '_', '-']).skip(1).any(|part| is_listed("test tests spec cy e2e config", part));
    paths::parent(path).split('/').any(is_test_folder)
        || is_marked
        || stem.starts_with("test_")
        || is_listed("test tests conftest", stem)
        || stem.trim_end_matches('s').ends_with("Test")
}

/// The terms and phrases of some files, outside their comments. In a source file, outside its tests too.
struct Code(FxHashMap<String, Tally>);

/// How often each term occurs.
type Tally = FxHashMap<String, usize>;

fn tally<'t>(terms: impl Iterator<Item = &'t str>) -> Tally {
    let mut counts = FxHashMap::<&str, usize>::default();
    terms.for_each(|term| *counts.entry(term).or_default() += 1);
    counts.into_iter().map(|(term, count)| (term.to_owned(), count)).collect()
}

impl Code {
    fn of(side: Scanned<'_>, files: &[&str]) -> Self {
        let read = |path: &&str| Some(((*path).to_owned(), Self::terms_of(side, path)?));
        Self(files.par_iter().filter_map(read).collect())
    }

    fn terms_of(side: Scanned<'_>, path: &str) -> Option<Tally> {
        let Some(tree) = side.tree(path) else {
            return Some(tally(terms(&side.snapshot().text_at(path)?)));
        };
        let mut is_test_line = vec![false; tree.line(tree.text().len() as u32) as usize + 1];
        for span in spans_in(side.inventory, path).filter(|_| is_source(path)) {
            is_test_line
                .iter_mut()
                .take(span.line_end as usize + 1)
                .skip(span.line_start as usize)
                .for_each(|is| *is = true);
        }
        let is_code = |node: Node<'_>| !is_test_line[node.line() as usize] && !matches!(node.form(), Form::Nothing);
        let leaves = tree.root().descendants_where(is_code).filter(|node| node.parts().next().is_none());
        let texts = leaves.filter(|leaf| leaf.is_named() && is_code(*leaf)).map(Node::text);
        // An empty list is a leaf whose text is only layout and comments.
        let texts = texts.filter(|text| !text.starts_with(['(', '[', '{']));
        Some(tally(texts.flat_map(|text| terms(text).chain(phrases(text)))))
    }

    fn has(&self, file: &str, term: &str) -> bool {
        self.0.get(file).is_some_and(|terms| terms.contains_key(term))
    }

    fn all_terms(&self) -> FxHashMap<&str, usize> {
        let mut all = FxHashMap::<&str, usize>::default();
        self.0.values().flatten().for_each(|(term, count)| *all.entry(term.as_str()).or_default() += count);
        all
    }
}

/// Of the tests and suites of one file.
fn spans_in<'i>(inventory: &'i Inventory, path: &'i str) -> impl Iterator<Item = Span> {
    let tests = &inventory.tests[inventory.tests.partition_point(|test| *test.file < *path)..];
    let suites = &inventory.suites[inventory.suites.partition_point(|suite| *suite.file < *path)..];
    let tests = tests.iter().take_while(move |test| *test.file == *path).map(|test| test.span);
    tests.chain(suites.iter().take_while(move |suite| *suite.file == *path).map(|suite| suite.span))
}

/// What the change did to the project's source.
struct Shift<'a> {
    scene: Scene<'a>,
    before: &'a Code,
    after: &'a Code,
    /// The terms that some file gained: code that moved is not gone.
    arrived: FxHashSet<&'a str>,
    /// The files that were deleted and not moved.
    deleted: FxHashSet<&'a str>,
    deleted_by_subject: FxHashMap<String, &'a str>,
}

impl<'a> Shift<'a> {
    fn of(scene: Scene<'a>, before: &'a Code, after: &'a Code) -> Self {
        /// The share of a deleted file's terms that other files must gain for it to count as moved.
        const MOVED: f32 = 0.85;
        let gained = |(file, terms): (&'a String, &'a Tally)| terms.keys().filter(|term| !before.has(file, term));
        let arrived: FxHashSet<&str> = after.0.iter().flat_map(gained).map(String::as_str).collect();
        let has_moved = |terms: &Tally| {
            terms.keys().filter(|term| arrived.contains(term.as_str())).count() as f32 >= MOVED * terms.len() as f32
        };
        let gone =
            before.0.iter().filter(|(file, terms)| scene.head.snapshot().file(file).is_none() && !has_moved(terms));
        let mut deleted: Vec<&str> = gone.map(|(file, _)| file.as_str()).collect();
        deleted.sort_unstable();
        let deleted_by_subject = deleted.iter().map(|file| (subject(file), *file)).collect();
        Self { scene, before, after, arrived, deleted: deleted.into_iter().collect(), deleted_by_subject }
    }

    /// The file or export, if the head has it nowhere.
    fn lost<'u>(&self, Use { file, name }: &'u Use) -> Option<&'u str> {
        let is_named = !name.is_empty() && name != "default";
        if self.deleted.contains(&**file) {
            return (!is_named || !self.arrived.contains(&**name)).then_some(file);
        }
        let head = self.scene.head;
        let is_withdrawn = || {
            let offers = |side: Scanned<'_>| side.scan.project(file)?.offers(side.snapshot().file(file)?, name);
            offers(head) == Some(false) && offers(self.scene.base) == Some(true)
        };
        let is_gone =
            || self.before.has(file, name) && !self.after.has(file, name) || is_source(file) && is_withdrawn();
        (is_named && !self.arrived.contains(&**name) && is_gone()).then_some(name)
    }

    /// For a test whose file was deleted: the module that the file is named after, or its whole package.
    fn lost_surroundings<'r>(&self, removal: &Removal<'r>) -> Option<&'r str>
    where
        'a: 'r,
    {
        let (path, base) = (removal.deleted_path?, self.scene.base.snapshot());
        let is_package = |folder: &&str| {
            MANIFESTS.split(' ').any(|name| base.file(&paths::join(folder, name)).is_some())
                && self.deleted.iter().any(|file| paths::below(folder, file).is_some())
        };
        let mut folders = paths::ancestors(&removal.test.file).take_while(|folder| folder.len() >= path.len());
        self.deleted_by_subject.get(&subject(&removal.test.file)).copied().or_else(|| folders.find(is_package))
    }
}

/// What a file is named after: `cart` for `cart/index.ts`, `cart.spec.js`, `test_cart.py` and `CartTests.swift`.
fn subject(path: &str) -> String {
    let name = paths::file_name(path).split('.').next().unwrap_or_default().to_lowercase();
    let name = name.trim_start_matches("test_").trim_end_matches("tests").trim_end_matches("test");
    match name.trim_end_matches(['_', '-']) {
        "" | "index" | "mod" | "main" | "lib" | "__init" if path.contains('/') => subject(paths::parent(path)),
        name => name.to_owned(),
    }
}

/// Those of `wanted` that no unchanged source file of the head has. Stops reading once all are found.
fn absent_from_the_rest<'w>(scene: Scene<'_>, wanted: impl Iterator<Item = &'w str>) -> FxHashSet<&'w str> {
    let found: FxHashMap<&str, AtomicBool> = wanted.map(|term| (term, AtomicBool::new(false))).collect();
    let sentences: Vec<_> = found.iter().filter(|(term, _)| term.contains(' ')).collect();
    let are_all_found = || found.values().all(|is_found| is_found.load(Ordering::Relaxed));
    let head = scene.head.snapshot();
    let rest = head
        .files()
        .par_iter()
        .filter(|file| is_source(&file.path) && scene.changed.binary_search(&file.path).is_err());
    rest.take_any_while(|_| !are_all_found()).filter_map(|file| head.text(file).ok()).for_each(|text| {
        let held = sentences.iter().filter(|(sentence, _)| text.contains(**sentence)).map(|(_, is_found)| *is_found);
        terms(&text)
            .filter_map(|term| found.get(term))
            .chain(held)
            .for_each(|is_found| is_found.store(true, Ordering::Relaxed));
    });
    found.into_iter().filter(|(_, is_found)| !is_found.load(Ordering::Relaxed)).map(|(term, _)| term).collect()
}
