//! What the Rust cases in `fixtures/languages` cannot express.

use crate::support::{Repo, names, stdout};

const MANIFEST: (&str, &str) = ("Cargo.toml", "[package]\nname = \"shop\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");

#[test]
fn a_macro_that_never_ends_makes_its_file_unreadable() {
    let test = "#[test]\nfn totals() {}\n";
    let endless = "macro_rules! grow { ($($t:tt)*) => { mod m { #[test] fn t() {} } grow!($($t)* x); } }\ngrow!();\n";
    let repo = Repo::with(&[MANIFEST, ("src/lib.rs", test)]);
    repo.commit(&[("src/lib.rs", &format!("{endless}{test}"))]);
    let report = repo.compare();
    let rules: Vec<_> = report["findings"].as_array().unwrap().iter().map(|finding| &finding["rule"]).collect();
    assert_eq!(rules, ["unreadable"]);
}

#[test]
fn modules_that_name_each_other_end() {
    let module =
        |other: &str| format!("#[path = \"{other}.rs\"]\nmod next;\nuse next::*;\n#[test]\nfn totals() {{}}\n");
    let repo = Repo::with(&[MANIFEST, ("src/lib.rs", &module("cart")), ("src/cart.rs", &module("lib"))]);
    assert_eq!(names(&repo.json(&["scan"])), ["src/cart.rs > totals", "src/lib.rs > totals"]);
}

#[test]
fn arguments_name_the_package_and_a_manifest_below_the_root() {
    let repo = Repo::with(&[("engine/Cargo.toml", MANIFEST.1), ("engine/tests/a.rs", "#[test]\nfn totals() {}\n")]);
    repo.commit(&[("engine/src/lib.rs", "pub const LIMIT: u8 = 3;\n")]);
    let output = repo.run(&["affected", "--base", "HEAD~1", "--head", "HEAD", "--format", "args"]);
    let words = ["--manifest-path", "./engine/Cargo.toml", "--package", "shop"];
    assert_eq!(stdout(&output).split_whitespace().collect::<Vec<_>>(), words);
}

#[test]
fn a_file_cut_off_anywhere_is_still_read() {
    let code = "/* é /* é */ */ macro_rules! m { ($($n:ident: $e:expr),*) => {$(#[test] fn $n() { assert!($e) })*} }\nm!(a: 'é' == '\\'');\n#[cfg_attr(unix, ignore = r#\"é\"#)] #[test] fn ä<'é>() { assert!(matches!(b\"\\\"\", [..])) }\n";
    let repo = Repo::with(&[MANIFEST, ("tests/whole.rs", code)]);
    code.char_indices().for_each(|(end, _)| repo.write(&format!("tests/cut{end}.rs"), &code[..end]));
    let mut found = names(&repo.json(&["scan"]));
    found.retain(|name| name.starts_with("tests/whole.rs"));
    assert_eq!(found, ["tests/whole.rs > a", "tests/whole.rs > ä"]);
}

#[test]
fn a_match_of_very_many_arms_keeps_its_assertions() {
    let arms: String = (0..300).map(|n| format!("{n} => assert_eq!(name({n}), \"{n}\"),\n")).collect();
    let code = format!("#[test] fn idle() {{}}\n#[test] fn names() {{ match code() {{ {arms} _ => {{}} }} }}");
    assert_eq!(names(&Repo::with(&[("a.rs", &code)]).json(&["scan", "--without-assertions"])), ["a.rs > idle"]);
}
