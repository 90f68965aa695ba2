//! Growth and bulk, on generated projects.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::baselines::baseline;
use crate::git;
use crate::measure::{Bench, Cost, Job, Target, output, print_row, testdelta};
use crate::repository::PLAIN_SCAN;

const INPUT: &str = "generated";
const COMPARE: [&str; 5] = ["compare", "--base", "HEAD~", "--head", "HEAD"];
const NOUNS: [&str; 8] = ["order", "invoice", "basket", "refund", "coupon", "parcel", "ledger", "receipt"];

#[derive(Clone, Copy)]
struct Shape {
    files: usize,
    tests_in_file: usize,
    /// The second commit renames and edits one test in this many.
    edit_every: usize,
}

fn title(n: usize, is_edited: bool) -> String {
    format!("{} the {} of customer {n}", if is_edited { "works out" } else { "totals" }, NOUNS[n % NOUNS.len()])
}

fn test(n: usize, is_edited: bool) -> String {
    let (title, noun, extra) =
        (title(n, is_edited), NOUNS[n % NOUNS.len()], if is_edited { "  item.refresh()\n" } else { "" });
    format!(
        "it('{title}', () => {{\n  const item = open('{noun}-{n}')\n  item.add({n}, 'unit')\n{extra}  expect(item.total()).toBe({})\n}})\n",
        n * 3
    )
}

fn project(bench: &Bench<'_>, shape: Shape) -> Result<PathBuf> {
    let folder = bench.scratch(&format!("{}x{}-{}", shape.files, shape.tests_in_file, shape.edit_every));
    for is_head in [false, true].into_iter().take(if folder.exists() { 0 } else { 2 }) {
        let file = |index: usize| {
            let numbers = index * shape.tests_in_file..(index + 1) * shape.tests_in_file;
            (format!("f{index}.test.js"), numbers.map(|n| test(n, is_head && n % shape.edit_every == 0)).collect())
        };
        let manifest = ("package.json".to_owned(), r#"{ "devDependencies": { "vitest": "4" } }"#.to_owned());
        git::commit(&folder, (0..shape.files).map(file).chain([manifest]))?;
    }
    Ok(folder)
}

fn save_scan(folder: &Path, revision: &str, file: &str) -> Result<String> {
    output(testdelta(folder, &["scan", "--rev", revision, "--no-dependencies", "--format", "json", "--output", file]))
}

pub fn measure(bench: &Bench<'_>) -> Result<()> {
    let shape = |files, tests_in_file, edit_every| Shape { files, tests_in_file, edit_every };
    for (work, small, large) in [
        ("`compare` of 10,000 files / of 1,000", shape(1_000, 10, 1_000), shape(10_000, 10, 1_000)),
        ("`compare` of 20,000 tests in one file / of 2,000", shape(1, 2_000, 1_000), shape(1, 20_000, 1_000)),
        ("`compare` of 20,000 renames with edits / of 2,000", shape(20, 100, 1), shape(200, 100, 1)),
    ] {
        if bench.wants(work) {
            bench.race(
                INPUT,
                work,
                Target::Scales(12.0),
                testdelta(&project(bench, large)?, &COMPARE),
                testdelta(&project(bench, small)?, &COMPARE),
            )?;
        }
    }

    let work = "20,000 renames with edits / `scan` of both sides";
    if bench.wants(work) {
        let folder = project(bench, shape(200, 100, 1))?;
        let jobs = [&COMPARE[..], &["scan", "--rev", "HEAD~"], &["scan", "--rev", "HEAD"]]
            .map(|args| Job::from(testdelta(&folder, args)));
        let [compare, base, head] = bench.costs(jobs, bench.options.runs)?;
        print_row(INPUT, work, Target::Within(3.0), compare, Cost { seconds: base.seconds + head.seconds, ..head });
    }

    let work = "`diff` of 100,000 tests / serde_json validating both";
    if bench.wants(work) {
        let folder = project(bench, shape(10_000, 10, 1_000))?;
        save_scan(&folder, "HEAD~", "base.json")?;
        save_scan(&folder, "HEAD", "head.json")?;
        let validate = baseline(&folder, &["json", "base.json", "head.json"])?;
        bench.race(
            INPUT,
            work,
            Target::Within(4.0),
            testdelta(&folder, &["diff", "base.json", "head.json"]),
            validate,
        )?;
    }
    results(bench, shape(20, 100, 1))
}

/// 100,000 results, as if each of 2,000 tests ran 50 times. The scan that `results` starts with is taken off.
fn results(bench: &Bench<'_>, shape: Shape) -> Result<()> {
    let work = "joining 100,000 results / parsing their XML";
    if !bench.wants(work) {
        return Ok(());
    }
    let folder = project(bench, shape)?;
    let mut xml = String::from("<testsuites name=\"vitest tests\">\n");
    for file in (0..shape.files).cycle().take(100_000 / shape.tests_in_file) {
        writeln!(xml, "<testsuite name=\"f{file}.test.js\">")?;
        for n in file * shape.tests_in_file..(file + 1) * shape.tests_in_file {
            writeln!(
                xml,
                "<testcase classname=\"f{file}.test.js\" name=\"{}\" time=\"0.001\">\n</testcase>",
                title(n, true)
            )?;
        }
        xml.push_str("</testsuite>\n");
    }
    std::fs::write(folder.join("results.xml"), xml + "</testsuites>\n")?;
    let jobs = [
        testdelta(&folder, &["results", "results.xml"]),
        testdelta(&folder, &PLAIN_SCAN[..4]),
        baseline(&folder, &["xml", "results.xml"])?,
    ];
    let [whole, scan, parse] = bench.costs(jobs.map(Job::from), bench.options.runs)?;
    print_row(INPUT, work, Target::Within(3.0), Cost { seconds: whole.seconds - scan.seconds, ..whole }, parse);
    Ok(())
}
