//! What the Go cases in `fixtures/languages` cannot express.

use serde_json::json;

use crate::support::{Repo, names, stdout};

const MODULE: (&str, &str) = ("go.mod", "module example.com/shop\n\ngo 1.22\n");

fn file(code: &str) -> String {
    format!("package shop\n\nimport \"testing\"\n\n{code}\n")
}

#[test]
fn a_test_keeps_its_id_in_another_file_of_its_package() {
    let test = file("func TestTotal(t *testing.T) {}");
    let id = |path| Repo::with(&[MODULE, (path, &test)]).json(&["scan"])["tests"][0]["id"].clone();
    assert_eq!(id("cart/a_test.go"), id("cart/b_test.go"));
    assert_ne!(id("cart/a_test.go"), id("tax/a_test.go"));
}

#[test]
fn rows_give_their_titles_when_cases_are_expanded() {
    let code = file(
        r#"type row struct { in int; name string }

func TestTotal(t *testing.T) {
	for _, tc := range []row{{1, "one"}, {name: "none"}} {
		tc := tc
		t.Run("with "+tc.name, func(t *testing.T) {})
	}
}"#,
    );
    assert_eq!(
        names(&Repo::with(&[MODULE, ("a_test.go", &code)]).json(&["scan", "--expand-cases"])),
        ["a_test.go > TestTotal", "a_test.go > TestTotal > with one", "a_test.go > TestTotal > with none"]
    );
}

#[test]
fn helpers_that_double_at_each_level_end() {
    let level = |n: usize| format!("func h{n}(t *testing.T) {{ h{0}(t); h{0}(t) }}\n", (n + 1) % 60);
    let code = file(&format!("func TestDeep(t *testing.T) {{ h0(t) }}\n{}", (0..60).map(level).collect::<String>()));
    let scan = Repo::with(&[MODULE, ("a_test.go", &code)]).json(&["scan"]);
    assert_eq!(names(&scan), ["a_test.go > TestDeep"]);
    assert_eq!(scan["tests"][0]["state"], json!("active"));
}

#[test]
fn arguments_name_top_level_tests_and_packages() {
    let test = file("func TestTotal(t *testing.T) { t.Run(\"a b\", func(t *testing.T) {}) }");
    let repo = Repo::with(&[MODULE, ("cart/a_test.go", &test), ("tax/a_test.go", &test)]);
    repo.commit(&[("cart/cart.go", "package shop\n\nconst Limit = 3\n")]);
    let output = repo.run(&["affected", "--base", "HEAD~1", "--head", "HEAD", "--format", "args"]);
    assert_eq!(stdout(&output).split_whitespace().collect::<Vec<_>>(), ["-run", "'^(TestTotal)$'", "./cart"]);
}

#[test]
fn a_file_cut_off_anywhere_is_still_read() {
    let code = file(
        "func TestÄ(t *testing.T) {\n\tfor _, c := range []struct{ n string }{{\"é\"}} {\n\t\tt.Run(c.n, func(t *testing.T) {\n\t\t\tif v, err := f(c.n[1:]); err != nil {\n\t\t\t\tt.Skip(v)\n\t\t\t}\n\t\t})\n\t}\n}",
    );
    let repo = Repo::with(&[MODULE, ("whole/a_test.go", &code)]);
    code.char_indices().for_each(|(end, _)| repo.write(&format!("p{end}/a_test.go"), &code[..end]));
    assert!(names(&repo.json(&["scan"])).contains(&"whole/a_test.go > TestÄ > ${c.n}".to_owned()));
}

#[test]
fn a_subtest_whose_function_cannot_be_found_is_not_said_to_lack_assertions() {
    let code = file(
        "func TestAll(t *testing.T) {\n\tt.Run(\"elsewhere\", shared.Check)\n\tt.Run(\"idle\", func(t *testing.T) {})\n\tt.Fail()\n}",
    );
    let scan = Repo::with(&[MODULE, ("a_test.go", &code)]).json(&["scan", "--without-assertions"]);
    assert_eq!(names(&scan), ["a_test.go > TestAll > idle"]);
}

#[test]
fn a_condition_keeps_double_quotes_and_is_the_same_in_single_ones() {
    let code = file("func TestA(t *testing.T) { if runtime.GOOS == \"windows\" { t.Skip() }; t.Run(f(\"a\"), g) }");
    let repo = Repo::with(&[MODULE, ("a_test.go", &code)]);
    let scan = repo.json(&["scan"]);
    assert_eq!(scan["tests"][0]["condition"], json!("runtime.GOOS == \"windows\""));
    assert_eq!(scan["tests"][1]["title"], json!("${f('a')}"));

    repo.write("new.json", scan.to_string());
    repo.write("old.json", scan.to_string().replace("\\\"windows\\\"", "'windows'"));
    assert_eq!(repo.json(&["diff", "old.json", "new.json"])["changes"], json!([]));
}
