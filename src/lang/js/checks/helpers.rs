//! Which modules are test code, and which test files use them.

use memchr::memmem;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::snapshots;
use crate::lang::Project;
use crate::lang::js::JsProject;
use crate::lang::js::modules::{Module, Modules};
use crate::lang::js::parse::Dialect;
use crate::lang::js::resolver::Resolved;
use crate::model::{FilePath, is_among};
use crate::paths::stem;
use crate::snapshot::File;
use crate::{limits, paths};

/// Words of a path that mark test code: `__tests__/`, `a.spec.ts`, `test-utils.ts`, `testHelpers.ts`.
const TEST_WORDS: &str = "cypress e2e spec specs test testing testkit tests testutil testutils";
/// Parts of a file name that mark test code only beside an import of `assert`, which code under test uses too.
const ASSERTING_NAMES: [&str; 5] = ["assert", "check", "expect", "helper", "verif"];
/// Packages and scopes that only test code imports.
const TEST_PACKAGES: &str = "@jest @playwright @testing-library ava bun:test chai earl expect expect-type node:test \
    should sinon supertest tap tape tsd uvu vitest";
/// Without one of these a module neither asserts nor declares a test.
const CHECKING: [&str; 14] = [
    "expect", "assert", "should", "throw ", "getBy", "findBy", "cy.", " t.", "\tt.", "it(", "it.", "test(", "test.",
    "describe",
];

/// How far before an import's specifier the start of a comment is looked for.
const MAX_IMPORT_BYTES: usize = 400;

/// What a file's text shows, without parsing it.
#[derive(Default)]
struct Glance {
    specifiers: Vec<String>,
    uses_test_library: bool,
    may_check: bool,
    has_exports: bool,
}

fn glance<'a>(modules: &Modules<'a>, file: &File) -> &'a Glance {
    modules.sources.derived(file, 0, || {
        let Ok(text) = modules.sources.snapshot.text(file) else { return Glance::default() };
        let places = |word: &'static str| memmem::find_iter(text.as_bytes(), word);
        let has = |word| places(word).next().is_some();
        let after = |word: &'static str| places(word).map(move |at| at + word.len());
        let ends = ["from", "import", "require"].into_iter().flat_map(after);
        let is_code = |end: &usize| {
            let line = memchr::memrchr(b'\n', &text.as_bytes()[end.saturating_sub(MAX_IMPORT_BYTES)..*end]);
            let start = line.map(|at| end.saturating_sub(MAX_IMPORT_BYTES) + at + 1);
            !start.is_some_and(|start| text[start..].trim_start().starts_with(['*', '/']))
        };
        let specifiers: Vec<_> =
            ends.filter(is_code).filter_map(|end| quoted(&text[end..])).map(str::to_owned).collect();
        let is_test_package = |name: &String| is_among(TEST_PACKAGES, name.split('/').next().unwrap_or_default());
        let starts_statement = |at: usize| {
            let before = text[..at].trim_end_matches([' ', '\t']);
            ["\n", "=>", "await", "return"].iter().any(|end| before.ends_with(end))
        };
        let uses_global = places("expect(").chain(places("cy.")).any(starts_statement);
        let uses_test_library = specifiers.iter().any(is_test_package)
            || uses_global && !has("function expect(") && !has("import.meta.vitest");
        Glance { specifiers, uses_test_library, may_check: CHECKING.into_iter().any(has), has_exports: has("export") }
    })
}

/// The string that `text` starts with, perhaps after a parenthesis.
fn quoted(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches([' ', '(']).strip_prefix(['\'', '"'])?;
    rest.split(['\'', '"', '\n']).next()
}

fn is_test_path(path: &str) -> bool {
    let is_test_word = |word: &str| {
        let first = word.split(char::is_uppercase).next().unwrap_or_default();
        is_among(TEST_WORDS, first) || ["Spec", "Test", "Tests", "TestUtils"].iter().any(|end| word.ends_with(end))
    };
    // `packages/test-runner/src/a.ts` is the source of a package, whatever that is called.
    let (package, inner) = path.rsplit_once("/src/").unwrap_or(("", path));
    package.split('/').any(|folder| is_among(TEST_WORDS, folder.trim_matches('_')) || folder.ends_with("test-utils"))
        || inner.split(['/', '.', '_', '-']).any(is_test_word)
}

