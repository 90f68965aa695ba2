use serde_json::{Value, json};

use super::{CANCELS, PARSES, ROUNDS, file, refusal, removal_warnings};
use crate::diff::{JEST, changes, diff_of};
use crate::support::{Repo, stdout};

const LINKS: &str = ".testdelta/links.toml";

/// A repository whose work tree has rewritten `cancels` as `parses`.
fn rewritten() -> Repo {
    let repo = Repo::with(&[JEST, ("a.test.js", &file(&[("cancels", CANCELS)]))]);
    repo.write("a.test.js", file(&[("parses", PARSES)]));
    repo
}

/// Links two titles of `a.test.js` and returns the link's id.
pub fn link(repo: &Repo, old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|title| format!("a.test.js > {title}"));
    repo.json(&["link", &old, "--into", &new, "--reason", "a \"new\"\nengine"])["id"].as_str().unwrap().to_owned()
}

fn since(repo: &Repo, base: &str) -> Vec<String> {
    let diff = diff_of(&repo.json(&["scan", "--rev", base]), &repo.json(&["scan"]));
    changes(&diff).iter().map(|line| line.replace("a.test.js > ", "")).collect()
}

fn listed(repo: &Repo) -> Vec<Value> {
    repo.json(&["links"])["links"].as_array().unwrap().clone()
}

fn text(repo: &Repo) -> String {
    std::fs::read_to_string(repo.path().join(LINKS)).unwrap()
}

#[test]
fn a_link_joins_two_names_in_saved_inventories() {
    let repo = rewritten();
    assert_eq!(since(&repo, "HEAD"), ["cancels => -", "- => parses"]);
    let id = link(&repo, "cancels", "parses");
    assert_eq!(since(&repo, "HEAD"), ["cancels => parses (link)"]);
    let (from, into, reason) = ("a.test.js > cancels", "a.test.js > parses", "a \"new\"\nengine");
    assert_eq!(listed(&repo), [json!({ "id": id, "from": from, "into": into, "reason": reason, "isUnlinked": false })]);
    assert!(stdout(&repo.run(&["links"])).starts_with(&format!("{id}  {from}\n")));
}

#[test]
fn a_link_takes_ids_and_finds_an_old_one_in_history() {
    let repo = rewritten();
    repo.commit(&[]);
    repo.commit(&[("notes.md", "later")]);
    let [old, new] = ["HEAD~2", "HEAD"].map(|rev| repo.json(&["scan", "--rev", rev])["tests"][0]["id"].take());
    repo.json(&["link", old.as_str().unwrap(), "--into", new.as_str().unwrap(), "--reason", "same"]);
    assert_eq!(since(&repo, "HEAD~2"), ["cancels => parses (link)"]);
}

#[test]
fn a_link_takes_names_as_a_report_writes_them() {
    let in_suite = |title: &str, body: &str| format!("describe('orders', () => {{ it('{title}', {body}) }})");
    let repo = Repo::with(&[JEST, ("a.test.js", &in_suite("cancels", CANCELS))]);
    repo.commit(&[("a.test.js", &in_suite("parses", PARSES))]);
    let link = repo.json(&["link", "orders › cancels", "--into", "orders › parses", "--reason", "same"]);
    assert_eq!(link["from"], "a.test.js > orders > cancels");
    assert_eq!(link["into"], "a.test.js > orders > parses");
}

#[test]
fn one_of_two_namesakes_is_linked_by_its_id() {
    let repo = Repo::with(&[JEST, ("a.test.js", &file(&[("works", ROUNDS), ("works", CANCELS)]))]);
    let id = repo.json(&["scan"])["tests"][1]["id"].as_str().unwrap().to_owned();
    assert!(refusal(&repo, &["log", "a.test.js > works"]).contains(&id));
    repo.write("a.test.js", file(&[("works", ROUNDS), ("parses", PARSES)]));
    repo.json(&["link", &id, "--into", "parses", "--reason", "same"]);
    assert_eq!(since(&repo, "HEAD"), ["works => parses (link)"]);
}

#[test]
fn a_link_cannot_launder_a_removal() {
    let repo = rewritten();
    link(&repo, "cancels", "parses");
    repo.commit(&[]);
    assert_eq!(changes(&repo.compare()), ["a.test.js > cancels => a.test.js > parses (link)"]);
    assert!(removal_warnings(&repo).concat().contains("engine"));
}

#[test]
fn a_reused_name_is_not_linked_again() {
    let repo = rewritten();
    link(&repo, "cancels", "parses");
    repo.commit(&[("a.test.js", &file(&[("parses", PARSES), ("cancels", ROUNDS)]))]);
    repo.write("a.test.js", file(&[("parses", PARSES)]));
    assert_eq!(since(&repo, "HEAD"), ["cancels => -"]);
}

