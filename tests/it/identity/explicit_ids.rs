use super::{CANCELS, PARSES, ROUNDS, file, removal_warnings};
use crate::diff::{JEST, changes, diff_of, scanned};
use crate::support::Repo;

fn with_id(title: &str, body: &str) -> String {
    format!("// testdelta:id orders-1\n{}", file(&[(title, body)]))
}

#[test]
fn an_id_outranks_a_name() {
    let base = scanned(&[("a.test.js", &with_id("cancels", CANCELS))]);
    let head = scanned(&[("a.test.js", &file(&[("cancels", ROUNDS)])), ("b.test.js", &with_id("parses", PARSES))]);
    assert_eq!(
        changes(&diff_of(&base, &head)),
        ["- => a.test.js > cancels", "a.test.js > cancels => b.test.js > parses (explicitId)"]
    );
}

#[test]
fn adding_an_id_keeps_even_an_empty_test() {
    let [base, head] =
        ["settles", "settles (Tiden ID: 7)"].map(|title| scanned(&[("a.test.js", &file(&[(title, "() => {}")]))]));
    assert_eq!(changes(&diff_of(&base, &head)), ["a.test.js > settles => a.test.js > settles (Tiden ID: 7) (title)"]);
}

#[test]
fn one_id_on_two_tests_is_reported_and_matches_neither() {
    let base = scanned(&[("a.test.js", &with_id("cancels", CANCELS))]);
    let head = scanned(&[("a.test.js", &(with_id("parses", PARSES) + &with_id("rounds", ROUNDS)))]);
    assert_eq!([&head["diagnostics"][0]["code"], &head["diagnostics"][1]["code"]], ["duplicate-id"; 2]);

    let diff = diff_of(&base, &head);
    assert_eq!(changes(&diff), ["a.test.js > cancels => -", "- => a.test.js > parses", "- => a.test.js > rounds"]);
    assert!(diff["warnings"][0].as_str().unwrap().contains("2 tests have the id `orders-1`"));
}

#[test]
fn an_id_put_on_an_unlike_test_keeps_the_removal_warning() {
    let repo = Repo::with(&[JEST, ("a.test.js", &with_id("cancels", CANCELS))]);
    repo.commit(&[("a.test.js", &with_id("voids", CANCELS))]);
    assert_eq!(removal_warnings(&repo), [""; 0]);
    repo.commit(&[("a.test.js", &with_id("parses", PARSES))]);
    assert!(removal_warnings(&repo).concat().contains("orders-1"));
}
