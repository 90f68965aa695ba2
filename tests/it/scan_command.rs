//! The flags and formats of `testdelta scan`.

use serde_json::{Value, json};

use crate::support::{Repo, names, stderr, stdout};

fn shop() -> Repo {
    Repo::with(&[
        ("package.json", r#"{ "devDependencies": { "@playwright/test": "1" } }"#),
        ("src/price.ts", "export const price = () => 3"),
        ("e2e/helpers.ts", "import { expect } from '@playwright/test'\nexport const check = (n) => expect(n).toBe(3)"),
        (
            "e2e/cart.spec.ts",
            "import { test, expect } from '@playwright/test'
            import { price } from '../src/price'
            import { check } from './helpers'
            test.describe('Cart', () => {
              test('adds @smoke', () => { check(price()) })
              test('pays', () => { test.skip(isCi, 'no card'); expect(pay()).toBe(1) })
              test.fixme('refunds', () => {})
            })",
        ),
        (
            "e2e/home.spec.ts",
            "import { test } from '@playwright/test'\ntest.only('opens \\u001b[2J', () => { open() })",
        ),
    ])
}

fn titles(repo: &Repo, flags: &[&str]) -> Vec<String> {
    let title = |name: &String| name.rsplit(" > ").next().unwrap().split(' ').next().unwrap().to_owned();
    names(&repo.json(&[&["scan"], flags].concat())).iter().map(title).collect()
}

#[test]
fn each_filter_narrows_the_tests() {
    let repo = shop();
    let cases: [(&[&str], &[&str]); 13] = [
        (&["--state", "skip", "--state", "fixme"], &["pays", "refunds"]),
        (&["--tag", "smoke"], &["adds"]),
        (&["--grep", "^cart > (ADDS|pays)", "--state", "skip"], &["pays"]),
        (&["--only"], &["opens"]),
        (&["--without-reason"], &["refunds"]),
        (&["--without-assertions"], &["opens"]),
        (&["--framework", "jest"], &[]),
        (&["--related", "src/price.ts", "--state", "active"], &["adds"]),
        (&["**/home.*"], &["opens"]),
        (&["./e2e/home.spec.ts"], &["opens"]),
        (&["--repo", "e2e", "home.spec.ts"], &["opens"]),
        (&["--repo", "e2e", "e2e/home.spec.ts"], &["opens"]),
        (&["--ignore", "e2e/cart.*"], &["opens"]),
    ];
    cases.into_iter().for_each(|(flags, expected)| assert_eq!(titles(&repo, flags), expected, "{flags:?}"));
    let summary = &repo.json(&["scan", "--only"])["summary"];
    assert_eq!([&summary["testCount"], &summary["fileCount"], &summary["suiteCount"]], [1, 1, 0]);
}

#[test]
fn json_lines_put_the_type_first_and_take_fields() {
    let text = stdout(&shop().run(&["scan", "--format", "jsonl", "--fields", "reason,title", "--state", "skip"]));
    assert!(text.lines().all(|line| line.starts_with(r#"{"type":""#)), "{text}");
    let lines: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        lines.iter().map(|line| &line["type"]).collect::<Vec<_>>(),
        ["inventory", "file", "suite", "test", "summary"]
    );
    assert_eq!(
        lines[3],
        json!({ "type": "test", "id": lines[3]["id"].as_str().unwrap(), "title": "pays", "reason": "no card" })
    );
}

#[test]
fn the_terminal_summary_counts_helpers_and_keeps_titles_as_text() {
    assert_eq!(
        stdout(&shop().run(&["scan"])),
        r"4 tests in 2 files (playwright)

Focused (1)
  e2e/home.spec.ts:2  opens \u{1b}[2J

Skipped (2)
  e2e/cart.spec.ts:6  Cart > pays  (when isCi: no card)
  e2e/cart.spec.ts:7  Cart > refunds

Without assertions (1)
  e2e/home.spec.ts:2  opens \u{1b}[2J
"
    );
}

#[test]
fn explain_says_why_a_file_is_in_or_out() {
    let repo = shop();
    let explained = |file| stdout(&repo.run(&["scan", "--explain", file]));
    assert!(explained("e2e/cart.spec.ts").contains("Collected by playwright: "));
    assert!(explained("e2e/helpers.ts").contains("Not collected: "));
    repo.write(".testdelta/config.toml", "ignore = ['e2e/cart.*']");
    assert!(explained("e2e/cart.spec.ts").contains("Not collected: `e2e/cart.*` is among the paths to ignore"));
}

#[test]
fn the_output_file_sets_the_format() {
    let repo = shop();
    assert_eq!(stdout(&repo.run(&["scan", "--output", "all.json"])), "");
    let saved: Value = serde_json::from_slice(&std::fs::read(repo.path().join("all.json")).unwrap()).unwrap();
    assert_eq!(names(&saved).len(), 4);
}

#[test]
fn a_wrong_flag_says_what_is_right() {
    let repo = shop();
    let cases = [
        (["--fields", "name"], "fullName"),
        (["--state", "off"], "expectedToFail"),
        (["--grep", "("], "unclosed group"),
        (["--explain", "missing.ts"], "is not a file of this revision"),
        (["--output", "no/such/folder.json"], "Choose a file in a folder that exists"),
    ];
    for (flags, expected) in cases {
        let output = repo.run(&[&["scan"], &flags[..]].concat());
        assert!(output.status.code() == Some(2) && stderr(&output).contains(expected), "{}", stderr(&output));
    }
}

#[test]
fn ids_follow_the_published_recipe_and_point_at_what_is_around() {
    let text = "import { describe, it } from 'node:test'
        describe('price alerts', () => { it('notifies when the price crosses above the alert', () => {}) })
        describe('price alerts', () => { it('rings', (t) => { t.test('twice', () => {}) }) })";
    let inventory = Repo::with(&[("tests/alerts.spec.ts", text)]).json(&["scan", "tests"]);
    let (tests, suites) = (&inventory["tests"], &inventory["suites"]);
    assert_eq!(tests[0]["id"], "006bcf2289191aef");
    assert_eq!([0, 1, 2].map(|at| &tests[at]["suiteId"]), [0, 1, 1].map(|at| &suites[at]["id"]));
    assert_eq!([&tests[1]["parentTestId"], &tests[2]["parentTestId"]], [&Value::Null, &tests[1]["id"]]);
}
