//! What `fuzz/` runs: each reader of outside input, and all that is done with what it read.
//!
//! An input is text in which a line `=== NAME` starts each part. In a project, `=== +PATH` is a file as the head has it,
//! `=== -PATH` one that the head deletes, and `=== PATH` one of the base.

use std::collections::BTreeMap;
use std::io::sink;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::affected::{AffectedOptions, affected};
use crate::compare::{self, Comparison, Sides};
use crate::model::{Message, Report, Version};
use crate::render::{self, MarkdownOptions, TerminalOptions};
use crate::snapshot::Snapshot;
use crate::wire::{self, ReportFile};
use crate::{Inventory, diff_inventories, format_diff_markdown, limits};

/// The part of a project that is a JUnit report of its head.
pub const RESULTS: &str = "junit.xml";

/// A test in each language, for configs to decide on.
const TESTS: &str = "
=== test/a.test.ts
import { sum } from '@/sum'; it('adds', () => { expect(sum(1)).toBe(1) })
=== a/a_test.go
package a; import \"testing\"; func TestAdds(t *testing.T) { t.Fail() }
=== tests/test_a.py
def test_adds(): assert total()
=== tests/ATest.php
<?php class ATest extends PHPUnit\\Framework\\TestCase { function testAdds() {} }
=== Tests/ATests/ATests.swift
@Test func adds() {}
=== src/lib.rs
#[test] fn adds() {}
";

/// Compares a project's two sides, and writes the answer in each format.
pub fn project(input: &[u8]) {
    let project = Project::of(input);
    project.compare(|Comparison { base, head, diff, report }| {
        render_each_way(&report);
        wire::write_json(&mut sink(), &wire::comparison::Comparison::of(diff, base, head, &report), false).unwrap();
        Inventory::from_json(saved(head)).expect("what we save opens again");
    });
    // The two share most of their work, so this one gets only a share of the inputs.
    if input.len().is_multiple_of(4) {
        let _ = affected(&project.sides, &AffectedOptions { why: true, arguments: true, ..AffectedOptions::default() });
    }
}

/// As `project`, for manifests, runner configs, the policy and the links alone.
pub fn configs(input: &[u8]) {
    project(&[TESTS.as_bytes(), input].concat());
}

/// Reads a project's JUnit report and joins it to the tests.
pub fn results(input: &[u8]) {
    let Project { sides, results, _folder } = Project::of(input);
    let Ok(results) = crate::results::Results::read(&results) else { return };
    let options = crate::model::ScanOptions { dependencies: false, ..Default::default() };
    let sources = crate::lang::Sources { snapshot: &sides.head, options: &options, outlines: &Default::default() };
    crate::workers::on_workers(|| {
        let scan = crate::scan::Scan::open(sources);
        let inventory = scan.inventory();
        let runs = results.join(&scan, &inventory.tests);
        render::results(&inventory, &runs);
        wire::write_json(&mut sink(), &wire::results::Results::of(&inventory, &runs), false).unwrap();
    });
}

/// Reads two inventories and writes their diff.
pub fn inventories(input: &[u8]) {
    let read = |(_, json): (_, &[u8])| Inventory::from_json(String::from_utf8_lossy(json).into_owned()).ok();
    let all: Vec<_> = parts(input).map_while(read).collect();
    let [base, head] = &all[..] else { return };
    if let Ok(diff) = diff_inventories(base, head) {
        format_diff_markdown(&diff);
        diff.write_json(&mut sink(), input.len().is_multiple_of(2)).unwrap();
    }
}

/// Reads the Action's report and renders it.
pub fn report(input: &[u8]) {
    if let Ok(file) = ReportFile::parse(input) {
        render_each_way(&file.into_report());
    }
}

/// The inputs that a project gives for `inventories` and for `report`.
pub fn written_for(input: &[u8]) -> Option<(String, String)> {
    Project::of(input).compare(|Comparison { base, head, report, .. }| {
        let inventories = format!("\n=== base\n{}\n=== head\n{}", saved(base), saved(head));
        (inventories, serde_json::to_string(&ReportFile::new(&report, Some(1))).unwrap())
    })
}

fn saved(inventory: &crate::model::Inventory) -> String {
    serde_json::to_string(&wire::inventory::Document::of(inventory)).unwrap()
}

fn render_each_way(report: &Report) {
    let repository_url = Some("https://example.com/acme/shop");
    let options = MarkdownOptions { max_bytes: limits::COMMENT_BYTES, repository_url, ..MarkdownOptions::default() };
    render::markdown(report, options);
    render::html(report, options);
    render::terminal(report, TerminalOptions { colour: true, all: false });
    render::sarif(report);
}

fn parts(input: &[u8]) -> impl Iterator<Item = (&str, &[u8])> {
    const MARK: &[u8] = b"\n=== ";
    let starts: Vec<_> = memchr::memmem::find_iter(input, MARK).chain([input.len()]).collect();
    (1..starts.len()).filter_map(move |at| {
        let part = &input[starts[at - 1] + MARK.len()..starts[at]];
        let (name, rest) = part.split_at(memchr::memchr(b'\n', part).unwrap_or(part.len()));
        Some((str::from_utf8(name).ok()?, rest.get(1..).unwrap_or_default()))
    })
}

struct Project {
    sides: Sides,
    results: Vec<PathBuf>,
    _folder: TempDir,
}

impl Project {
    fn of(input: &[u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (mut base, mut head, mut results) = (BTreeMap::new(), BTreeMap::new(), vec![]);
        for (at, (name, content)) in parts(input).enumerate() {
            let path = name.trim_start_matches(['+', '-']);
            // No git tree has such a path.
            if path.split('/').any(|part| matches!(part, "" | "." | "..") || part.contains('\0')) {
                continue;
            }
            let file = folder.path().join(at.to_string());
            std::fs::write(&file, content).unwrap();
            match name.as_bytes()[0] {
                _ if name == RESULTS => results.push(file),
                b'-' => drop(head.remove(path)),
                b'+' => drop(head.insert(path, file)),
                _ => drop((base.insert(path, file.clone()), head.insert(path, file))),
            }
        }
        let version = || Version { commit: Some("a".repeat(40)), label: Message::default() };
        let (base, head) = (Snapshot::of_files(&base), Snapshot::of_files(&head));
        Self { sides: Sides { base, head, base_version: version(), head_version: version() }, results, _folder: folder }
    }

    /// `None` when the policy is broken on both sides.
    fn compare<T: Send>(&self, finish: impl FnOnce(Comparison<'_>) -> T + Send) -> Option<T> {
        compare::with(&self.sides, &compare::Options { dependencies: true, ..Default::default() }, finish).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_input_reaches_the_rules_and_seeds_the_other_targets() {
        let input = format!("{TESTS}=== +tests/test_a.py\ndef test_adds(): pass\n=== junit.xml\n<testsuite/>");
        let (two_inventories, one_report) = written_for(input.as_bytes()).unwrap();
        assert!(one_report.contains("assertions-gone"), "{one_report}");
        assert_eq!(parts(two_inventories.as_bytes()).map(|(name, _)| name).collect::<Vec<_>>(), ["base", "head"]);
        [configs, results].iter().for_each(|target| target(input.as_bytes()));
        inventories(two_inventories.as_bytes());
        report(one_report.as_bytes());
    }
}
