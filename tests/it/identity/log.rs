use super::links::link;
use super::{CANCELS, PARSES, ROUNDS, file, refusal};
use crate::diff::JEST;
use crate::support::{Repo, stdout};

/// Each event's commit and its first kind.
fn log(repo: &Repo, name: &str) -> Vec<(String, String)> {
    let answer = repo.json(&["log", name]);
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    answer["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| (text(&event["commit"]), text(&event["kinds"][0])))
        .collect()
}

fn events<const N: usize>(events: [(&String, &str); N]) -> Vec<(String, String)> {
    events.into_iter().map(|(commit, kind)| (commit.clone(), kind.to_owned())).collect()
}

fn commit(repo: &Repo, tests: &[(&str, &str)]) -> String {
    repo.commit(&[JEST, ("a.test.js", &file(tests))])
}

#[test]
fn a_test_is_followed_by_its_present_or_a_former_name() {
    let repo = Repo::new();
    let added = commit(&repo, &[("cancels", CANCELS)]);
    commit(&repo, &[("parses", PARSES), ("cancels", CANCELS)]);
    let renamed = commit(&repo, &[("parses", PARSES), ("voids", CANCELS)]);
    let moved =
        repo.commit(&[("a.test.js", &file(&[("parses", PARSES)])), ("b.test.js", &file(&[("voids", CANCELS)]))]);
    repo.write("b.test.js", format!("it.skip('voids', {CANCELS})"));
    repo.git(&[
        "commit",
        "--all",
        "--author",
        "Release bot <bot@example.com>",
        "--date",
        "2024-05-06T07:08:09+02:00",
        "-m",
        "Flaky",
    ]);
    let skipped = repo.git(&["rev-parse", "HEAD"]);

    let expected = events([(&skipped, "newlySkipped"), (&moved, "moved"), (&renamed, "renamed"), (&added, "added")]);
    for name in ["b.test.js > voids", "voids", "a.test.js > voids", "a.test.js > cancels", "cancels"] {
        assert_eq!(log(&repo, name), expected, "{name}");
    }
    assert_eq!(repo.json(&["log", "voids"])["events"][0]["date"], "2024-05-06T07:08:09+02:00");
    let text = stdout(&repo.run(&["log", "voids"]));
    assert!(
        text.contains("  2024-05-06  Release bot: Flaky\n  Turned off\n") && text.contains("Renamed from cancels"),
        "{text}"
    );
}

#[test]
fn a_deleted_test_shows_as_deleted_and_a_reused_name_starts_anew() {
    let repo = Repo::new();
    let added = commit(&repo, &[("cancels", CANCELS)]);
    repo.remove("a.test.js");
    let removed = repo.commit(&[]);
    repo.commit(&[("notes.md", "later")]);
    assert_eq!(log(&repo, "a.test.js > cancels"), events([(&removed, "removed"), (&added, "added")]));
    let reused = commit(&repo, &[("cancels", PARSES)]);
    assert_eq!(log(&repo, "a.test.js > cancels"), events([(&reused, "added")]));
    assert!(refusal(&repo, &["log", "a.test.js > never"]).contains("no test is called"));
}

#[test]
fn a_merge_gives_the_credit_to_the_branch() {
    let repo = Repo::new();
    let tests = |first, last| [(first, CANCELS), ("a", "run"), ("b", "run"), ("c", "run"), (last, ROUNDS)];
    let added = commit(&repo, &tests("cancels", "rounds"));
    repo.git(&["checkout", "--quiet", "-b", "other"]);
    let renamed = commit(&repo, &tests("voids", "rounds"));
    repo.git(&["checkout", "--quiet", "main"]);
    commit(&repo, &tests("cancels", "nears"));
    repo.git(&["merge", "--quiet", "--no-edit", "other"]);
    for name in ["a.test.js > voids", "a.test.js > cancels"] {
        assert_eq!(log(&repo, name), events([(&renamed, "renamed"), (&added, "added")]));
    }
}

#[test]
fn a_broken_version_does_not_end_the_history() {
    let repo = Repo::new();
    let added = commit(&repo, &[("cancels", CANCELS)]);
    repo.commit(&[("a.test.js", "const = `")]);
    commit(&repo, &[("cancels", CANCELS)]);
    assert_eq!(log(&repo, "cancels"), events([(&added, "added")]));
}

#[test]
fn a_link_made_afterwards_joins_two_histories() {
    let repo = Repo::new();
    let added = commit(&repo, &[("cancels", CANCELS)]);
    let rewritten = commit(&repo, &[("parses", PARSES)]);
    let removed = commit(&repo, &[]);
    let back = commit(&repo, &[("rounds", ROUNDS)]);
    link(&repo, "parses", "rounds");
    link(&repo, "cancels", "parses");
    let expected = events([(&back, "added"), (&removed, "removed"), (&rewritten, "renamed"), (&added, "added")]);
    assert_eq!([log(&repo, "rounds"), log(&repo, "a.test.js > cancels")], [expected.clone(), expected]);
}

#[test]
fn a_shallow_clone_says_where_it_ends() {
    let (repo, clone) = (Repo::new(), Repo::plain_folder());
    commit(&repo, &[("cancels", CANCELS)]);
    commit(&repo, &[("voids", CANCELS)]);
    clone.git(&["clone", "--quiet", "--depth", "1", "--no-local", repo.path().to_str().unwrap(), "."]);
    assert!(stdout(&clone.run(&["log", "voids"])).contains("Already there where this shallow clone begins"));
}
