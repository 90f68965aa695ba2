//! The JSON of `results`.

use serde::{Serialize, Serializer};

use super::record::Record;
use super::{Hex, SCHEMA_VERSION, Tool};
use crate::model::{self, Inventory, Runs};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Results<'a> {
    schema_version: u32,
    tool: Tool,
    repository: Option<&'a str>,
    tests: Tests<'a>,
    unmatched: Vec<Unmatched<'a>>,
}

/// Each declared test, made only as it is written.
struct Tests<'a>(&'a [model::Test], &'a Runs<'a>);

#[derive(Serialize)]
struct Test<'a> {
    #[serde(flatten)]
    record: Record<'a>,
    runs: Vec<Run<'a>>,
}

#[derive(Serialize)]
struct Run<'a> {
    outcome: &'static str,
    parameters: Parameters<'a>,
    seconds: Option<f64>,
    reason: Option<&'a str>,
}

#[derive(Serialize)]
struct Parameters<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<&'a str>,
}

#[derive(Serialize)]
struct Unmatched<'a> {
    report: &'a str,
    classname: &'a str,
    name: &'a str,
    outcome: &'static str,
    reason: &'static str,
    candidates: Vec<Hex>,
}

impl<'a> Results<'a> {
    pub fn of(inventory: &'a Inventory, runs: &'a Runs<'a>) -> Self {
        let unmatched = |result: &model::Unmatched<'a>| Unmatched {
            report: result.report,
            classname: result.classname,
            name: result.name,
            outcome: result.outcome.name(),
            reason: if result.candidates.is_empty() { "unknown" } else { "ambiguous" },
            candidates: result.candidates.iter().copied().map(Hex).collect(),
        };
        Self {
            schema_version: SCHEMA_VERSION,
            tool: Tool::THIS,
            repository: inventory.repository.as_deref(),
            tests: Tests(&inventory.tests, runs),
            unmatched: runs.unmatched.iter().map(unmatched).collect(),
        }
    }
}

impl Serialize for Tests<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|test| {
            let runs = self.1.of(test).iter().map(|run| Run {
                outcome: run.outcome.name(),
                parameters: Parameters { project: run.project, case: run.case },
                seconds: run.seconds,
                reason: run.reason,
            });
            Test { record: Record::of(test), runs: runs.collect() }
        }))
    }
}
