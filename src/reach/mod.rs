//! Which code each test reaches, and which tests a change reaches.

mod affected;
mod closure;
mod components;
mod state;
mod why;

pub use affected::{Affected, AffectedOptions, AffectedTest, Cause, affected};
pub use why::{Chain, Hop};

use self::components::Components;
use crate::lang::Project;
use crate::model::{FilePath, Graph, Test};
use crate::scan::Scan;

/// What the tests of one language reach.
pub struct Reach {
    graph: Graph,
    /// For each root of the graph, the index of its test.
    tests: Vec<usize>,
}

/// Sets each test's dependencies.
pub fn add_dependencies(scan: &Scan<'_>, tests: &mut [Test]) -> Vec<Reach> {
    scan.by_project(tests).into_iter().map(|(project, indexes)| add_in_project(project, tests, indexes)).collect()
}

fn add_in_project(project: &dyn Project, tests: &mut [Test], indexes: Vec<usize>) -> Reach {
    let mut graph = project.graph(&indexes.iter().map(|&index| &tests[index]).collect::<Vec<_>>());
    let own_files: Vec<FilePath> = indexes.iter().map(|&index| tests[index].file.clone()).collect();
    let mut components = Components::of(&graph);
    state::add_earlier_writers(&mut graph, &components, &own_files);
    components.catch_up(&graph);
    for (&index, dependencies) in indexes.iter().zip(closure::dependencies(&graph, &components, &own_files)) {
        tests[index].dependencies = Some(dependencies);
    }
    Reach { graph, tests: indexes }
}
