//! One comment, ours alone, always current.

use super::assert_has;
use super::fake::{BOT, Fault, REPOSITORY_ID};
use super::world::*;

const OLD: &str = "<!-- testdelta -->\nan older report";

#[test]
fn it_is_updated_in_place_and_not_rewritten_when_equal() {
    let mut world = World::new(SKIPPED);
    world.ci(&[]).exits(0);
    world.ci(&[]).exits(0);
    let saved_in_a_browser = world.body().replace('\n', "\r\n");
    world.github.state().comments[0].body = saved_in_a_browser;
    world.ci(&[]).exits(0);
    assert_eq!(world.writes(), 1);

    world.push(&[(FILE, &tests(ORIGINAL))]);
    world.ci(&["--comment", "never"]).exits(0);
    assert_has(&world.body(), "no changes");
    assert_eq!((world.count("PATCH"), world.writes()), (1, 2));
}

#[test]
fn the_comment_input_says_when_one_is_created() {
    let cases = [(ORIGINAL, [0, 0, 1, 0]), (EXTENDED, [0, 1, 1, 0]), (SKIPPED, [1, 1, 1, 0])];
    for (head, expected) in cases {
        let world = World::new(head);
        let created = [&[][..], &["--comment=changes"], &["--comment=always"], &["--comment=never"]].map(|args| {
            world.ci(args).exits(0);
            std::mem::take(&mut world.github.state().comments).len()
        });
        assert_eq!(created, expected, "{head:?}");
    }
}

#[test]
fn it_is_found_on_any_page_and_a_planted_or_quoted_marker_is_left_alone() {
    let world = World::new(SKIPPED);
    {
        let mut state = world.github.state();
        state.add_comment(NUMBER, Some("visitor"), OLD);
        state.add_comment(NUMBER, Some("github-actions"), OLD);
        state.add_comment(NUMBER, None, OLD);
        state.add_comment(NUMBER, Some(BOT), &format!("Another job quotes it:\n{OLD}"));
        (0..200).for_each(|_| drop(state.add_comment(NUMBER, Some("visitor"), "+1")));
        state.add_comment(NUMBER, Some(BOT), OLD);
    }
    let before = world.bodies();
    world.ci(&[]).exits(0);
    let after = world.bodies();
    assert_eq!((after.len(), &after[..204]), (205, &before[..204]));
    assert_has(&after[204], "removes an item");
}

#[test]
fn its_author_is_the_token_s_owner_or_else_the_actions_bot() {
    for (viewer, author) in [(Some("release-app[bot]"), 1), (None, 0)] {
        let world = World::new(SKIPPED);
        world.github.state().viewer = viewer.map(Into::into);
        for login in [BOT, "release-app[bot]"] {
            world.github.state().add_comment(NUMBER, Some(login), OLD);
        }
        world.ci(&[]).exits(0);
        assert_has(&world.bodies()[author], "removes an item");
        assert_eq!((world.bodies()[1 - author].as_str(), world.writes()), (OLD, 1));
    }
}

#[test]
fn each_key_has_its_own_comment() {
    let world = World::new(SKIPPED);
    for key in ["", "web", "web-2", "web"] {
        world.ci(&["--key", key]).exits(0);
    }
    let markers: Vec<_> = world.bodies().iter().map(|body| body.lines().next().unwrap().to_owned()).collect();
    assert_eq!(markers, [MARKER, "<!-- testdelta:web -->", "<!-- testdelta:web-2 -->"]);
}

#[test]
fn a_run_for_an_older_commit_writes_nothing() {
    let world = World::new(SKIPPED);
    world.github.state().pull_requests[0].head = "1".repeat(40);
    world.ci(&[]).exits(0).says("newer commit");
    world.github.state().add_comment(NUMBER, Some(BOT), OLD);
    world.ci(&[]).exits(0).says("newer commit");
    assert_eq!(world.writes(), 0);
}

#[test]
fn of_two_runs_that_race_the_older_comment_stays() {
    let world = World::new(SKIPPED);
    world.fail("POST issues", Fault::Meanwhile(Box::new(|state| drop(state.add_comment(NUMBER, Some(BOT), OLD)))));
    world.ci(&[]).exits(0);
    assert_has(&world.body(), "removes an item");
    assert_eq!(world.github.state().comments[0].id, 1);
}

#[test]
fn runs_that_really_race_leave_one_comment() {
    let world = World::fork(SKIPPED);
    let mut command = world.as_job(world.temp.command(), "workflow_run", &world.run_event());
    command.arg("comment").stderr(std::process::Stdio::null());
    let runs = [(); 4].map(|()| command.spawn().unwrap());
    assert!(runs.into_iter().all(|mut run| run.wait().unwrap().success()));
    assert_has(&world.body(), "removes an item");
}

#[test]
fn one_that_is_deleted_meanwhile_is_created_again() {
    let world = World::new(SKIPPED);
    world.github.state().add_comment(NUMBER, Some(BOT), OLD);
    world.fail("PATCH", Fault::Meanwhile(Box::new(|state| state.comments.clear())));
    world.ci(&[]).exits(0);
    assert_has(&world.body(), "removes an item");
}

#[test]
fn enterprise_server_works_through_its_api_url() {
    let world = World::start("/api/v3", (REPOSITORY_ID, "acme"), SKIPPED);
    world.analyse_and_upload();
    world.github.state().viewer = Some("release-app[bot]".into());
    world.github.state().add_comment(NUMBER, Some("release-app[bot]"), OLD);
    world.comment(&[]).exits(0);
    assert_has(&world.body(), &format!("{}/acme/shop/blob/", world.github.server_url));
}
