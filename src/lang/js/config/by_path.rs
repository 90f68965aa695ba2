//! The runners that are given files, folders and globs: Mocha, node:test, AVA, Jasmine, Bun and Deno.

use super::patterns::{Pattern, rooted};
use super::reader::{Entry, Reader};
use super::scripts::Invocation;
use super::{Collector, Defaults};
use crate::lang::js::eval::Value;
use crate::paths;

const NODE: [&str; 3] = ["**/{*.,*-,*_,}test.?(c|m)[jt]s", "**/test-*.?(c|m)[jt]s", "**/test/**/*.?(c|m)[jt]s"];
const AVA: [&str; 4] = ["{,src/,source/}test.*", "**/test-*", "**/*.{spec,test}.*", "**/{test,tests,__tests__}/**/*"];
const AVA_HELPERS: [&str; 2] = [
    "**/{test,tests}/**/{helper,helpers,fixture,fixtures}/**",
    "**/__tests__/**/__{helper,helpers,fixture,fixtures}__/**",
];
const BUN: [&str; 1] = ["**/*[._]{test,spec}.*"];
const DENO: [&str; 2] = ["**/{*_,*.,}test.*", "**/__tests__/**/*"];

fn given(invocation: &Invocation, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Entry> {
    texts
        .into_iter()
        .map(|text| Entry {
            text: text.as_ref().to_owned(),
            is_regex: false,
            is_certain: true,
            place: invocation.place.clone(),
        })
        .collect()
}

/// Includes each file or glob, and in each folder what `in_folder` matches.
fn include_paths(
    reader: &Reader<'_, '_>,
    collector: &mut Collector,
    folder: &str,
    entries: Vec<Entry>,
    in_folder: &[&str],
) {
    for entry in entries {
        let path = rooted(folder, &entry.text);
        if reader.machine.modules.sources.snapshot.below(&path).is_empty() {
            // A shell's `*` also names folders, and Mocha adds an extension to a bare name.
            let more = if entry.text.ends_with('*') {
                in_folder.iter().map(|glob| format!("{}/{glob}", entry.text)).collect()
            } else {
                vec![format!("{}.js", entry.text)]
            };
            collector.include.extend(
                [&entry.text].into_iter().chain(&more).map(|glob| Pattern::glob(folder, glob).at(entry.place.clone())),
            );
        } else {
            let relative = |glob| format!("{}/{glob}", entry.text.trim_end_matches('/'));
            collector
                .include
                .extend(in_folder.iter().map(|glob| Pattern::glob(folder, &relative(glob)).at(entry.place.clone())));
        }
    }
}

pub fn mocha<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, invocation: &Invocation) {
    let mut invocation = invocation.clone();
    let folder = invocation.folder.clone();
    let options = rooted(&folder, invocation.flag("opts").last().unwrap_or(&"test/mocha.opts"));
    if let Some(text) = reader.machine.modules.sources.snapshot.text_at(&options) {
        invocation.add_arguments(&shlex::split(&text).unwrap_or_default());
    }
    let mut collector = reader.collector(config, &folder, "require file");
    let mut both = |key, flags| {
        reader
            .entries(config, key)
            .known
            .into_iter()
            .chain(given(&invocation, invocation.flag(flags)))
            .collect::<Vec<_>>()
    };
    let (mut specs, extensions) = (both("spec", "spec"), both("extension", "extension"));
    collector.exclude = both("ignore", "ignore")
        .into_iter()
        .chain(both("exclude", "exclude"))
        .map(|entry| entry.pattern(&folder))
        .collect();
    invocation.flag("require r file").iter().for_each(|path| reader.support(&mut collector, &folder, path));

    let extensions: Vec<_> = extensions
        .iter()
        .flat_map(|entry| entry.text.split(','))
        .map(|extension| extension.trim_start_matches('.'))
        .collect();
    let is_recursive =
        !invocation.flag("recursive").is_empty() || reader.get(config, "recursive").is_truthy() == Some(true);
    let extensions = if extensions.is_empty() { "js,cjs,mjs".into() } else { extensions.join(",") };
    let in_folder = format!("{}*.{{{extensions}}}", if is_recursive { "**/" } else { "" });
    specs.extend(given(&invocation, &invocation.paths));
    if specs.is_empty() {
        specs = given(&invocation, ["test"]);
    }
    include_paths(reader, &mut collector, &folder, specs, &[&in_folder]);
    let mut number = |key, flags| {
        invocation
            .flag(flags)
            .last()
            .and_then(|text| text.parse().ok())
            .or_else(|| reader.get(config, key).as_text()?.parse().ok())
    };
    collector.defaults = Defaults { timeout: number("timeout", "timeout t"), retries: number("retries", "retries") };
    reader.found.collectors.push(collector);
}

