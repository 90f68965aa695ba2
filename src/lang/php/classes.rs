//! Finding a class by its name.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::glance::Glance;
use super::grammar::{short_name, template};
use super::outline::{self, Outline};
use crate::lang::Sources;
use crate::lang::joint::Joint;
use crate::lang::parsed::Parsed;
use crate::paths;
use crate::snapshot::File;
use crate::syntax::Node;

pub type Script<'a> = Parsed<'a, Outline>;

#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub script: Script<'a>,
    pub declared: &'a outline::Class,
}

pub struct Classes<'a> {
    pub sources: Sources<'a>,
    pub files: Vec<&'a File>,
    by_stem: FxHashMap<&'a str, Vec<&'a File>>,
    /// The files on the side of the tests, by the classes and functions that they seem to declare.
    by_declaration: Joint<FxHashMap<&'a str, Vec<&'a File>>>,
    parents: Joint<FxHashSet<&'a str>>,
}

impl<'a> Classes<'a> {
    pub fn open(sources: Sources<'a>) -> Self {
        let is_ours = |file: &&File| file.path.ends_with(".php") && !is_installed(&file.path);
        let files: Vec<_> = sources.snapshot.files().iter().filter(is_ours).collect();
        let mut by_stem = FxHashMap::<_, Vec<_>>::default();
        files.iter().for_each(|file| by_stem.entry(paths::stem(&file.path)).or_default().push(*file));
        Self { sources, files, by_stem, by_declaration: Joint::default(), parents: Joint::default() }
    }

    pub fn script(&self, path: &str) -> Result<Script<'a>, &'a str> {
        let file = self.sources.snapshot.file(path).ok_or("it belongs to another snapshot")?;
        Ok(Script { file, outline: self.sources.outline(file, 0, Outline::of)? })
    }

    /// The PHP files among `files` that can be read.
    pub fn scripts(&self, files: impl Iterator<Item = &'a File>) -> impl Iterator<Item = Script<'a>> {
        files.filter(|file| file.path.ends_with(".php")).filter_map(|file| self.script(&file.path).ok())
    }

    /// The files that an autoloader may try for a class, the likeliest first. None is read.
    pub fn files_of(&self, name: &str, from: &str) -> Vec<&'a File> {
        let short = short_name(name);
        let stems = [Some(short), short.rsplit_once('_').map(|(_, last)| last)];
        let mut files: Vec<_> =
            stems.iter().flatten().filter_map(|stem| self.by_stem.get(stem)).flatten().copied().collect();
        files.sort_by_cached_key(|file| {
            let folders = paths::parent(&file.path).rsplit('/');
            let agreeing = folders.zip(name.rsplit(['\\', '_']).skip(1)).take_while(|(a, b)| a.eq_ignore_ascii_case(b));
            Reverse((agreeing.count(), shared_folders(&file.path, from)))
        });
        files
    }

    /// The class of this full name, among the files that `may_read` allows.
    pub fn find(&self, name: &str, from: Script<'a>, may_read: fn(&str) -> bool) -> Option<Class<'a>> {
        let declared_in = |file: &&File| self.script(&file.path).ok()?.class(name);
        from.class(name).or_else(|| {
            self.files_of(name, &from.file.path).iter().filter(|file| may_read(&file.path)).find_map(declared_in)
        })
    }

    /// As `find`, for a parent or a trait, which may also be in a file of another name that a bootstrap loads.
    pub fn find_base(&self, name: &str, from: Script<'a>) -> Option<Class<'a>> {
        self.find(name, from, |_| true).or_else(|| {
            let vendor = name.split_once('\\').map_or("", |(first, _)| first);
            let is_ours = !name.starts_with("PHPUnit_") && from.outline.qualify("", u32::MAX).starts_with(vendor);
            let files = is_ours.then(|| self.declaring(short_name(name), &from.file.path))?;
            files.iter().find_map(|file| self.script(&file.path).ok()?.class(name))
        })
    }

    /// The files on the side of the tests that may declare a class or a function, the nearest first.
    pub fn declaring(&self, name: &str, from: &str) -> Vec<&'a File> {
        let glance = |file| self.glance(file);
        let index = self.by_declaration.get_or_init(self.test_side(), glance, || {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            for file in self.test_side() {
                self.glance(file).declared.iter().for_each(|name| index.entry(name.as_str()).or_default().push(file));
            }
            index
        });
        let mut files = index.get(name).cloned().unwrap_or_default();
        files.sort_by_key(|file| Reverse(shared_folders(&file.path, from)));
        files
    }

    /// Whether any class on the side of the tests extends one of this short name.
    pub fn is_extended(&self, name: &str) -> bool {
        let glance = |file| self.glance(file);
        let parents = || self.test_side().flat_map(|file| &glance(file).extended).map(String::as_str).collect();
        self.parents.get_or_init(self.test_side(), glance, parents).contains(name)
    }

    fn test_side(&self) -> impl Iterator<Item = &'a File> {
        self.files.iter().copied().filter(|file| is_test_side(&file.path))
    }

    pub fn glance(&self, file: &File) -> &'a Glance {
        self.sources.derived(file, 0, || Glance::of(&self.sources.snapshot.text(file).unwrap_or_default()))
    }
}

impl<'a> Script<'a> {
    pub fn classes(self) -> impl Iterator<Item = Class<'a>> {
        self.outline.classes.iter().map(move |declared| Class { script: self, declared })
    }

    pub fn class_around(self, node: Node<'a>) -> Option<Class<'a>> {
        self.outline.class_around(node).map(|declared| Class { script: self, declared })
    }

    /// The files that it loads with `require` or `include`, outside any class or function.
    pub fn required_paths(self) -> impl Iterator<Item = String> {
        self.outline.loads.iter().map(move |path| {
            let path = template(self.node(*path)).replace("${__DIR__}", "").replace("${dirname(__DIR__)}", "..");
            paths::join(paths::parent(&self.file.path), &path)
        })
    }

    fn class(self, name: &str) -> Option<Class<'a>> {
        self.classes().find(|class| class.declared.name.eq_ignore_ascii_case(name))
    }
}

impl<'a> Class<'a> {
    pub fn node(self) -> Node<'a> {
        self.script.node(self.declared.node)
    }

    pub fn is(self, other: Self) -> bool {
        std::ptr::eq(self.declared, other.declared)
    }
}

/// Whether Composer put it there.
pub fn is_installed(path: &str) -> bool {
    path.starts_with("vendor/") || path.contains("/vendor/")
}

/// Whether a path says that the file belongs to the tests, and not to the code under test.
pub fn is_test_side(path: &str) -> bool {
    path.contains("Test") || path.split('/').any(|part| part.starts_with("test") || matches!(part, "spec" | "phpunit"))
}

fn shared_folders(a: &str, b: &str) -> usize {
    a.split('/').zip(b.split('/')).take_while(|(a, b)| a == b).count()
}
