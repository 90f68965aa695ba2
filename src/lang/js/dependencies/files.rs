//! The files that code names by a path or a pattern, and those that stand in for what is not known.

use super::links::{Link, Linked, Linker};
use super::{At, Key, Unit};
use crate::lang::js::resolver::Resolved;
use crate::paths;

const CODE_EXTENSIONS: [&str; 8] = ["ts", "tsx", "js", "jsx", "mjs", "mts", "cjs", "cts"];
/// Folders of a package that its build does not read.
const TEST_FOLDERS: [&str; 7] = ["test", "tests", "__tests__", "__mocks__", "__snapshots__", "spec", "e2e"];
const GLOB_MARKS: [char; 5] = ['*', '?', '{', '[', '('];

impl<'a> Linker<'_, 'a> {
    /// The positions of the files at any depth below `folder`.
    pub fn below(&self, folder: &str) -> std::ops::Range<u32> {
        let files = self.sources.snapshot.below(folder);
        let start = files.first().and_then(|first| self.position(&first.path)).unwrap_or(0);
        start..start + files.len() as u32
    }

    /// The file of code that `path`, with no extension, names in `folder`.
    fn code_at(&self, folder: &str, path: &str) -> Option<u32> {
        let path = paths::join(folder, path);
        CODE_EXTENSIONS.iter().find_map(|extension| self.position(&format!("{path}.{extension}")))
    }

    pub fn module_in(&self, folder: &str, specifier: &str) -> Option<u32> {
        let exact = self.position(&paths::join(folder, specifier));
        exact
            .or_else(|| self.code_at(folder, specifier))
            .or_else(|| self.code_at(folder, &format!("{specifier}/index")))
    }

    pub fn mock_of_package(&self, importer: &str, specifier: &str) -> Option<u32> {
        let mock = format!("__mocks__/{}", specifier.trim_start_matches("node:"));
        paths::ancestors(importer).find_map(|folder| self.module_in(folder, &mock))
    }

    /// The manual mock that replaces a module.
    pub fn mock(&self, at: At, linked: &Linked<'a>, specifier: u32) -> Option<Key<'a>> {
        let text = &linked.pieces.specifiers[specifier as usize].text;
        let beside = match linked.links[specifier as usize] {
            Link::File(file) => {
                let (folder, name) = (paths::parent(self.path(file)), paths::file_name(self.path(file)));
                let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
                [name, stem].iter().find_map(|name| self.module_in(folder, &format!("__mocks__/{name}")))
            }
            _ => None,
        };
        let of_package = || self.mock_of_package(linked.module.path(), text).filter(|_| !text.starts_with('.'));
        beside.or_else(of_package).map(|file| Key::Module(at.to(file)))
    }

    /// The files that a string in `file` names.
    pub fn named_files(&self, file: u32, text: &str, is_listed: bool) -> Vec<Key<'a>> {
        let path = self.path(file);
        if is_listed && ["config", "workspace", "conf.", "rc."].iter().any(|word| paths::file_name(path).contains(word))
        {
            return vec![];
        }
        let files = if text.contains('*') { self.matching_text(path, text) } else { self.ending_in(path, text) };
        let key = |named| if self.is_code(named) { Key::Source(named) } else { Key::Text(named) };
        files.into_iter().filter(|&named| named != file).map(key).collect()
    }

    /// The folders that a relative path may start from: the file's, its packages' and the root.
    fn starts(&self, path: &'a str) -> impl Iterator<Item = &'a str> {
        let packages = self.project.modules.packages.around(path).map(|package| package.folder);
        [paths::parent(path)].into_iter().chain(packages).chain([""])
    }

    fn ending_in(&self, path: &'a str, text: &str) -> Vec<u32> {
        let name = paths::file_name(text);
        let Some(namesakes) = self.by_name.get(name) else {
            let stem = name.strip_suffix(".js").map_or(text, |_| &text[..text.len() - 3]);
            let is_module = text.starts_with('.') && text.contains('/') && !name.trim_matches('.').is_empty();
            return is_module
                .then(|| self.starts(path).find_map(|start| self.code_at(start, stem)))
                .flatten()
                .into_iter()
                .collect();
        };
        if let Some(exact) = self.starts(path).find_map(|start| self.position(&paths::join(start, text))) {
            return vec![exact];
        }
        // Some other code puts a folder before it: one near this file, or wherever the only such file is.
        let end = format!("/{}", paths::join("", text));
        let ends_so = |file: &u32| self.path(*file).ends_with(&end);
        let within = |folder: &str| -> Vec<u32> {
            let range = self.below(folder);
            let first = namesakes.partition_point(|file| *file < range.start);
            namesakes[first..].iter().copied().take_while(|file| range.contains(file)).filter(ends_so).collect()
        };
        let near = Some(within(paths::parent(path))).filter(|near| !near.is_empty());
        near.or_else(|| Some(within(self.package_of(path))).filter(|all| all.len() == 1)).unwrap_or_default()
    }

    /// A pattern in a string counts when it names a folder and an extension, as `fixtures/*.json` does.
    fn matching_text(&self, path: &'a str, pattern: &str) -> Vec<u32> {
        let extension = paths::extension(pattern);
        if paths::join("", fixed_folder(pattern)).is_empty() || extension.is_empty() || extension.contains('*') {
            return vec![];
        }
        let mut found = self.starts(path).map(|start| self.matching(start, pattern).collect::<Vec<_>>());
        found.find(|files| !files.is_empty()).unwrap_or_default()
    }

    fn matching(&self, folder: &str, pattern: &str) -> impl Iterator<Item = u32> {
        let fixed = fixed_folder(pattern);
        let (folder, rest) = (paths::join(folder, fixed), pattern[fixed.len()..].trim_start_matches('/').to_owned());
        self.below(&folder).filter(move |&file| {
            let is_match =
                paths::below(&folder, self.path(file)).is_some_and(|path| fast_glob::glob_match(&rest, path));
            is_match && !self.test_files.contains_key(&file)
        })
    }

    /// For `import.meta.glob` and `require.context`, which may be asked for text as well as for modules.
    pub fn globbed(&self, file: u32, pattern: &str) -> Vec<Key<'a>> {
        let path = self.path(file);
        let folder = match pattern.as_bytes() {
            [b'.', ..] => paths::parent(path),
            [b'/' | b'*', ..] => self.package_of(path),
            _ => return vec![Key::Loadable(self.package_of(path))],
        };
        self.matching(folder, pattern).map(|file| Key::Module(At::plain(file))).collect()
    }

    pub fn computed(&self, file: u32, prefix: &str, suffix: &str) -> Vec<Key<'a>> {
        let path = self.path(file);
        if !prefix.starts_with("./") && !prefix.starts_with("../") {
            return vec![Key::Loadable(self.package_of(path))];
        }
        let folder = paths::join(paths::parent(path), paths::parent(prefix));
        let extension = Some(paths::extension(suffix)).filter(|it| !it.is_empty() && !CODE_EXTENSIONS.contains(it));
        let fits = |&file: &u32| {
            let path = self.path(file);
            paths::below(&folder, path).is_some_and(|rest| rest.starts_with(paths::file_name(prefix)))
                && extension.map_or_else(|| self.is_loadable(file), |extension| paths::extension(path) == extension)
        };
        self.below(&folder).filter(fits).map(|file| Key::Module(At::plain(file))).collect()
    }

    fn is_loadable(&self, file: u32) -> bool {
        let path = self.path(file);
        (self.is_code(file) || paths::extension(path) == "json")
            && !path.ends_with(".d.ts")
            && !self.test_files.contains_key(&file)
    }

    /// The files of the package in `folder`, without those of packages inside it.
    pub fn own_files(&self, folder: &'a str) -> impl Iterator<Item = u32> {
        self.below(folder).filter(move |&file| {
            self.package_of(self.path(file)) == folder && !self.path(file).contains("node_modules/")
        })
    }

    pub fn loadable(&self, folder: &'a str) -> Unit<'a> {
        let own =
            self.own_files(folder).filter(|&file| self.is_loadable(file)).map(|file| Key::Module(At::plain(file)));
        let manifest = paths::join(folder, "package.json");
        let package = self.project.modules.packages.around(&manifest).next();
        let lists = package.into_iter().flat_map(|package| package.json.as_object()).flatten();
        let names =
            lists.filter(|(list, _)| list.ends_with("ependencies")).flat_map(|(_, names)| names.as_object()).flatten();
        let siblings = names.filter_map(|(name, _)| match self.project.modules.resolve(&manifest, name) {
            Resolved::File(entry) => Some(self.package_of(&entry.path)),
            Resolved::Unbuilt(folder) => Some(self.package_of(&paths::join(&folder, "package.json"))),
            Resolved::Outside | Resolved::Missing => None,
        });
        Unit::group(own.chain(siblings.map(Key::Buildable)))
    }

    pub fn buildable(&self, folder: &'a str) -> Unit<'a> {
        let is_input = |&file: &u32| {
            let path = paths::below(folder, self.path(file)).unwrap_or_default();
            let is_aside = |part: &str| TEST_FOLDERS.contains(&part) || part.starts_with('.');
            let is_for_people = paths::extension(path) == "md" || paths::extension(path).is_empty();
            !path.split('/').any(is_aside)
                && !is_for_people
                && !path.ends_with(".d.ts")
                && !self.test_files.contains_key(&file)
        };
        Unit::group(self.own_files(folder).filter(is_input).map(|file| Key::Module(At::plain(file))))
    }

    pub fn ambient(&self, folder: &'a str) -> Unit<'a> {
        let declarations = self.own_files(folder).filter(|&file| self.path(file).ends_with(".d.ts"));
        Unit::group(declarations.map(|file| {
            let at = At { file, with_types: true };
            let is_module = self.linked(at).is_some_and(|linked| !linked.pieces.exports.is_empty());
            if is_module { Key::Load(at) } else { Key::Source(file) }
        }))
    }
}

/// The folders that a pattern starts with.
fn fixed_folder(pattern: &str) -> &str {
    paths::parent(&pattern[..pattern.find(GLOB_MARKS).unwrap_or(pattern.len())])
}
