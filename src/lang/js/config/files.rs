//! Finding each way in which a runner is started: by a config file, a script or a dependency alone.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::reader::{Found, Reader, data, place_in};
use super::scripts::{Invocation, invocations};
use super::{Standing, browsers, by_path, jest, vitest};
use crate::lang::js::eval::Value;
use crate::lang::js::modules::Modules;
use crate::lang::js::packages::{Package, is_aside};
use crate::lang::js::runners::{self, Runner};
use crate::model::{Diagnostic, FilePath};
use crate::paths;

pub const EXTENSIONS: [&str; 11] = ["ts", "mts", "cts", "js", "mjs", "cjs", "json", "jsonc", "yml", "yaml", "toml"];

struct Format {
    runner: &'static Runner,
    /// Config files without their extension, the first that exists winning.
    names: &'static [&'static str],
    read: for<'a> fn(&mut Reader<'_, 'a>, &Value<'a>, &Invocation),
}

static FORMATS: [Format; 11] = [
    Format { runner: &runners::VITEST, names: &vitest::NAMES, read: vitest::read },
    Format { runner: &runners::JEST, names: &["jest.config"], read: jest::read },
    Format {
        runner: &runners::PLAYWRIGHT,
        names: &["playwright.config", "playwright-ct.config"],
        read: browsers::playwright,
    },
    Format { runner: &runners::CYPRESS, names: &["cypress.config", "cypress"], read: browsers::cypress },
    Format { runner: &runners::WEBDRIVERIO, names: &["wdio.conf"], read: browsers::webdriverio },
    Format { runner: &runners::MOCHA, names: &[".mocharc"], read: by_path::mocha },
    Format { runner: &runners::NODE, names: &[], read: by_path::node },
    Format { runner: &runners::AVA, names: &["ava.config"], read: by_path::ava },
    Format { runner: &runners::JASMINE, names: &["spec/support/jasmine"], read: by_path::jasmine },
    Format { runner: &runners::BUN, names: &["bunfig"], read: by_path::bun },
    Format { runner: &runners::DENO, names: &["deno"], read: by_path::deno },
];

struct Start {
    invocation: Invocation,
    config: Option<String>,
    is_implied: bool,
}

fn format_of(runner: &Runner) -> &'static Format {
    FORMATS.iter().find(|format| format.runner.name == runner.name).expect("every runner has a format")
}

pub fn read_all(modules: &Modules<'_>) -> Vec<Found> {
    let own_packages = || modules.packages.all.par_iter().filter(|package| !is_aside(package.manifest));
    let mut starts: Vec<Start> =
        own_packages().flat_map_iter(|package| scripted(modules, package.manifest, &package.json["scripts"])).collect();
    let mut loose = vec![];
    for file in modules.sources.snapshot.files() {
        if matches!(paths::file_name(&file.path), "deno.json" | "deno.jsonc") && !is_aside(&file.path) {
            let json = modules.sources.snapshot.text(file).and_then(|text| data(&file.path, text)).unwrap_or_default();
            starts.extend(scripted(modules, &file.path, &json["tasks"]));
        }
        loose.extend(by_config_file(modules, &file.path));
    }
    loose.extend(own_packages().flat_map_iter(|package| by_manifest(modules, package)).collect::<Vec<_>>());
    // What a script starts is started in the script's way only.
    let mut seen: BTreeSet<_> = starts.iter().map(identity).collect();
    loose.retain(|start| seen.insert(identity(start)));
    starts.extend(loose);

    let mut found: Vec<Found> = starts.par_iter().map(|start| read(modules, start)).collect();
    let broken = modules.packages.broken.iter().filter(|(path, _)| !is_aside(path));
    let diagnostics = broken
        .map(|(path, why)| Diagnostic::warning("unknown-config", path, None, format!("it cannot be read ({why})")))
        .collect();
    found.push(Found { diagnostics, ..Found::default() });
    found
}

fn identity(start: &Start) -> (&'static str, String) {
    (start.invocation.runner.name, start.config.clone().unwrap_or_else(|| start.invocation.folder.clone()))
}

fn read(modules: &Modules<'_>, start: &Start) -> Found {
    let mut reader = Reader::new(modules, start.invocation.runner);
    let config = start.config.as_ref().map_or(Value::Nothing, |path| reader.load(path));
    (format_of(reader.runner).read)(&mut reader, &config, &start.invocation);
    // A config that only lists projects still speaks for the files beside them.
    if reader.found.collectors.iter().all(|collector| collector.root != start.invocation.folder) {
        reader.file = reader.files.first().cloned();
        let empty = reader.collector(&Value::Nothing, &start.invocation.folder, "");
        reader.found.collectors.push(empty);
    }
    for collector in &mut reader.found.collectors {
        collector.place = collector.place.take().or(start.invocation.place.clone());
        if start.is_implied {
            collector.standing = Standing::Implied;
        }
        collector.settle(modules.sources.snapshot);
    }
    reader.found
}