pub fn node<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, invocation: &Invocation) {
    let folder = &invocation.folder;
    let mut collector = reader.collector(config, folder, "");
    invocation.flag("require r import").iter().for_each(|path| reader.support(&mut collector, folder, path));
    // Every file in a folder named `test` is a test file.
    let (test_folders, others): (Vec<_>, Vec<_>) =
        invocation.paths.iter().partition(|path| paths::file_name(path.trim_end_matches('/')) == "test");
    include_paths(reader, &mut collector, folder, given(invocation, test_folders), &["**/*.?(c|m)[jt]s"]);
    include_paths(reader, &mut collector, folder, given(invocation, others), &NODE);
    collector
        .include
        .extend(NODE.iter().filter(|_| invocation.paths.is_empty()).map(|glob| Pattern::glob(folder, glob)));
    reader.found.collectors.push(collector);
}

pub fn ava<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, invocation: &Invocation) {
    let folder = &invocation.folder;
    let mut collector = reader.collector(config, folder, "require");
    reader.include(&mut collector, config, "files", folder, &AVA);
    let uses_defaults = collector.include.iter().all(|pattern| pattern.place.is_none());
    include_paths(reader, &mut collector, folder, given(invocation, &invocation.paths), &["**/*"]);
    let helpers = AVA_HELPERS.iter().filter(|_| uses_defaults).chain(&["**/_[!_]*"]);
    collector.exclude.extend(helpers.map(|glob| Pattern::glob(folder, glob)));
    reader.found.collectors.push(collector);
}

pub fn jasmine<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, invocation: &Invocation) {
    let folder = &invocation.folder;
    let mut collector = reader.collector(config, folder, "requires");
    let dir = reader.path(config, "spec_dir", folder).unwrap_or(folder.clone());
    if invocation.paths.is_empty() {
        reader.include(&mut collector, config, "spec_files", &dir, &["**/*[sS]pec.?(m)[jt]s"]);
    }
    include_paths(reader, &mut collector, folder, given(invocation, &invocation.paths), &[]);
    for helper in reader.entries(config, "helpers").known.iter().flat_map(|entry| reader.expand(&dir, &entry.text)) {
        reader.support(&mut collector, "", &helper);
    }
    reader.found.collectors.push(collector);
}

pub fn bun<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, invocation: &Invocation) {
    let mut collector = reader.collector(config, &invocation.folder, "test.preload");
    let root = reader.path(config, "test.root", &invocation.folder).unwrap_or(invocation.folder.clone());
    collector.include = BUN.iter().map(|glob| Pattern::glob(&root, glob)).collect();
    reader.exclude(&mut collector, config, "test.pathIgnorePatterns", &invocation.folder, &[]);
    let prefix = |path: &String| Pattern::part(path.split('*').next().unwrap_or("")).at(invocation.place.clone());
    collector.within = invocation.paths.iter().map(prefix).collect();
    reader.found.collectors.push(collector);
}

pub fn deno<'a>(reader: &mut Reader<'_, 'a>, config: &Value<'a>, invocation: &Invocation) {
    let folder = &invocation.folder;
    let home = reader.file.as_deref().map_or(folder.as_str(), paths::parent).to_owned();
    let mut collector = reader.collector(config, folder, "");
    let configured = reader.entries(config, "test.include").known;
    match (invocation.paths.is_empty(), configured.is_empty()) {
        (false, _) => include_paths(reader, &mut collector, folder, given(invocation, &invocation.paths), &DENO),
        (true, false) => include_paths(reader, &mut collector, &home, configured, &DENO),
        (true, true) => collector.include.extend(DENO.iter().map(|glob| Pattern::glob(folder, glob))),
    }
    ["exclude", "test.exclude"].iter().for_each(|key| reader.exclude(&mut collector, config, key, &home, &[]));
    collector.exclude.extend(
        given(invocation, invocation.flag("ignore").iter().flat_map(|list| list.split(',')))
            .into_iter()
            .map(|entry| entry.pattern(folder)),
    );
    reader.found.collectors.push(collector);
}
