//! The unit behind each key.

use std::borrow::Cow;

use super::links::{Link, Linked, Linker};
use super::pieces::{OnLoad, Role, Use, specifiers_in};
use super::{At, Key, Unit, effects};
use crate::lang::js::resolver::package_name;
use crate::lang::js::{ast, packages};
use crate::lang::units;
use crate::model::{Hash, Write};
use crate::paths;
use crate::syntax::Node;

/// Files that hold JavaScript among other things.
const COMPONENTS: [&str; 6] = ["vue", "svelte", "astro", "mdx", "coffee", "html"];
const STYLES: [&str; 5] = ["css", "scss", "sass", "less", "styl"];

impl<'a> Linked<'a> {
    /// What a piece is called, in output and in the hash of an import that leads to it.
    pub fn name(&self, piece: u32) -> Cow<'a, str> {
        let node = self.module.node(self.pieces[piece].node);
        let declared = node.field("declaration").unwrap_or(node);
        let name = match &self.pieces[piece].role {
            Role::Statement => return "a statement that runs on import".into(),
            Role::Frame => return frame_name(node).into(),
            Role::Fixture(name) => return (&**name).into(),
            Role::Declaration => declared.field("name").or_else(|| node.field("key")),
        };
        match name.or_else(|| node.child(0)?.field("left")) {
            Some(name) if name.kind().ends_with("pattern") => "a destructuring".into(),
            Some(name) => ast::member(name).map(|(_, key)| key).or_else(|| ast::key(name)).unwrap_or_default(),
            None if node.kind() == "shorthand_property_identifier" => node.text().into(),
            None => "default".into(),
        }
    }
}

fn frame_name(frame: Node<'_>) -> String {
    let call = frame.child(0).filter(|call| call.kind() == "call_expression");
    let titled = call
        .and_then(|call| Some(format!("{}({})", ast::root_of(call).text(), ast::arguments(call).next()?.string()?)));
    titled.unwrap_or_else(|| "code that declares tests".into())
}