#[test]
fn unlinking_corrects_an_automatic_match() {
    let repo = Repo::with(&[JEST, ("a.test.js", &file(&[("cancels", CANCELS)]))]);
    repo.write("a.test.js", file(&[("voids", CANCELS)]));
    assert_eq!(since(&repo, "HEAD"), ["cancels => voids (bodyHash)"]);
    repo.json(&["unlink", &link(&repo, "cancels", "voids")]);
    assert_eq!((since(&repo, "HEAD"), listed(&repo)), (vec!["cancels => -".into(), "- => voids".into()], vec![]));
    link(&repo, "cancels", "voids");
    assert_eq!(since(&repo, "HEAD"), ["cancels => voids (link)"]);
}

#[test]
fn links_chain_and_are_undone_from_the_last() {
    let repo = rewritten();
    let first = link(&repo, "cancels", "parses");
    repo.commit(&[]);
    repo.write("a.test.js", file(&[("rounds", ROUNDS)]));
    // The oldest name still resolves.
    let second = link(&repo, "cancels", "rounds");
    assert_eq!(since(&repo, "HEAD~1"), ["cancels => rounds (link)"]);
    assert!(refusal(&repo, &["unlink", &first]).contains(&format!("`testdelta unlink {second}` first")));
    [second, first].iter().for_each(|id| drop(repo.json(&["unlink", id])));
    assert_eq!(listed(&repo), [(); 0].map(|()| Value::Null));
}

#[test]
fn the_file_keeps_comments_and_line_ends() {
    let repo = rewritten();
    let own = "\u{feff}# Ask the orders team first.\r\n\r\nmine = { from = 'x', into = 'y' } # by hand";
    repo.write(LINKS, own);
    repo.json(&["unlink", &link(&repo, "cancels", "parses")]);
    let text = text(&repo);
    assert!(text.starts_with(own) && text.matches('\n').count() == text.matches("\r\n").count(), "{text:?}");
    assert_eq!(listed(&repo)[0]["from"], "x");
}

#[test]
fn links_from_two_branches_merge() {
    let tests = |first, last| file(&[(first, CANCELS), ("a", "run"), ("b", "run"), ("c", "run"), (last, ROUNDS)]);
    let repo = Repo::with(&[JEST, ("a.test.js", &tests("one", "two"))]);
    repo.git(&["branch", "other"]);
    for (branch, text, old, new) in [("other", tests("1", "two"), "one", "1"), ("main", tests("one", "2"), "two", "2")]
    {
        repo.git(&["checkout", "--quiet", branch]);
        repo.write("a.test.js", text);
        link(&repo, old, new);
        repo.commit(&[]);
    }
    repo.git(&["merge", "--quiet", "--no-edit", "other"]);
    assert_eq!(listed(&repo).len(), 2);
}

#[test]
fn a_wrong_request_changes_nothing() {
    let repo = rewritten();
    let refused = |old, new, reason| refusal(&repo, &["link", old, "--into", new, "--reason", reason]);
    assert!(refused("a.test.js > cancles", "parses", "x").contains("no test is called `a.test.js > cancles`"));
    assert!(refused("cancels", "a.test.js > prases", "x").contains("no test is called `a.test.js > prases`"));
    assert!(refused("parses", "parses", "x").contains("nothing to link"));
    assert!(refused("cancels", "parses", " ").contains("needs a reason"));
    assert!(refusal(&repo, &["unlink", "12345678"]).contains("no link has the id"));
    assert!(!repo.path().join(".testdelta").exists());
}

#[test]
fn a_broken_file_is_named_and_left_alone() {
    let repo = rewritten();
    repo.write(LINKS, "# ours\n<<<<<<< HEAD\n");
    assert!(refusal(&repo, &["link", "cancels", "--into", "parses", "--reason", "x"]).contains("links.toml:2: "));
    assert_eq!(text(&repo), "# ours\n<<<<<<< HEAD\n");
    let diff = diff_of(&repo.json(&["scan", "--rev", "HEAD"]), &repo.json(&["scan"]));
    assert!(diff["warnings"][0].as_str().unwrap().contains("its links are not used"));
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_not_written_through() {
    let (repo, outside) = (rewritten(), Repo::plain_folder());
    std::os::unix::fs::symlink(outside.path(), repo.path().join(".testdelta")).unwrap();
    assert!(refusal(&repo, &["link", "cancels", "--into", "parses", "--reason", "x"]).contains("symbolic link"));
    assert_eq!(std::fs::read_dir(outside.path()).unwrap().count(), 0);
}