/// The config that a runner finds by itself in a folder.
fn default_config(modules: &Modules<'_>, runner: &'static Runner, folder: &str) -> Option<String> {
    let reader = Reader::new(modules, runner);
    let names = format_of(runner).names;
    let in_manifest = || {
        let manifest = paths::join(folder, "package.json");
        modules
            .packages
            .around(&manifest)
            .next()
            .filter(|package| package.folder == folder && package.json[runner.name].is_object())
            .map(|package| package.manifest.to_string())
    };
    // Only these two look in the folders above.
    let above = paths::ancestors(folder).filter(|_| matches!(runner.name, "vitest" | "mocha"));
    reader
        .find_config(folder, names)
        .or_else(in_manifest)
        .or_else(|| above.into_iter().find_map(|folder| reader.find_config(folder, names)))
}

fn scripted(modules: &Modules<'_>, manifest: &FilePath, scripts: &serde_json::Value) -> Vec<Start> {
    let snapshot = modules.sources.snapshot;
    let text = std::cell::LazyCell::new(|| snapshot.text_at(manifest).unwrap_or_default());
    let mut starts: Vec<Start> = vec![];
    for (name, script) in scripts.as_object().into_iter().flatten() {
        let script = script.as_str().or(script["command"].as_str()).unwrap_or("");
        for invocation in invocations(script, scripts, paths::parent(manifest)) {
            let config = match invocation.config() {
                Some(file) if snapshot.file(&file).is_some() => Some(file),
                folder => default_config(modules, invocation.runner, folder.as_ref().unwrap_or(&invocation.folder)),
            };
            let place = Some(place_in(&text, manifest.clone(), script));
            starts.push(Start {
                invocation: Invocation { is_main: name == "test", place, ..invocation },
                config,
                is_implied: false,
            });
        }
    }
    // Jest's and Vitest's paths only filter. Unless `test` itself has them, CI may well run the rest another way.
    let main: BTreeSet<_> = starts.iter().filter(|start| start.invocation.is_main).map(identity).collect();
    for start in starts.iter_mut().filter(|start| matches!(start.invocation.runner.name, "jest" | "vitest")) {
        if !main.contains(&identity(start)) {
            start.invocation.paths.clear();
        }
    }
    let mut seen = BTreeSet::new();
    starts.retain(|start| seen.insert((identity(start), start.invocation.selecting_arguments())));
    starts
}

/// A config file under its usual name starts its runner, whether or not a script does.
fn by_config_file(modules: &Modules<'_>, path: &str) -> Option<Start> {
    let (stem, extension) = path.rsplit_once('.')?;
    if !matches!(paths::file_name(stem), name if name.ends_with(".config") || name.ends_with(".conf") || [".mocharc", "jasmine", "deno", "vitest.workspace"].contains(&name))
    {
        return None;
    }
    let folder_for = |name: &str| {
        stem.strip_suffix(name)
            .filter(|folder| folder.is_empty() || folder.ends_with('/'))
            .map(|folder| folder.trim_end_matches('/'))
    };
    let named =
        FORMATS.iter().find_map(|format| Some((format.runner, format.names.iter().find_map(|name| folder_for(name))?)));
    let (runner, folder) = named
        .or_else(|| Some((&runners::VITEST, folder_for("vitest.workspace")?)))
        .filter(|_| EXTENSIONS.contains(&extension) && !is_aside(path))?;
    let is_for_tests = || {
        let is_installed = modules
            .packages
            .around(path)
            .any(|package| runner.packages.iter().any(|name| package.dependency(name).is_some()));
        is_installed
            && modules
                .sources
                .snapshot
                .text_at(path)
                .is_some_and(|text| text.contains("test:") || text.contains("vitest"))
    };
    if folder_for("vite.config").is_some() && !is_for_tests() {
        return None;
    }
    // Deno's file also serves projects that only publish with it.
    Some(Start {
        invocation: Invocation::bare(runner, folder),
        config: default_config(modules, runner, folder),
        is_implied: runner.name == "deno",
    })
}

/// The runners that a manifest configures, or only depends on.
fn by_manifest(modules: &Modules<'_>, package: &Package<'_>) -> Vec<Start> {
    let start = |runner: &'static Runner| {
        let is_configured = package.json[runner.name].is_object();
        let is_used = is_configured || runner.packages.iter().any(|name| package.dependency(name).is_some());
        let config = is_used
            .then(|| default_config(modules, runner, package.folder))?
            .filter(|config| paths::parent(config) == package.folder);
        Some(Start { invocation: Invocation::bare(runner, package.folder), is_implied: config.is_none(), config })
    };
    runners::RUNNERS.into_iter().filter_map(start).collect()
}
