//! Each language at each limit, under a memory cap of 1 GiB and with the threads of a large machine.

use serde_json::Value;

use super::{assert_unreadable, capped, rules};
use crate::support::{Repo, stderr};

/// The least that makes a test in one language. In the texts, `NAME` and `CODE` are to be filled in.
struct Language {
    manifest: (&'static str, &'static str),
    file: &'static str,
    start: &'static str,
    test: &'static str,
    helper: &'static str,
    call: &'static str,
    check: &'static str,
}

const JS: Language = Language {
    manifest: ("package.json", r#"{ "scripts": { "test": "vitest" } }"#),
    file: "a.test.ts",
    start: "",
    test: "it('NAME', () => { CODE })\n",
    helper: "function NAME() { CODE }\n",
    call: "NAME();",
    check: "expect(CODE).toBe(1);",
};
const GO: Language = Language {
    manifest: ("go.mod", "module shop\n"),
    file: "a_test.go",
    start: "package shop\nimport \"testing\"\n",
    test: "func Test_NAME(t *testing.T) { CODE }\n",
    helper: "func NAME(t *testing.T) { CODE }\n",
    call: "NAME(t);",
    check: "if CODE != 1 { t.Error() };",
};
const PYTHON: Language = Language {
    manifest: ("pytest.ini", "[pytest]\n"),
    file: "test_a.py",
    start: "",
    test: "def test_NAME(): CODE\n",
    helper: "def NAME(): CODE\n",
    call: "NAME();",
    check: "assert CODE == 1;",
};
const PHP: Language = Language {
    manifest: ("composer.json", r#"{ "require-dev": { "pestphp/pest": "3" } }"#),
    file: "tests/ATest.php",
    start: "<?php\n",
    test: "it('NAME', function () { CODE });\n",
    helper: "function NAME() { CODE }\n",
    call: "NAME();",
    check: "expect(CODE)->toBe(1);",
};
const SWIFT: Language = Language {
    manifest: ("README.md", ""),
    file: "Tests/ShopTests/ATests.swift",
    start: "import Testing\nimport XCTest\n",
    test: "@Test func NAME() { CODE }\n",
    helper: "func NAME() { CODE }\n",
    call: "NAME();",
    check: "#expect(CODE == 1);",
};
const RUST: Language = Language {
    manifest: ("Cargo.toml", "[package]\nname = \"shop\"\n"),
    file: "tests/a.rs",
    start: "",
    test: "#[test] fn NAME() { CODE }\n",
    helper: "fn NAME() { CODE }\n",
    call: "NAME();",
    check: "assert_eq!(CODE, 1);",
};
const LANGUAGES: [Language; 6] = [JS, GO, PYTHON, PHP, SWIFT, RUST];

fn fill(text: &str, name: &str, code: &str) -> String {
    text.replace("NAME", name).replace("CODE", code)
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

impl Language {
    fn test_of(&self, subject: &str) -> String {
        fill(self.test, "adds", &fill(self.check, "", subject))
    }

    /// A project whose work tree has changed its test file.
    fn edited(&self, before: &str, after: &str) -> Repo {
        let repo = Repo::with(&[self.manifest, (self.file, &[self.start, before].concat())]);
        repo.write(self.file, [self.start, after].concat());
        repo
    }

    /// The report on replacing a plain test with this text.
    fn replaced_by(&self, text: &str) -> Value {
        report(&self.edited(&self.test_of("sum()"), text), &[])
    }
}

fn report(repo: &Repo, flags: &[&str]) -> Value {
    let output = capped(repo, "-v 1048576", &[&["compare", "--base", "HEAD", "--format", "json"], flags].concat());
    assert_eq!(output.status.code(), Some(0), "{}", stderr(&output));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_cap_of_either_kind_leaves_room_to_work() {
    let repo = JS.edited(&JS.test_of("sum()"), "");
    for cap in ["-v 1048576", "-d 1048576"] {
        let output = capped(&repo, cap, &["compare", "--base", "HEAD", "--fail-on", "warning"]);
        assert_eq!(output.status.code(), Some(1), "{cap}: {}", stderr(&output));
    }
}

#[test]
fn a_file_past_the_size_limit_is_unreadable_on_disk_and_in_git() {
    for language in LANGUAGES {
        let test = language.test_of("sum()");
        let repo = language.edited(&test, &(test.clone() + &" ".repeat(8 << 20)));
        assert_unreadable(&report(&repo, &[]), "larger than the limit");
        repo.git(&["add", "."]);
        assert_unreadable(&report(&repo, &["--staged"]), "larger than the limit");
    }
}

#[test]
fn nesting_of_any_shape_past_the_limit_is_unreadable() {
    let levels = 20_000;
    let brackets = "(".repeat(levels) + "sum()" + &")".repeat(levels);
    for language in LANGUAGES {
        for subject in [&brackets, &("a + ".repeat(levels) + "a"), &("f".to_owned() + &"()".repeat(levels))] {
            let helper = fill(language.helper, "deep", &format!("f({subject});"));
            assert_unreadable(&language.replaced_by(&(language.test_of("sum()") + &helper)), "nests deeper");
        }
    }
}

#[test]
fn closures_that_never_end_do_not_reach_the_second_parser() {
    let test = RUST.test_of("sum()");
    assert_unreadable(&RUST.replaced_by(&format!("{test}fn f() {{ {} @ }}", "|a| ".repeat(100_000))), "nests deeper");
}

#[test]
fn a_parse_that_takes_too_much_memory_is_given_up() {
    for language in [JS, SWIFT] {
        assert_unreadable(&language.replaced_by(&"(".repeat(7 << 20)), "more memory to parse");
    }
}

#[test]
fn helpers_that_multiply_are_read_in_part_and_the_report_says_so() {
    for language in LANGUAGES {
        let call = |level: usize| fill(language.call, &format!("check{level}"), "");
        let helper = |level: usize| fill(language.helper, &format!("check{}", level + 1), &call(level).repeat(10));
        let helpers = fill(language.helper, "check0", &fill(language.check, "", "part()")) + &numbered(12, helper);
        let before = helpers + &fill(language.test, "adds", &(call(12) + &fill(language.check, "", "sum()")));
        let (start, end) = before.rsplit_once('1').unwrap();
        let report = report(&language.edited(&before, &format!("{start}2{end}")), &[]);
        assert_eq!(rules(&report), ["expectation-changed"], "{}", language.file);
        assert!(report.to_string().contains("only in part"), "{}", language.file);
    }
}

#[test]
fn classes_that_multiply_their_tests_are_unreadable() {
    let methods = |method: &str| numbered(400, |rank| fill(method, &format!("test{rank}"), ""));
    let heirs = |heir: &str| numbered(10_000, |rank| fill(heir, &format!("B{rank}Test"), ""));
    let swift = format!("class A: XCTestCase {{\n{}}}\n{}", methods("func NAME() {}\n"), heirs("class NAME: A {}\n"));
    assert_unreadable(&SWIFT.replaced_by(&swift), "past the limit");
    let base = format!("abstract class A extends PHPUnit\\Framework\\TestCase {{ {} }}", methods("function NAME() {}"));
    assert_unreadable(&PHP.replaced_by(&(base + &heirs("class NAME extends A {}\n"))), "past the limit");
}

#[test]
fn a_line_of_classes_past_the_limit_is_unreadable() {
    let line = numbered(20_000, |rank| format!("class C{}(C{rank}): pass\n", rank + 1));
    assert_unreadable(&PYTHON.replaced_by(&line), "past the limit");
    assert_unreadable(&SWIFT.replaced_by(&("struct A {".repeat(500) + &"}".repeat(500))), "types nest deeper");
}

#[test]
fn macros_that_double_are_unreadable() {
    let level = |n| format!("macro_rules! m{} {{ () => {{ mod a {{ m{n}!(); }} mod b {{ m{n}!(); }} }} }}\n", n + 1);
    let modules = format!("macro_rules! m0 {{ () => {{ #[test] fn a() {{}} }} }}\n{}m40!();", numbered(40, level));
    let arguments = "macro_rules! m { ($($t:tt)*) => { #[test] fn a() {} m!($($t)* $($t)*); } }\nm!(some_long_word);";
    for text in [&modules, arguments] {
        assert_unreadable(&RUST.replaced_by(text), "cannot be expanded");
    }
}

#[test]
fn cycles_of_classes_and_imports_end() {
    let cycles = [
        (GO, "type A struct { *B }\ntype B struct { *A }\ntype C = D\ntype D = C\n"),
        (PYTHON, "from test_a import *\nclass TestA(TestB): pass\nclass TestB(TestA): pass\n"),
        (PHP, "class ATest extends B { use T; } class B extends ATest {} trait T { use U; } trait U { use T; }"),
        (SWIFT, "class A: B {}\nclass B: A {}\ntypealias C = D\ntypealias D = C\nclass E: C {}"),
        (RUST, "#[path = \"a.rs\"] mod a; pub use a::*; use b as sum; use sum as b;"),
    ];
    for (language, cycle) in cycles {
        let report = language.replaced_by(&(language.test_of("sum()").replace('1', "2") + cycle));
        assert_eq!(rules(&report), ["expectation-changed"], "{cycle}");
    }
}

#[test]
fn a_config_that_nests_or_repeats_without_end_hides_no_change() {
    let lists = "[".repeat(100_000) + &"]".repeat(100_000);
    let aliases = numbered(50, |n| format!("a{0}: &a{0} [*a{n}, *a{n}]\n", n + 1));
    let configs = [
        (JS, "tsconfig.json", lists.clone()),
        (JS, ".mocharc.yml", format!("a0: &a0 [x]\n{aliases}")),
        (PYTHON, "pyproject.toml", format!("a = {lists}")),
        (PHP, "phpunit.xml", "<phpunit>".repeat(100_000)),
        (RUST, "Cargo.lock", format!("a = {lists}")),
    ];
    for (language, path, config) in configs {
        let test = language.test_of("sum()");
        let repo = language.edited(&test, &test.replace('1', "2"));
        repo.write(path, config);
        assert_eq!(rules(&report(&repo, &[])), ["expectation-changed"], "{path}");
    }
}
