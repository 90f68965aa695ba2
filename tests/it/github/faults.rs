//! A GitHub that is slow, broken or unwilling.

use std::time::{SystemTime, UNIX_EPOCH};

use super::assert_has;
use super::fake::{BOT, Fault, TOKEN};
use super::world::*;

fn refuse(status: u16, message: &str, headers: &[(&'static str, &str)]) -> Fault {
    Fault::Refuse(status, message.into(), headers.iter().map(|(name, value)| (*name, (*value).into())).collect())
}

fn in_seconds(seconds: u64) -> String {
    (SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + seconds).to_string()
}

#[test]
fn a_post_whose_answer_is_lost_is_not_repeated() {
    for fault in [Fault::LoseReply, Fault::Hang] {
        let world = World::fork(SKIPPED);
        world.fail("POST issues", fault);
        world.comment(&["--timeout", "3"]).exits(0);
        assert_has(&world.body(), "removes an item");
        assert_eq!(world.writes(), 1);
    }
}

#[test]
fn each_call_outlasts_a_passing_fault() {
    let world = World::fork(SKIPPED);
    for call in ["GET actions/runs", "GET pulls", "GET storage", "GET issues", "POST issues"] {
        world.fail(call, refuse(503, "Unavailable", &[]));
    }
    world.comment(&[]).exits(0);
    assert_has(&world.body(), "removes an item");
    assert!(world.github.state().faults.is_empty());
}

#[test]
fn tries_are_bounded() {
    for call in ["GET pulls", "POST issues"] {
        let world = World::fork(SKIPPED);
        (0..10).for_each(|_| world.fail(call, refuse(500, "Server Error", &[])));
        world.comment(&[]).exits(2).says("status 500").says("Re-run");
        assert_eq!(world.count(call), 4);
    }
}

#[test]
fn a_download_that_hangs_is_given_up_without_showing_its_signed_url() {
    let world = World::fork(SKIPPED);
    world.fail("GET storage", Fault::Hang);
    let ran = world.comment(&["--timeout", "3"]).exits(0).says("timed out");
    assert!(!ran.log.contains("signature"), "{}", ran.log);
    assert_has(&world.body(), "removes an item");
}

#[test]
fn a_short_rate_limit_is_waited_out_and_a_long_one_is_named() {
    let world = World::fork(SKIPPED);
    world.fail("POST issues", refuse(403, "You have exceeded a secondary rate limit", &[("retry-after", "2")]));
    let spent = |reset: &str| refuse(429, "Too many", &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", reset)]);
    world.fail("GET pulls", spent(&in_seconds(1)));
    world.comment(&[]).exits(0).says("again in 2s");
    assert_has(&world.body(), "removes an item");

    world.github.state().requests.clear();
    world.fail("GET actions", spent(&in_seconds(3000)));
    world.comment(&[]).exits(2).says("rate limit");
    assert_eq!(world.count(""), 1);
}

#[test]
fn a_write_that_had_to_wait_does_not_overwrite_what_came_meanwhile() {
    let world = World::fork(SKIPPED);
    let newer = format!("{MARKER}\na newer report");
    world.github.state().add_comment(NUMBER, Some(BOT), &newer);
    world.fail("PATCH", refuse(429, "Too many", &[("retry-after", "1")]));
    world.fail("GET issues", Fault::Meanwhile(Box::new(|_| {})));
    world.fail("GET issues", Fault::Meanwhile(Box::new(|state| state.pull_requests[0].head = "1".repeat(40))));
    world.comment(&[]).exits(0).says("newer commit");
    assert_eq!(world.body(), newer);
}

#[test]
fn a_missing_permission_is_named_with_its_line() {
    let world = World::fork(SKIPPED);
    for (call, line) in [("GET actions", "`actions: read`"), ("POST issues", "`pull-requests: write`")] {
        world.fail(call, refuse(403, "Resource not accessible by integration", &[]));
        world.comment(&[]).exits(2).says(line);
    }
    assert_eq!(world.count("POST issues"), 1);
}

#[test]
fn a_locked_conversation_is_a_notice() {
    let world = World::fork(SKIPPED);
    world.fail("POST issues", refuse(403, "Unable to create comment because issue is locked.", &[]));
    world.comment(&[]).exits(0).says("::notice ").says("locked");
}

#[test]
fn a_missing_or_wrong_token_is_named() {
    let world = World::fork(SKIPPED);
    for (token, cause) in [("", "GITHUB_TOKEN is not set"), ("wrong-one", "rejected the token")] {
        let mut job = world.as_job(world.temp.command(), "workflow_run", &world.run_event());
        Ran::of(job.arg("comment").env("GITHUB_TOKEN", token)).exits(2).says(cause);
    }
}

#[test]
fn what_a_reply_says_is_printed_without_the_token_or_a_command() {
    let world = World::fork(SKIPPED);
    world.fail("GET pulls", refuse(422, &format!("{TOKEN}\n::add-mask::a ##[error]b"), &[]));
    assert_eq!(world.comment(&[]).exits(2).says("***").commands(), [""; 0]);
}

#[test]
fn ci_that_cannot_reach_github_has_still_told_the_job() {
    let world = World::new(SKIPPED);
    (0..4).for_each(|_| world.fail("GET issues", refuse(502, "Bad Gateway", &[])));
    world.ci(&[]).exits(2).says("status 502");
    assert_eq!(world.output("warnings"), "1");
    assert_eq!(world.report()["warnings"], 1);
}
