//! Which runs `comment` speaks for, and where.

use serde_json::json;

use super::assert_has;
use super::fake::{BOT, Fault, PullRequest};
use super::world::*;

#[test]
fn a_fork_s_pull_request_gets_its_comment_in_few_requests() {
    let mut world = World::fork(SKIPPED);
    world.comment(&[]).exits(0);
    assert_has(&world.body(), &format!("{MARKER}\n**Tests: 1 needs a look** at `{}`", &world.head[..7]));
    assert!(!world.body().contains("forged"));
    assert!(world.count("") <= 12, "{:?}", world.github.state().requests);

    world.push(&[(FILE, &tests(FOCUSED))]);
    world.analyse_and_upload();
    let mut failed_the_gate = world.run_event();
    failed_the_gate["workflow_run"]["conclusion"] = json!("failure");
    failed_the_gate["workflow_run"]["path"] = json!(format!("{WORKFLOW}@refs/pull/7/merge"));
    world.comment_on(&failed_the_gate, &[]).exits(0);
    assert_has(&world.body(), "`adds`");
    assert!(world.count("") <= 12, "{:?}", world.github.state().requests);
}

#[test]
fn a_run_that_is_not_the_expected_one_is_refused_before_any_request() {
    let world = World::fork(SKIPPED);
    let cases = [
        ("repository", json!({ "id": 999, "full_name": "acme/shop" }), 2, "another repository"),
        ("repository", json!({ "full_name": "other/shop" }), 2, "another repository"),
        ("path", json!(".github/workflows/other.yml"), 2, "--workflow"),
        ("path", json!(format!("{WORKFLOW}@other.yml")), 2, "--workflow"),
        ("event", json!("push"), 0, "not by a pull request"),
        ("status", json!("in_progress"), 0, "not completed"),
        ("conclusion", json!(null), 0, "not completed"),
        ("conclusion", json!("cancelled"), 0, "cancelled"),
    ];
    for (field, value, status, reason) in cases {
        let mut event = world.run_event();
        event["workflow_run"][field] = value;
        world.comment_on(&event, &[]).exits(status).says(reason);
    }
    Ran::of(world.as_job(world.temp.command(), "push", &world.run_event()).arg("comment"))
        .exits(2)
        .says("workflow_run");
    assert_eq!(world.count(""), 0);

    let mut event = world.run_event();
    event["workflow_run"]["path"] = json!(".github/workflows/other.yml");
    world.comment_on(&event, &["--workflow", ".github/workflows/other.yml"]).exits(0);
    assert_has(&world.body(), "removes an item");
}

#[test]
fn only_an_open_pull_request_with_the_run_s_head_counts() {
    let world = World::fork(SKIPPED);
    let original = world.github.state().pull_requests[0].clone();
    let others = [
        PullRequest { head: "1".repeat(40), ..original.clone() },
        PullRequest { source: Some((999, "visitor")), ..original.clone() },
        PullRequest { source: None, ..original.clone() },
        PullRequest { is_open: false, ..original.clone() },
    ];
    for other in others {
        world.github.state().pull_requests[0] = other;
        world.comment(&[]).exits(0).says("no open pull request");
    }
    world.github.state().pull_requests[0] = original;
    let mut deleted_fork = world.run_event();
    deleted_fork["workflow_run"]["head_repository"] = json!(null);
    world.comment_on(&deleted_fork, &[]).exits(0).says("no open pull request");
    world.github.state().run_attempt = 2;
    world.comment(&[]).exits(0).says("run again");
    assert_eq!((world.count("GET storage"), world.writes()), (0, 0));
}

#[test]
fn the_report_s_number_only_chooses_among_confirmed_pull_requests() {
    let world = World::fork(SKIPPED);
    let original = world.github.state().pull_requests[0].clone();
    let to_another_base = PullRequest { number: 8, ..original.clone() };
    let unrelated = PullRequest { number: 9, head: "1".repeat(40), ..original };
    world.github.state().pull_requests.extend([to_another_base, unrelated]);
    for number in [9, 8] {
        let mut report = world.report();
        report["pullRequest"] = json!(number);
        world.upload(&report);
        world.comment(&[]).exits(0);
    }
    assert_eq!(world.github.state().comments.iter().map(|comment| comment.pull_request).collect::<Vec<_>>(), [8]);
}

#[test]
fn a_push_during_the_run_keeps_its_newer_report() {
    let world = World::fork(SKIPPED);
    let newer = format!("{MARKER}\na newer report");
    world.github.state().add_comment(NUMBER, Some(BOT), &newer);
    world.fail("GET issues", Fault::Meanwhile(Box::new(|state| state.pull_requests[0].head = "1".repeat(40))));
    world.comment(&[]).exits(0).says("newer commit");
    assert_eq!(world.body(), newer);
}

#[test]
fn a_changed_workflow_means_that_even_a_clean_report_could_be_forged() {
    let world = World::fork(ORIGINAL);
    let other = |count| (0..count).map(|n| json!({ "filename": format!("{n}.txt") }));
    let edited = other(150).chain([json!({ "filename": WORKFLOW })]).collect();
    let renamed = vec![json!({ "filename": "moved.yml", "previous_filename": WORKFLOW })];
    for files in [edited, renamed, other(3000).collect()] {
        world.github.state().pull_requests[0].files = files;
        world.github.state().comments.clear();
        world.comment(&[]).exits(0);
        assert_has(&world.body(), "could be forged");
    }
}

#[test]
fn a_dry_run_writes_nothing_and_with_a_report_needs_no_network() {
    let world = World::fork(SKIPPED);
    world.comment(&["--dry-run"]).exits(0).says(MARKER).says("removes an item");
    assert_eq!(world.writes(), 0);

    let offline = Ran::of(world.temp.command().args(["comment", "--dry-run", "--report", "report.json"])).exits(0);
    assert!(offline.log.starts_with(&format!("{MARKER}\n**Tests: 1 needs a look**")), "{}", offline.log);
    world.comment(&["--dry-run", "--report", "absent.json"]).exits(2).says("absent.json");
    world.comment(&["--report", "report.json"]).exits(2).says("--dry-run");
}
