use super::*;
use crate::cases::Case;

fn many(count: usize, test: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| test(index) + "\n").collect()
}

#[test]
fn the_comment_leads_with_what_needs_a_look() {
    let repo = project();
    let head = repo.commit(&[(FILE, &marked("skipIf(process.env.CI)").replace("adds an item", "adds a pen"))]);
    let base = repo.git(&["rev-parse", "HEAD~1"]);
    let expected = format!(
        "**Tests: 1 needs a look** at `{}`, against `{}`

0 added, 0 removed, 1 edited, of 2

| | Test | What happened |
|---|---|---|
| ⚠️ | `cart › adds a pen` `cart.test.js:2` | Turned off when `process.env.CI`. Was `adds an item` |

<details><summary>1 edited</summary>

- `cart › adds a pen` `cart.test.js:2` · Was `adds an item`

</details>
",
        &head[..7],
        &base[..7]
    );
    assert_eq!(printed(&repo, &["HEAD~1..HEAD", "--format", "markdown"]), expected);
}

#[test]
fn the_exit_status_follows_fail_on() {
    let repo = project();
    for (modifier, fail_on, status) in
        [("skip", "error", 0), ("skip", "warning", 1), ("only", "error", 1), ("only", "never", 0)]
    {
        repo.write(FILE, marked(modifier));
        assert_eq!(repo.run(&["--fail-on", fail_on]).status.code(), Some(status), "{modifier} {fail_on}");
    }
    assert!(printed(&repo, &[]).contains("1 other test in this file stops running"));
}

#[test]
fn one_cause_is_one_finding() {
    let test = |index, skip| format!("it('case {index}', (t) => {{ {skip} expect(f{index}()).toBe({index}) }})");
    let suite = |modifier| format!("describe{modifier}('all', () => {{\n{}}})", many(40, |index| test(index, "")));
    let repo = Repo::with(&[
        PACKAGE,
        ("suite.test.js", &suite("")),
        ("reason.test.js", &many(10, |index| test(index + 100, ""))),
        ("old/a.test.js", TESTS),
        ("old/deep/b.test.js", &test(200, "")),
    ]);
    repo.write("suite.test.js", suite(".skip"));
    repo.write("reason.test.js", many(10, |index| test(index + 100, "t.skip('no network');")));
    repo.git(&["rm", "--quiet", "-r", "old"]);
    let report = repo.json(&[]);
    let row =
        |finding: &serde_json::Value| format!("{} {}", finding["tests"].as_array().unwrap().len(), finding["message"]);
    assert_eq!(
        report["findings"].as_array().unwrap().iter().map(row).collect::<Vec<_>>(),
        [
            "3 \"Removed with the folder `old`\"",
            "10 \"Turned off. Reason: `no network`\"",
            "40 \"Turned off with the suite\""
        ]
    );
}

#[test]
fn a_rewritten_file_lists_both_sides_and_likely_successors() {
    let repo = project();
    let successor = |how| format!("it('sums the prices {how}', () => {{ assert.ok(invoice.lines.reduce({how})) }})\n");
    repo.write(FILE, successor("left") + &successor("right"));
    let text = printed(&repo, &[]);
    for part in
        ["2 removed, 2 added", "- cart › adds an item", "+ sums the prices left", "Likely successor: `sums the prices"]
    {
        assert!(text.contains(part), "{part} in {text}");
    }
}

#[test]
fn a_link_cannot_launder_a_removal() {
    let repo = project();
    repo.write(
        FILE,
        TESTS.replace(
            "'adds an item', () => { expect(cart().add('pen').size).toBe(1) }",
            "'boots', () => { expect(app.up).toBe('yes') }",
        ),
    );
    let names = ["adds an item", "boots"].map(|title| format!("{FILE} > cart > {title}"));
    assert!(repo.run(&["link", &names[0], "--into", &names[1], "--reason", "same idea"]).status.success());
    let text = printed(&repo, &[]);
    assert!(text.contains("warning[removed]") && text.contains("Reason: `same idea`"), "{text}");
}

#[test]
fn one_id_on_two_tests_is_reported() {
    let repo = project();
    repo.write(FILE, TESTS.replace("  it(", "  // testdelta:id cart-1\n  it("));
    assert!(printed(&repo, &[]).contains("2 tests have the id `cart-1`"));
}