impl<'a> Linker<'_, 'a> {
    pub fn describe(&self, key: Key<'a>) -> Unit<'a> {
        let of_code = |at: At, describe: &dyn Fn(&Linked<'a>) -> Unit<'a>| {
            self.linked(at).map_or_else(|| Unit::group([]), describe)
        };
        match key {
            Key::Test(test) => self.test(test),
            Key::Piece(at, piece) => of_code(at, &|linked| match &linked.pieces[piece].extension[..] {
                [] => self.piece(at, linked, piece),
                extension => self.with_uses(Unit::group([Key::Bare(at, piece)]), at, linked, extension),
            }),
            Key::Bare(at, piece) => of_code(at, &|linked| self.piece(at, linked, piece)),
            Key::Variable(at, binder) => of_code(at, &|linked| {
                let frames = linked.pieces.set_up_by.get(&binder).into_iter().flatten().copied();
                let declaration = linked.pieces.around(linked.module.node(binder));
                Unit::group(frames.chain(declaration).map(|piece| Key::Bare(at, piece)))
            }),
            Key::Callers(at, piece) => of_code(at, &|linked| self.callers(at, linked, piece)),
            Key::Import(at, import) => of_code(at, &|linked| self.import(at, linked, import)),
            Key::Export(at, name) => of_code(at, &|linked| self.binding(at, name, 1, &linked.pieces.exports[name])),
            Key::Exports(at) => {
                self.linked(at).map_or_else(|| self.opaque_exports(at), |linked| self.exports(at, linked))
            }
            Key::Load(at) => self.linked(at).map_or_else(|| self.opaque_load(at), |linked| self.load(at, linked)),
            Key::Module(at) => {
                let path = self.path(at.file);
                Unit::part(path, "", 1, Hash::of(path.as_bytes())).using([Key::Load(at), Key::Exports(at)])
            }
            Key::Runner(at, runner) => self.runner(at, runner),
            Key::Fixture(at, name) => self.fixture(at, name),
            Key::Jsx(at) => self.jsx(at),
            Key::Data(file) => self.data(file),
            Key::Text(file) => units::whole(self.sources, self.file(file)),
            Key::Source(file) => {
                let tree = self.project.modules.module(self.file(file)).map(|module| &module.outline.tree);
                units::source(self.sources, self.file(file), tree).using([Key::Module(At::plain(file))])
            }
            Key::Folder(folder) => self.folder(folder),
            Key::CompilerOptions(file) => self.compiler_options(file),
            Key::Support(file) => self.support(file),
            Key::RootHooks(folder) => self.root_hooks(folder),
            Key::SetUpTests(folder) => self.set_up_tests(folder),
            Key::Loadable(folder) => self.loadable(folder),
            Key::Buildable(folder) => self.buildable(folder),
            Key::Ambient(folder) => self.ambient(folder),
            Key::Snapshot { file, line, hash } => Unit::part(self.path(file), "a snapshot", line, hash),
        }
    }

    fn piece(&self, at: At, linked: &Linked<'a>, index: u32) -> Unit<'a> {
        let piece = &linked.pieces[index];
        let line = linked.module.node(piece.node).line();
        let mut unit = Unit::part(linked.module.path(), linked.name(index), line, piece.hash);
        for write in &piece.writes {
            let variables = match write.variable {
                Use::Variable(binder) => vec![Key::Variable(at, binder)],
                ref variable => self.follow(at, std::slice::from_ref(variable)).keys,
            };
            let variables = variables.into_iter().filter(|key| matches!(key, Key::Piece(..) | Key::Variable(..)));
            unit.writes.extend(variables.map(|variable| Write { variable, resets: write.resets }));
        }
        self.with_uses(unit, at, linked, &piece.uses)
    }

    fn with_uses(&self, mut unit: Unit<'a>, at: At, linked: &Linked<'a>, uses: &[Use]) -> Unit<'a> {
        let path = linked.module.path();
        for used in uses {
            unit = match *used {
                Use::Piece(piece) => unit.using([Key::Piece(at, piece)]),
                Use::Import(import) => unit.using([Key::Import(at, import)]),
                Use::Variable(binder) => unit.using([Key::Variable(at, binder)]),
                Use::Runner(runner) => unit.using([Key::Runner(at, runner)]),
                Use::Load(specifier) => self.loading(unit, at, linked, specifier),
                Use::Mock(specifier) => {
                    self.loading(unit, at, linked, specifier).using(self.mock(at, linked, specifier))
                }
                Use::Path { ref text, is_listed } => unit.using(self.named_files(at.file, text, is_listed)),
                Use::Glob(ref pattern) => unit.using(self.globbed(at.file, pattern)),
                Use::Computed { ref prefix, ref suffix, line } => {
                    unit.using(self.computed(at.file, prefix, suffix)).widened(path, line, "a computed import")
                }
                Use::Jsx => unit.using([Key::Jsx(at)]),
                Use::Eval { line } => {
                    let pieces =
                        linked.pieces.indexes().filter(|&piece| linked.pieces[piece].role == Role::Declaration);
                    let modules = linked.loaded().flat_map(|link| link.whole(at));
                    unit.using(pieces.map(|piece| Key::Piece(at, piece)).chain(modules)).widened(path, line, "eval")
                }
            };
        }
        unit
    }

    fn loading(&self, unit: Unit<'a>, at: At, linked: &Linked<'a>, specifier: u32) -> Unit<'a> {
        match linked.links[specifier as usize] {
            Link::File(file) => unit.using([Key::Load(at.to(file))]),
            Link::Absent(folder) => {
                let specifier = &linked.pieces.specifiers[specifier as usize];
                // A package is named once, however many files import it.
                let manifest = paths::join(folder, "package.json");
                let is_imported = |it: &&packages::Package<'_>| it.json["name"] == package_name(&specifier.text);
                let unit = unit.using([Key::Buildable(folder)]);
                match self.project.modules.packages.around(&manifest).next().filter(is_imported) {
                    Some(package) => unit.widened(package.manifest, 1, "build output that is not in git"),
                    None => {
                        let reason = format!("`{}`, which is not in git", specifier.text);
                        unit.widened(linked.module.path(), specifier.line, reason)
                    }
                }
            }
            Link::Raw(_) | Link::Outside => unit,
        }
    }

    fn binding(&self, at: At, name: &str, line: u32, uses: &[Use]) -> Unit<'a> {
        let found = self.follow(at, uses);
        let hash = Hash::of([name, "\0", &found.route].concat().as_bytes());
        let unit = Unit::part(self.path(at.file), name, line, hash).using(found.keys);
        // A type leads nowhere.
        Unit { hash: unit.hash.filter(|_| !found.route.is_empty()), is_link: true, ..unit }
    }

    fn import(&self, at: At, linked: &Linked<'a>, index: u32) -> Unit<'a> {
        let import = &linked.pieces.imports[index as usize];
        let unit = self.binding(at, &import.local, import.line, &[Use::Import(index)]);
        let is_namespace = |key: &Key<'a>| matches!(*key, Key::Exports(module) if self.linked(module).is_some_and(|it| it.pieces.whole.is_none()));
        match unit.uses.iter().any(is_namespace) {
            true => unit.widened(linked.module.path(), import.line, "a namespace that is used as a whole"),
            false => unit,
        }
    }

    fn exports(&self, at: At, linked: &Linked<'a>) -> Unit<'a> {
        let named = linked.pieces.exports.keys().map(|name| Key::Export(at, name));
        let starred = linked.starred().filter_map(|link| match link {
            Link::File(file) => Some(Key::Exports(at.to(file))),
            other => other.whole(at),
        });
        let whole = linked.pieces.whole.as_deref().unwrap_or_default();
        self.with_uses(Unit::group(named.chain(starred)), at, linked, whole)
    }

    fn load(&self, at: At, linked: &Linked<'a>) -> Unit<'a> {
        let (pieces, path) = (linked.pieces, linked.module.path());
        let mut unit = Unit::group([Key::Folder(paths::parent(path))]);
        let pragmas = pieces.pragmas.iter().map(|(name, value)| Hash::of(name.as_bytes()).and(value));
        let mut in_order: Vec<_> = pragmas.collect();
        for (index, piece) in pieces.indexes().zip(&pieces.list) {
            let harmless = match &piece.on_load {
                OnLoad::Nothing => continue,
                OnLoad::Calls(callees) => effects::harmless_calls(&self.project.modules, linked.module, callees),
                OnLoad::Anything => None,
            };
            match harmless {
                Some(functions) if functions.is_empty() => continue,
                // The functions run, but nothing that they are handed does.
                Some(functions) => unit.uses.extend(functions.into_iter().filter_map(|(module, function)| {
                    let at = at.to(self.position(module.path())?);
                    Some(Key::Piece(at, self.linked(at)?.pieces.around(function)?))
                })),
                None if piece.extension.is_empty() => unit.uses.push(Key::Piece(at, index)),
                None => unit.uses.extend(self.without_fixtures(at, &[Use::Piece(index)])),
            }
            in_order.push(piece.hash);
        }
        if !in_order.is_empty() {
            unit = Unit::part(path, "what runs on import", 1, Hash::of_all(in_order)).using(unit.uses);
            unit.is_link = true;
        }
        pieces.loads.iter().fold(unit, |unit, &specifier| self.loading(unit, at, linked, specifier))
    }

    fn opaque_exports(&self, at: At) -> Unit<'a> {
        Unit::group([if paths::extension(self.path(at.file)) == "json" { Key::Data(at.file) } else { Key::Load(at) }])
    }

    /// A file with no syntax tree counts as a whole, with the whole of each module that it seems to import.
    fn opaque_load(&self, at: At) -> Unit<'a> {
        let file = self.file(at.file);
        let extension = paths::extension(&file.path);
        let unit = match extension {
            "json" => return Unit::group([]),
            _ if self.is_code(at.file) => {
                units::source(self.sources, file, self.project.modules.module(file).map(|it| &it.outline.tree))
            }
            _ if COMPONENTS.contains(&extension) => units::whole(self.sources, file).widened(
                &file.path,
                1,
                format!("a .{extension} file, which is not parsed"),
            ),
            _ if STYLES.contains(&extension) => units::whole(self.sources, file),
            _ => return units::whole(self.sources, file),
        };
        let text = self.sources.snapshot.text(file).unwrap_or_default();
        let links = specifiers_in(&text).map(|specifier| self.link(&file.path, specifier));
        let is_found = |link: &Link<'a>| !STYLES.contains(&extension) || !matches!(link, Link::Absent(_));
        unit.using(links.filter(is_found).filter_map(|link| link.whole(at)))
            .using([Key::Folder(paths::parent(&file.path))])
    }

    /// JSON counts by its value, and anything else by its text.
    fn data(&self, file: u32) -> Unit<'a> {
        struct OfValue(Option<Hash>);
        let file = self.file(file);
        let hash =
            || OfValue(packages::json(self.sources, file).ok().map(|value| Hash::of(value.to_string().as_bytes())));
        match self.sources.derived(file, 0, hash).0 {
            Some(hash) => Unit::part(&file.path, "", 1, hash.and(&file.path)),
            None => units::whole(self.sources, file),
        }
    }
}

impl<'a> Link<'a> {
    /// All of what it leads to, for an importer at `at`.
    pub fn whole(self, at: At) -> Option<Key<'a>> {
        match self {
            Self::File(file) => Some(Key::Module(at.to(file))),
            Self::Raw(file) => Some(Key::Text(file)),
            Self::Absent(folder) => Some(Key::Buildable(folder)),
            Self::Outside => None,
        }
    }
}
