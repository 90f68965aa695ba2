//! Reading saved inventories and writing their diff.

use serde_json::{Value, json};

use super::{JEST, changes, diff_of, run_diff, scanned};
use crate::support::{Repo, stderr, stdout};

/// A record as test-inventory writes it, with keys that testdelta does not know.
fn record(id: u64, title: &str, body: u64, more: Value) -> Value {
    let mut record = json!({
        "id": format!("{id:016x}"), "bodyHash": format!("{body:016x}"), "dependencyHash": format!("{body:016x}"),
        "dependencies": ["a.test.ts"], "suiteId": null, "suitePath": [], "relativeFilePath": "a.test.ts",
        "lineStart": 1, "lineEnd": 3, "title": title, "state": "active", "isConditional": false, "stateLine": null,
        "isInCondition": false, "tags": [], "annotations": [], "steps": [], "locks": [], "meta": null,
    });
    record.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    record
}

fn inventory(tests: &[Value]) -> Value {
    json!({
        "schemaVersion": 1, "tool": { "name": "test-inventory", "version": "0.11.0" }, "framework": "vitest",
        "summary": {}, "configs": [], "files": [], "suites": [], "tests": tests, "diagnostics": [],
    })
}

fn with(mut inventory: Value, pointer: &str, value: Value) -> Value {
    *inventory.pointer_mut(pointer).unwrap() = value;
    inventory
}

fn one(more: Value) -> Value {
    inventory(&[record(1, "adds", 1, more)])
}

fn refusal(base: impl AsRef<[u8]>, head: impl AsRef<[u8]>) -> String {
    let output = run_diff(base, head, &[]);
    assert_eq!((output.status.code(), stdout(&output)), (Some(2), String::new()));
    stderr(&output)
}

#[test]
fn each_key_gives_its_kind() {
    let skip = |is_conditional: bool| json!({ "state": "skip", "isConditional": is_conditional });
    let step = |title: &str, line: u32| json!({ "steps": [{ "title": title, "lineStart": line, "depth": 0 }] });
    let cases = [
        (json!({}), json!({ "bodyHash": "00000000000000ff" }), "bodyChanged"),
        (json!({}), json!({ "dependencyHash": "00000000000000ff" }), "dependenciesChanged"),
        (json!({}), skip(false), "newlySkipped stateChanged"),
        (skip(true), skip(false), "newlySkipped metadataChanged"),
        (skip(false), json!({ "state": "expectedToFail" }), "reEnabled stateChanged"),
        (skip(false), json!({ "state": "todo" }), "stateChanged"),
        (json!({}), json!({ "state": "notLoaded" }), "stateChanged"),
        (json!({}), json!({ "state": "quarantined" }), "stateChanged"),
        (json!({}), json!({ "tags": ["@slow"] }), "tagsChanged"),
        (json!({}), json!({ "locks": ["db"] }), "metadataChanged"),
        (step("pays", 2), step("leaves", 2), "metadataChanged"),
        (step("pays", 2), step("pays", 9), ""),
        (json!({ "tags": ["@a", "@b"] }), json!({ "tags": ["@b", "@a"] }), ""),
        (json!({}), json!({ "lineStart": 7, "lineEnd": 9, "stateLine": 7, "suiteId": "00000000000000ff" }), ""),
        (json!({}), json!({ "keyOfALaterRelease": 1 }), ""),
    ];
    for (before, after, expected) in cases {
        let diff = diff_of(&one(before), &one(after.clone()));
        let kinds = diff["changes"][0]["kinds"].as_array().into_iter().flatten().filter_map(Value::as_str);
        assert_eq!(kinds.collect::<Vec<_>>().join(" "), expected, "{after}");
        assert_eq!(diff["summary"]["unchanged"], usize::from(expected.is_empty()));
    }
}

