//! Runs every file of `fixtures/AREA/`. `fixtures/README.md` describes the format.
//! `CASE=text cargo test cases::` runs only the files whose name has that text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Repo, name};

const SCORED_KINDS: [&str; 7] = ["added", "removed", "moved", "renamed", "bodyChanged", "newlySkipped", "reEnabled"];
const LAST_COMMIT: [&str; 4] = ["--base", "HEAD~1", "--head", "HEAD"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    about: String,
    base: BTreeMap<String, toml::Value>,
    head: Option<BTreeMap<String, toml::Value>>,
    expect: Expect,
}

#[derive(Deserialize, Default, PartialEq)]
#[serde(deny_unknown_fields, default)]
struct Expect {
    tests: Option<Vec<Value>>,
    changes: Option<Vec<Value>>,
    findings: Option<BTreeSet<String>>,
    notes: BTreeSet<String>,
    unsure: BTreeSet<String>,
    affected: Option<Vec<String>>,
}

impl Case {
    /// The cases of one area, by file name.
    pub fn all(area: &str) -> BTreeMap<String, Self> {
        let wanted = std::env::var("CASE").unwrap_or_default();
        let folder = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(area)).unwrap();
        let paths =
            folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "toml"));
        let named = paths.map(|path| (path.file_stem().unwrap().to_string_lossy().into_owned(), path));
        let read = |path: &Path| {
            toml::from_str(&std::fs::read_to_string(path).unwrap()).unwrap_or_else(|error| panic!("{path:?}: {error}"))
        };
        named.filter(|(name, _)| name.contains(&wanted)).map(|(name, path)| (name, read(&path))).collect()
    }

    /// The paths and texts of the first commit.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.base.iter().filter_map(|(path, content)| Some((path.as_str(), content.as_str()?)))
    }

    pub fn repo(&self) -> Repo {
        let repo = Repo::new();
        for side in [&self.base].into_iter().chain(&self.head) {
            for (path, content) in side {
                match content.as_str() {
                    Some(text) => repo.write(path, text),
                    None => repo.remove(path),
                }
            }
            repo.commit(&[]);
        }
        repo
    }

    fn problems(&self) -> Vec<String> {
        let (expect, repo) = (&self.expect, self.repo());
        assert!(*expect != Expect::default(), "`{}` expects nothing", self.about);
        let mut problems = vec![];
        let records = |answer: Value| -> Vec<Value> {
            let named = |record: &Value| {
                let mut record = record.clone();
                record["name"] = json!(name(&record));
                record
            };
            answer["tests"].as_array().unwrap().iter().map(named).collect()
        };
        if let Some(wanted) = &expect.tests {
            problems.extend(unpaired("test", wanted, &records(repo.json(&["scan", "--rev", "HEAD"]))));
        }
        if let Some(wanted) = &expect.affected {
            let wanted: Vec<_> = wanted.iter().map(|name| json!({ "name": name })).collect();
            problems.extend(unpaired(
                "affected test",
                &wanted,
                &records(repo.json(&[&["affected"], &LAST_COMMIT[..]].concat())),
            ));
        }
        if expect.changes.is_some() || expect.findings.is_some() || !expect.notes.is_empty() {
            problems.extend(expect.problems_in(&repo.compare()));
        }
        problems
    }
}

impl Expect {
    fn problems_in(&self, report: &Value) -> Vec<String> {
        let mut problems = vec![];
        if let Some(wanted) = &self.changes {
            let change = |before: Value, after: Value, kinds: &Value| {
                let kinds: Vec<_> =
                    SCORED_KINDS.iter().filter(|kind| kinds.as_array().unwrap().contains(&json!(kind))).collect();
                (!kinds.is_empty()).then(|| json!({ "before": before, "after": after, "kinds": kinds }))
            };
            let wanted: Vec<_> =
                wanted.iter().map(|w| change(w["before"].clone(), w["after"].clone(), &w["kinds"]).unwrap()).collect();
            let got = report["changes"].as_array().unwrap().iter();
            let got: Vec<_> =
                got.filter_map(|c| change(json!(name(&c["before"])), json!(name(&c["after"])), &c["kinds"])).collect();
            problems.extend(unpaired("change", &wanted, &got));
        }
        let rules = |are_notes: bool| -> BTreeSet<String> {
            let findings = report["findings"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|finding| (finding["level"] == "note") == are_notes);
            findings.map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
        };
        if let Some(wanted) = &self.findings
            && wanted - &self.unsure != &rules(false) - &self.unsure
        {
            problems.push(format!("findings are {:?}, not {wanted:?}", rules(false)));
        }
        problems.extend(self.notes.difference(&rules(true)).map(|rule| format!("missing note: {rule}")));
        problems
    }
}

/// Whether `got` has every field of `wanted`. In a name, `*` stands for any text.
fn fits(wanted: &Value, got: &Value) -> bool {
    wanted.as_object().unwrap().iter().all(|(key, value)| match (key.as_str(), value.as_str(), got[key].as_str()) {
        ("name" | "before" | "after", Some(pattern), Some(text)) if pattern.contains('*') => {
            let parts: Vec<_> = pattern.split('*').map(regex::escape).collect();
            regex::Regex::new(&format!("(?s)^{}$", parts.join(".*"))).unwrap().is_match(text)
        }
        _ => *value == got[key],
    })
}

/// What is left of each list after a largest one-to-one pairing.
fn unpaired(what: &str, wanted: &[Value], got: &[Value]) -> Vec<String> {
    fn place(w: usize, fitting: &[Vec<usize>], partners: &mut [Option<usize>], seen: &mut BTreeSet<usize>) -> bool {
        fitting[w].iter().any(|&g| {
            let is_free = seen.insert(g) && partners[g].is_none_or(|other| place(other, fitting, partners, seen));
            if is_free {
                partners[g] = Some(w);
            }
            is_free
        })
    }
    let fitting: Vec<Vec<usize>> =
        wanted.iter().map(|w| (0..got.len()).filter(|&g| fits(w, &got[g])).collect()).collect();
    let mut partners = vec![None; got.len()];
    let missing = (0..wanted.len()).filter(|&w| !place(w, &fitting, &mut partners, &mut BTreeSet::new()));
    let mut problems: Vec<_> = missing.map(|w| format!("missing {what}: {}", wanted[w])).collect();
    let keys: BTreeSet<&str> = wanted
        .iter()
        .flat_map(|w| w.as_object().unwrap().keys().map(String::as_str))
        .chain(["name", "before", "after", "kinds"])
        .collect();
    for (extra, _) in got.iter().zip(partners).filter(|(_, partner)| partner.is_none()) {
        let shown: BTreeMap<_, _> =
            extra.as_object().unwrap().iter().filter(|(key, _)| keys.contains(key.as_str())).collect();
        problems.push(format!("unexpected {what}: {}", json!(shown)));
    }
    problems
}

fn run(area: &str) {
    let cases = Case::all(area);
    let problems: Vec<String> = cases
        .par_iter()
        .flat_map_iter(|(name, case)| case.problems().into_iter().map(move |problem| format!("{name}: {problem}")))
        .collect();
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

macro_rules! areas {
    ($($test:ident = $folder:literal),*) => {
        $(#[test] fn $test() { run($folder) })*
    };
}

areas!(
    affected = "affected",
    discover = "discover",
    identity = "identity",
    input = "input",
    languages = "languages",
    matching = "match",
    review = "review"
);
