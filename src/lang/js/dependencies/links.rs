//! From a name in one module to the pieces of others.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use elsa::sync::FrozenMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pieces::{MAX_PATH, Marks, Pieces, Use};
use super::roots::{self, TestFile};
use super::{At, Key};
use crate::lang::Sources;
use crate::lang::js::JsProject;
use crate::lang::js::modules::Module;
use crate::lang::js::parse::Dialect;
use crate::lang::js::resolver::{Resolved, package_name};
use crate::model::{FilePath, Test};
use crate::paths;
use crate::snapshot::File;

pub struct Linker<'p, 'a> {
    pub project: &'p JsProject<'a>,
    pub sources: Sources<'a>,
    pub tests: &'p [&'p Test],
    pub test_files: FxHashMap<u32, TestFile<'a>>,
    marks: FxHashMap<u32, Marks>,
    /// Two for each file: without types and with.
    linked: Vec<OnceLock<Option<Box<Linked<'a>>>>>,
    /// The files of the snapshot by their last part.
    pub by_name: FxHashMap<&'a str, Vec<u32>>,
    /// Each JSX import source that a runner's config names, with that file.
    pub jsx_sources: OnceLock<Vec<(&'a str, String)>>,
    mocks_packages_unasked: bool,
}

/// A module whose syntax is sound, with its specifiers resolved.
pub struct Linked<'a> {
    pub module: Module<'a>,
    pub pieces: &'a Pieces,
    pub links: Vec<Link<'a>>,
    stars: OnceLock<Stars<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link<'a> {
    File(u32),
    /// A file that is imported as text.
    Raw(u32),
    /// Something that is not in git, and would be built from the package in this folder.
    Absent(&'a str),
    Outside,
}

/// What a module's `export *` statements bring in, through any number of files.
#[derive(Default)]
struct Stars<'a> {
    by_name: FxHashMap<&'a str, Vec<Link<'a>>>,
    /// Those that may have any name.
    open: Vec<Link<'a>>,
}

/// Where some uses lead.
#[derive(Default)]
pub struct Found<'a> {
    pub keys: Vec<Key<'a>>,
    /// Names each end, so that pointing an import elsewhere shows.
    pub route: String,
}

/// One blob, cut for each set of marks that a revision gives it.
#[derive(Default)]
struct Cuts(FrozenMap<Marks, Box<Pieces>>);

