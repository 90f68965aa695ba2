//! Which code each test reaches.

mod closure;

use crate::model::Test;
use crate::scan::Scan;

pub fn add_dependencies(scan: &Scan<'_>, tests: &mut [Test]) {
    for (project, indexes) in scan.by_project(tests) {
        let graph = project.graph(&indexes.iter().map(|&index| &tests[index]).collect::<Vec<_>>());
        let own_files: Vec<_> = indexes.iter().map(|&index| tests[index].file.clone()).collect();
        for (index, dependencies) in indexes.into_iter().zip(closure::dependencies(&graph, &own_files)) {
            tests[index].dependencies = Some(dependencies);
        }
    }
}
