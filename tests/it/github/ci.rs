//! What `ci` tells the job.

use serde_json::json;

use super::assert_has;
use super::fake::FORK_ID;
use super::world::*;

#[test]
fn a_pull_request_gets_a_summary_annotations_outputs_a_report_and_a_comment() {
    let world = World::new(SKIPPED);
    let ran = world.ci(&[]).exits(0);

    let [annotation] = ran.commands()[..] else { panic!("{}", ran.log) };
    assert_has(annotation, "::warning file=cart.test.js,line=4,title=testdelta turned-off::`removes an item`");
    let link = format!("{}/acme/shop/blob/{}/cart.test.js#L4", world.github.server_url, world.head);
    assert_has(&world.read("STEP_SUMMARY"), &link);
    assert_eq!(["level", "errors", "warnings", "added"].map(|name| world.output(name)), ["warning", "0", "1", "0"]);
    assert_eq!(world.output("report"), world.temp.path().join("report.json").to_str().unwrap());
    assert_eq!(world.report()["pullRequest"], NUMBER);
    assert_eq!(world.body(), format!("{MARKER}\n{}", world.read("STEP_SUMMARY").trim_end()));
}

#[test]
fn fail_on_decides_the_exit_status_and_a_failed_gate_still_comments() {
    let focused = World::new(FOCUSED);
    focused.ci(&[]).exits(1).says("::error file=cart.test.js,line=1,");
    assert_has(&focused.body(), "`adds`");
    focused.ci(&["--fail-on", "never"]).exits(0);
    World::new(SKIPPED).ci(&["--fail-on", "warning"]).exits(1);
}

#[test]
fn a_push_and_a_merge_group_report_but_fail_only_when_asked() {
    let world = World::new(FOCUSED);
    let push = json!({ "before": world.base, "after": world.merge });
    let group = json!({ "merge_group": { "base_sha": world.base, "head_sha": world.merge } });
    for (name, event) in [("push", push), ("merge_group", group)] {
        Ran::of(&mut world.ci_command(name, &event)).exits(0);
        assert_eq!(world.output("level"), "error");
        Ran::of(world.ci_command(name, &event).args(["--fail-on", "error"])).exits(1);
    }
    assert_eq!(world.count(""), 0);
}

#[test]
fn a_push_without_a_base_does_not_look_clean() {
    let world = World::new(FOCUSED);
    let zeros = "0".repeat(40);
    let created = json!({ "before": zeros, "after": world.merge });
    let deleted = json!({ "before": world.merge, "after": zeros });
    let forced = json!({ "before": "1".repeat(40), "after": world.merge, "forced": true });
    for event in [created, deleted, forced] {
        Ran::of(&mut world.ci_command("push", &event)).exits(0).says("no base");
        assert_has(&world.read("STEP_SUMMARY"), "no base");
        assert_eq!(world.output("level"), "unknown");
    }
}

#[test]
fn work_on_the_base_branch_is_not_blamed_and_lines_are_the_pushed_commit_s() {
    let mut world = World::new(ORIGINAL);
    world.origin.commit(&[(FILE, &tests(&["it.only('came first'", "it('adds'", "it('removes an item'"]))]);
    world.push(&[(FILE, &tests(SKIPPED))]);

    let ran = world.ci(&[]).exits(0).says("::warning file=cart.test.js,line=4,");
    assert_eq!(ran.commands().len(), 1);
    assert_has(&world.body(), &format!("{}/cart.test.js#L4", world.head));
    assert!(!world.body().contains("came first"));
}

#[test]
fn a_removed_test_links_to_the_base_and_is_annotated_where_it_was() {
    let world = World::new(&["it('adds'"]);
    world.ci(&[]).exits(0).says("::warning file=cart.test.js,line=3,").says("(was at cart.test.js:4)");
    assert_has(&world.body(), &format!("{}/cart.test.js#L4", world.base));
}

