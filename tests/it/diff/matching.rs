//! Which step matches a test, and what no step may match. `fixtures/match` has whole changes.

use super::{changes, diff_of, scanned};

const CANCELS: &str = "const book = new Book(); const id = book.place(101); book.cancel(id);
    expect(book.orders.get(id)).toEqual({ price: 101, open: false });";
const QUOTES: &str = "const book = new Book(); for (const price of [99, 103]) book.place(price);
    expect(book.best()).toBe(103);";
const ONE_MORE_CHECK: &str = "expect(book.size).toBe(1);";

fn test(title: &str, body: &str) -> String {
    format!("it(`{title}`, () => {{ {body} }})\n")
}

fn suite(title: &str, tests: &[String]) -> String {
    format!("describe('{title}', () => {{\n{}}})\n", tests.concat())
}

fn between(base: &[(&str, &str)], head: &[(&str, &str)]) -> Vec<String> {
    changes(&diff_of(&scanned(base), &scanned(head))).iter().map(|line| line.replace(".test.js", "")).collect()
}

fn in_one_file(base: &[String], head: &[String]) -> Vec<String> {
    between(&[("a.test.js", &base.concat())], &[("a.test.js", &head.concat())])
}

#[test]
fn a_moved_file_carries_even_its_empty_tests() {
    let file = [test("cancels", CANCELS), test("settles", ""), "it.todo('nets')".into()].concat();
    assert_eq!(
        between(&[("a.test.js", &file)], &[("b.test.js", &file)]),
        ["cancels", "nets", "settles"].map(|title| format!("a > {title} => b > {title} (movedFile)"))
    );
}

#[test]
fn copies_of_a_file_follow_their_folders() {
    let file = test("works", CANCELS);
    assert_eq!(
        between(
            &[("old/x/index.test.js", &file), ("old/y/index.test.js", &file)],
            &[("new/y/index.test.js", &file), ("new/x/index.test.js", &file)]
        ),
        ["x", "y"].map(|folder| format!("old/{folder}/index > works => new/{folder}/index > works (movedFile)"))
    );
}

#[test]
fn a_common_title_does_not_join_unlike_tests() {
    let other = test("works", "expect(parse('1 + 2').left).toStrictEqual(literal(1))");
    assert_eq!(
        between(&[("a.test.js", &test("works", CANCELS))], &[("b.test.js", &other)]),
        ["a > works => -", "- => b > works"]
    );
}

#[test]
fn shared_set_up_under_one_title_is_no_like_body() {
    let side = |first: &[String], second: &[String]| [suite("cancel", first), suite("quote", second)];
    assert_eq!(
        in_one_file(&side(&[test("works", CANCELS)], &[]), &side(&[], &[test("works", QUOTES)])),
        ["a > cancel > works => -", "- => a > quote > works"]
    );
}

#[test]
fn a_title_follows_an_edited_body_into_another_suite() {
    let edited = test("cancels", &format!("{CANCELS}{ONE_MORE_CHECK}"));
    assert_eq!(
        in_one_file(&[suite("orders", &[test("cancels", CANCELS)])], &[suite("book", &[edited])]),
        ["a > orders > cancels => a > book > cancels (title)"]
    );
}

#[test]
fn twins_under_one_title_follow_their_suites() {
    let side =
        |outer| [suite(outer, &[suite("buy", &[test("works", CANCELS)]), suite("sell", &[test("works", CANCELS)])])];
    assert_eq!(
        in_one_file(&side("old"), &side("new")),
        ["buy", "sell"].map(|inner| format!("a > old > {inner} > works => a > new > {inner} > works (title)"))
    );
}

#[test]
fn a_title_is_the_same_whatever_its_placeholder_is_called() {
    let side = |name: &str| [test(&format!("cancels ${{{name}.id}}"), &format!("{CANCELS} close({name})"))];
    assert_eq!(in_one_file(&side("order"), &side("bid")), ["a > cancels ${order.id} => a > cancels ${bid.id} (title)"]);
}

#[test]
fn a_rename_with_an_edit_records_its_score() {
    let head = test("cancels an order before it fills", &format!("{CANCELS}{ONE_MORE_CHECK}"));
    let diff =
        diff_of(&scanned(&[("a.test.js", &test("cancels an order", CANCELS))]), &scanned(&[("a.test.js", &head)]));
    assert_eq!(diff["changes"][0]["match"], "similarity");
    assert!((50..100).contains(&diff["changes"][0]["matchScore"].as_u64().unwrap()));
}

