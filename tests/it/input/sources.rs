//! Source files past a limit, or not source at all.

use serde_json::Value;

use super::{ADDS, assert_unreadable, project, rules};
use crate::support::names;

/// The report on replacing the one test file's content.
fn replaced_by(content: impl AsRef<[u8]>) -> Value {
    let repo = project();
    repo.write("a.test.js", content);
    repo.commit(&[]);
    repo.compare()
}

#[test]
fn nesting_past_the_limit_is_unreadable_whether_or_not_it_closes() {
    let levels = 100_000;
    assert_unreadable(&replaced_by("[".repeat(levels) + &"]".repeat(levels)), "nests deeper");
    assert_unreadable(&replaced_by("(".repeat(levels)), "nests deeper");
}

#[test]
fn nesting_below_the_limit_is_read() {
    let suites = "describe('s', () => {".repeat(100) + ADDS + &"})".repeat(100);
    let chain = format!("it('joins', () => {{ expect({}'z').toBe(all) }})", "'a' + ".repeat(1_500));
    let repo = project();
    repo.commit(&[("b.test.js", &suites), ("c.test.js", &chain)]);
    assert_eq!(repo.compare()["summary"]["added"], 2);
}

#[test]
fn a_large_file_storage_pointer_is_unreadable() {
    assert_unreadable(&replaced_by("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n"), "LFS");
}

#[test]
fn a_binary_file_is_unreadable() {
    assert_unreadable(&replaced_by((0..=255).collect::<Vec<u8>>()), "binary");
    let utf_16: Vec<u8> = ADDS.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_unreadable(&replaced_by(utf_16), "without a byte order mark");
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let utf_16: Vec<u8> = format!("\u{feff}{ADDS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in
        [utf_16, format!("// saved on an old Mac\r{ADDS}").into_bytes(), [b"// caf\xe9\n", ADDS.as_bytes()].concat()]
    {
        let report = replaced_by(content);
        assert_eq!((rules(&report), &report["summary"]["unchanged"]), (vec![], &1.into()));
    }
}

#[test]
fn helpers_that_double_at_each_level_are_unreadable() {
    let levels = (1..40).map(|level| format!("function h{level}() {{ h{0}(); h{0}() }}\n", level - 1));
    let source = format!("function h0() {{ {ADDS} }}\n{}h39()", levels.collect::<String>());
    assert_unreadable(&replaced_by(source), "limit");
}

#[test]
fn a_title_that_doubles_at_each_level_is_unknown() {
    let levels = (1..60).map(|level| format!("const t{level} = t{0} + t{0}\n", level - 1));
    let report =
        replaced_by(format!("const t0 = 'ab'\n{}{}", levels.collect::<String>(), ADDS.replace("'adds'", "t59")));
    assert_eq!(report["changes"][0]["after"]["title"], "${t59}");
}

#[test]
fn cycles_of_helpers_imports_and_constants_end() {
    let repo = project();
    repo.commit(&[
        ("ping.js", "import { pong } from './pong'\nexport * from './pong'\nexport function ping() { if (more()) pong() }"),
        ("pong.js", "import { ping } from './ping'\nexport * from './ping'\nexport function pong() { if (more()) ping() }"),
        ("b.test.js", "import { ping, lost } from './ping'\nconst a = b, b = a\nping()\nlost()\nit.skipIf(a)(a, () => { ping() })"),
    ]);
    assert_eq!(names(&repo.json(&["scan"])), ["a.test.js > adds", "b.test.js > ${a}"]);
}

#[test]
fn a_minified_file_gives_each_test_its_column() {
    let repo = project();
    let tests = (0..3_000).map(|n| format!("it('é{n:04}',()=>{{expect(f({n:04}.5)).toBe(1)}});"));
    repo.write("a.test.js", tests.collect::<String>().replace("f(0", "f(1"));
    let scan = repo.json(&["scan", "--no-dependencies"]);
    let width = scan["tests"][1]["columnStart"].as_u64().unwrap() - 1;
    assert_eq!(scan["tests"][2_999]["columnStart"], 2_999 * width + 1);
}

#[test]
fn a_broken_helper_makes_its_tests_unknown() {
    let repo = project();
    let helper = format!("export function contract() {{ {ADDS} }}");
    repo.commit(&[
        ("test/contract.js", &helper),
        ("b.test.js", "import { contract } from './test/contract'\ncontract()"),
    ]);
    repo.commit(&[("test/contract.js", "export function contract() { const = `")]);
    assert_unreadable(&repo.compare(), "test/contract.js");
}
