//! The Action's two halves, against the tests' fake GitHub on loopback.

#[path = "../../tests/it/github/fake.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod fake;
#[path = "../../tests/it/github/openapi.rs"]
mod openapi;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::git;
use crate::measure::{Bench, Target, output, testdelta};
use crate::repository::Project;
use fake::{BRANCH, Fake, PullRequest, REPOSITORY, REPOSITORY_ID, TOKEN};

const CI: &str = "Action: `ci` / `compare`";
const COMMENT: &str = "Action: `comment`";
const MOST_REQUESTS: usize = 12;

pub fn measure(bench: &Bench<'_>, project: &Project) -> Result<()> {
    if !bench.wants(CI) && !bench.wants(COMMENT) {
        return Ok(());
    }
    // The project's newest commit as a pull request. Its test merge goes into a clone of our own.
    let head = project.commits.first().context("no commit touches a test")?;
    let folder = tempfile::tempdir()?;
    let clone = folder.path();
    git::lines(clone, &["clone", "--quiet", "--shared", "--bare", &project.folder.to_string_lossy(), "."])?;
    let base = git::lines(clone, &["rev-parse", &format!("{head}~")])?.concat();
    let merge = ["commit-tree", &format!("{head}^{{tree}}"), "-p", &base, "-p", head, "-m", "merge"];
    let merge = git::lines(clone, &merge)?.concat();

    let github = Fake::start("");
    let source = Some((REPOSITORY_ID, "acme"));
    let opened = PullRequest { number: 1, head: head.clone(), source, is_open: true, files: vec![] };
    github.state().pull_requests.push(opened);
    let job = |args: &[&str], name: &str, event: Value| {
        std::fs::write(clone.join(name), event.to_string())?;
        let mut command = testdelta(clone, &[args, &["--comment", "always"]].concat());
        command.env_remove("GITHUB_GRAPHQL_URL").env_remove("GITHUB_REPOSITORY_ID").envs([
            ("GITHUB_EVENT_NAME", name),
            ("GITHUB_EVENT_PATH", name),
            ("GITHUB_STEP_SUMMARY", "summary"),
            ("GITHUB_OUTPUT", "outputs"),
            ("GITHUB_SHA", &merge),
            ("GITHUB_REPOSITORY", REPOSITORY),
            ("GITHUB_SERVER_URL", &github.server_url),
            ("GITHUB_API_URL", &github.api_url),
            ("GITHUB_TOKEN", TOKEN),
        ]);
        anyhow::Ok(command)
    };
    let ci = || {
        let event = json!({ "pull_request": { "number": 1, "base": { "sha": base }, "head": { "sha": head } } });
        job(&["ci", "--report", "report.json"], "pull_request", event)
    };
    let comment = || {
        let repository = json!({ "id": REPOSITORY_ID, "full_name": REPOSITORY });
        let run = json!({
            "id": 1, "event": "pull_request", "path": ".github/workflows/testdelta.yml", "conclusion": "success",
            "head_sha": head, "head_branch": BRANCH, "head_repository": repository, "repository": repository,
        });
        job(&["comment"], "workflow_run", json!({ "workflow_run": run }))
    };

    let compare = testdelta(clone, &["compare", "--base", &base, "--head", &merge]);
    bench.race(&project.name, CI, Target::Within(1.1), ci()?, compare)?;
    if !bench.wants(COMMENT) {
        return Ok(());
    }
    output(ci()?)?;
    let report = std::fs::read(clone.join("report.json"))?;
    github.state().upload("testdelta-report", fake::zip(&[("report.json", &report)]));

    let [cost] = bench.costs([comment()?.into()], bench.options.runs)?;
    let requests_with = |write: &str| {
        github.state().requests.clear();
        output(comment()?)?;
        let requests = &github.state().requests;
        ensure!(requests.iter().any(|request| request.starts_with(write)), "no {write} in {requests:?}");
        Ok(requests.len())
    };
    github.state().comments[0].body += "\nof an older commit";
    let to_update = requests_with("PATCH")?;
    github.state().comments.clear();
    let to_create = requests_with("POST issues")?;
    println!(
        "| {} | {COMMENT} | {:.0} ms, {:.0} MiB | | {to_create} requests to create, {to_update} to update | at most {MOST_REQUESTS}: {} |",
        project.name,
        cost.seconds * 1e3,
        cost.mebibytes,
        if to_create.max(to_update) <= MOST_REQUESTS { "met" } else { "MISSED" },
    );
    Ok(())
}
