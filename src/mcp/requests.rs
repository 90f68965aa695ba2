//! Each tool's arguments, and the library call that they make.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::answers;
use crate::compare::{self, Revisions, Sides};
use crate::config::Policy;
use crate::error::{Error, Result};
use crate::model::{ScanOptions, State};
use crate::scan::{Filter, Source};
use crate::snapshot::Repository;
use crate::{affected, history, links, rules};

#[derive(Deserialize, JsonSchema)]
struct Range {
    /// A revision, `A..B` or `A...B`. Default: the merge base with the default branch. `HEAD` gives the uncommitted work.
    base: Option<String>,
    /// A revision. Default: the work tree, untracked files included.
    head: Option<String>,
    /// Take the index as the head.
    #[serde(default)]
    staged: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Page {
    /// Where to go on from: the `nextOffset` of an answer that was cut.
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Compare {
    #[serde(flatten)]
    range: Range,
    /// Read only the changed test files and those whose helpers changed. Much quicker.
    #[serde(default)]
    changed_only: bool,
    #[serde(flatten)]
    page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scan {
    /// A revision. Default: the work tree.
    rev: Option<String>,
    /// Only the tests in files that this glob or folder covers, from the repository root.
    path: Option<String>,
    /// Only the tests in this state: active, skip, fixme, todo, expectedToFail or notLoaded.
    state: Option<String>,
    /// Only the tests whose suites and title match this regular expression, in any case.
    grep: Option<String>,
    #[serde(flatten)]
    page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Affected {
    #[serde(flatten)]
    range: Range,
    /// Give each test's chain to the changed code.
    #[serde(default)]
    why: bool,
    #[serde(flatten)]
    page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Log {
    /// A present or former name, `file > suite > title`.
    name: String,
    #[serde(flatten)]
    page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Link {
    /// The former test: `file > suite > title`, or its id.
    old: String,
    /// The test that it became.
    into: String,
    /// Why they are one test. The reviewer sees it.
    reason: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Links {
    #[serde(flatten)]
    page: Page,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unlink {
    /// The link's id, from `links`.
    id: String,
}

impl Range {
    fn sides(self, folder: &Path) -> Result<Sides> {
        Revisions { base: self.base, head: self.head, staged: self.staged }.resolve(&Repository::discover(folder)?)
    }
}

impl Compare {
    pub fn run(self, folder: &Path) -> Result<Value> {
        let options = compare::Options { changed_only: self.changed_only, ..Default::default() };
        Ok(answers::report(&compare::report(&self.range.sides(folder)?, &options)?, self.page.offset))
    }
}

impl Scan {
    pub fn run(self, folder: &Path) -> Result<Value> {
        let state = |name: &str| {
            let unknown = || Error::Invalid(rules::unknown("state", name, State::ALL.into_iter().map(State::name)));
            State::ALL.into_iter().find(|state| state.name() == name).ok_or_else(unknown)
        };
        let pattern = self.grep.map(|grep| regex::RegexBuilder::new(&grep).case_insensitive(true).build());
        let filter = Filter {
            states: Vec::from_iter(self.state.as_deref().map(state).transpose()?),
            pattern: pattern.transpose().map_err(|error| Error::Invalid(error.to_string()))?,
            ..Filter::default()
        };
        let source = Source::open(folder, self.rev.as_deref())?;
        let files = source.snapshot.files().iter().map(|file| &file.path);
        let options = ScanOptions {
            dependencies: false,
            only_files: self
                .path
                .map(|glob| files.filter(|path| crate::paths::glob_covers(&glob, path)).cloned().collect()),
            discovery: Policy::of(&source.snapshot)?.discovery(),
            ..ScanOptions::default()
        };
        Ok(source.scan(&options, |scan| {
            let mut inventory = scan.inventory();
            filter.apply(scan, &mut inventory);
            answers::inventory(&inventory, self.page.offset)
        }))
    }
}

impl Affected {
    pub fn run(self, folder: &Path) -> Result<Value> {
        let options = affected::AffectedOptions { why: self.why, ..Default::default() };
        Ok(answers::affected(&affected::affected(&self.range.sides(folder)?, &options)?, self.page.offset))
    }
}

impl Log {
    pub fn run(self, folder: &Path) -> Result<Value> {
        Ok(answers::events(&history::log(folder, "HEAD", &self.name)?, self.page.offset))
    }
}

impl Link {
    pub fn run(self, folder: &Path) -> Result<Value> {
        Ok(answers::link(&links::link(folder, &self.old, &self.into, &self.reason)?))
    }
}

impl Links {
    pub fn run(self, folder: &Path) -> Result<Value> {
        Ok(answers::links(&links::list(folder)?, self.page.offset))
    }
}

impl Unlink {
    pub fn run(self, folder: &Path) -> Result<Value> {
        Ok(answers::link(&links::unlink(folder, &self.id)?))
    }
}