impl<'p, 'a> Linker<'p, 'a> {
    pub fn new(project: &'p JsProject<'a>, tests: &'p [&'p Test]) -> Self {
        let sources = project.modules.sources;
        let files = sources.snapshot.files();
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (file, index) in files.iter().zip(0..) {
            by_name.entry(paths::file_name(&file.path)).or_default().push(index);
        }
        let (test_files, marks) = roots::mark(project, tests);
        let linked = std::iter::repeat_with(OnceLock::new).take(files.len() * 2).collect();
        let mocks_packages_unasked = tests.iter().any(|test| &*test.runner == "jest")
            && files.iter().any(|file| file.path.contains("__mocks__/"));
        Self {
            project,
            sources,
            tests,
            test_files,
            marks,
            linked,
            by_name,
            jsx_sources: OnceLock::new(),
            mocks_packages_unasked,
        }
    }

    /// Parses and cuts all that the tests import. It keeps the other cores busy while the walk over
    /// units, which goes level by level, waits for one large file.
    pub fn read_ahead(&self) {
        fn read<'s>(linker: &'s Linker<'_, '_>, file: u32, seen: &'s [AtomicBool], scope: &rayon::Scope<'s>) {
            if !seen[file as usize].swap(true, Ordering::Relaxed) {
                scope.spawn(move |scope| {
                    for link in linker.linked(At::plain(file)).into_iter().flat_map(Linked::loaded) {
                        if let Link::File(next) = link {
                            read(linker, next, seen, scope);
                        }
                    }
                });
            }
        }
        let seen: Vec<_> = self.sources.snapshot.files().iter().map(|_| AtomicBool::new(false)).collect();
        rayon::scope(|scope| self.test_files.keys().for_each(|&file| read(self, file, &seen, scope)));
    }

    pub fn file(&self, file: u32) -> &'a File {
        &self.sources.snapshot.files()[file as usize]
    }

    pub fn path(&self, file: u32) -> &'a FilePath {
        &self.file(file).path
    }

    pub fn position(&self, path: &str) -> Option<u32> {
        self.sources.snapshot.position(path).map(|index| index as u32)
    }

    pub fn is_code(&self, file: u32) -> bool {
        Dialect::of(paths::extension(self.path(file))).is_some()
    }

    /// `None` for a file that is not code, or is broken.
    pub fn linked(&self, at: At) -> Option<&Linked<'a>> {
        let link = || {
            let file = self.file(at.file);
            let dialect = Dialect::of(paths::extension(&file.path))?;
            let module = self.project.modules.module(file).filter(|it| it.outline.tree.errors().is_empty())?;
            let marks = self.marks.get(&at.file).cloned().unwrap_or_default();
            let cuts = &self.sources.derived(file, dialect as u8 * 2 + u8::from(at.with_types), Cuts::default).0;
            let pieces = cuts.get(&marks).unwrap_or_else(|| {
                let pieces = Pieces::of(module.outline, &marks, at.with_types);
                cuts.insert(marks, Box::new(pieces))
            });
            let links = pieces.specifiers.iter().map(|specifier| self.link(&file.path, &specifier.text)).collect();
            Some(Box::new(Linked { module, pieces, links, stars: OnceLock::new() }))
        };
        self.linked[at.file as usize * 2 + usize::from(at.with_types)].get_or_init(link).as_deref()
    }

    pub fn link(&self, importer: &'a str, specifier: &str) -> Link<'a> {
        let (path, query) = specifier.split_once('?').unwrap_or((specifier, ""));
        let file = |file: &File| self.position(&file.path);
        match self.project.modules.resolve(importer, path) {
            Resolved::File(found) if query.contains("raw") => file(found).map_or(Link::Outside, Link::Raw),
            Resolved::File(found) => file(found).map_or(Link::Outside, Link::File),
            Resolved::Unbuilt(folder) => Link::Absent(self.package_of(&paths::join(&folder, "package.json"))),
            Resolved::Missing => Link::Absent(self.package_of(&paths::join(paths::parent(importer), path))),
            // No package has such a name, so it is an alias that we could not read.
            Resolved::Outside if path.starts_with(['~', '$']) || path.starts_with("@/") => {
                Link::Absent(self.package_of(importer))
            }
            Resolved::Outside => self.in_place_of_package(importer, path).map_or(Link::Outside, Link::File),
        }
    }

    /// Jest takes a package's manual mock unasked, and runners can be told to look for modules in the project.
    fn in_place_of_package(&self, importer: &str, specifier: &str) -> Option<u32> {
        let mock = self.mocks_packages_unasked.then(|| self.mock_of_package(importer, specifier)).flatten();
        mock.or_else(|| {
            let mut packages = self.project.modules.packages.around(importer);
            let is_declared = packages.any(|package| package.dependency(package_name(specifier)).is_some());
            let folder = (!is_declared && specifier.contains('/')).then(|| self.package_of(importer))?;
            [folder.to_owned(), paths::join(folder, "src")].iter().find_map(|root| self.module_in(root, specifier))
        })
    }

    /// The folder of the nearest package with a name, or else the root.
    pub fn package_of(&self, path: &str) -> &'a str {
        let mut packages = self.project.modules.packages.around(path);
        packages.find(|package| package.json["name"].is_string()).map_or("", |package| package.folder)
    }

    /// The units that `uses`, which are pieces and imports of one module, stand for.
    pub fn follow(&self, at: At, uses: &[Use]) -> Found<'a> {
        let mut search = Search { linker: self, found: Found::default(), waiting: vec![] };
        if let Some(linked) = self.linked(at) {
            search.uses(at, linked, uses, &[]);
        }
        let mut seen = FxHashSet::default();
        while let Some((file, path)) = search.waiting.pop() {
            if seen.insert((file, path.clone())) {
                search.module(at.to(file), &path);
            }
        }
        search.found
    }

    fn stars<'l>(&self, at: At, linked: &'l Linked<'a>) -> &'l Stars<'a> {
        linked.stars.get_or_init(|| {
            let (mut stars, mut seen) = (Stars::default(), FxHashSet::from_iter([at.file]));
            let mut waiting: Vec<_> = linked.starred().collect();
            while let Some(link) = waiting.pop() {
                match link {
                    Link::File(file) if !seen.insert(file) => {}
                    Link::File(file) if let Some(inner) = self.linked(at.to(file)) => {
                        inner.pieces.exports.keys().for_each(|name| stars.by_name.entry(name).or_default().push(link));
                        stars.open.extend(inner.pieces.whole.is_some().then_some(link));
                        waiting.extend(inner.starred());
                    }
                    _ => stars.open.push(link),
                }
            }
            stars
        })
    }
}

