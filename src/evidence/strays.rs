//! Removed tests that are still in the head, in a file that no runner collects.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Scene;
use crate::lang::{Selection, language_of};
use crate::model::{Fate, FilePath, Removal, Test};
use crate::paths;
use crate::snapshot::File;

pub fn explain<'a>(scene: Scene<'a>, open: &mut [&mut Removal<'a>]) {
    let homes: BTreeSet<&FilePath> = open.iter().map(|removal| &removal.test.file).collect();
    let strays: Vec<(Selection, Vec<Test>)> = suspects(scene, &homes)
        .into_par_iter()
        .filter_map(|(file, as_path)| {
            let selection = Some(scene.head.scan.select(file)).filter(|selection| selection.runner.is_none())?;
            let collected = scene.head.scan.collect(file, as_path);
            let tests = collected.tests.into_iter().chain(collected.uncollected.into_iter().map(|left| left.test));
            Some((selection, tests.map(|test| Test { file: file.path.clone(), ..test }).collect()))
        })
        .collect();

    let body = |test: &Test| test.body.as_ref().filter(|body| !body.is_trivial).map(|body| body.hash);
    let (mut by_place, mut by_name, mut by_body) = (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
    for (selection, tests) in &strays {
        for test in tests {
            by_place.insert((&test.file, &test.suite_path, &test.title), (selection, test));
            by_name.insert((&test.suite_path, &test.title), (selection, test));
            by_body.extend(body(test).map(|hash| (hash, (selection, test))));
        }
    }
    for removal in open {
        let test = removal.test;
        let found = by_place.get(&(&test.file, &test.suite_path, &test.title));
        let found =
            found.or_else(|| by_name.get(&(&test.suite_path, &test.title))).or_else(|| by_body.get(&body(test)?));
        if let Some((selection, stray)) = found {
            let (reason, cause) = (selection.reason.to_string(), selection.config.clone());
            let former =
                scene.base.snapshot().file(&test.file).filter(|_| stray.file == test.file && selection.is_presumed);
            let is_doubtful = former.is_some_and(|file| scene.base.scan.select(file).is_presumed);
            removal.fate = Fate::NotCollected { place: stray.place(), reason, cause, is_doubtful };
        }
    }
}

/// The files that lost tests but stayed, and the new files that one of those may have become, each
/// with the path at which to read it.
fn suspects<'a>(scene: Scene<'a>, homes: &BTreeSet<&'a FilePath>) -> Vec<(&'a File, &'a FilePath)> {
    let (base, head) = (scene.base.snapshot(), scene.head.snapshot());
    let gone = || homes.iter().copied().filter(|home| head.file(home).is_none());
    let by_content: FxHashMap<_, _> = gone().filter_map(|home| Some((base.file(home)?.id, home))).collect();
    let by_stem: FxHashMap<_, _> = gone().map(|home| (stem(home), home)).collect();
    let by_language: FxHashMap<_, _> = homes.iter().map(|home| (language_of(home), *home)).collect();
    let new = scene.changed.iter().filter(|path| base.file(path).is_none()).filter_map(|path| {
        let (file, language) = (head.file(path)?, language_of(path));
        let namesake = by_stem.get(stem(path)).filter(|home| language.is_none() || language == language_of(home));
        Some((file, *by_content.get(&file.id).or(namesake).or_else(|| by_language.get(&language))?))
    });
    homes.iter().filter_map(|home| Some((head.file(home)?, *home))).chain(new).collect()
}

/// `orders` of `orders.test.ts` and `_orders.test.ts.bak`.
fn stem(path: &str) -> &str {
    paths::file_name(path).trim_start_matches(['.', '_']).split('.').next().unwrap_or_default()
}
