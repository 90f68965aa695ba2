//! The tests that a change reaches, as a table and as a command line.

use std::borrow::Cow;
use std::io::{self, Write};

use super::escape::{SHOWN_CHARS, cut, line};
use crate::model::{Affected, AffectedTest, Cause, counted, number};

const SHOWN_PLACES: usize = 20;
/// A name that no test and no file has.
const NO_TEST: &str = "testdelta_selected_no_test";

fn shown(text: &str) -> String {
    line(&cut(text, SHOWN_CHARS))
}

pub fn table(out: &mut dyn Write, affected: &Affected) -> io::Result<()> {
    writeln!(out, "{} of {} affected", number(affected.tests.len()), counted(affected.total, "test"))?;
    for file in affected.tests.chunk_by(|a, b| a.test.file == b.test.file) {
        writeln!(out, "\n{}", shown(&file[0].test.file))?;
        file.iter().try_for_each(|found| row(out, found))?;
    }
    if !affected.unfollowed.is_empty() {
        writeln!(out, "\nCould not be followed, so more tests may be listed than the change reaches:")?;
    }
    for place in affected.unfollowed.iter().take(SHOWN_PLACES) {
        writeln!(out, "  {}:{}  {}", shown(&place.file), place.line, shown(&place.reason))?;
    }
    if let Some(more @ 1..) = affected.unfollowed.len().checked_sub(SHOWN_PLACES) {
        writeln!(out, "  and {} more, which --format json lists", number(more))?;
    }
    for error in &affected.unreadable {
        writeln!(out, "\nTests of {} may be missing: {}", shown(&error.file), shown(&error.message))?;
    }
    Ok(())
}

fn row(out: &mut dyn Write, AffectedTest { test, cause, chain }: &AffectedTest) -> io::Result<()> {
    let cause = match cause {
        Cause::Added => "added",
        Cause::Edited => "edited",
        Cause::ReachesChange => "reaches",
        Cause::SharesFile => "same file",
    };
    let name = test.shown_name();
    writeln!(out, "  {:>5}  {cause:<9}  {}", test.span.line_start, shown(&name))?;
    let Some(chain) = chain else { return Ok(()) };
    let last = if chain.is_in_base { "  (no longer reached; lines are the base's)" } else { "  (changed)" };
    for (hop, nth) in chain.hops.iter().zip(1..) {
        let place = if hop.name.is_empty() {
            shown(&hop.file)
        } else {
            format!("{}:{}  {}", shown(&hop.file), hop.line, shown(&hop.name))
        };
        writeln!(out, "{:20}→ {place}{}", "", if nth == chain.hops.len() { last } else { "" })?;
    }
    Ok(())
}

/// One line for a POSIX shell or `xargs`. With no arguments a runner would run everything, so an
/// empty list becomes one that selects nothing.
pub fn command_line(runner: &str, arguments: &[String]) -> String {
    if !arguments.is_empty() {
        return arguments.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ");
    }
    match runner {
        "vitest" | "jest" => format!("--passWithNoTests {NO_TEST}"),
        "playwright" => format!("--pass-with-no-tests {NO_TEST}"),
        "mocha" => format!("--grep {NO_TEST}"),
        "node" => format!("--test-name-pattern={NO_TEST}"),
        "cypress" | "webdriverio" => format!("--spec {NO_TEST}"),
        "pytest" | "unittest" => format!("-k {NO_TEST}"),
        "go" => format!("-run {NO_TEST} ./..."),
        "deno" | "phpunit" | "pest" | "xctest" | "swift-testing" => format!("--filter {NO_TEST}"),
        _ => NO_TEST.to_owned(),
    }
}

fn quoted(word: &str) -> Cow<'_, str> {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-./:,@+=".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")).into() }
}
