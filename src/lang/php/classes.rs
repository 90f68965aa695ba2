//! Finding a class by its name, and the methods that it has from its traits and parents.

use std::cmp::Reverse;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::glance::Glance;
use super::grammar::{short_name, template};
use super::outline::{self, Adaptation, Member, Outline};
use crate::lang::Sources;
use crate::lang::parsed::{Located, Parsed};
use crate::paths;
use crate::snapshot::File;
use crate::syntax::Node;

/// The classes and traits that one class may be made of.
const MAX_LINEAGE: usize = 256;

pub type Script<'a> = Parsed<'a, Outline>;

#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub script: Script<'a>,
    pub declared: &'a outline::Class,
}

#[derive(Clone, Copy)]
pub struct Method<'a> {
    pub owner: Class<'a>,
    pub member: Member,
    /// As the class that has it calls it.
    pub name: &'a str,
    pub is_public: bool,
}

/// A class, its traits, its parent, that one's traits and so on: the order in which a method is looked up.
#[derive(Default, Clone)]
pub struct Lineage<'a> {
    pub classes: Vec<Class<'a>>,
    /// The first parent that is not in the repository.
    pub outside_parent: Option<&'a str>,
    /// A file that may hold more of its methods, but that could not be parsed.
    pub broken: Option<&'a File>,
}

pub struct Classes<'a> {
    pub sources: Sources<'a>,
    pub files: Vec<&'a File>,
    by_stem: FxHashMap<&'a str, Vec<&'a File>>,
    /// The files on the side of the tests, by the classes and functions that they seem to declare.
    by_declaration: OnceLock<FxHashMap<&'a str, Vec<&'a File>>>,
    parents: OnceLock<FxHashSet<&'a str>>,
}

impl<'a> Classes<'a> {
    pub fn open(sources: Sources<'a>) -> Self {
        let is_ours = |file: &&File| file.path.ends_with(".php") && !is_installed(&file.path);
        let files: Vec<_> = sources.snapshot.files().iter().filter(is_ours).collect();
        let mut by_stem = FxHashMap::<_, Vec<_>>::default();
        files.iter().for_each(|file| by_stem.entry(paths::stem(&file.path)).or_default().push(*file));
        Self { sources, files, by_stem, by_declaration: OnceLock::new(), parents: OnceLock::new() }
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
        let index = self.by_declaration.get_or_init(|| {
            let mut index = FxHashMap::<_, Vec<_>>::default();
            for file in self.files.iter().filter(|file| is_test_side(&file.path)) {
                self.glance(file).declared.iter().for_each(|name| index.entry(name.as_str()).or_default().push(*file));
            }
            index
        });
        let mut files = index.get(name).cloned().unwrap_or_default();
        files.sort_by_key(|file| Reverse(shared_folders(&file.path, from)));
        files
    }

    /// Whether any class on the side of the tests extends one of this short name.
    pub fn is_extended(&self, name: &str) -> bool {
        let files = || self.files.iter().filter(|file| is_test_side(&file.path));
        self.parents
            .get_or_init(|| files().flat_map(|file| &self.glance(file).extended).map(String::as_str).collect())
            .contains(name)
    }

