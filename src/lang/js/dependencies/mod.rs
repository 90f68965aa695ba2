//! What a JavaScript test reaches.

use super::JsProject;
use crate::model::{Graph, Test};

pub fn graph(_project: &JsProject<'_>, _tests: &[&Test]) -> Graph {
    Graph::default()
}

pub fn runner_arguments(_project: &JsProject<'_>, _runner: &str, _tests: &[&Test]) -> Vec<String> {
    vec![]
}
