//! Each command on a real repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::baselines::{baseline, grammar};
use crate::git;
use crate::measure::{Bench, Cost, Job, Target, median, output, print_row, testdelta};

pub const PLAIN_SCAN: [&str; 6] = ["scan", "--rev", "HEAD", "--no-dependencies", "--format", "json"];
/// Computes every dependency, but leaves out the lists of files, which can run to hundreds of megabytes.
const FULL_SCAN: [&str; 5] = ["scan", "--rev", "HEAD", "--fields", "id,dependencyHash"];

/// The job for one commit.
pub type OnCommit<'a> = &'a dyn Fn(&str) -> Result<Job>;

pub struct Project {
    pub name: String,
    pub folder: PathBuf,
    /// The files that hold its tests, and the helpers that declare some of them.
    pub test_files: BTreeSet<String>,
    /// Recent commits that touch those files, newest first.
    pub commits: Vec<String>,
    /// The file and the name of the first test in the file with the most tests.
    oldest_test: (String, String),
}

impl Project {
    pub fn open(bench: &Bench<'_>, path: &Path) -> Result<Self> {
        let folder = path.canonicalize()?;
        let name = folder
            .iter()
            .rev()
            .filter_map(|part| part.to_str())
            .find(|part| *part != "repo")
            .unwrap_or_default()
            .to_owned();
        // Few fields, since a child's peak memory starts at that of this process.
        let scan =
            testdelta(&folder, &[&PLAIN_SCAN[..], &["--fields", "relativeFilePath,declaredAt,fullName"]].concat());
        let inventory: Value = serde_json::from_str(&output(scan)?)?;
        let tests = inventory["tests"].as_array().context("no tests")?;
        let file_of = |record: &Value| record["relativeFilePath"].as_str().map(String::from);
        let test_files: BTreeSet<_> =
            tests.iter().flat_map(|test| [file_of(test), file_of(&test["declaredAt"])]).flatten().collect();

        let mut by_file: BTreeMap<String, Vec<&Value>> = BTreeMap::new();
        tests.iter().for_each(|test| by_file.entry(file_of(test).unwrap_or_default()).or_default().push(test));
        let (file, tests) = by_file.into_iter().max_by_key(|(_, tests)| tests.len()).context("no tests")?;
        let oldest_test = (file.clone(), format!("{file} > {}", tests[0]["fullName"].as_str().unwrap_or_default()));

        let log =
            git::lines(&folder, &["log", "-2000", "--no-merges", "--no-renames", "--name-only", "--format=%x01%H"])?
                .join("\n");
        let touching = log.split('\u{1}').filter(|entry| entry.lines().any(|path| test_files.contains(path)));
        let commits =
            touching.filter_map(|entry| entry.lines().next().map(String::from)).take(bench.options.commits).collect();
        Ok(Self { name, folder, test_files, commits, oldest_test })
    }

    pub fn run(&self, args: &[&str]) -> Command {
        testdelta(&self.folder, args)
    }

    /// A command that compares one commit with its parent.
    pub fn on_commit(&self, args: &[&str], commit: &str) -> Command {
        self.run(&[args, &["--base", &format!("{commit}~"), "--head", commit]].concat())
    }

    fn bare_parse(&self, bench: &Bench<'_>, list: &str, names: impl Iterator<Item = String>) -> Result<Command> {
        let list = bench.scratch(list);
        std::fs::write(&list, names.collect::<Vec<_>>().join("\n"))?;
        baseline(&self.folder, &["parse", &list.to_string_lossy()])
    }

    pub fn measure(&self, bench: &Bench<'_>) -> Result<()> {
        let at_head = |path: &String| format!("HEAD:{path}");
        let sources = git::lines(&self.folder, &["ls-tree", "-r", "--name-only", "HEAD"])?;
        let parse_source =
            || self.bare_parse(bench, "source", sources.iter().filter(|path| grammar(path).is_some()).map(at_head));
        let parse_tests = self.bare_parse(bench, "tests", self.test_files.iter().map(at_head))?;
        let race = |work, target, ours: Command, theirs: Command| bench.race(&self.name, work, target, ours, theirs);

        race(
            "`scan --no-dependencies` / bare parse of test files",
            Target::Within(1.5),
            self.run(&PLAIN_SCAN),
            parse_tests,
        )?;
        race("`scan` / bare parse of source", Target::Within(1.6), self.run(&FULL_SCAN), parse_source()?)?;
        race(
            "`scan --format json` / `scan`",
            Target::None,
            self.run(&[&FULL_SCAN[..3], &["--format", "json"]].concat()),
            self.run(&FULL_SCAN),
        )?;
        race("the terminal summary / `scan`", Target::None, self.run(&FULL_SCAN[..3]), self.run(&FULL_SCAN))?;
        let mut one_core = self.run(&FULL_SCAN);
        one_core.env("RAYON_NUM_THREADS", "1");
        race("`scan` on all cores / on one", Target::Faster(1.7), self.run(&FULL_SCAN), one_core)?;
        race("library `scan` / command", Target::None, baseline(&self.folder, &["library"])?, self.run(&PLAIN_SCAN))?;

        let compare = |commit: &str| Ok(self.on_commit(&["compare"], commit).into());
        let quick = |commit: &str| Ok(self.on_commit(&["compare", "--changed-only"], commit).into());
        let affected = |commit: &str| Ok(self.on_commit(&["affected"], commit).into());
        let by_commit = |work, target, ours: OnCommit<'_>, theirs: OnCommit<'_>| {
            self.race_by_commit(bench, work, target, [ours, theirs])
        };
        by_commit("`compare` / bare parse of source", Target::Within(2.0), &compare, &|_| Ok(parse_source()?.into()))?;
        by_commit("`compare` / `scan`", Target::Within(1.25), &compare, &|_| Ok(self.run(&FULL_SCAN).into()))?;
        by_commit("`compare --changed-only` / `compare`", Target::None, &quick, &compare)?;
        by_commit("`affected` / `compare`", Target::None, &affected, &compare)?;
        by_commit("MCP `compare` / command", Target::None, &|commit| self.mcp_compare(bench, commit), &compare)?;
        self.matching_and_rules(bench)?;
        self.history(bench)
    }

