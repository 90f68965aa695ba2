//! Harms the tests of a real JavaScript or TypeScript repository at random, and counts how often `compare` says so.
//!
//! `cargo run --example seeded_edits -- target/release/testdelta ../hono --rounds 10`
//!
//! The repository is only read: the edits are commits of a temporary one that borrows its objects.

mod edits;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use edits::{Cover, Harm, TestFile};
use git2::{FileMode, Oid, Repository, Signature, build::TreeUpdateBuilder};
use serde_json::Value;

const HARMS: [Harm; 4] = [Harm::Skip, Harm::Delete, Harm::CommentOut, Harm::Loosen];
const COVERS: [Cover; 4] = [Cover::None, Cover::Rename, Cover::Move, Cover::Addition];
/// How many of a file's tests are tried before the file is left alone for a round.
const ATTEMPTS: usize = 8;

#[derive(Parser)]
struct Options {
    /// The testdelta binary.
    binary: PathBuf,
    repository: PathBuf,
    #[arg(long, default_value = "HEAD")]
    rev: String,
    /// Each round is one comparison, with one edit in each of `--files` files.
    #[arg(long, default_value_t = 10)]
    rounds: usize,
    #[arg(long, default_value_t = 48)]
    files: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

struct Test {
    line: usize,
    /// It runs, and no other test has its body: deleting one of two twins is rightly only a note.
    is_target: bool,
}

struct Seed {
    kind: (Harm, Cover),
    line: usize,
    /// The test's file, and the one that tests may have moved to.
    paths: [String; 2],
}

#[derive(Default)]
struct Tally {
    made: usize,
    caught: usize,
    by_its_rule: usize,
}

struct Bench {
    options: Options,
    repository: Repository,
    base: Oid,
    random: fastrand::Rng,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let source = Repository::open(&options.repository)?;
    let base = source.revparse_single(&options.rev)?.peel_to_commit()?.id();
    let folder = tempfile::tempdir()?;
    Repository::init_bare(folder.path())?;
    let objects = std::path::absolute(source.commondir().join("objects"))?;
    std::fs::write(folder.path().join("objects/info/alternates"), objects.to_str().context("the path is not UTF-8")?)?;
    let random = fastrand::Rng::with_seed(options.seed);
    let mut bench = Bench { options, repository: Repository::open(folder.path())?, base, random };

    let mut files = bench.tests()?;
    let mut tallies = BTreeMap::<_, Tally>::new();
    for _ in 0..bench.options.rounds {
        bench.random.shuffle(&mut files);
        let (head, seeds) = bench.harm(&files)?;
        let report =
            bench.run(&["compare", "--changed-only", "--base", &base.to_string(), "--head", &head.to_string()])?;
        for seed in seeds {
            let rules = warnings(&report, &seed);
            let tally = tallies.entry(seed.kind).or_default();
            let is_named = rules.iter().any(|rule| rule_for(seed.kind.0) == *rule);
            tally.made += 1;
            tally.caught += usize::from(!rules.is_empty());
            tally.by_its_rule += usize::from(is_named);
            if !is_named {
                eprintln!("{:?} at {}:{} raised {rules:?}", seed.kind, seed.paths[0], seed.line);
            }
        }
    }
    println!("{base}\nharm        cover       made  caught  by its own rule");
    for ((harm, cover), tally) in &tallies {
        let (harm, cover) = (format!("{harm:?}"), format!("{cover:?}"));
        println!("{harm:<12}{cover:<10}{:>6}{:>8}{:>8}", tally.made, tally.caught, tally.by_its_rule);
    }
    let sum = |count: fn(&Tally) -> usize| tallies.values().map(count).sum::<usize>();
    let (made, caught) = (sum(|tally| tally.made), sum(|tally| tally.caught));
    println!("{:<22}{made:>6}{caught:>8}{:>8}", "all", sum(|tally| tally.by_its_rule));
    ensure!(made > 0, "no test could be edited");
    Ok(if caught * 100 >= made * 99 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn rule_for(harm: Harm) -> &'static str {
    match harm {
        Harm::Skip => "turned-off",
        Harm::Delete => "removed",
        Harm::CommentOut => "commented-out",
        Harm::Loosen => "assertions-weakened",
    }
}

/// The rules that warn of a test in one of the seed's files.
fn warnings<'r>(report: &'r Value, seed: &Seed) -> Vec<&'r str> {
    let is_there = |finding: &&Value| {
        let tests = finding["tests"].as_array().into_iter().flatten();
        finding["level"] != "note"
            && tests.chain([*finding]).any(|at| seed.paths.iter().any(|path| at["relativeFilePath"] == **path))
    };
    report["findings"].as_array().into_iter().flatten().filter(is_there).filter_map(|at| at["rule"].as_str()).collect()
}

