//! A repository on the fake GitHub with one pull request, and the jobs that run for it.

use std::process::{Command, Output};

use serde_json::{Value, json};

use super::fake::{self, BRANCH, FORK_ID, Fake, Fault, REPOSITORY, REPOSITORY_ID, TOKEN};
use crate::support::{Repo, stderr, stdout};

pub const NUMBER: u64 = 7;
pub const RUN: u64 = 4242;
pub const MARKER: &str = "<!-- testdelta -->";
pub const WORKFLOW: &str = ".github/workflows/testdelta.yml";
pub const FILE: &str = "cart.test.js";

/// A test file. Each entry is the start of a declaration, such as `it.skip('adds'`, and takes three lines.
pub fn tests(starts: &[&str]) -> String {
    let test = |start: &&str| {
        let title = start.split_once('(').unwrap().1;
        format!("{start}, () => {{\n  expect(cart({title})).toBe({});\n}});\n", title.len())
    };
    starts.iter().map(test).collect()
}

pub const ORIGINAL: &[&str] = &["it('adds'", "it('removes an item'"];
pub const SKIPPED: &[&str] = &["it('adds'", "it.skip('removes an item'"];
pub const FOCUSED: &[&str] = &["it.only('adds'", "it('removes an item'"];
pub const EXTENDED: &[&str] = &["it('adds'", "it('removes an item'", "it('empties the whole cart'"];

pub struct World {
    pub github: Fake,
    /// The repository as GitHub has it.
    pub origin: Repo,
    /// The job's clone.
    pub workspace: Repo,
    /// The runner's own files.
    pub temp: Repo,
    pub base: String,
    pub head: String,
    pub merge: String,
    source: (u64, &'static str),
}

impl World {
    /// A pull request from a branch of the repository itself, which leaves `FILE` with these tests.
    pub fn new(head: &[&str]) -> Self {
        Self::start("", (REPOSITORY_ID, "acme"), head)
    }

    /// A fork's pull request, whose analysis has run with a read-only token and uploaded its report.
    pub fn fork(head: &[&str]) -> Self {
        let world = Self::start("", (FORK_ID, "visitor"), head);
        world.analyse_and_upload();
        world
    }