#[test]
fn a_read_only_token_is_no_failure() {
    let fork = World::start("", (FORK_ID, "visitor"), SKIPPED);
    fork.github.state().is_read_only = true;
    fork.ci(&[]).exits(0).says("::notice ").says("job summary, at http").says("/acme/shop/actions/runs/4242");

    let own = World::new(SKIPPED);
    own.github.state().is_read_only = true;
    own.ci(&[]).exits(0).says("`pull-requests: write`").says("job summary");
    let mut event = own.pull_request_event();
    event["sender"] = json!({ "login": "dependabot[bot]" });
    Ran::of(&mut own.ci_command("pull_request", &event)).exits(0).says("::notice ");
    Ran::of(own.ci_command("pull_request", &event).env_remove("GITHUB_TOKEN")).exits(0).says("job summary");
    assert_eq!(own.bodies(), [""; 0]);
}

#[test]
fn a_dry_run_prints_everything_and_writes_nothing() {
    let world = World::new(FOCUSED);
    let ran = world.ci(&["--dry-run"]).exits(1).says(MARKER).says("level=error").says("Would annotate cart.test.js:1");
    assert_eq!(ran.commands(), [""; 0]);
    assert_eq!(world.read("STEP_SUMMARY") + &world.read("OUTPUT"), "");
    assert!(!world.temp.path().join("report.json").exists());
    assert_eq!(world.count(""), 0);
}

#[test]
fn titles_paths_and_errors_give_the_runner_no_command() {
    let title = r"'a\n::add-mask::x\r ::stop-commands::y ##[error]z %0A::debug::w'";
    let file = "::set-output name=a,b::##[group]\n::error::.test.js";
    let mut world = World::new(ORIGINAL);
    world.push(&[(file, &tests(&[&format!("it.only({title}")]))]);

    let ran = world.ci(&[]).exits(1);
    let [annotation] = ran.commands()[..] else { panic!("{}", ran.log) };
    assert_has(annotation, "::error file=%3A\\%3Aset-output name=a%2Cb%3A%3A##\\[group]%0A");
    assert_has(annotation, "%250A");
    assert!(!ran.log.contains("##["));
    assert_eq!(world.ci(&["--dry-run"]).exits(1).commands(), [""; 0]);
    assert_eq!(world.comment(&["--dry-run", "--report", "report.json"]).exits(0).commands(), [""; 0]);

    let event = json!({ "before": "x\n::add-mask::y ##[error]", "after": world.merge });
    let failed = Ran::of(&mut world.ci_command("push", &event)).exits(2).says("no commit id");
    assert_eq!(failed.commands(), [""; 0]);
}

#[test]
fn thousands_of_findings_fit_with_their_true_count() {
    let mut world = World::new(ORIGINAL);
    let file = |guard: &dyn Fn(usize) -> String| -> String {
        (0..3000).map(|n| format!("it('case {n}', () => {{ {} expect(f({n})).toBe({n}); }});\n", guard(n))).collect()
    };
    world.origin.git(&["switch", "--quiet", "feature"]);
    world.origin.commit(&[("many.test.js", &file(&|_| String::new()))]);
    world.origin.git(&["branch", "--force", "main"]);
    world.push(&[("many.test.js", &file(&|n| format!("if (process.env.SKIP_{n}) return;")))]);

    assert_eq!(world.ci(&[]).exits(0).commands().len(), 10);
    let body = world.body();
    assert_has(&body, "3,000 need a look");
    let rest = 3000 - body.matches("| ⚠️ |").count();
    assert_has(&body, &format!("and {},{:03} more", rest / 1000, rest % 1000));
    assert!(body.len() <= 65_536 && world.read("STEP_SUMMARY").len() <= 1 << 20);

    assert!(world.read("report.json").len() < 500_000);
    world.github.state().comments.clear();
    world.upload(&world.report());
    world.comment(&[]).exits(0);
    assert_eq!(world.body(), body);
}

#[test]
fn outside_a_job_and_on_other_events_it_says_what_to_do() {
    let world = World::new(SKIPPED);
    Ran::of(world.workspace.command().arg("ci")).exits(2).says("GITHUB_EVENT_NAME").says("testdelta compare");
    Ran::of(&mut world.ci_command("pull_request_target", &world.pull_request_event())).exits(2).says("testdelta init");
    Ran::of(&mut world.ci_command("pull_request", &json!({}))).exits(2).says("missing field `pull_request`");
    world.ci(&["--repo", world.temp.path().to_str().unwrap()]).exits(2).says("actions/checkout");
    world.ci(&["--key", "a -->"]).exits(2).says("a key has");
}
