//! The workflows that users are given.

use super::assert_has;
use super::world::{Ran, WORKFLOW};
use crate::support::Repo;

const COMMENTING: &str = ".github/workflows/testdelta-comment.yml";

fn init(repo: &Repo, args: &[&str]) -> Ran {
    Ran::of(repo.command().arg("init").args(args))
}

fn read(repo: &Repo, path: &str) -> String {
    std::fs::read_to_string(repo.path().join(path)).unwrap()
}

#[test]
fn it_writes_the_pair_at_the_root_and_can_be_run_again() {
    let repo = Repo::with(&[("src/a.js", "")]);
    init(&repo, &["--repo", "src"]).exits(0).says(WORKFLOW).says(COMMENTING);
    assert_has(&read(&repo, WORKFLOW), "name: testdelta-report");
    assert!(!read(&repo, WORKFLOW).contains(": write") && !read(&repo, COMMENTING).contains("actions/checkout"));

    repo.write(WORKFLOW, read(&repo, WORKFLOW).replace('\n', "\r\n"));
    init(&repo, &[]).exits(0).says("already in place");
}

#[test]
fn a_workflow_that_differs_is_replaced_only_by_force() {
    let repo = Repo::with(&[(COMMENTING, "name: mine\n")]);
    init(&repo, &[]).exits(2).says("--force");
    init(&repo, &["--single"]).exits(2).says("Delete it first");
    assert!(!repo.path().join(WORKFLOW).exists());
    assert_eq!(read(&repo, COMMENTING), "name: mine\n");
    init(&repo, &["--force"]).exits(0);
    assert_has(&read(&repo, COMMENTING), "workflow_run");
    init(&Repo::plain_folder(), &[]).exits(2).says("not in a git repository");
}

#[test]
fn every_workflow_uses_the_action_of_this_repository_and_major_version() {
    let home = env!("CARGO_PKG_REPOSITORY").strip_prefix("https://github.com/").unwrap();
    let step = format!("uses: {home}@v{} ", env!("CARGO_PKG_VERSION_MAJOR"));
    let (pair, single) = (Repo::new(), Repo::new());
    init(&pair, &[]).exits(0);
    init(&single, &["--single"]).exits(0);
    assert!(!single.path().join(COMMENTING).exists());
    for workflow in [read(&pair, WORKFLOW), read(&pair, COMMENTING), read(&single, WORKFLOW)] {
        assert_has(&workflow, &step);
    }
}
