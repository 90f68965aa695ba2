//! What someone sees who tries testdelta for the first time, in any repository.

use crate::support::{Repo, stderr, stdout};

const TEST: (&str, &str) = ("sum.test.js", "test('adds', () => { expect(sum(1, 2)).toBe(3) })");

#[test]
fn a_project_without_tests_does_not_look_clean() {
    let repo = Repo::with(&[("sum.py", "x = 1")]);
    assert!(stdout(&repo.run(&[])).contains("Note: No tests were found. testdelta reads JavaScript"));
    repo.commit(&[TEST]);
    assert!(!stdout(&repo.run(&[])).contains("Note:"));
}

#[test]
fn changed_tests_in_another_language_are_named() {
    let repo = Repo::with(&[TEST, ("Cart.java", ""), ("CartTest.java", ""), ("vendor/cart_spec.rb", "")]);
    repo.commit(&[(".testdelta/config.toml", "ignore = ['vendor']")]);
    repo.commit(&[("Cart.java", "//"), ("CartTest.java", "//"), ("vendor/cart_spec.rb", "#")]);
    assert_eq!(
        repo.compare()["caveats"],
        serde_json::json!(["Tests changed in a language that testdelta does not read: `CartTest.java`"])
    );
}

#[test]
fn a_fresh_clone_is_told_what_to_try() {
    let repo = Repo::with(&[TEST]);
    let is_advised = |args: &[&str]| stdout(&repo.run(args)).contains("`testdelta --base HEAD~1` shows");
    assert!(!is_advised(&[]), "there is no earlier commit");
    repo.commit(&[("sum.js", "")]);
    assert!(is_advised(&[]));
    assert!(!is_advised(&["--base", "HEAD"]));
    repo.write("sum.js", "//");
    assert!(!is_advised(&[]));
}

#[test]
fn a_wrong_first_word_is_put_right() {
    let repo = Repo::new();
    for (args, advice) in [
        (&["scna"][..], "Did you mean `testdelta scan`?"),
        (&["main"], "use --base"),
        (&["../shop"], "use --repo"),
        (&["log", "adds"], "This repository has no commits yet"),
    ] {
        let output = repo.run(args);
        assert_eq!(output.status.code(), Some(2));
        assert!(stderr(&output).contains(advice), "{}", stderr(&output));
    }
}

#[test]
fn every_example_in_the_help_is_accepted_and_fits_a_terminal() {
    let repo = Repo::with(&[TEST]);
    let top = stdout(&repo.run(&["--help"]));
    let listed = top.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands = listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    let helps: Vec<_> = commands.map(|command| stdout(&repo.run(&["help", command]))).collect();
    let lines =
        helps.iter().chain([&top]).flat_map(|help| help.lines().skip_while(|line| !line.starts_with("Example")));
    let examples: Vec<_> = lines.filter(|line| line.starts_with("  testdelta")).collect();
    assert!(examples.len() > 20);
    for example in examples {
        assert!(example.len() <= 80, "{example}");
        let words = shlex::split(example.split(['|', '&']).next().unwrap()).unwrap();
        let output = repo.command().args(&words[1..]).output().unwrap();
        assert!(!stderr(&output).starts_with("error:"), "{example}: {}", stderr(&output));
    }
}

#[test]
fn completions_know_the_rules_and_look_for_a_command_first() {
    let script = stdout(&Repo::plain_folder().run(&["completions", "zsh"]));
    assert!(script.contains("turned-off"));
    assert!(script.contains("case $line[1] in") && !script.contains("case $line[2] in"));
}
