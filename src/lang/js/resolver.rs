//! From an import's specifier to a file of the snapshot, with nothing installed.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use elsa::sync::FrozenMap;
use oxc_resolver::{FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric, TsconfigDiscovery};
use rustc_hash::FxHashMap;

use crate::paths;
use crate::snapshot::{File, Snapshot};

const EXTENSIONS: [&str; 10] = [".ts", ".tsx", ".js", ".jsx", ".mjs", ".mts", ".cjs", ".cts", ".json", ".d.ts"];
const CONDITIONS: [&str; 7] = ["source", "development", "test", "import", "require", "node", "default"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Resolved<'a> {
    /// A file of the project, of any type.
    File(&'a File),
    /// A package of this repository, in this folder, whose entry point is not in git.
    Unbuilt(String),
    /// A built-in module or a package from outside.
    Outside,
    /// A path that names no file.
    Missing,
}

pub struct Resolver<'a> {
    snapshot: &'a Snapshot,
    disk: Arc<VirtualDisk>,
    plain: ResolverGeneric<SharedDisk>,
    with_tsconfig: ResolverGeneric<SharedDisk>,
    /// By importer and specifier, the position of the file. Each test of a file asks for the same imports.
    found: FrozenMap<String, Box<Option<usize>>>,
}

impl<'a> Resolver<'a> {
    /// `packages` gives the folder of each of the repository's own packages, by name.
    pub fn new(snapshot: &'a Snapshot, packages: FxHashMap<String, String>) -> Self {
        let strings = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>();
        let sources_of = |output: &str, sources: &[&str]| (output.to_owned(), strings(sources));
        let options = ResolveOptions {
            extensions: strings(&EXTENSIONS),
            extension_alias: vec![
                sources_of(".js", &[".js", ".ts", ".tsx", ".jsx", ".d.ts"]),
                sources_of(".jsx", &[".jsx", ".tsx"]),
                sources_of(".mjs", &[".mjs", ".mts"]),
                sources_of(".cjs", &[".cjs", ".cts"]),
            ],
            condition_names: strings(&CONDITIONS),
            main_fields: strings(&["source", "module", "main"]),
            symlinks: false,
            node_path: false,
            builtin_modules: true,
            ..ResolveOptions::default()
        };
        let disk = Arc::new(VirtualDisk { snapshot: snapshot.clone(), packages });
        let resolver = |options| ResolverGeneric::new_with_file_system(SharedDisk(disk.clone()), options);
        let with_tsconfig = resolver(ResolveOptions { tsconfig: Some(TsconfigDiscovery::Auto), ..options.clone() });
        Self { snapshot, plain: resolver(options), with_tsconfig, disk, found: FrozenMap::new() }
    }

    pub fn resolve(&self, importer: &str, specifier: &str) -> Resolved<'a> {
        let is_path = specifier.starts_with(['.', '/']);
        if specifier.contains(':') && !is_path {
            return Resolved::Outside;
        }
        let key = [importer, "\0", specifier].concat();
        let position =
            self.found.get(&key).unwrap_or_else(|| self.found.insert(key, self.search(importer, specifier).into()));
        if let Some(position) = *position {
            return Resolved::File(&self.snapshot.files()[position]);
        }
        match self.disk.packages.get(package_name(specifier)) {
            _ if is_path || specifier.starts_with('#') => Resolved::Missing,
            Some(folder) => Resolved::Unbuilt(folder.clone()),
            None => Resolved::Outside,
        }
    }

    fn search(&self, importer: &str, specifier: &str) -> Option<usize> {
        let (importer, is_path) = (Path::new("/").join(importer), specifier.starts_with(['.', '/']));
        let by_tsconfig = || (!is_path).then(|| self.with_tsconfig.resolve_file(&importer, specifier).ok()).flatten();
        let resolution = by_tsconfig().or_else(|| self.plain.resolve(importer.parent()?, specifier).ok())?;
        self.snapshot.position(&self.disk.real_path(resolution.path())?)
    }
}

/// `@scope/name` or `name`, without what follows.
pub fn package_name(specifier: &str) -> &str {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or(specifier, |(at, _)| &specifier[..at])
}

/// The snapshot at `/`, with the repository's own packages also under `/node_modules`.
struct VirtualDisk {
    snapshot: Snapshot,
    packages: FxHashMap<String, String>,
}

impl VirtualDisk {
    /// The path in the snapshot, or `None` inside a package from outside.
    fn real_path(&self, path: &Path) -> Option<String> {
        let names =
            path.components().filter_map(|part| if let Component::Normal(name) = part { name.to_str() } else { None });
        let path = names.collect::<Vec<_>>().join("/");
        let Some(installed) = path.strip_prefix("node_modules/") else {
            return (path != "node_modules").then_some(path);
        };
        let name = package_name(installed);
        Some(paths::join(self.packages.get(name)?, &installed[name.len()..]))
    }

    /// A tsconfig that is installed or generated reads as empty, so that those that extend it still count.
    fn is_absent_tsconfig(&self, path: &Path) -> bool {
        let is_json = path.extension().is_some_and(|extension| extension == "json") && !path.ends_with("package.json");
        is_json
            && self.real_path(path).is_none_or(|real| {
                paths::file_name(&real).starts_with("tsconfig") && self.snapshot.below(paths::parent(&real)).is_empty()
            })
    }
}

struct SharedDisk(Arc<VirtualDisk>);

impl FileSystem for SharedDisk {
    fn new() -> Self {
        Self(Arc::new(VirtualDisk { snapshot: Snapshot::empty(), packages: FxHashMap::default() }))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let text = self.0.real_path(path).and_then(|path| self.0.snapshot.text_at(&path));
        text.or_else(|| self.0.is_absent_tsconfig(path).then(|| "{}".into()))
            .ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let real = self.0.real_path(path);
        let is_file =
            real.as_ref().is_some_and(|real| self.0.snapshot.file(real).is_some()) || self.0.is_absent_tsconfig(path);
        let is_folder = !is_file && real.is_none_or(|real| !self.0.snapshot.below(&real).is_empty());
        if is_file || is_folder {
            Ok(FileMetadata::new(is_file, is_folder, false))
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(io::ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.to_owned())
    }
}
