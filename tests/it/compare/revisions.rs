use super::*;

const TURNED_OFF: [&str; 1] = ["warning turned-off"];

/// `topic` skips a test, and `main` has since gained another file of tests.
fn diverged() -> Repo {
    let repo = project();
    repo.git(&["branch", "topic"]);
    repo.commit(&[("tax.test.js", "it('rounds up', () => { expect(tax(0.019)).toBe(0.02) })")]);
    repo.git(&["switch", "--quiet", "topic"]);
    repo.commit(&[(FILE, &marked("skip"))]);
    repo
}

fn clone_of(origin: &Repo, flags: &[&str]) -> Repo {
    let (clone, url) = (Repo::plain_folder(), format!("file://{}", origin.path().display()));
    clone.git(&[&["clone", "--quiet", "--template="], flags, &[&url, "."]].concat());
    clone
}

#[test]
fn the_default_base_is_the_merge_base_and_is_printed() {
    let repo = diverged();
    assert_eq!(findings(&repo, &[]), TURNED_OFF);
    let base = format!("against `{}` (the merge base with `main`)", &repo.git(&["rev-parse", "HEAD~1"])[..7]);
    assert!(printed(&repo, &[]).contains(&base));
}

#[test]
fn three_dots_use_the_merge_base_and_two_revisions_do_not() {
    let repo = diverged();
    for args in [&["main...topic"][..], &["compare", "main..."], &["--base", "main...topic"]] {
        assert_eq!(findings(&repo, args), TURNED_OFF);
    }
    for args in [&["main..topic"][..], &["--base", "main", "--head", "topic"]] {
        assert_eq!(findings(&repo, args), ["warning turned-off", "warning removed"]);
    }
    assert_refused(&repo, &["main...topic", "--staged"], "named twice");
    assert_refused(&repo, &["main"], "--base");
}

#[test]
fn upstream_comes_before_origin_and_origin_before_a_local_branch() {
    let repo = diverged();
    for remote in ["origin", "upstream"] {
        repo.git(&["update-ref", &format!("refs/remotes/{remote}/stable"), "main"]);
        repo.git(&["symbolic-ref", &format!("refs/remotes/{remote}/HEAD"), &format!("refs/remotes/{remote}/stable")]);
        assert!(printed(&repo, &[]).contains(&format!("the merge base with `{remote}/stable`")));
    }
}

#[test]
fn an_unfinished_merge_is_not_blamed_for_what_it_brings_in() {
    let repo = diverged();
    repo.git(&["merge", "--quiet", "--no-commit", "main"]);
    assert_eq!(repo.json(&[])["summary"]["added"], 0);
}

#[test]
fn the_head_is_the_work_tree_or_the_index() {
    let repo = project();
    repo.write(FILE, marked("skip"));
    repo.git(&["add", FILE]);
    repo.write(FILE, TESTS);
    repo.write("sub/new.test.js", "it.only('ships', () => { expect(ship()).toBe('sent') })");
    assert_eq!(findings(&repo, &["--repo", "sub"]), ["error focused"]);
    assert_eq!(findings(&repo, &["--staged"]), TURNED_OFF);
}

#[test]
fn before_the_first_commit_every_test_is_new() {
    let repo = Repo::new();
    repo.write(PACKAGE.0, PACKAGE.1);
    repo.write(FILE, TESTS);
    repo.git(&["add", "."]);
    for args in [&[][..], &["--staged", "--base", "HEAD"]] {
        assert_eq!(repo.json(args)["summary"]["added"], 2);
    }
}

#[test]
fn bare_clones_and_linked_worktrees_work() {
    let repo = diverged();
    repo.git(&["switch", "--quiet", "main"]);
    let bare = clone_of(&repo, &["--bare"]);
    assert_eq!(findings(&bare, &["--head", "topic"]), TURNED_OFF);
    assert_refused(&bare, &[], "--head");
    repo.git(&["worktree", "add", "--quiet", "linked", "topic"]);
    assert_eq!(findings(&repo, &["--repo", "linked"]), TURNED_OFF);
}

#[test]
fn a_base_that_cannot_be_found_says_what_to_do() {
    let repo = diverged();
    assert_refused(&Repo::plain_folder(), &[], "--repo");
    assert_refused(&repo, &["--base", "mian"], "unknown revision `mian`");
    let shallow = clone_of(&repo, &["--depth=1", "--no-single-branch"]);
    assert_refused(&shallow, &["--base", "HEAD~1"], "git fetch --unshallow");
    assert_refused(&shallow, &["origin/main..."], "git fetch --unshallow");
    repo.git(&["switch", "--quiet", "main"]);
    assert_refused(&clone_of(&repo, &["--depth=1", "--branch", "topic"]), &[], "no default branch");
    repo.git(&["switch", "--quiet", "--orphan", "island"]);
    repo.commit(&[PACKAGE]);
    assert_refused(&repo, &[], "no history in common");
}