#[test]
fn a_copy_of_a_neighbour_does_not_absorb_a_removed_test() {
    let quotes = test("quotes the best bid", QUOTES);
    let copy = test("quotes negative bids", &QUOTES.replace("99", "-1").replace("103", "-2"));
    assert_eq!(
        in_one_file(&[test("cancels an order", CANCELS), quotes.clone()], &[copy, quotes]),
        ["a > cancels an order => -", "- => a > quotes negative bids"]
    );
}

#[test]
fn a_test_split_into_two_equal_halves_has_no_heir() {
    let half = |side: &str| test(&format!("cancels an order to {side}"), &format!("{CANCELS} {side}(book)"));
    assert_eq!(
        in_one_file(&[test("cancels an order", CANCELS)], &[half("buy"), half("sell")]),
        ["a > cancels an order => -", "- => a > cancels an order to buy", "- => a > cancels an order to sell"]
    );
}

#[test]
fn a_renamed_test_leaves_its_name_to_an_unlike_one() {
    let other = test("works", "expect(parse('1 + 2').left).toStrictEqual(literal(1))");
    assert_eq!(
        in_one_file(&[test("works", CANCELS)], &[test("cancels", CANCELS), other]),
        ["a > works => a > cancels (bodyHash)", "- => a > works"]
    );
}

#[test]
fn an_edited_test_keeps_its_name_beside_a_copy_of_its_old_body() {
    let edited = test("works", &format!("{CANCELS}{ONE_MORE_CHECK}"));
    assert_eq!(
        in_one_file(&[test("works", CANCELS)], &[test("cancels", CANCELS), edited]),
        ["- => a > cancels", "a > works => a > works (id)"]
    );
}

#[test]
fn of_two_namesakes_the_edited_one_stays() {
    let diff = diff_of(
        &scanned(&[("a.test.js", &[test("works", CANCELS), test("works", QUOTES)].concat())]),
        &scanned(&[("a.test.js", &test("works", &format!("{QUOTES}{ONE_MORE_CHECK}")))]),
    );
    let removed = diff["changes"].as_array().unwrap().iter().filter(|change| change["after"].is_null());
    assert_eq!(removed.map(|change| &change["before"]["lineStart"]).collect::<Vec<_>>(), [1]);
}

#[test]
fn deleting_the_twin_that_ran_is_no_skip() {
    let skipped = test("works", CANCELS).replacen("it(", "it.skip(", 1);
    assert_eq!(in_one_file(&[test("works", CANCELS), skipped.clone()], &[skipped]), ["a > works => -"]);
}

#[test]
fn no_one_of_several_folded_tests_becomes_the_table() {
    let row = |word, n: u32| test(&format!("quotes {word}"), &QUOTES.replace("103", &n.to_string()));
    let table = format!("it.each([1, 2])('quotes %i', (n) => {{ {} }})", QUOTES.replace("103", "n"));
    assert_eq!(
        in_one_file(&[row("one", 1), row("two", 2)], &[table]),
        ["- => a > quotes %i", "a > quotes one => -", "a > quotes two => -"]
    );
}

#[test]
fn thousands_of_renames_with_edits_each_find_their_test() {
    let side = |verb: &str, more: &str| {
        let body = |n| format!("const book = open('{n}'); expect(book.best()).toBe({n}); {more}");
        (0..2_000).map(|n| test(&format!("{verb} order {n}"), &body(n))).collect::<Vec<_>>()
    };
    let mut head = side("prices", ONE_MORE_CHECK);
    head.reverse();
    let mut expected: Vec<_> =
        (0..2_000).map(|n| format!("a > quotes order {n} => a > prices order {n} (similarity)")).collect();
    expected.sort();
    assert_eq!(in_one_file(&side("quotes", ""), &head), expected);
}

#[test]
fn a_go_test_keeps_its_id_in_another_file_of_its_package() {
    let module = ("go.mod", "module example.com/shop");
    let text = "package shop\nimport \"testing\"\nfunc TestTotal(t *testing.T) {}";
    assert_eq!(
        between(&[module, ("a_test.go", text)], &[module, ("b_test.go", text)]),
        ["a_test.go > TestTotal => b_test.go > TestTotal (id)"]
    );
}

#[test]
fn a_shadowed_test_is_removed_and_its_copy_added() {
    let first = "def test_total():\n    assert total([1, 2]) == 3\n";
    let both = format!("{first}def test_total():\n    assert total([]) == 0\n");
    assert_eq!(
        between(&[("test_a.py", first)], &[("test_a.py", &both)]),
        ["test_a.py > test_total => -", "- => test_a.py > test_total"]
    );
}