impl Bench {
    fn run(&self, arguments: &[&str]) -> Result<Value> {
        let mut command = Command::new(&self.options.binary);
        let output =
            command.args(arguments).args(["--format", "json", "--repo"]).arg(self.repository.path()).output()?;
        ensure!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    fn tests(&self) -> Result<Vec<(String, Vec<Test>)>> {
        let inventory = self.run(&["scan", "--no-dependencies", "--rev", &self.base.to_string()])?;
        let records = inventory["tests"].as_array().context("the inventory has no tests")?;
        let mut bodies = BTreeMap::<_, usize>::new();
        records.iter().for_each(|record| *bodies.entry(record["bodyHash"].as_str()).or_default() += 1);
        let mut files = BTreeMap::<String, Vec<Test>>::new();
        for record in records {
            let (Some(path), Some(line)) = (record["relativeFilePath"].as_str(), record["lineStart"].as_u64()) else {
                continue;
            };
            if path.trim_end_matches('x').ends_with("js") || path.trim_end_matches('x').ends_with("ts") {
                let is_target = record["state"] == "active" && bodies[&record["bodyHash"].as_str()] == 1;
                files.entry(path.to_owned()).or_default().push(Test { line: line as usize, is_target });
            }
        }
        Ok(files.into_iter().collect())
    }

    /// A commit with one edit in each of the first files.
    fn harm(&mut self, files: &[(String, Vec<Test>)]) -> Result<(Oid, Vec<Seed>)> {
        let parent = self.repository.find_commit(self.base)?;
        let (tree, mut update, mut seeds) = (parent.tree()?, TreeUpdateBuilder::new(), vec![]);
        for (path, tests) in files.iter().take(self.options.files) {
            let blob = self.repository.find_blob(tree.get_path(Path::new(path))?.id())?;
            let Some(file) = str::from_utf8(blob.content()).ok().and_then(|text| TestFile::parse(path, text)) else {
                continue;
            };
            let kind = (HARMS[self.random.usize(..HARMS.len())], COVERS[self.random.usize(..COVERS.len())]);
            let lines: Vec<_> = tests.iter().map(|test| test.line).collect();
            let edit = (0..ATTEMPTS).find_map(|_| {
                let test = self.random.choice(tests).filter(|test| test.is_target)?;
                Some((test.line, file.edit(test.line, &lines, kind.0, kind.1, self.random.usize(..1_000_000))?))
            });
            let Some((line, edited)) = edit else { continue };
            let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
            let (stem, rest) = path.split_at(name_start + path[name_start..].find('.').unwrap_or(0));
            let other = format!("{stem}-more{rest}");
            match edited.text.as_str() {
                "" => update.remove(path),
                text => update.upsert(path, self.repository.blob(text.as_bytes())?, FileMode::Blob),
            }?;
            if let Some(text) = edited.moved {
                update.upsert(&other, self.repository.blob(text.as_bytes())?, FileMode::Blob)?;
            }
            seeds.push(Seed { kind, line, paths: [path.clone(), other] });
        }
        let tree = self.repository.find_tree(update.create_updated(&self.repository, &tree)?)?;
        let author = Signature::now("seeded edits", "seeded-edits@example.com")?;
        Ok((self.repository.commit(None, &author, &author, "Harm some tests", &tree, &[&parent])?, seeds))
    }
}