    pub fn glance(&self, file: &File) -> &'a Glance {
        self.sources.derived(file, 0, || Glance::of(&self.sources.snapshot.text(file).unwrap_or_default()))
    }

    pub fn lineage(&self, classes: impl IntoIterator<Item = Class<'a>>) -> Lineage<'a> {
        let mut lineage = Lineage::default();
        let mut waiting: Vec<_> = classes.into_iter().collect();
        waiting.reverse();
        while let Some(class) = waiting.pop()
            && lineage.classes.len() < MAX_LINEAGE
        {
            if lineage.classes.iter().any(|known| known.is(class)) {
                continue;
            }
            lineage.classes.push(class);
            for name in class.declared.parent.iter().chain(class.declared.traits.iter().rev()) {
                let found = self.find_base(name, class.script);
                let files =
                    found.map_or_else(|| self.files_of(name, class.script.path()), |found| vec![found.script.file]);
                let is_broken = |file: &&File| self.script(&file.path).ok().is_none_or(Script::is_broken);
                lineage.broken = lineage.broken.or(files.first().copied().filter(is_broken));
                if found.is_none() && class.declared.parent.as_ref() == Some(name) {
                    lineage.outside_parent = Some(name);
                }
                waiting.extend(found);
            }
        }
        lineage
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
        let statements = self.outline.tree.root().children().filter_map(|statement| statement.child(0));
        let loads = statements.filter(|node| node.kind().starts_with("require") || node.kind().starts_with("include"));
        loads.filter_map(|load| load.child(0)).map(move |path| {
            let path = template(path).replace("${__DIR__}", "").replace("${dirname(__DIR__)}", "..");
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

    fn method(self, member: Member) -> Method<'a> {
        let node = self.script.node(member.node);
        let visibility = node.child_of_kind("visibility_modifier");
        let is_public = visibility.is_none_or(|modifier| modifier.text().eq_ignore_ascii_case("public"));
        Method { owner: self, member, name: node.field("name").map_or("", Node::text), is_public }
    }

    fn own_method(self, name: &str) -> Option<Method<'a>> {
        Some(self.method(self.declared.methods[*self.declared.method_names.get(name)?]))
    }
}

impl<'a> Method<'a> {
    pub fn node(self) -> Node<'a> {
        self.owner.script.node(self.member.node)
    }

    fn is_abstract(self) -> bool {
        self.node().field("body").is_none()
    }
}

impl<'a> Lineage<'a> {
    pub fn method(&self, name: &str) -> Option<Method<'a>> {
        self.method_among(&self.classes, name)
    }

    /// What `parent::name()` calls when `class` says it.
    pub fn inherited_method(&self, class: Class<'a>, name: &str) -> Option<Method<'a>> {
        let rank = self.classes.iter().position(|known| known.is(class))?;
        let traits = self.classes[rank + 1..].iter().take_while(|next| next.node().kind() == "trait_declaration");
        self.method_among(&self.classes[rank + 1 + traits.count()..], name)
    }

    /// Each method once, the class's own first.
    pub fn methods(&self) -> Vec<Method<'a>> {
        let mut names = FxHashSet::default();
        let declared = self.classes.iter().flat_map(|class| {
            let own = class.declared.methods.iter().filter_map(|member| self.adapted(class.method(*member)));
            own.chain(class.declared.adaptations.iter().filter_map(|adaptation| self.aliased(adaptation)))
        });
        declared.filter(|method| names.insert(method.name.to_ascii_lowercase())).collect()
    }

    /// The value of a constant, or of a property when `name` has its `$`.
    pub fn value(&self, name: &str) -> Option<Located<'a, Outline>> {
        self.classes.iter().find_map(|class| Some(class.script.located(*class.declared.values.get(name)?)))
    }

    fn method_among(&self, classes: &[Class<'a>], name: &str) -> Option<Method<'a>> {
        classes.iter().find_map(|class| {
            let mut aliases = class.declared.adaptations.iter().filter(|line| line.alias.as_deref() == Some(name));
            class.own_method(name).and_then(|method| self.adapted(method)).or_else(|| self.aliased(aliases.next()?))
        })
    }

    /// A method as the `use` lines leave it. `None` when it gives way or has no body.
    fn adapted(&self, mut method: Method<'a>) -> Option<Method<'a>> {
        let owner = method.owner.declared.short_name();
        let lines = self.classes.iter().flat_map(|class| &class.declared.adaptations);
        let is_traits = method.owner.node().kind() == "trait_declaration";
        for line in lines.filter(|line| is_traits && line.method == method.name && line.alias.is_none()) {
            if line.instead_of.iter().any(|name| name == owner) {
                return None;
            }
            method.is_public = line.is_public.unwrap_or(method.is_public);
        }
        (!method.is_abstract()).then_some(method)
    }

    fn aliased(&self, line: &'a Adaptation) -> Option<Method<'a>> {
        let name = line.alias.as_deref()?;
        let is_meant = |class: &&Class<'a>| {
            class.node().kind() == "trait_declaration"
                && line.owner.as_ref().is_none_or(|owner| owner == class.declared.short_name())
        };
        let method = self.classes.iter().filter(is_meant).find_map(|class| class.own_method(&line.method))?;
        Some(Method { name, is_public: line.is_public.unwrap_or(method.is_public), ..method })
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
