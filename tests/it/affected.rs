//! `testdelta affected`, beyond which tests it selects: that is in `fixtures/affected`.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::{Repo, names, stderr, stdout};

const VITEST: (&str, &str) = ("package.json", r#"{ "devDependencies": { "vitest": "3" } }"#);
const MONEY: &str = "const RATE = 0.2\nexport const tax = (net) => net * RATE\nexport const fee = () => 1\n";
const TESTS: &str = "import { fee, tax } from './money'\nit('taxes', () => tax(1))\nit('charges', () => fee())\n";

/// The work tree has another `RATE` than the commit.
fn with_new_rate(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::with(&[&[VITEST, ("money.ts", MONEY), ("money.test.ts", TESTS)], files].concat());
    repo.write("money.ts", MONEY.replace("0.2", "0.3"));
    repo
}

fn arguments(repo: &Repo, flags: &[&str]) -> String {
    let output = repo.run(&[&["affected", "--format", "args"], flags].concat());
    assert!(output.status.success(), "{}", stderr(&output));
    stdout(&output).trim_end().to_owned()
}

fn refusal(repo: &Repo, flags: &[&str]) -> String {
    let output = repo.run(&[&["affected", "--format", "args"], flags].concat());
    assert_eq!((output.status.code(), &*stdout(&output)), (Some(2), ""));
    stderr(&output)
}

fn records(repo: &Repo) -> Vec<Value> {
    repo.json(&["scan"])["tests"].as_array().unwrap().clone()
}

#[test]
fn why_shows_the_chain_to_the_changed_declaration() {
    let output = with_new_rate(&[]).run(&["affected", "--why"]);
    let expected = "\
1 of 2 tests affected

money.test.ts
      2  reaches    taxes
                    → money.test.ts:2  it(taxes)
                    → money.ts:2  tax
                    → money.ts:1  RATE  (changed)
";
    assert_eq!(stdout(&output), expected);
}

#[test]
fn why_names_code_that_is_no_longer_reached() {
    let repo = Repo::with(&[VITEST, ("money.ts", &format!("{MONEY}warm()\n")), ("money.test.ts", TESTS)]);
    repo.write("money.ts", MONEY);
    let why = &repo.json(&["affected", "--why"])["tests"][0]["why"];
    let last = json!({ "relativeFilePath": "money.ts", "lineStart": 4, "what": "a statement that runs on import" });
    assert_eq!(*why, json!({ "side": "base", "chain": [last] }));
}

#[test]
fn what_cannot_be_followed_is_named() {
    let tests = "import * as money from './money'\nimport './dist/x'\nit('loads', () => use(money, import(name)))\n";
    let repo = with_new_rate(&[("wide.test.ts", tests)]);
    let answer = repo.json(&["affected"]);
    let places: Vec<_> = answer["unfollowed"].as_array().unwrap().iter().map(|it| it["what"].clone()).collect();
    assert_eq!(places, ["`./dist/x`, which is not in git", "a computed import", "a namespace that is used as a whole"]);
    assert_eq!(answer["tests"][1]["hasUnfollowedDependencies"], true);
    assert!(stdout(&repo.run(&["affected"])).contains("wide.test.ts:3  a computed import"));
}

#[test]
fn a_record_lists_the_files_behind_its_hash() {
    let repo = with_new_rate(&[("unused.ts", MONEY)]);
    assert_eq!(records(&repo)[0]["dependencies"], json!(["money.test.ts", "money.ts", "package.json"]));
    assert_eq!(repo.json(&["scan", "--no-dependencies"])["tests"][0].get("dependencyHash"), None);
}

#[test]
fn arguments_select_by_name_only_when_a_file_is_partly_affected() {
    let repo = with_new_rate(&[]);
    assert_eq!(arguments(&repo, &[]), "-t '.^|taxes$|.^' money.test.ts");
    assert_eq!(arguments(&repo, &["--whole-files"]), "money.test.ts");
}

#[test]
fn an_empty_selection_runs_nothing() {
    let repo = Repo::with(&[VITEST, ("money.ts", MONEY), ("money.test.ts", TESTS)]);
    assert_eq!(arguments(&repo, &[]), "--passWithNoTests testdelta_selected_no_test");
}

#[cfg(unix)]
#[test]
fn titles_and_paths_stay_text_in_a_shell() {
    let repo = with_new_rate(&[]);
    repo.write("-it's $(echo a).test.ts", "it('`echo b`; \"c\"', () => {})\n");
    let script = format!("printf '%s\\n' {}", arguments(&repo, &[]));
    let words = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
    assert_eq!(stdout(&words), "-t\n.^|.echo.b....c.$|taxes$|.^\n./-it's $(echo a).test.ts\nmoney.test.ts\n");
}

#[test]
fn arguments_are_for_one_runner_in_one_folder() {
    let repo = with_new_rate(&[("web/package.json", r#"{ "devDependencies": { "jest": "29" }, "jest": {} }"#)]);
    repo.write("web/page.test.js", "import { it } from '@jest/globals'\nit('opens', () => {})\n");
    assert!(refusal(&repo, &[]).contains("several runners: jest, vitest"));
    assert_eq!(arguments(&repo, &["--runner", "jest"]), "--runTestsByPath web/page.test.js");
    assert_eq!(arguments(&repo, &["--within", "web"]), "--runTestsByPath ./page.test.js");
    assert!(refusal(&repo, &["--runner", "jets"]).contains("no test here is run by `jets`"));
    assert!(refusal(&repo, &["--within", "app"]).contains("no folder `app`"));
}

#[test]
fn a_broken_test_file_never_looks_unaffected() {
    let repo = with_new_rate(&[]);
    repo.write("money.test.ts", "it('taxes', () => {{{\n");
    assert!(refusal(&repo, &[]).contains("the tests of money.test.ts are not known"));
    assert_eq!(repo.json(&["affected"])["diagnostics"][0]["code"], "parse-error");
}

#[test]
fn line_endings_and_byte_order_marks_change_no_hash() {
    let snapshot = "exports[`taxes 1`] = `\n1\n`;\n";
    let files = [("yarn.lock", "a\nb\n"), ("__snapshots__/money.test.ts.snap", snapshot), ("money.ts", MONEY), VITEST];
    let repo = Repo::with(&[&files[..], &[("money.test.ts", TESTS)]].concat());
    files.iter().for_each(|(path, text)| repo.write(path, format!("\u{feff}{}", text.replace('\n', "\r\n"))));
    assert_eq!(repo.json(&["affected"])["summary"], json!({ "affectedCount": 0, "testCount": 2 }));
}

#[test]
fn binary_files_count_by_their_bytes() {
    let repo = Repo::new();
    repo.write("logo.png", [0xff, 0]);
    repo.commit(&[VITEST, ("logo.test.ts", "it('reads', () => read('logo.png'))\n")]);
    repo.write("logo.png", [0xfe, 0]);
    assert_eq!(names(&repo.json(&["affected"])), ["logo.test.ts > reads"]);
}

/// Functions that call each other at random, spread over modules that a cycle of barrels joins.
#[test]
fn exactly_the_tests_that_reach_an_edited_function_are_selected() {
    const FUNCTIONS: usize = 40;
    const MODULES: usize = 5;
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let calls: Vec<Vec<usize>> =
            (0..FUNCTIONS).map(|_| (0..random.usize(..3)).map(|_| random.usize(..FUNCTIONS)).collect()).collect();
        let repo = Repo::with(&[VITEST]);
        let write = |edited: Option<usize>| {
            for module in 0..MODULES {
                let next = format!("'./m{}'", (module + 1) % MODULES);
                let mut code = format!("import * as all from {next}\nexport * from {next}\n");
                for function in (module..FUNCTIONS).step_by(MODULES) {
                    let body: String = calls[function].iter().map(|callee| format!("all.f{callee}() + ")).collect();
                    writeln!(code, "export const f{function} = () => {body}{}", edited == Some(function)).unwrap();
                }
                repo.write(&format!("m{module}.ts"), code);
            }
        };
        write(None);
        let tests: String = (0..FUNCTIONS).map(|it| format!("it('{it}', () => all.f{it}())\n")).collect();
        repo.commit(&[("all.test.ts", &format!("import * as all from './m0'\n{tests}"))]);
        let edited = random.usize(..FUNCTIONS);
        write(Some(edited));

        let mut reaches = [false; FUNCTIONS];
        reaches[edited] = true;
        for caller in (0..FUNCTIONS).cycle().take(FUNCTIONS * FUNCTIONS) {
            reaches[caller] |= calls[caller].iter().any(|&callee| reaches[callee]);
        }
        let expected: Vec<_> =
            (0..FUNCTIONS).filter(|&it| reaches[it]).map(|it| format!("all.test.ts > {it}")).collect();
        assert_eq!(names(&repo.json(&["affected"])), expected, "seed {seed}");
    }
}