impl<'a> Linked<'a> {
    pub fn loaded(&self) -> impl Iterator<Item = Link<'a>> {
        self.pieces.loads.iter().map(|&specifier| self.links[specifier as usize])
    }

    pub fn starred(&self) -> impl Iterator<Item = Link<'a>> {
        self.pieces.stars.iter().map(|&specifier| self.links[specifier as usize])
    }
}

struct Search<'l, 'p, 'a> {
    linker: &'l Linker<'p, 'a>,
    found: Found<'a>,
    /// A module, and the export and members that are wanted of it.
    waiting: Vec<(u32, Vec<&'a str>)>,
}

impl<'a> Search<'_, '_, 'a> {
    fn end(&mut self, key: Option<Key<'a>>, place: &str, name: &str) {
        self.found.keys.extend(key);
        self.found.route.extend([place, "\0", name, "\0"]);
    }

    fn uses(&mut self, at: At, linked: &Linked<'a>, uses: &[Use], rest: &[&'a str]) {
        let pieces = linked.pieces;
        for used in uses {
            match *used {
                Use::Piece(piece) => self.end(Some(Key::Piece(at, piece)), linked.module.path(), &linked.name(piece)),
                Use::Import(import) => {
                    let import = &pieces.imports[import as usize];
                    let path = import.path.iter().map(|name| &**name).chain(rest.iter().copied()).take(MAX_PATH);
                    let link = import.specifier.map_or(Link::File(at.file), |it| linked.links[it as usize]);
                    let specifier = import.specifier.map_or("", |it| &pieces.specifiers[it as usize].text);
                    self.link(link, specifier, path.collect());
                }
                _ => {}
            }
        }
    }

    fn link(&mut self, link: Link<'a>, specifier: &str, path: Vec<&'a str>) {
        let key = match link {
            Link::File(file) => return self.waiting.push((file, path)),
            Link::Raw(file) => Some(Key::Text(file)),
            Link::Absent(folder) => Some(Key::Buildable(folder)),
            Link::Outside => None,
        };
        self.end(key, specifier, path.first().unwrap_or(&""));
    }

    fn module(&mut self, at: At, path: &[&'a str]) {
        let file = self.linker.path(at.file);
        let Some(linked) = self.linker.linked(at) else {
            let key = if paths::extension(file) == "json" { Key::Data(at.file) } else { Key::Load(at) };
            return self.end(Some(key), file, path.first().unwrap_or(&""));
        };
        let Some((&name, rest)) = path.split_first() else {
            return self.end(Some(Key::Exports(at)), file, "");
        };
        let pieces = linked.pieces;
        match pieces.exports.get(name) {
            Some(uses) => self.uses(at, linked, uses, rest),
            // The default import of a CommonJS module is all that it exports.
            None if name == "default" => return self.waiting.push((at.file, rest.to_vec())),
            None => {
                let stars = self.linker.stars(at, linked);
                for &link in stars.by_name.get(name).unwrap_or(&stars.open) {
                    self.link(link, "*", path.to_vec());
                }
            }
        }
        self.uses(at, linked, pieces.whole.as_deref().unwrap_or_default(), path);
    }
}
