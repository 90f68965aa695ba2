//! Command-line arguments that make a runner run some of its tests.

use std::collections::BTreeSet;

use crate::lang::js::JsProject;
use crate::lang::js::collect::collect;
use crate::model::{FilePath, Test};

/// A longer pattern is left out, so that the line fits any shell. The files then run whole.
const MAX_PATTERN_BYTES: usize = 6_000;
/// Matches nothing. It opens and closes each pattern, so that a shell that leaves the quotes in, as
/// `$(…)` does, spoils no title.
const NOTHING: &str = ".^";

pub fn runner_arguments(project: &JsProject<'_>, runner: &str, tests: &[&Test]) -> Vec<String> {
    let files: BTreeSet<&FilePath> = tests.iter().map(|test| &test.file).collect();
    let paths = files
        .iter()
        .map(|path| if path.starts_with('-') || runner == "bun" { format!("./{path}") } else { path.to_string() });
    let by_name = |flag: &str, end: &str| {
        let pattern = pattern(tests, end).filter(|_| count_in(project, &files) > tests.len());
        pattern.into_iter().flat_map(|pattern| [flag.to_owned(), pattern]).collect::<Vec<_>>().into_iter()
    };
    match runner {
        "vitest" => by_name("-t", "$").chain(paths).collect(),
        "jest" => by_name("-t", "$").chain(["--runTestsByPath".into()]).chain(paths).collect(),
        // Its paths are patterns too, and tags follow a title.
        "playwright" => by_name("--grep", "").chain(files.iter().map(|path| loosely(path, "/_"))).collect(),
        "mocha" => by_name("--grep", "$").chain(paths).collect(),
        "cypress" => vec!["--spec".into(), paths.collect::<Vec<_>>().join(",")],
        "webdriverio" => paths.flat_map(|path| ["--spec".into(), path]).collect(),
        _ => paths.collect(),
    }
}

fn count_in(project: &JsProject<'_>, files: &BTreeSet<&FilePath>) -> usize {
    let files = files.iter().filter_map(|path| project.modules.sources.snapshot.file(path));
    files.map(|file| collect(project, file, &file.path).tests.len()).sum()
}

/// A title of `test` or of its suites, up to the first part that is filled in at run time.
pub fn fixed_start<'t>(test: &Test, title: &'t str) -> &'t str {
    let end = if test.cases.is_parameterized { title.find(['%', '$']) } else { title.find("${") };
    &title[..end.unwrap_or(title.len())]
}

/// A regular expression for the tests' names, unless one of them has no fixed part.
fn pattern(tests: &[&Test], end: &str) -> Option<String> {
    let name = |test: &&Test| {
        let fixed = |title: &str| fixed_start(test, title).lines().next().unwrap_or_default().trim().to_owned();
        let (title, suite) = (fixed(&test.title), test.suite_path.last().map(|suite| fixed(suite)));
        match suite {
            _ if title == test.title && !title.is_empty() => Some(loosely(&title, "") + end),
            _ if !title.is_empty() => Some(loosely(&title, "")),
            suite => suite.filter(|suite| !suite.is_empty()).map(|suite| loosely(&suite, "")),
        }
    };
    let names: BTreeSet<String> = tests.iter().map(name).collect::<Option<_>>()?;
    let pattern =
        [NOTHING].into_iter().chain(names.iter().map(String::as_str)).chain([NOTHING]).collect::<Vec<_>>().join("|");
    (pattern.len() <= MAX_PATTERN_BYTES).then_some(pattern)
}

/// A regular expression for `text`, with a `.` for each UTF-16 unit that a shell or a pattern might read.
fn loosely(text: &str, kept: &str) -> String {
    let mut pattern = String::with_capacity(text.len());
    for c in text.chars() {
        match c.is_alphanumeric() || kept.contains(c) {
            true => pattern.push(c),
            false => pattern.extend(std::iter::repeat_n('.', c.len_utf16())),
        }
    }
    pattern
}
