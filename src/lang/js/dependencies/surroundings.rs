//! What decides how code runs without being named in it: manifests, compilers' settings, the runner's config.

use super::effects;
use super::links::{Link, Linker};
use super::pieces::Role;
use super::{At, Key, Unit};
use crate::lang::Project;
use crate::lang::js::ast;
use crate::lang::js::grammar::JAVASCRIPT;
use crate::model::{Hash, is_among};
use crate::paths;
use crate::syntax::{Node, Tree};

const MANIFESTS: &str = "package.json deno.json deno.jsonc .babelrc .babelrc.json babel.config.json .swcrc";
const AS_TEXT: &str = "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml bun.lock \
    bun.lockb bunfig.toml deno.lock .env .env.test";
const BABEL_CONFIGS: &str =
    "babel.config.js babel.config.cjs babel.config.mjs babel.config.ts .babelrc.js .babelrc.cjs";
const TSCONFIGS: &str = "tsconfig.json jsconfig.json tsconfig.base.json tsconfig.spec.json tsconfig.test.json";
/// TypeScript's options that change the code it emits.
const EMIT_OPTIONS: &str = "extends target module jsx jsxFactory jsxFragmentFactory jsxImportSource \
    experimentalDecorators emitDecoratorMetadata useDefineForClassFields verbatimModuleSyntax esModuleInterop \
    importsNotUsedAsValues preserveValueImports downlevelIteration";

/// The options of a tsconfig that change the emitted code, sorted.
struct Emit(Vec<(String, String)>);

/// The entries of all objects in some code whose key is one of `keys`.
fn settings<'t>(code: Node<'t>, keys: &str) -> impl Iterator<Item = (String, Node<'t>)> {
    let entries = code.descendants().filter(|node| node.kind() == "pair").filter_map(ast::property);
    entries.filter(|(key, _)| is_among(keys, key)).map(|(key, value)| (key.into(), value))
}

