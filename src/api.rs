//! The library's public face: narrow views of the inner types, so that those stay free to change.

use std::io::{self, Write};
use std::path::Path;

use crate::config::Policy;
use crate::error::Result;
use crate::model::{self, Kind, Listed, State};
use crate::scan::Source;
use crate::wire::saved::{SavedInventory, SavedTest, Verbatim};
use crate::{diff, render, wire};

/// What [`scan`] reads. The default is the work tree, with dependencies.
#[derive(Debug, Default, Clone)]
#[non_exhaustive]
pub struct ScanOptions {
    /// A branch, tag or commit to read in place of the work tree.
    pub revision: Option<String>,
    /// When not empty, exactly the files that match are read as test files.
    pub globs: Vec<String>,
    /// Do not work out which code each test reaches.
    pub no_dependencies: bool,
    /// List each row of a literal table or loop as a test of its own.
    pub expand_cases: bool,
}

/// Lists the tests of the repository that holds `folder`, or of a plain folder. Nothing is run.
///
/// ```
/// # let project = tempfile::tempdir()?;
/// # let folder = project.path();
/// std::fs::write(folder.join("package.json"), r#"{ "devDependencies": { "jest": "29" } }"#)?;
/// std::fs::write(folder.join("cart.test.js"), "test.skip('adds', () => { expect(add(2)).toBe(2) })")?;
///
/// let inventory = testdelta::scan(folder, &testdelta::ScanOptions::default())?;
/// let test = inventory.tests().next().unwrap();
/// assert_eq!(test.name(), "cart.test.js > adds");
/// assert_eq!(test.state(), testdelta::State::Skip);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// When the folder, the revision or `.testdelta/config.toml` cannot be read. A test file that
/// cannot be read is no error: the inventory's `diagnostics` name it.
pub fn scan(folder: impl AsRef<Path>, options: &ScanOptions) -> Result<Inventory> {
    let source = Source::open(folder.as_ref(), options.revision.as_deref())?;
    let inventory = source.inventory(&model::ScanOptions {
        dependencies: !options.no_dependencies,
        expand_cases: options.expand_cases,
        globs: options.globs.clone(),
        only_files: None,
        discovery: Policy::of(&source.snapshot)?.discovery(),
    });
    let json = serde_json::to_string(&wire::inventory::Document::of(&inventory));
    Inventory::from_json(json.expect("an inventory is always JSON"))
}

/// Matches the tests of two inventories and says what happened to each.
///
/// ```
/// # let project = tempfile::tempdir()?;
/// # let folder = project.path();
/// # std::fs::write(folder.join("package.json"), r#"{ "devDependencies": { "jest": "29" } }"#)?;
/// # let options = testdelta::ScanOptions::default();
/// std::fs::write(folder.join("cart.test.js"), "test('adds', () => { expect(add(2)).toBe(2) })")?;
/// let base = testdelta::scan(folder, &options)?;
/// std::fs::write(folder.join("cart.test.js"), "test('sums', () => { expect(add(2)).toBe(2) })")?;
/// let head = testdelta::scan(folder, &options)?;
///
/// let diff = testdelta::diff_inventories(&base, &head)?;
/// let change = diff.changes().next().unwrap();
/// assert!(change.kinds.contains(&testdelta::Kind::Renamed));
/// assert_eq!(change.before.unwrap().title(), "adds");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// When each inventory has a single framework and the two differ.
pub fn diff_inventories<'a>(base: &'a Inventory, head: &'a Inventory) -> Result<Diff<'a>> {
    Ok(Diff { inner: diff::diff_saved(&base.0, &head.0)?, sides: [&base.0, &head.0] })
}

/// A line of counts, the warnings, and a table of the changes. Titles and paths stay text.
///
/// ```
/// # let project = tempfile::tempdir()?;
/// let inventory = testdelta::scan(project.path(), &testdelta::ScanOptions::default())?;
/// let diff = testdelta::diff_inventories(&inventory, &inventory)?;
/// assert_eq!(
///     testdelta::format_diff_markdown(&diff),
///     "Test inventory diff: 0 added, 0 removed, 0 changed, 0 unchanged.\n"
/// );
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn format_diff_markdown(diff: &Diff<'_>) -> String {
    render::diff_markdown(&diff.inner)
}

/// The tests of one revision, as `schema/inventory-v1.json` describes them.
#[derive(Debug)]
pub struct Inventory(SavedInventory);

impl Inventory {
    /// Reads a file that `testdelta scan --format json` or test-inventory wrote.
    ///
    /// # Errors
    ///
    /// When it cannot be read or is not a whole version 1 inventory.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        SavedInventory::read(path.as_ref()).map(Self)
    }

    /// As [`Inventory::read`], from text.
    pub fn from_json(json: String) -> Result<Self> {
        SavedInventory::parse(json, "the text").map(Self)
    }

    /// The whole inventory, ready to be saved.
    pub fn json(&self) -> &str {
        &self.0.json
    }

    /// By file, then in the order of declaration.
    pub fn tests(&self) -> impl ExactSizeIterator<Item = Test<'_>> {
        self.0.tests.iter().map(Test)
    }
}

/// One test of an [`Inventory`].
#[derive(Debug, Clone, Copy)]
pub struct Test<'a>(&'a SavedTest);

impl<'a> Test<'a> {
    /// `file > suite > … > title`.
    pub fn name(self) -> String {
        self.0.name()
    }

    /// From the repository root.
    pub fn file(self) -> &'a str {
        self.0.path()
    }

    /// Counted from 1.
    pub fn line(self) -> u32 {
        self.0.line()
    }

    /// Without its suites.
    pub fn title(self) -> &'a str {
        self.0.title()
    }

    /// With what its suites and file pass down.
    pub fn state(self) -> State {
        self.0.standing().0
    }

    /// Its whole record, for every other key.
    pub fn json(self) -> &'a str {
        self.0.json()
    }
}

/// What happened to the tests between two inventories.
#[derive(Debug)]
pub struct Diff<'a> {
    inner: model::Diff<'a, SavedTest>,
    sides: [&'a SavedInventory; 2],
}

/// What happened to one test.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Change<'a> {
    /// Never empty.
    pub kinds: Vec<Kind>,
    /// `None` for an addition.
    pub before: Option<Test<'a>>,
    /// `None` for a removal.
    pub after: Option<Test<'a>>,
}

impl<'a> Diff<'a> {
    /// Sorted by file, full name and id.
    pub fn changes(&self) -> impl ExactSizeIterator<Item = Change<'a>> {
        self.inner.changes.iter().map(|change| Change {
            kinds: change.kinds().iter().collect(),
            before: change.before().map(Test),
            after: change.after().map(Test),
        })
    }

    /// The tests that only one side lists, in a file that the other side could not read.
    pub fn unknown(&self) -> impl Iterator<Item = Test<'a>> {
        self.inner.unknown.before.iter().chain(&self.inner.unknown.after).map(|test| Test(test))
    }

    /// Why the diff may be incomplete, a sentence or two each.
    pub fn warnings(&self) -> &[String] {
        &self.inner.warnings
    }

    /// Writes the whole diff, as `schema/diff-v1.json` describes it.
    pub fn write_json(&self, out: &mut dyn Write, pretty: bool) -> io::Result<()> {
        let sides = self.sides.map(|side| (&side.tool, side.framework.as_deref()));
        wire::write_json(out, &wire::diff::Document::new(&self.inner, sides, |test| Verbatim::of(test, pretty)), pretty)
    }
}
