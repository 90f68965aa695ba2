//! A maintainer's label accepts the findings of one run.

use serde_json::json;

use super::assert_has;
use super::fake::Fault;
use super::world::*;

fn run(world: &World, action: &str, label: &str, sender: &str, args: &[&str]) -> Ran {
    world.github.state().maintainers = vec!["maintainer"];
    let mut event = world.pull_request_event();
    event["action"] = json!(action);
    event["label"] = json!({ "name": label });
    event["pull_request"]["labels"] = json!([{ "name": "tests-accepted" }]);
    event["sender"] = json!({ "login": sender });
    Ran::of(world.ci_command("pull_request", &event).args(args))
}

#[test]
fn the_label_passes_the_gate_until_the_next_push_and_the_findings_stay() {
    let mut world = World::new(FOCUSED);
    let ran = run(&world, "labeled", "Tests-Accepted", "maintainer", &[]).exits(0).says("::notice file=cart.test.js");
    assert!(!ran.log.contains("::error"));
    assert_has(&world.body(), "Accepted by `maintainer`");
    assert_has(&world.body(), "`adds`");
    assert_eq!([world.output("accepted-by"), world.output("errors")], ["maintainer", "1"]);

    world.push(&[("README.md", "more")]);
    run(&world, "synchronize", "tests-accepted", "maintainer", &[]).exits(1);
    assert!(!world.body().contains("Accepted"));
    run(&world, "labeled", "fine", "maintainer", &["--waiver-label", "fine"]).exits(0);
}

#[test]
fn another_label_or_a_sender_who_cannot_push_accepts_nothing() {
    let world = World::new(FOCUSED);
    run(&world, "labeled", "bug", "maintainer", &[]).exits(1);
    run(&world, "unlabeled", "tests-accepted", "maintainer", &[]).exits(1);
    run(&world, "labeled", "tests-accepted", "triager", &[]).exits(1).says("triager has no write access");
    world.fail("GET collaborators", Fault::Refuse(404, "Not Found".into(), vec![]));
    run(&world, "labeled", "tests-accepted", "maintainer", &[]).exits(1).says("is unknown");
}

#[test]
fn a_fork_s_waiver_reaches_the_comment_through_the_artifact() {
    let world = World::fork(FOCUSED);
    run(&world, "labeled", "tests-accepted", "maintainer", &["--comment", "never"]).exits(0);
    world.upload(&world.report());
    world.comment(&[]).exits(0);
    assert_has(&world.body(), "Accepted by `maintainer`");
}