/// Whether a file is test code, whose assertions count for the tests that call it.
pub fn is_test_code(modules: &Modules<'_>, file: &File) -> bool {
    is_test_path(&file.path) || {
        let (seen, name) = (glance(modules, file), paths::file_name(&file.path).to_lowercase());
        let imports_assert = seen.specifiers.iter().any(|name| name.trim_start_matches("node:").starts_with("assert"));
        seen.uses_test_library || imports_assert && ASSERTING_NAMES.iter().any(|part| name.contains(part))
    }
}

fn imports<'a>(modules: &Modules<'a>, file: &File, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &'a File> {
    let wanted = glance(modules, file).specifiers.iter().filter(move |specifier| is_wanted(specifier));
    wanted.filter_map(|specifier| match modules.resolve(&file.path, specifier) {
        Resolved::File(imported) if is_script(imported) => Some(imported),
        _ => None,
    })
}

fn is_script(file: &File) -> bool {
    Dialect::of(paths::extension(&file.path)).is_some() && !file.path.ends_with(".d.ts")
}

/// `file` and the test code that it imports, directly or through other test code.
pub fn around<'a>(modules: &Modules<'a>, file: &'a File) -> Vec<Module<'a>> {
    let (mut found, mut seen, mut next) = (vec![file], FxHashSet::from_iter([&file.path]), 0);
    while let Some(importer) = found.get(next).copied() {
        found.extend(
            imports(modules, importer, |_| true).filter(|file| seen.insert(&file.path) && is_test_code(modules, file)),
        );
        next += 1;
    }
    found.into_iter().filter_map(|file| modules.module(file)).collect()
}

pub fn helper_users(project: &JsProject<'_>, changed: &[FilePath]) -> Vec<FilePath> {
    let (modules, snapshot) = (&project.modules, project.modules.sources.snapshot);
    let mut users: Vec<FilePath> = changed.iter().filter_map(|path| snapshots::owner(snapshot, path)).collect();
    let is_helper = |file: &&File| {
        is_script(file) && is_test_code(modules, file) && {
            let seen = glance(modules, file);
            seen.may_check && (seen.has_exports || project.select(file).runner.is_none())
        }
    };
    let mut open: Vec<&File> = changed.iter().filter_map(|path| snapshot.file(path)).filter(is_helper).collect();
    if open.is_empty() {
        return users;
    }
    let may_import = |file: &&File| {
        let is_beside_helper = || open.iter().any(|helper| paths::parent(&helper.path) == paths::parent(&file.path));
        is_script(file) && (is_test_path(&file.path) || project.select(file).runner.is_some() || is_beside_helper())
    };
    let candidates: Vec<_> = snapshot.files().par_iter().filter(may_import).collect();
    let mut seen: FxHashSet<_> = open.iter().map(|helper| &helper.path).collect();
    let mut found = FxHashSet::default();
    for _ in 0..limits::HELPER_DEPTH {
        let names: FxHashSet<_> = open.iter().flat_map(|helper| import_names(&helper.path)).collect();
        let may_name_one = |specifier: &str| !specifier.starts_with('.') || names.contains(stem(specifier));
        let uses_one =
            |file: &&File| imports(modules, file, may_name_one).any(|imported| seen.contains(&imported.path));
        open = candidates.par_iter().copied().filter(|file| !found.contains(&file.path)).filter(uses_one).collect();
        found.extend(open.iter().map(|file| &file.path));
        users.extend(open.iter().filter(|file| project.select(file).runner.is_some()).map(|file| file.path.clone()));
        open.retain(|file| glance(modules, file).has_exports && seen.insert(&file.path));
        if open.is_empty() {
            break;
        }
    }
    users
}

/// What a relative import of a module may end in: its own name, or for an index its folder's or none.
fn import_names(path: &str) -> Vec<&str> {
    match stem(path) {
        "index" => vec!["index", stem(paths::parent(path)), ""],
        name => vec![name],
    }
}