#[test]
fn records_pass_through_untouched() {
    let after = record(2, "sums", 1, json!({ "meta": { "z": 1, "a": "BIG" }, "tags": ["@x"] }));
    let spelled = |text: String| text.replace("\"BIG\"", "123456789012345678901234567890.10");
    let head = spelled(serde_json::to_string_pretty(&inventory(std::slice::from_ref(&after))).unwrap());

    let compact = stdout(&run_diff(one(json!({})).to_string(), &head, &[]));
    assert!(compact.contains(&spelled(after.to_string())), "{compact}");
    assert!(
        compact.contains(r#""match":"bodyHash""#) && compact.contains(r#""changedFields":["meta","tags","title"]"#)
    );
    let pretty = stdout(&run_diff(one(json!({})).to_string(), &head, &["--pretty"]));
    assert!(pretty.contains("\n        \"title\": \"adds\",\n"), "{pretty}");
}

#[test]
fn equal_bodies_are_told_apart_by_file_suite_and_dependencies() {
    let side = |first_id: u64, title: &str| {
        let test = |n: u64, body, file: &str, suite: &str, reached: &str| {
            let more = json!({ "relativeFilePath": file, "suitePath": [suite], "dependencies": [file, reached] });
            record(first_id + n, &format!("{title}{}", first_id + n), body, more)
        };
        let (c, d) = (format!("{title}c"), format!("{title}d"));
        inventory(&[
            test(0, 1, "a", "s", "x"),
            test(1, 1, "b", "s", "x"),
            test(2, 1, "b", "t", "x"),
            test(3, 2, &c, "s", "x"),
            test(4, 2, &d, "s", "y"),
        ])
    };
    assert_eq!(
        changes(&diff_of(&side(10, "old"), &side(20, "new"))),
        [
            "a > s > old10 => a > s > new20 (bodyHashAndFile)",
            "b > s > old11 => b > s > new21 (bodyHashAndSuite)",
            "b > t > old12 => b > t > new22 (bodyHashAndSuite)",
            "oldc > s > old13 => newc > s > new23 (bodyHashAndDependencies)",
            "oldd > s > old14 => newd > s > new24 (bodyHashAndDependencies)",
        ]
    );
}

#[test]
fn clones_are_grouped_and_sorted() {
    let head = inventory(&[record(3, "c", 7, json!({})), record(1, "a", 7, json!({})), record(2, "b", 8, json!({}))]);
    let clones = json!([{ "bodyHash": "0000000000000007", "testIds": ["0000000000000001", "0000000000000003"] }]);
    assert_eq!(diff_of(&inventory(&[]), &head)["clones"], json!({ "before": [], "after": clones }));
}

#[test]
fn other_versions_match_by_id_and_compare_no_hashes() {
    let base = inventory(&[record(1, "a", 1, json!({})), record(2, "b", 2, json!({})), record(3, "c", 3, json!({}))]);
    let tests =
        [record(1, "a", 9, json!({})), record(2, "b", 8, json!({ "state": "skip" })), record(4, "d", 3, json!({}))];
    let diff = diff_of(&base, &with(inventory(&tests), "/tool/version", json!("0.12.0")));
    assert_eq!(changes(&diff), ["a.test.ts > b => a.test.ts > b (id)", "a.test.ts > c => -", "- => a.test.ts > d"]);
    assert_eq!((&diff["hashesComparable"], &diff["changes"][0]["changedFields"]), (&json!(false), &json!(["state"])));
    assert!(diff["warnings"][0].as_str().unwrap().contains("0.12.0"));
}

#[test]
fn only_a_file_with_an_error_makes_its_tests_unknown() {
    let whole =
        inventory(&[record(1, "a", 1, json!({})), record(2, "b", 2, json!({ "relativeFilePath": "b.test.ts" }))]);
    let fault = |level, file| json!({ "code": "x", "level": level, "message": "", "relativeFilePath": file });
    let broken =
        with(inventory(&[]), "/diagnostics", json!([fault("error", "a.test.ts"), fault("warning", "b.test.ts")]));

    let (lost, found) = (diff_of(&whole, &broken), diff_of(&broken, &whole));
    assert_eq!(
        (changes(&lost), changes(&found)),
        (vec!["b.test.ts > b => -".into()], vec!["- => b.test.ts > b".into()])
    );
    assert_eq!(lost["unknown"], json!([{ "before": whole["tests"][0], "after": null }]));
    assert_eq!(found["unknown"], json!([{ "before": null, "after": whole["tests"][0] }]));
    assert!(lost["warnings"][0].as_str().unwrap().starts_with("The head scan has errors in `a.test.ts`."));
}

#[test]
fn an_unknown_state_warns() {
    let diff = diff_of(&one(json!({})), &one(json!({ "state": "Skip" })));
    assert!(diff["warnings"][0].as_str().unwrap().contains("`a.test.ts > adds`, have a `state` that"), "{diff}");
}

#[test]
fn scans_with_other_options_warn() {
    let repo = Repo::with(&[JEST, ("a.test.js", "test('adds', () => { expect(add(1)).toBe(1) })")]);
    let diff = diff_of(&repo.json(&["scan"]), &repo.json(&["scan", "--no-dependencies", "--grep", "add"]));
    assert_eq!(changes(&diff), [""; 0]);
    assert!(diff["warnings"][0].as_str().unwrap().contains("(`dependencies`, `filters`)"), "{diff}");
}

#[test]
fn what_is_no_whole_inventory_is_refused_with_its_place() {
    let good = one(json!({}));
    let repo = Repo::with(&[JEST, ("a.test.js", "test('adds', () => {})")]);
    let mut cut = inventory(&[record(1, "a", 1, json!({})), record(2, "b", 2, json!({}))]);
    cut["tests"][1].as_object_mut().unwrap().remove("bodyHash");
    let cases = [
        (cut.to_string(), "missing field `bodyHash` in tests[1] at line 1"),
        (serde_json::to_string_pretty(&one(json!({ "id": "x" }))).unwrap(), "16 hex digits in tests[0] at line 14"),
        (inventory(&[good["tests"][0].clone(), good["tests"][0].clone()]).to_string(), "tests[0] and tests[1]"),
        (with(good.clone(), "/schemaVersion", json!(2)).to_string(), "`schemaVersion` is 2"),
        (stdout(&repo.run(&["scan", "--format", "jsonl"])), "JSON Lines"),
        (stdout(&repo.run(&["scan", "--fields", "title"])), "cut down"),
        (good.to_string()[..90].to_owned(), "line 1 column 90"),
        (good["tests"].to_string(), "starts a list"),
        (String::new(), "line 1 column 0"),
        ("[".repeat(100_000), "line 1"),
    ];
    for (text, expected) in cases {
        let message = refusal(good.to_string(), text);
        assert!(message.contains("head.json") && message.contains(expected), "{message}");
    }
}

#[test]
fn two_single_frameworks_are_refused_but_a_mix_is_not() {
    let under = |framework: &str| with(one(json!({})), "/framework", json!(framework));
    assert!(refusal(under("jest").to_string(), under("vitest").to_string()).contains("different frameworks"));
    assert_eq!(diff_of(&under("mixed"), &under("vitest"))["framework"], "mixed");
}

#[test]
fn an_oversized_inventory_is_refused_unread() {
    let folder = Repo::plain_folder();
    std::fs::File::create(folder.path().join("big.json")).unwrap().set_len((1 << 30) + 1).unwrap();
    assert!(stderr(&folder.run(&["diff", "big.json", "big.json"])).contains("larger than the limit of 1024 MiB"));
}

#[test]
fn files_as_windows_saves_them_give_the_same_diff() {
    let (base, head) = (one(json!({})).to_string(), inventory(&[record(2, "café", 1, json!({}))]));
    let saved = format!("\u{feff}{}\r\n\r\n", serde_json::to_string_pretty(&head).unwrap().replace('\n', "\r\n"));
    let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = stdout(&run_diff(&base, head.to_string(), &[]));
    assert!(expected.contains("café"));
    assert_eq!([stdout(&run_diff(&base, saved, &[])), stdout(&run_diff(&base, utf16, &[]))], [expected.as_str(); 2]);
}

#[test]
fn markdown_keeps_titles_as_text() {
    let title = "a | b `c` <img src=x> [d](e) @team";
    let head = inventory(&[record(2, title, 1, json!({}))]);
    let text = stdout(&run_diff(one(json!({})).to_string(), head.to_string(), &["--format", "markdown"]));
    assert!(text.starts_with("Test inventory diff: 0 added, 0 removed, 1 changed, 0 unchanged.\n"), "{text}");

    let events = pulldown_cmark::Parser::new_ext(&text, pulldown_cmark::Options::ENABLE_TABLES);
    let codes =
        events.filter_map(
            |event| if let pulldown_cmark::Event::Code(code) = event { Some(code.into_string()) } else { None },
        );
    assert_eq!(codes.collect::<Vec<_>>(), ["adds", "a.test.ts:1", title, "a.test.ts:1"]);
}

#[test]
fn real_output_fits_the_schemas() {
    let validator = |text: &str| jsonschema::validator_for(&serde_json::from_str(text).unwrap()).unwrap();
    let inventories = validator(include_str!("../../../schema/inventory-v1.json"));
    let diffs = validator(include_str!("../../../schema/diff-v1.json"));
    let suite =
        "describe('cart', () => { it.each([1, 2])('adds %i', (n) => { expect(add(n)).toBe(n) }); it.todo('sums') })";
    let base = scanned(&[("a.test.js", suite), ("b.test.js", "test('b', () => {})")]);
    let head = Repo::with(&[JEST, ("c.test.js", &suite.replace("it.each", "it.skip.each")), ("b.test.js", "test(`")]);
    let head = head.json(&["scan"]);

    [&base, &head].into_iter().for_each(|inventory| inventories.validate(inventory).unwrap());
    assert!(!inventories.is_valid(&with(base.clone(), "/tests/0/id", json!("x"))));
    let diff = diff_of(&base, &head);
    [&diff, &diff_of(&one(json!({})), &inventory(&[]))].into_iter().for_each(|diff| diffs.validate(diff).unwrap());
    assert!(!diffs.is_valid(&with(diff, "/changes/0/kinds/0", json!("vanished"))));
}