    pub fn start(prefix: &'static str, source: (u64, &'static str), head: &[&str]) -> Self {
        let manifest = ("package.json", r#"{ "devDependencies": { "jest": "29" } }"#);
        let origin = Repo::with(&[manifest, (FILE, &tests(ORIGINAL))]);
        origin.git(&["config", "uploadpack.allowFilter", "true"]);
        origin.git(&["branch", "feature"]);
        let mut world = Self {
            github: Fake::start(prefix),
            base: origin.git(&["rev-parse", "main"]),
            origin,
            workspace: Repo::plain_folder(),
            temp: Repo::plain_folder(),
            head: String::new(),
            merge: String::new(),
            source,
        };
        let files = vec![json!({ "filename": FILE })];
        let opened =
            fake::PullRequest { number: NUMBER, head: String::new(), source: Some(source), is_open: true, files };
        world.github.state().pull_requests.push(opened);
        world.push(&[(FILE, &tests(head))]);
        world
    }

    /// Adds a commit to the pull request, makes the test merge, and checks that out as actions/checkout does.
    pub fn push(&mut self, files: &[(&str, &str)]) {
        self.origin.git(&["switch", "--quiet", "feature"]);
        self.head = self.origin.commit(files);
        self.origin.git(&["switch", "--quiet", "--detach", "main"]);
        self.origin.git(&["merge", "--quiet", "--no-ff", "--no-edit", "feature"]);
        self.origin.git(&["update-ref", "refs/pull/7/merge", "HEAD"]);
        self.merge = self.origin.git(&["rev-parse", "HEAD"]);
        self.origin.git(&["switch", "--quiet", "main"]);
        self.github.state().pull_requests[0].head = self.head.clone();
        self.check_out(&self.merge.clone(), &["--depth=1"]);
    }

    pub fn check_out(&mut self, commit: &str, options: &[&str]) {
        self.workspace = Repo::new();
        let url = url::Url::from_file_path(self.origin.path()).unwrap();
        self.workspace.git(&["remote", "add", "origin", url.as_str()]);
        let refspec = format!("+{commit}:refs/remotes/pull/7/merge");
        self.workspace.git(&[&["fetch", "--quiet", "--no-tags"], options, &["origin", &refspec]].concat());
        self.workspace.git(&["checkout", "--quiet", commit]);
    }

    pub fn pull_request_event(&self) -> Value {
        let branch = |sha, id| json!({ "sha": sha, "repo": { "id": id } });
        let (base, head) = (branch(&self.base, REPOSITORY_ID), branch(&self.head, self.source.0));
        json!({ "action": "synchronize", "pull_request": { "number": NUMBER, "base": base, "head": head } })
    }

    pub fn run_event(&self) -> Value {
        let repository = json!({ "id": REPOSITORY_ID, "full_name": REPOSITORY });
        json!({ "action": "completed", "repository": repository, "workflow_run": {
            "id": RUN, "name": "testdelta", "event": "pull_request", "path": WORKFLOW, "run_attempt": 1,
            "status": "completed", "conclusion": "success", "head_sha": self.head, "head_branch": BRANCH,
            "head_repository": { "id": self.source.0, "full_name": format!("{}/shop", self.source.1) },
            "repository": repository, "pull_requests": [],
        }})
    }

    /// Gives `command` the variables of a job that `event` started, with an empty summary and outputs.
    pub fn as_job(&self, mut command: Command, name: &str, event: &Value) -> Command {
        let files = [("EVENT_PATH", event.to_string()), ("STEP_SUMMARY", String::new()), ("OUTPUT", String::new())];
        for (name, content) in files {
            self.temp.write(name, content);
            command.env(format!("GITHUB_{name}"), self.temp.path().join(name));
        }
        command.env("GITHUB_WORKSPACE", self.workspace.path()).env("RUNNER_TEMP", self.temp.path()).envs([
            ("GITHUB_EVENT_NAME", name),
            ("GITHUB_REPOSITORY", REPOSITORY),
            ("GITHUB_SHA", &self.merge),
            ("GITHUB_RUN_ID", &RUN.to_string()),
            ("GITHUB_SERVER_URL", &self.github.server_url),
            ("GITHUB_API_URL", &self.github.api_url),
            ("GITHUB_TOKEN", TOKEN),
        ]);
        command
    }

    pub fn ci_command(&self, name: &str, event: &Value) -> Command {
        let mut command = self.as_job(self.workspace.command(), name, event);
        command.arg("ci").arg("--report").arg(self.temp.path().join("report.json"));
        command
    }

    pub fn ci(&self, args: &[&str]) -> Ran {
        Ran::of(self.ci_command("pull_request", &self.pull_request_event()).args(args))
    }

    /// Runs where there is no repository.
    pub fn comment_on(&self, event: &Value, args: &[&str]) -> Ran {
        Ran::of(self.as_job(self.temp.command(), "workflow_run", event).arg("comment").args(args))
    }

    pub fn comment(&self, args: &[&str]) -> Ran {
        self.comment_on(&self.run_event(), args)
    }

    pub fn analyse_and_upload(&self) {
        self.github.state().is_read_only = true;
        assert!(self.ci(&[]).status < 2);
        self.upload(&self.report());
        let mut state = self.github.state();
        state.is_read_only = false;
        state.requests.clear();
    }

    pub fn upload(&self, report: &Value) {
        self.github.state().upload("testdelta-report", fake::zip(&[("report.json", report.to_string().as_bytes())]));
    }

    pub fn fail(&self, request: &'static str, fault: Fault) {
        self.github.state().faults.push((request, fault));
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.temp.path().join(name)).unwrap()
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.read("report.json")).unwrap()
    }

    pub fn output(&self, name: &str) -> String {
        self.read("OUTPUT").lines().find_map(|line| line.strip_prefix(&format!("{name}="))).unwrap().to_owned()
    }

    pub fn bodies(&self) -> Vec<String> {
        self.github.state().comments.iter().map(|comment| comment.body.clone()).collect()
    }

    /// The text of the one comment that there must be.
    #[track_caller]
    pub fn body(&self) -> String {
        let [body] = <[String; 1]>::try_from(self.bodies()).unwrap();
        body
    }

    /// The requests that start with `start`.
    pub fn count(&self, start: &str) -> usize {
        self.github.state().requests.iter().filter(|line| line.starts_with(start)).count()
    }

    pub fn writes(&self) -> usize {
        ["POST issues", "PATCH", "DELETE"].into_iter().map(|start| self.count(start)).sum()
    }
}

/// A finished command. Whatever it was, it has not printed the token.
pub struct Ran {
    pub status: i32,
    /// Standard output, then standard error.
    pub log: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output: Output = command.output().unwrap();
        let log = stdout(&output) + &stderr(&output);
        assert!(!log.contains(TOKEN), "{log}");
        Self { status: output.status.code().unwrap(), log }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}", self.log);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.log.contains(text), "no `{text}` in:\n{}", self.log);
        self
    }

    /// The lines that a runner would obey.
    pub fn commands(&self) -> Vec<&str> {
        self.log
            .split(['\n', '\r'])
            .filter(|line| line.trim_start().starts_with("::") || line.contains("##["))
            .collect()
    }
}
