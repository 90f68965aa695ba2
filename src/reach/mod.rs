//! Which code each test reaches.

mod closure;
mod components;
mod state;

use self::components::Components;
use crate::lang::Project;
use crate::model::{FilePath, Graph, Test};

/// What the tests of one language reach.
pub struct Reach {
    pub graph: Graph,
    /// For each root of the graph, the index of its test.
    pub tests: Vec<usize>,
}

/// Sets each test's dependencies. Each project comes with the indexes of its tests.
pub fn add_dependencies(projects: Vec<(&dyn Project, Vec<usize>)>, tests: &mut [Test]) -> Vec<Reach> {
    projects.into_iter().map(|(project, indexes)| add_in_project(project, tests, indexes)).collect()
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