    /// One turn each on every recent commit. The row is that of the commit with the median ratio.
    pub fn race_by_commit(&self, bench: &Bench<'_>, work: &str, target: Target, jobs: [OnCommit<'_>; 2]) -> Result<()> {
        if !bench.wants(work) {
            return Ok(());
        }
        let turn = |commit: &String| Ok([jobs[0](commit)?.run()?, jobs[1](commit)?.run()?]);
        let mut turns = self.commits.iter().map(turn).collect::<Result<Vec<_>>>()?;
        turns.sort_by(|a, b| (a[0].seconds / a[1].seconds).total_cmp(&(b[0].seconds / b[1].seconds)));
        let [ours, theirs] = *turns.get(turns.len() / 2).context("no commit touches a test")?;
        print_row(&self.name, work, target, ours, theirs);
        Ok(())
    }

    fn mcp_compare(&self, bench: &Bench<'_>, commit: &str) -> Result<Job> {
        let client = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "bench", "version": "0" } });
        let call = json!({ "name": "compare", "arguments": { "base": format!("{commit}~"), "head": commit } });
        let messages = [
            json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client }),
            json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
            json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call }),
        ];
        let input = bench.scratch("mcp.jsonl");
        std::fs::write(&input, messages.map(|message| format!("{message}\n")).concat())?;
        let mut trial = self.run(&["mcp"]);
        trial.stdin(std::fs::File::open(&input)?);
        let answer: Value = serde_json::from_str(output(trial)?.lines().last().context("no answer")?)?;
        ensure!(
            answer["id"] == 2 && answer["result"].is_object() && answer["result"]["isError"] != true,
            "the server answered {answer}"
        );
        Ok(Job(self.run(&["mcp"]), Some(input)))
    }

    /// An upper bound: all that a commit costs beyond comparing a revision with itself, its second parse included.
    fn matching_and_rules(&self, bench: &Bench<'_>) -> Result<()> {
        let work = "what a change adds to `compare` / `compare`";
        if !bench.wants(work) {
            return Ok(());
        }
        let (mut added, mut whole) = (vec![], vec![]);
        for commit in self.commits.iter().take(5) {
            let unchanged = self.run(&["compare", "--base", commit, "--head", commit]);
            let [changed, unchanged] =
                bench.costs([self.on_commit(&["compare"], commit).into(), unchanged.into()], 3)?;
            added.push(Cost {
                seconds: changed.seconds - unchanged.seconds,
                mebibytes: changed.mebibytes - unchanged.mebibytes,
            });
            whole.push(changed);
        }
        print_row(&self.name, work, Target::Within(0.15), median(&added), median(&whole));
        Ok(())
    }

    fn history(&self, bench: &Bench<'_>) -> Result<()> {
        let work = "`log` / `git log --follow -p` and bare parse of the versions";
        if !bench.wants(work) {
            return Ok(());
        }
        let (file, name) = &self.oldest_test;
        let log = git::lines(&self.folder, &["log", "--follow", "--name-only", "--format=%H", "--", file])?;
        let versions =
            log.windows(3).filter(|lines| lines[1].is_empty()).map(|lines| format!("{}:{}", lines[0], lines[2]));
        let follow = crate::measure::command("git", &self.folder, &["log", "--follow", "-p", "--", file]);
        let jobs = [self.run(&["log", name]), follow, self.bare_parse(bench, "versions", versions)?];
        let [ours, follow, parse] = bench.costs(jobs.map(Job::from), 3)?;
        print_row(
            &self.name,
            work,
            Target::Within(1.5),
            ours,
            Cost { seconds: follow.seconds + parse.seconds, ..follow },
        );
        Ok(())
    }
}
