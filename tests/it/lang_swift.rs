//! Swift, beyond what the cases in `fixtures/languages` can say.

use crate::support::{Repo, names};

const TRICKY: &str = r####"import XCTest
/* a /* nested } */ comment */
final class CartTests: XCTestCase {
    #if os(Linux) && !(DEBUG || arch(arm64))
    func testLabels() throws {
        let label = "é \(tags["}"] ?? "{") \u{1F600}", raw = #"a "\(" \#(label)"#
        XCTAssertEqual(raw, """
            } \(label)
            """)
        XCTAssertNotNil(raw.firstMatch(of: /[a-z]\}/))
    }
    #endif
    @Test(.disabled("no"), arguments: [1, 2]) func `odd name`(n: Int) { #expect(n / 2 < 4 / 1) }
}
"####;

#[test]
fn brackets_in_strings_comments_and_patterns_are_no_code() {
    let scan = Repo::with(&[("Tests/CartTests.swift", TRICKY)]).json(&["scan"]);
    let titles = ["testLabels", "odd name"];
    assert_eq!(names(&scan), titles.map(|title| format!("Tests/CartTests.swift > CartTests > {title}")));
    assert_eq!(scan["diagnostics"], serde_json::json!([]));
}

#[test]
fn a_file_that_is_cut_off_anywhere_in_its_class_is_broken() {
    let repo = Repo::plain_folder();
    let inside = TRICKY.find("Case {").unwrap() + "Case {".len()..TRICKY.rfind('}').unwrap();
    let cuts: Vec<_> = inside.step_by(3).filter_map(|end| TRICKY.get(..end)).collect();
    cuts.iter().for_each(|cut| repo.write(&format!("Cut{}Tests/Cart.swift", cut.len()), cut));
    let scan = repo.json(&["scan", "--no-dependencies"]);
    let errors = scan["diagnostics"].as_array().unwrap().iter().filter(|found| found["code"] == "parse-error");
    assert_eq!(errors.count(), cuts.len());
}

#[test]
fn classes_and_constants_that_refer_to_themselves_end() {
    let source = "class A: B { func testA() {} }\nclass B: A {}\nlet rows = rows + rows
        @Test(arguments: rows) func total(n: Int) { total(n: n) }";
    let scan = Repo::with(&[("Tests/Loop.swift", source)]).json(&["scan"]);
    assert_eq!(names(&scan), ["Tests/Loop.swift > total"]);
    assert_eq!(scan["tests"][0]["caseCount"], serde_json::Value::Null);
}
