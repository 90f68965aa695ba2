//! Repositories in the states that people leave them in.

use super::{ADDS, MANIFEST, assert_unreadable, project, rules};
use crate::support::{Repo, names, stderr};

const SKIPPED: &str = "it.skip('adds', () => { expect(sum(1, 2)).toBe(3) })\n";

#[test]
fn the_work_tree_has_untracked_files_and_the_index_only_staged_ones() {
    let repo = project();
    repo.write(".gitignore", "ignored.test.js\n");
    for path in ["ignored.test.js", "staged.test.js", "untracked.test.js"] {
        repo.write(path, ADDS);
    }
    repo.git(&["add", "staged.test.js"]);
    repo.remove("a.test.js");
    assert_eq!(names(&repo.json(&["scan"])), ["staged.test.js > adds", "untracked.test.js > adds"]);
    let staged = repo.json(&["compare", "--staged"]);
    assert_eq!((&staged["summary"]["added"], &staged["summary"]["removed"]), (&1.into(), &0.into()));
}

#[test]
fn a_sparse_checkout_has_lost_no_tests_whichever_form_its_index_has() {
    for form in ["--no-sparse-index", "--sparse-index"] {
        let repo = Repo::with(&[MANIFEST, ("in/a.test.js", ADDS), ("out/b.test.js", ADDS)]);
        repo.git(&["sparse-checkout", "set", "--cone", form, "in"]);
        repo.write("in/a.test.js", SKIPPED);
        assert!(!repo.path().join("out").exists());
        assert_eq!(rules(&repo.json(&["compare"])), ["turned-off"], "{form}");
        assert_eq!(names(&repo.json(&["scan"])).len(), 2, "{form}");
    }
}

#[test]
fn a_split_index_is_read() {
    let repo = project();
    repo.git(&["update-index", "--split-index"]);
    repo.write("a.test.js", SKIPPED);
    repo.git(&["add", "."]);
    assert_eq!(rules(&repo.json(&["compare", "--staged"])), ["turned-off"]);
}

#[test]
fn other_object_and_reference_formats_are_read() {
    let repo = Repo::plain_folder();
    repo.git(&["init", "--quiet", "--initial-branch", "main", "--object-format", "sha256"]);
    repo.commit(&[MANIFEST, ("a.test.js", ADDS)]);
    repo.write("a.test.js", SKIPPED);
    assert_eq!(rules(&repo.json(&["compare"])), ["turned-off"]);
}

#[test]
fn a_missing_or_corrupt_blob_makes_its_tests_unknown() {
    for (damage, reason) in [(None, "lacks its content"), (Some("not zlib"), "damaged")] {
        let repo = project();
        repo.commit(&[("a.test.js", SKIPPED)]);
        let id = repo.git(&["rev-parse", "HEAD:a.test.js"]);
        let object = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
        repo.remove(&object);
        damage.into_iter().for_each(|content| repo.write(&object, content));
        assert_unreadable(&repo.compare(), reason);
    }
}

#[test]
fn a_missing_tree_stops_the_run() {
    let repo = project();
    repo.commit(&[("sub/b.test.js", ADDS)]);
    let id = repo.git(&["rev-parse", "HEAD:sub"]);
    repo.remove(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));
    let output = repo.run(&["scan", "--rev", "HEAD"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(stderr(&output).contains("git fsck"), "{}", stderr(&output));
}

#[test]
fn a_submodule_is_no_part_of_the_project() {
    let repo = project();
    let commit = repo.git(&["rev-parse", "HEAD"]);
    repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{commit},lib.test.js")]);
    repo.git(&["commit", "--quiet", "--message", "submodule"]);
    assert_eq!(names(&repo.json(&["scan", "--rev", "HEAD"])), ["a.test.js > adds"]);
    assert_eq!(names(&repo.json(&["scan"])), ["a.test.js > adds"]);
}

#[test]
fn a_rename_of_letter_case_alone_is_a_move() {
    let repo = project();
    repo.git(&["mv", "a.test.js", "A.test.js"]);
    repo.commit(&[]);
    let report = repo.compare();
    assert_eq!((rules(&report), &report["summary"]["moved"]), (vec![], &1.into()));
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_never_followed() {
    let (repo, elsewhere) = (project(), project());
    std::os::unix::fs::symlink(elsewhere.path().join("a.test.js"), repo.path().join("link.test.js")).unwrap();
    std::os::unix::fs::symlink(elsewhere.path(), repo.path().join("folder")).unwrap();
    assert_eq!(names(&repo.json(&["scan"])), ["a.test.js > adds"]);
    repo.commit(&[]);
    assert_eq!(names(&repo.json(&["scan", "--rev", "HEAD"])), ["a.test.js > adds"]);
}

#[cfg(target_os = "linux")]
#[test]
fn paths_that_are_not_utf_8_stay_apart() {
    use std::os::unix::ffi::OsStrExt;
    let repo = Repo::with(&[MANIFEST]);
    for name in [b"caf\xe9.test.js", b"caf\xe8.test.js"] {
        std::fs::write(repo.path().join(std::ffi::OsStr::from_bytes(name)), ADDS).unwrap();
    }
    let expected = ["caf%E8.test.js > adds", "caf%E9.test.js > adds"];
    assert_eq!(names(&repo.json(&["scan"])), expected);
    repo.commit(&[]);
    assert_eq!(names(&repo.json(&["scan", "--rev", "HEAD"])), expected);
}

#[test]
fn paths_may_be_written_as_on_windows() {
    let repo = Repo::with(&[
        (".testdelta/config.toml", r"ignore = ['web\generated']"),
        ("web/generated/a.test.js", ADDS),
        ("Cargo.toml", "[package]\nname = 'shop'\n[[test]]\nname = 'cart'\npath = 'checks\\cart.rs'"),
        ("checks/cart.rs", "#[test]\nfn adds() { assert_eq!(add(1, 2), 3); }"),
    ]);
    repo.run(&["scan", "--output", "ALL.JSON"]);
    let saved = serde_json::from_slice(&std::fs::read(repo.path().join("ALL.JSON")).unwrap()).unwrap();
    assert_eq!(names(&saved), ["checks/cart.rs > adds"]);
}
