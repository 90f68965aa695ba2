//! The tests of one file: what the runner would have registered after loading it.

mod api;
mod body;
mod cases;
mod declare;
mod guesses;
mod modifiers;
mod packaged;
mod registry;
mod signature;
mod unreached;

pub use api::Api;
pub use guesses::is_test_code;
pub use registry::Registry;

use super::JsProject;
use super::eval::Machine;
use crate::lang::Collected;
use crate::model::{Diagnostic, FilePath};
use crate::snapshot::File;

pub fn collect(project: &JsProject<'_>, file: &File, as_path: &FilePath) -> Collected {
    let modules = &project.modules;
    let module = match modules.sources.snapshot.file(&file.path).map(|file| modules.read(file, as_path)) {
        Some(Ok(module)) => module,
        Some(Err(why)) => return Collected::refused(as_path, why),
        None => return Collected::default(),
    };
    let (runner, defaults) = project.configuration.runner_for(as_path, module.outline.tree.text());
    let mut machine = Machine::new(modules, Some(Registry::new(runner, module.path())));
    machine.run(
        module,
        project.configuration.support_files(as_path).iter().filter_map(|path| modules.module_at(path)).collect(),
    );
    if let Some(why) = machine.gave_up {
        return Collected::refused(as_path, why);
    }
    let mut collected = Collected::of(as_path, &module.outline.tree);
    for helper in machine.broken_helpers() {
        collected.diagnostics.push(Diagnostic::error(
            "parse-error",
            as_path,
            None,
            format!("its helper {helper} is broken or cannot be read"),
        ));
    }
    machine.registry.into_iter().for_each(|registry| registry.finish(as_path, defaults, &mut collected));
    collected.uncollected = unreached::find(module, as_path, &collected.tests);
    collected
}
