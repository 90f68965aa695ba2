//! The `package.json` files of a snapshot.

use rayon::iter::Either;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::lang::Sources;
use crate::model::FilePath;
use crate::paths;
use crate::snapshot::File;

/// Folders whose packages and configs are data for tests, or output, and not the project's own.
const NOT_OUR_OWN: [&str; 15] = [
    "node_modules",
    "fixture",
    "fixtures",
    "__fixtures__",
    "__testfixtures__",
    "test-fixtures",
    "testdata",
    "template",
    "templates",
    "dist",
    "vendor",
    "third_party",
    "bower_components",
    ".yarn",
    "__snapshots__",
];

pub struct Package<'a> {
    pub manifest: &'a FilePath,
    pub folder: &'a str,
    pub json: &'a Value,
}

pub struct Packages<'a> {
    /// Sorted by the path of the manifest.
    pub all: Vec<Package<'a>>,
    /// The manifests that are not JSON, and why.
    pub broken: Vec<(&'a FilePath, &'a str)>,
    by_folder: FxHashMap<&'a str, usize>,
}

pub fn is_aside(path: &str) -> bool {
    paths::parent(path).split('/').any(|folder| NOT_OUR_OWN.contains(&folder) || folder.starts_with("template-"))
}

pub fn json<'a>(sources: Sources<'a>, file: &File) -> Result<&'a Value, &'a str> {
    sources.outline(file, 0, |text| serde_json::from_str(&text).map_err(|error| error.to_string()))
}

impl<'a> Packages<'a> {
    pub fn read(sources: Sources<'a>) -> Self {
        let manifests: Vec<_> =
            sources.snapshot.files().iter().filter(|file| paths::file_name(&file.path) == "package.json").collect();
        let read = |file: &'a File| match json(sources, file) {
            Ok(json) => Either::Left(Package { manifest: &file.path, folder: paths::parent(&file.path), json }),
            Err(why) => Either::Right((&file.path, why)),
        };
        let (all, broken): (Vec<_>, _) =
            manifests.into_par_iter().filter(|file| !file.path.contains("node_modules/")).partition_map(read);
        let by_folder = all.iter().enumerate().map(|(index, package)| (package.folder, index)).collect();
        Self { all, broken, by_folder }
    }

    /// The packages that hold `path`, nearest first.
    pub fn around(&self, path: &str) -> impl Iterator<Item = &Package<'a>> {
        paths::ancestors(path).filter_map(|folder| self.by_folder.get(folder)).map(|index| &self.all[*index])
    }

    /// The folder of each package that others can import by name.
    pub fn by_name(&self) -> FxHashMap<String, String> {
        let mut own: Vec<_> = self.all.iter().filter(|package| !is_aside(package.manifest)).collect();
        // The shallowest of two with one name wins, and the root of a workspace comes last.
        own.sort_by_key(|package| std::cmp::Reverse((package.folder.is_empty(), package.folder.matches('/').count())));
        own.iter()
            .filter_map(|package| Some((package.json["name"].as_str()?.to_owned(), package.folder.to_owned())))
            .collect()
    }
}

impl Package<'_> {
    /// The version range that it asks of a package.
    pub fn dependency(&self, name: &str) -> Option<&str> {
        ["devDependencies", "dependencies", "optionalDependencies"]
            .iter()
            .find_map(|list| self.json[list][name].as_str())
    }
}
