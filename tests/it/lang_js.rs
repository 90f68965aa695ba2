//! What the cases in `fixtures/` cannot say of JavaScript: ids, hashes, expansion and diagnostics.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::support::{Repo, names, stdout};

const VITEST: (&str, &str) = ("package.json", r#"{ "devDependencies": { "vitest": "3" } }"#);

fn scan(files: &[(&str, &str)], flags: &[&str]) -> Value {
    let folder = Repo::plain_folder();
    files.iter().for_each(|(path, content)| folder.write(path, content));
    folder.json(&[&["scan", "--no-dependencies"], flags].concat())
}

fn body_hashes(source: &str) -> Vec<Value> {
    scan(&[VITEST, ("a.test.ts", source)], &[])["tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(|test| test["bodyHash"].clone())
        .collect()
}

#[test]
fn an_id_follows_the_published_recipe_and_ignores_tags() {
    let source = "import { test } from '@playwright/test'
        test.describe('price alerts @nightly', () => { test('notifies when the price crosses above the alert @smoke', () => {}) })";
    assert_eq!(scan(&[("tests/alerts.spec.ts", source)], &[])["tests"][0]["id"], "006bcf2289191aef");
}

#[test]
fn steps_and_annotations_are_recorded() {
    let source = "import { test } from '@playwright/test'
        test('buys', { annotation: { type: 'issue', description: '12' } }, async () => {
          await test.step('pays', async () => { await test.step.skip('tips', async () => {}) })
        })";
    let test = &scan(&[("a.spec.ts", source)], &[])["tests"][0];
    let steps: Vec<_> = test["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| json!([step["title"], step["depth"], step["isSkipped"]]))
        .collect();
    assert_eq!(steps, [json!(["pays", 0, false]), json!(["tips", 1, true])]);
    assert_eq!(test["annotations"], json!([{ "type": "issue", "description": "12", "lineStart": 2 }]));
}

#[test]
fn expanded_cases_have_the_titles_that_the_runner_prints() {
    let source = "test.each([[1, 'a'], [2.5, 'b']])('%# takes %i and %s, 100%%', () => {})
        test.each([{ user: { name: 'Ada' }, n: 1 }])('$user.name has $n', () => {})
        test.each`
          a | b
          ${1} | ${true}
        `('$a is $b', () => {})
        for (const [verb, code] of Object.entries({ get: 200, put: 201 })) test(`${verb} gives ${code}`, () => {})
        load().forEach((row) => test(`reads ${row}`, () => {}))";
    let jest = ("package.json", r#"{ "devDependencies": { "jest": "30" } }"#);
    let titles = [
        "0 takes 1 and a, 100%",
        "1 takes 2 and b, 100%",
        "Ada has 1",
        "1 is true",
        "get gives 200",
        "put gives 201",
        "reads ${row}",
    ];
    assert_eq!(
        names(&scan(&[jest, ("a.test.js", source)], &["--expand-cases"])),
        titles.map(|title| format!("a.test.js > {title}"))
    );
}

#[test]
fn configuration_that_cannot_be_known_falls_back_and_is_named() {
    let config = "export default { test: { include: await listFiles() } }";
    let inventory = scan(&[VITEST, ("vitest.config.js", config), ("a.test.js", "it('adds', () => {})")], &[]);
    assert_eq!(names(&inventory), ["a.test.js > adds"]);
    assert_eq!(inventory["diagnostics"][0]["code"], "unknown-config");
    assert_eq!(inventory["diagnostics"][0]["relativeFilePath"], "vitest.config.js");
}

#[test]
fn an_excluded_file_is_explained_by_the_line_that_excludes_it() {
    let config = "export default {\n  test: {\n    exclude: [\n      '**/drafts/**',\n    ],\n  },\n}";
    let repo = Repo::with(&[VITEST, ("vitest.config.js", config), ("drafts/a.test.js", "it('adds', () => {})")]);
    let answer = stdout(&repo.run(&["scan", "--explain", "drafts/a.test.js"]));
    assert!(answer.contains("**/drafts/**") && answer.contains("vitest.config.js:4"), "{answer}");
}

#[test]
fn bodies_that_mean_something_else_hash_differently() {
    let bodies = [
        "f((a + b) * c)",
        "f(a + b * c)",
        "f(a - (b - c))",
        "f(a - b - c)",
        "f(a?.b)",
        "f(a.b)",
        "f(a[b])",
        "f('a')",
        "f(a)",
        "f(a, b)",
        "f([a, b])",
        "f(a)(b)",
        "await f(a)",
        "return f(a)",
        "f(`a ${b}`)",
        "f(`a  ${b}`)",
        "f(a && (b || c))",
        "f((a && b) || c)",
        "f(1)",
        "f('1')",
    ];
    let hashes = body_hashes(&bodies.map(|body| format!("it('t', async () => {{ {body} }})\n")).concat());
    let distinct: std::collections::BTreeSet<_> = hashes.iter().map(Value::to_string).collect();
    assert_eq!(distinct.len(), bodies.len());
}

proptest! {
    #![proptest_config(Config { cases: 8, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn layout_between_tokens_never_changes_a_hash(gaps in prop::collection::vec(prop::sample::select(&[" ", "  ", "\t", "\n", "\r\n", " /* c */ ", " // c\n"][..]), 400)) {
        let tokens = "const { a , b = [ 1 , 2 ] } = load < Map < string , number > > ( 'x' ) ; if ( a && ! b ) { expect ( a . c ) . toBe ( - 1 ) ; } else { f ( ) ; }";
        let mut gaps = gaps.iter().cycle();
        let spaced = (0..12).map(|_| tokens.split(' ').flat_map(|token| [token, gaps.next().unwrap()]).collect::<String>());
        let source: String = spaced.chain([tokens.to_owned()]).map(|body| format!("it('t', () => {{ {body} }})\n")).collect();
        let hashes = body_hashes(&source);
        prop_assert_eq!(&hashes, &vec![hashes[12].clone(); 13]);
    }
}
