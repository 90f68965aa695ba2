//! `results` and `never-ran`. Each XML file of `fixtures/results` is what a real exporter wrote for the project beside it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Repo, name, stderr, stdout};

fn fixture(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/results").join(file)
}

/// Each project in its folder of one repository.
fn projects(folders: &[(&str, &str)]) -> Repo {
    let repo = Repo::new();
    for (folder, project) in folders {
        let files: toml::Table = std::fs::read_to_string(fixture(&format!("{project}.toml"))).unwrap().parse().unwrap();
        files.iter().for_each(|(path, text)| repo.write(&format!("{folder}{path}"), text.as_str().unwrap()));
    }
    repo.commit(&[]);
    repo
}

/// A line for each test: its name, and each run's outcome and parameters.
fn lines(answer: &Value) -> Vec<String> {
    let run = |run: &Value| {
        let parameters =
            run["parameters"].as_object().unwrap().values().map(|value| format!("[{}]", value.as_str().unwrap()));
        format!(" {}{}", run["outcome"].as_str().unwrap(), parameters.collect::<String>())
    };
    let line = |test: &Value| {
        format!("{}:{}", name(test).unwrap(), test["runs"].as_array().unwrap().iter().map(run).collect::<String>())
    };
    answer["tests"].as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn check(project: &str, exporter: &str, expected: &[&str]) {
    let answer = projects(&[("", project)]).json(&["results", fixture(&format!("{exporter}.xml")).to_str().unwrap()]);
    assert_eq!(answer["unmatched"], json!([]));
    assert_eq!(lines(&answer), expected);
}

fn joined(repo: &Repo, cases: &str) -> Value {
    repo.write("junit.xml", format!("<testsuites><testsuite>{cases}</testsuite></testsuites>"));
    repo.json(&["results", "junit.xml"])
}

#[test]
fn jest_junit() {
    check(
        "jest",
        "jest",
        &[
            "src/cart.test.js > starts empty: passed",
            "src/cart.test.js > cart > adds <an> \"item\" & more: passed",
            "src/cart.test.js > cart > merges: skipped",
            "src/cart.test.js > cart > splits: passed",
            "src/cart.test.js > cart > with a coupon > takes off a tenth: failed",
            "src/cart.test.js > cart > with a coupon > doubles %i to %i: \
         passed[cart with a coupon doubles 1 to 2] passed[cart with a coupon doubles 2 to 4]",
            "src/cart.test.js > cart > weighs in ${unit}: passed[cart weighs in kg] passed[cart weighs in lb]",
            "src/cart.test.js > in $currency > rounds: passed[in EUR rounds] passed[in USD rounds]",
        ],
    );
}

#[test]
fn vitest() {
    check(
        "vitest",
        "vitest",
        &[
            "src/cart.test.ts > starts empty: passed",
            "src/cart.test.ts > cart > keeps a > b: passed",
            "src/cart.test.ts > cart > merges: skipped",
            "src/cart.test.ts > cart > with a coupon > takes off a tenth: failed",
            "src/cart.test.ts > cart > with a coupon > doubles %i to %i: \
         passed[cart > with a coupon > doubles 1 to 2] passed[cart > with a coupon > doubles 2 to 4]",
            "src/list.test.ts > starts empty: passed",
        ],
    );
}

#[test]
fn both_of_mochas_reporters() {
    // mocha-junit-reporter leaves out pending tests, and has the suites in each name.
    for (exporter, merges, suites) in
        [("mocha-xunit", " skipped", ""), ("mocha-junit-reporter", "", "cart with a coupon ")]
    {
        check(
            "mocha",
            exporter,
            &[
                "test/cart.js > starts empty: passed",
                "test/cart.js > cart > adds: passed",
                &format!("test/cart.js > cart > merges:{merges}"),
                "test/cart.js > cart > with a coupon > takes off a tenth: failed",
                &format!(
                    "test/cart.js > cart > with a coupon > weighs in ${{unit}}: passed[{suites}weighs in kg] passed[{suites}weighs in lb]"
                ),
                "test/list.js > list > adds: passed",
            ],
        );
    }
}

#[test]
fn playwright_projects_are_parameters() {
    check(
        "playwright",
        "playwright",
        &[
            "e2e/shop/cart.spec.js > starts empty @smoke: passed[chromium] passed[firefox]",
            "e2e/shop/cart.spec.js > cart > merges: passed[chromium] skipped[firefox]",
            "e2e/shop/cart.spec.js > cart > takes off a tenth: failed[chromium] failed[firefox]",
            "e2e/shop/cart.spec.js > cart > weighs in ${unit}: \
         passed[chromium][cart › weighs in kg] passed[chromium][cart › weighs in lb] \
         passed[firefox][cart › weighs in kg] passed[firefox][cart › weighs in lb]",
        ],
    );
}

#[test]
fn pytest_with_and_without_a_file_attribute() {
    for exporter in ["pytest", "pytest-xunit1"] {
        check(
            "pytest",
            exporter,
            &[
                "tests/test_cart.py > test_adds: passed",
                "tests/test_cart.py > test_paths: passed[a.b] passed[x::y[0]]",
                "tests/test_cart.py > test_rounds: expectedToFail",
                "tests/test_cart.py > TestCart > test_starts_empty: passed",
                "tests/test_cart.py > TestCart > test_merges: skipped",
                "tests/test_cart.py > TestCart > TestCoupon > test_adds: failed",
                "tests/test_cart.py > ListCase > test_starts_empty: passed",
                "tests/test_fast.py > test_adds: skipped",
            ],
        );
    }
}

#[test]
fn gotestsum() {
    check(
        "gotestsum",
        "gotestsum",
        &[
            "cart/cart_test.go > TestAdds: passed",
            "cart/cart_test.go > TestAdds > one item: passed",
            "cart/cart_test.go > TestAdds > one item > by weight/volume: passed",
            "cart/cart_test.go > TestAdds > merges: skipped",
            "cart/cart_test.go > TestWeighs: passed",
            "cart/cart_test.go > TestWeighs > ${row.name}: \
         passed[TestWeighs/in_kg] passed[TestWeighs/in_lb] passed[TestWeighs/in_lb#01]",
            "cart/cart_test.go > TestRounds: failed",
            "cart/cart_test.go > FuzzParses: passed[seed#0] passed",
            "shop_test.go > TestAdds: passed",
        ],
    );
}

#[test]
fn phpunit() {
    check(
        "phpunit",
        "phpunit",
        &[
            "tests/CartTest.php > CartTest > testWeighs: passed[in kg] passed[#0]",
            "tests/CartTest.php > CartTest > testMerges: skipped",
            "tests/CartTest.php > CartTest > testRounds: failed",
            "tests/CartTest.php > CartTest > testStartsEmpty: passed",
            "tests/ListTest.php > ListTest > testStartsEmpty: passed",
        ],
    );
}

#[test]
fn nextest() {
    check(
        "nextest",
        "nextest",
        &[
            "src/bin/till.rs > adds: passed",
            "src/cart/mod.rs > tests > adds: failed",
            "src/cart/mod.rs > tests > merges:",
            "src/lib.rs > tests > adds: passed",
            "tests/checkout.rs > adds: passed",
            "tests/orders/main.rs > adds: passed",
            "tests/orders/refunds.rs > adds: passed",
        ],
    );
}

#[test]
fn runners_started_in_subfolders_of_one_repository() {
    let repo = projects(&[("api/", "gotestsum"), ("core/", "nextest"), ("ml/", "pytest"), ("web/", "playwright")]);
    let reports = ["gotestsum", "nextest", "pytest", "playwright"].map(|name| fixture(&format!("{name}.xml")));
    let answer = repo.json(&[&["results"], &reports.each_ref().map(|path| path.to_str().unwrap())[..]].concat());
    assert_eq!(answer["unmatched"], json!([]));
    let without_runs: Vec<_> = lines(&answer).into_iter().filter(|line| line.ends_with(':')).collect();
    assert_eq!(without_runs, ["core/src/cart/mod.rs > tests > merges:"]);
}

const TWINS: [(&str, &str); 3] = [
    ("package.json", r#"{ "devDependencies": { "jest": "30" } }"#),
    ("a/cart.test.js", "test('adds', () => {})\ntest('only here', () => {})"),
    ("b/cart.test.js", "test('adds', () => {})"),
];

#[test]
fn an_ambiguous_or_unknown_result_is_unmatched() {
    let cases =
        r#"<testcase classname="cart.test.js" name="adds"/><testcase classname="c/cart.test.js" name="only here"/>"#;
    let answer = joined(&Repo::with(&TWINS), cases);
    assert!(lines(&answer).iter().all(|line| line.ends_with(':')));
    assert_eq!(answer["unmatched"][0]["reason"], "ambiguous");
    assert_eq!(answer["unmatched"][0]["candidates"], json!([answer["tests"][0]["id"], answer["tests"][2]["id"]]));
    assert_eq!(answer["unmatched"][1]["reason"], "unknown");
}

#[test]
fn the_other_results_of_a_jest_suite_tell_its_file() {
    let (repo, adds) = (Repo::with(&TWINS), r#"<testcase classname=" adds" name=" adds"/>"#);
    assert_eq!(joined(&repo, adds)["unmatched"][0]["reason"], "ambiguous");
    let answer = joined(&repo, &format!(r#"{adds}<testcase classname=" only here" name=" only here"/>"#));
    assert_eq!(
        lines(&answer),
        ["a/cart.test.js > adds: passed", "a/cart.test.js > only here: passed", "b/cart.test.js > adds:"]
    );
}

#[test]
fn tests_of_one_name_are_joined_only_when_every_pairing_says_the_same() {
    let repo = Repo::with(&[TWINS[0], ("a.test.js", "test('adds', () => {})\ntest('adds', () => {})")]);
    let (passed, failed) = (r#"<testcase name="adds"/>"#, r#"<testcase name="adds"><failure/></testcase>"#);
    assert_eq!(lines(&joined(&repo, &passed.repeat(2))), ["a.test.js > adds: passed"; 2]);
    assert_eq!(lines(&joined(&repo, passed)), ["a.test.js > adds:"; 2]);
    assert_eq!(lines(&joined(&repo, &[passed, failed].concat())), ["a.test.js > adds:"; 2]);
}

#[test]
fn tables_with_like_titles_are_told_apart_by_their_rows() {
    let tests = "test.each([1, 2])('takes %s', () => {})\ntest.each(['x'])('takes %s', () => {})";
    let answer = joined(
        &Repo::with(&[TWINS[0], ("a.test.js", tests)]),
        r#"<testcase name="takes x"/><testcase name="takes 2"/>"#,
    );
    assert_eq!(lines(&answer), ["a.test.js > takes %s: passed[takes 2]", "a.test.js > takes %s: passed[takes x]"]);
}

#[test]
fn an_explicit_id_outranks_the_name() {
    let repo = Repo::with(&[TWINS[0], ("a.test.js", "test('adds (Tiden ID: 42)', () => {})\ntest('sums', () => {})")]);
    let case = r#"<testcase name="sums"><properties><property name="tiden_id" value="42"/></properties></testcase>"#;
    assert_eq!(lines(&joined(&repo, case)), ["a.test.js > adds (Tiden ID: 42): passed", "a.test.js > sums:"]);
}

#[test]
fn a_report_reads_the_same_however_windows_saved_it() {
    let (repo, text) = (projects(&[("", "mocha")]), std::fs::read_to_string(fixture("mocha-xunit.xml")).unwrap());
    let read = |bytes: Vec<u8>| {
        repo.write("junit.xml", bytes);
        repo.json(&["results", "junit.xml"])
    };
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n").replace("/home/ci/shop/test/", r"D:\a\shop\test\"));
    let expected = read(text.into());
    assert_eq!(read(saved.encode_utf16().flat_map(u16::to_le_bytes).collect()), expected);
    assert_eq!(read(saved.into()), expected);
}

#[test]
fn warns_once_without_a_repository_key() {
    let (repo, report) = (projects(&[("", "jest")]), fixture("jest.xml"));
    let run = || repo.run(&["results", report.to_str().unwrap()]);
    let output = run();
    assert_eq!(stderr(&output).matches("warning").count(), 1);
    assert!(stdout(&output).starts_with("11 results joined to 8 of 8 tests, 0 unmatched\n\nFailed (1)\n"));
    repo.git(&["remote", "add", "origin", "git@example.com:acme/shop.git"]);
    assert_eq!(stderr(&run()), "");
    assert_eq!(repo.json(&["results", report.to_str().unwrap()])["repository"], "example.com/acme/shop");
}

#[test]
fn bad_xml_is_refused_with_its_cause() {
    let repo = Repo::with(&TWINS);
    let refusal = |file| {
        let output = repo.run(&["results", file]);
        assert_eq!((output.status.code(), stdout(&output).as_str()), (Some(2), ""));
        stderr(&output)
    };
    let entity = r#"<!DOCTYPE a [<!ENTITY x SYSTEM "package.json">]><testsuite><testcase name="&x;"/></testsuite>"#;
    for (text, cause) in [
        ("", "it has no <testsuites>"),
        ("<coverage/>", "it starts with <coverage>"),
        ("<testsuite>\n<testcase name=\"a\">", "line 2: it ends early"),
        ("<testsuite>\n\n</testcase>", "line 3: "),
        ("<testsuite>\n<testcase name=\"a", "not found before end of input"),
        (entity, "it declares entities"),
        (&"<testsuite>".repeat(100_000), "nests deeper than the limit"),
    ] {
        repo.write("junit.xml", text);
        let message = refusal("junit.xml");
        assert!(message.contains("junit.xml") && message.contains(cause), "{message}");
    }
    std::fs::File::create(repo.path().join("large.xml")).unwrap().set_len(300 << 20).unwrap();
    assert!(refusal("large.xml").contains("larger than the limit of 256 MiB"));
    assert!(refusal("absent.xml").contains("could not read absent.xml"));
}

#[test]
fn never_ran_names_new_and_edited_tests_of_covered_runners() {
    let tests = |bodies: &[(&str, u8)]| {
        bodies.iter().map(|(name, n)| format!("def test_{name}():\n    assert {name}() == {n}\n")).collect::<String>()
    };
    let repo = Repo::with(&[TWINS[0], ("test_shop.py", &tests(&[("old", 1), ("edited", 1)]))]);
    let head = tests(&[("old", 1), ("edited", 2), ("ran", 1), ("skipped", 1), ("one_row_ran", 1)]);
    let head = format!("import pytest\n{head}@pytest.mark.skip\ndef test_declared_off():\n    pass\n");
    repo.commit(&[("test_shop.py", &head), ("uncovered.test.js", "test('new', () => {})")]);
    repo.write(
        "junit.xml",
        r#"<testsuite>
        <testcase classname="test_shop" name="test_ran"/>
        <testcase classname="test_shop" name="test_skipped"><skipped message="no database"/></testcase>
        <testcase classname="test_shop" name="test_one_row_ran[1]"><skipped/></testcase>
        <testcase classname="test_shop" name="test_one_row_ran[2]"><failure/></testcase>
    </testsuite>"#,
    );
    let compare = ["compare", "--base", "HEAD~1", "--head", "HEAD", "--fail-on", "warning"];
    assert_eq!(repo.run(&compare).status.code(), Some(0));
    for flags in [&["--results", "junit.xml"][..], &["--results", "junit.xml", "--changed-only"]] {
        let report = repo.json(&[&compare, flags].concat());
        let findings = report["findings"].as_array().unwrap().iter().filter(|finding| finding["level"] == "warning");
        let findings: Vec<_> = findings.map(Value::to_string).collect();
        assert_eq!(findings.len(), 2, "{findings:?}");
        for (finding, words) in findings.iter().zip([["test_edited", "missing"], ["test_skipped", "no database"]]) {
            assert!(words.iter().chain(&["never-ran"]).all(|word| finding.contains(word)), "{finding}");
        }
    }
}