impl<'a> Linker<'_, 'a> {
    fn present(&self, folder: &str, names: &str) -> impl Iterator<Item = u32> {
        let names = names.split(' ').filter(|name| self.by_name.contains_key(name));
        names.filter_map(|name| self.position(&paths::join(folder, name)))
    }

    pub fn folder(&self, folder: &'a str) -> Unit<'a> {
        Unit::group((!folder.is_empty()).then(|| Key::Folder(paths::parent(folder))))
            .using(self.present(folder, MANIFESTS).map(Key::Data))
            .using(self.present(folder, AS_TEXT).map(Key::Text))
            .using(self.present(folder, BABEL_CONFIGS).map(|file| Key::Module(At::plain(file))))
            .using(self.present(folder, TSCONFIGS).map(Key::CompilerOptions))
    }

    fn emit_options(&self, file: u32) -> &'a [(String, String)] {
        // A tsconfig has comments and trailing commas, as JavaScript does.
        let read = |text: String| {
            let tree = Tree::parse(&JAVASCRIPT, format!("({text}\n)"))?;
            let text = |value: Node<'_>| value.string().map_or_else(|| value.print(), String::from);
            let mut options: Vec<_> =
                settings(tree.root(), EMIT_OPTIONS).map(|(key, value)| (key, text(value))).collect();
            options.sort();
            Ok(Emit(options))
        };
        self.sources.outline(self.file(file), 0, read).map_or(&[], |emit| &emit.0)
    }

    pub fn compiler_options(&self, file: u32) -> Unit<'a> {
        let (path, options) = (self.path(file), self.emit_options(file));
        if options.is_empty() {
            return Unit::group([]);
        }
        let hash = options.iter().fold(Hash::of(path.as_bytes()), |hash, (key, value)| hash.and(key).and(value));
        let bases = options.iter().filter(|(key, _)| key == "extends");
        let bases = bases.filter_map(|(_, base)| match self.link(path, base) {
            Link::File(base) => Some(Key::CompilerOptions(base)),
            _ => None,
        });
        Unit::part(path, "compilerOptions", 1, hash).using(bases)
    }

    fn support_files(&self, test_file: u32) -> Vec<u32> {
        self.project
            .configuration
            .support_files(self.path(test_file))
            .iter()
            .filter_map(|path| self.position(path))
            .collect()
    }

    pub fn support(&self, test_file: u32) -> Unit<'a> {
        let key = |file| if self.is_code(file) { Key::Module(At::plain(file)) } else { Key::Data(file) };
        let package = self.package_of(self.path(test_file));
        let shared = match &*self.tests[self.test_files[&test_file].tests[0] as usize].runner {
            "mocha" => Some(Key::RootHooks(package)),
            "playwright" => Some(Key::SetUpTests(package)),
            _ => None,
        };
        Unit::group(self.support_files(test_file).into_iter().map(key)).using(shared)
    }

    /// Mocha loads all its files into one suite, so a hook outside any `describe` runs for the tests of all.
    pub fn root_hooks(&self, folder: &'a str) -> Unit<'a> {
        let is_loaded =
            |&file: &u32| self.is_code(file) && self.project.select(self.file(file)).runner.as_deref() == Some("mocha");
        let mut unit = Unit::group([]);
        for at in self.own_files(folder).filter(is_loaded).map(At::plain) {
            let Some(linked) = self.linked(at).filter(|_| self.test_files.contains_key(&at.file)) else {
                unit.uses.push(Key::Load(at));
                continue;
            };
            let is_hook = |&index: &u32| {
                let piece = &linked.pieces[index];
                piece.role == Role::Statement && effects::adds_hook(linked.module.node(piece.node))
            };
            unit.uses.extend(linked.pieces.indexes().filter(is_hook).map(|piece| Key::Piece(at, piece)));
        }
        unit
    }

    /// Set-up projects are known by the names that Playwright's guide gives their files, such as `auth.setup.ts`.
    pub fn set_up_tests(&self, folder: &'a str) -> Unit<'a> {
        let files = self.own_files(folder).filter(|&file| paths::file_name(self.path(file)).contains("setup."));
        let tests = files.filter_map(|file| self.test_files.get(&file)).flat_map(|file| &file.tests);
        Unit::group(tests.map(|&test| Key::Test(test)))
    }

    /// The runtime that a file's JSX is compiled to import: its pragma's, else the runner's, else TypeScript's.
    pub fn jsx(&self, at: At) -> Unit<'a> {
        let path = self.path(at.file);
        let pragma = self.linked(at).and_then(|linked| linked.pieces.pragma("jsxImportSource"));
        let mut sources: Vec<(&'a str, String)> =
            pragma.map(|source| (&**path, source.to_owned())).into_iter().collect();
        if sources.is_empty() {
            let applies = |(config, _): &&(&'a str, String)| paths::below(paths::parent(config), path).is_some();
            sources
                .extend(self.jsx_sources.get_or_init(|| self.configured_jsx_sources()).iter().filter(applies).cloned());
        }
        if sources.is_empty() {
            for config in paths::ancestors(path).flat_map(|folder| self.present(folder, TSCONFIGS)) {
                let named = self.emit_options(config).iter().filter(|(key, _)| key == "jsxImportSource");
                sources.extend(named.map(|(_, source)| (&**path, source.clone())));
            }
        }
        let runtimes = sources.iter().flat_map(|(importer, source)| {
            ["jsx-runtime", "jsx-dev-runtime"].map(|runtime| self.link(importer, &format!("{source}/{runtime}")))
        });
        let runtimes: Vec<_> = runtimes.collect();
        let is_found = runtimes.iter().any(|link| matches!(link, Link::File(_)));
        let keys = runtimes.into_iter().filter_map(|link| link.whole(at));
        Unit::group(keys.filter(|key| !is_found || matches!(key, Key::Module(_))))
    }

    /// Each import source in the runners' configs and Babel's, with the file that names it.
    fn configured_jsx_sources(&self) -> Vec<(&'a str, String)> {
        let mut configs: Vec<_> = self.test_files.keys().flat_map(|&file| self.support_files(file)).collect();
        configs.extend(BABEL_CONFIGS.split(' ').filter_map(|name| self.by_name.get(name)).flatten());
        configs.sort_unstable();
        configs.dedup();
        let modules = configs.into_iter().filter_map(|file| self.project.modules.module(self.file(file)));
        let sources = modules.flat_map(|config| {
            let values = settings(config.outline.tree.root(), "importSource jsxImportSource");
            values.filter_map(move |(_, value)| Some((&**config.path(), value.string()?.into_owned())))
        });
        sources.collect()
    }
}
