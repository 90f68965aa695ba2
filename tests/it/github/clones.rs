//! The clones that actions/checkout leaves.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::assert_has;
use super::fake::{BOT, TOKEN};
use super::world::*;

#[test]
fn every_depth_and_filter_gives_the_same_report() {
    let mut world = World::new(SKIPPED);
    world.ci(&[]).exits(0);
    let expected = world.report();
    assert_eq!(expected["warnings"], 1);

    let options: [&[&str]; 6] = [
        &[],
        &["--depth=2"],
        &["--filter=blob:none"],
        &["--filter=tree:0"],
        &["--depth=1", "--filter=blob:none"],
        &["--depth=1", "--filter=tree:0"],
    ];
    for options in options {
        world.check_out(&world.merge.clone(), options);
        world.ci(&[]).exits(0);
        assert_eq!(world.report(), expected, "{options:?}");
    }
}

#[test]
fn another_checked_out_ref_changes_nothing_and_a_whole_clone_stays_whole() {
    let mut world = World::new(SKIPPED);
    world.check_out(&world.base.clone(), &[]);
    world.ci(&[]).exits(0);
    assert_eq!(world.output("warnings"), "1");
    assert_eq!(
        world.workspace.git(&["rev-parse", "--is-shallow-repository", "HEAD"]),
        format!("false\n{}", world.base)
    );
}

#[test]
fn the_merge_of_an_earlier_push_is_not_taken_for_this_one() {
    let mut world = World::new(EXTENDED);
    let stale = world.merge.clone();
    world.origin.git(&["tag", "stale", &stale]);
    world.base = world.origin.commit(&[("other.test.js", &tests(&["it('is the work of others'"]))]);
    world.push(&[(FILE, &tests(FOCUSED))]);
    world.check_out(&stale, &["--depth=1"]);
    world.merge = stale;

    world.ci(&[]).exits(1);
    assert_eq!([world.output("errors"), world.output("removed")], ["1", "0"]);
}

#[test]
fn a_fetch_sends_one_credential_and_its_failure_marks_the_comment_out_of_date() {
    let world = World::new(SKIPPED);
    let server = &world.github.server_url;
    world.workspace.git(&["remote", "set-url", "origin", &format!("{server}/acme/shop")]);
    world.workspace.git(&["config", &format!("http.{server}/.extraheader"), "AUTHORIZATION: basic left-by-checkout"]);
    world.github.state().add_comment(NUMBER, Some(BOT), &format!("{MARKER}\nTests: no changes"));

    world.ci(&[]).exits(2).says("could not fetch").says("`contents: read`");
    let expected = format!("Basic {}", BASE64_STANDARD.encode(format!("x-access-token:{TOKEN}")));
    assert_eq!(world.github.state().git_credentials[0], [expected]);
    assert_has(&world.body(), "out of date");
    assert_eq!(world.output("level"), "unknown");
}