#[test]
fn a_file_that_was_already_broken_is_no_finding_but_is_not_passed_as_clean() {
    let repo = Repo::with(&[PACKAGE, (FILE, "it('a', () => { const = (")]);
    repo.write(FILE, "it('b', () => { const = (");
    assert_eq!(findings(&repo, &[]), [""; 0]);
    assert!(printed(&repo, &[]).contains("changes there may be missed: `cart.test.js`"));
}

#[test]
fn changed_only_follows_helpers_and_gives_no_total() {
    let test = "import { check } from './test/helper'\nit('pays', () => { check(pay(3)) })";
    let helper = "export function check(bill) { expect(bill).toEqual({ paid: 3 }) }";
    let repo = Repo::with(&[PACKAGE, (FILE, TESTS), ("pay.test.js", test), ("test/helper.js", helper)]);
    repo.write("test/helper.js", "export function check(bill) {}");
    assert_eq!(findings(&repo, &["--changed-only"]), ["warning assertions-gone"]);
    let text = printed(&repo, &["--changed-only"]);
    assert!(text.contains("0 edited\n") && text.contains("Left out:"), "{text}");
}

#[test]
fn tests_that_reach_changed_code_are_only_counted() {
    let test = "import { pay } from './pay'\nit('pays', () => { expect(pay(3)).toBe(3) })";
    let repo = Repo::with(&[PACKAGE, ("pay.test.js", test), ("pay.js", "export const pay = (n) => n")]);
    repo.write("pay.js", "export const pay = (n) => +n");
    let text = printed(&repo, &["--format", "markdown"]);
    assert!(text.starts_with("**Tests: no changes**") && text.contains("1 reaches changed code"), "{text}");
    assert!(!printed(&repo, &["--no-dependencies"]).contains("changed code"));
}

#[test]
fn sarif_and_html_keep_a_title_as_text() {
    let repo = Repo::with(&[PACKAGE, ("a b.test.js", &TESTS.replace("adds an item", "<img src=x> [a](1) {0}"))]);
    repo.write("a b.test.js", marked("skip").replace("adds an item", "<img src=x> [a](1) {0}"));
    let sarif: serde_json::Value = serde_json::from_str(&printed(&repo, &["--format", "sarif"])).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!(result["message"]["text"], r"`cart › <img src=x> \[a\](1) {{0}}`: Turned off");
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%20b.test.js");
    let html = printed(&repo, &["--format", "html"]);
    assert!(html.contains("<td><code>cart › &lt;img src=x&gt;") && !html.contains("<img"), "{html}");
}

#[test]
fn colour_follows_the_environment_and_output_goes_to_a_file() {
    let repo = project();
    let has_colour = |vars: &[&str]| {
        repo.command().envs(vars.iter().map(|name| (name, "1"))).output().unwrap().stdout.contains(&0x1b)
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(has_colour), [false, true, false]);
    assert_eq!(printed(&repo, &["--output", "report.txt"]), "");
    assert_refused(&repo, &["--base", "nowhere", "--output", "report.txt"], "unknown revision");
    assert!(std::fs::read_to_string(repo.path().join("report.txt")).unwrap().starts_with("Tests: no changes"));
    assert_refused(&repo, &["--output", "missing/report.txt"], "could not write");
}

#[test]
fn explain_prints_each_rules_page() {
    let repo = Repo::plain_folder();
    let pages = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules");
    let list = printed(&repo, &["explain"]);
    for words in list.lines().map(|line| line.split_whitespace().collect::<Vec<_>>()) {
        let page = std::fs::read_to_string(pages.join(format!("{}.md", words[0]))).unwrap();
        assert!(page.contains(&format!("Default level: {}", words[1])), "{page}");
        assert_eq!(printed(&repo, &["explain", words[0]]), page);
    }
    assert_eq!(list.lines().count() + 1, pages.read_dir().unwrap().count(), "a page for each rule, and the index");
    assert_refused(&repo, &["explain", "focussed"], "Did you mean `focused`?");
}

#[test]
fn changed_only_finds_what_a_full_run_finds() {
    // What these show is in a file that did not change.
    let left_out = ["duplicate-deleted", "excluded-in-config", "script-narrowed", "script-shows-what-never-ran"];
    let differs = |case: &Case| {
        let repo = case.repo();
        findings(&repo, &["HEAD~1..HEAD", "--changed-only"]) != findings(&repo, &["HEAD~1..HEAD"])
    };
    let cases = Case::all("review").into_iter().filter(|(name, _)| !left_out.contains(&name.as_str()));
    assert_eq!(Vec::from_iter(cases.filter(|(_, case)| differs(case)).map(|(name, _)| name)), [""; 0]);
}
