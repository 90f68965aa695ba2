//! Classes with their bases, across files.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::names::{Code, Names, Value, live_sites};
use super::nodes::Shapes;
use crate::model::FilePath;
use crate::syntax::Node;

/// Installed base classes that are plainly not test cases.
const PLAIN_BASES: [&str; 5] = ["object", "abc.ABC", "typing.Generic", "typing.Protocol", "typing.NamedTuple"];

pub struct Class<'a> {
    /// It and its bases in the project, in the order in which attributes are looked up.
    pub lineage: Vec<Code<'a>>,
    /// The dotted names of the bases that are not in the project.
    externals: Vec<String>,
    /// The file of a base that is broken or cannot be read, so that tests may be missing.
    pub unread: Option<&'a FilePath>,
}

impl<'a> Class<'a> {
    /// The sites of an attribute, in the first class that has it.
    pub fn sites(&self, name: &str) -> Vec<Code<'a>> {
        first_sites(&self.lineage, name)
    }

    /// The sites that `super().name` means at `user`.
    pub fn sites_above(&self, user: Code<'a>, name: &str) -> Vec<Code<'a>> {
        let own = self.lineage.iter().position(|class| class.node.contains(user.node));
        own.map_or(vec![], |own| first_sites(&self.lineage[own + 1..], name))
    }

    /// Whether it derives from `unittest.TestCase`. An installed base is judged by its name and its use.
    pub fn is_test_case(&self) -> bool {
        let mut unknown = self.externals.iter().filter(|name| !PLAIN_BASES.contains(&name.as_str())).peekable();
        unknown.peek().is_some()
            && (unknown.any(|name| name.contains("TestCase"))
                || self.lineage.iter().any(|class| class.node.text().contains("self.assert")))
    }

    /// Whether an abstract method keeps it from being instantiated.
    pub fn is_abstract(&self) -> bool {
        let has_metaclass = |class: &Code<'a>| bases(class.node).any(|base| base.text().ends_with("ABCMeta"));
        if !self.externals.iter().any(|name| name == "abc.ABC") && !self.lineage.iter().any(has_metaclass) {
            return false;
        }
        let is_abstract = |site: &Code<'a>| {
            let mut decorators = site.node.parent().into_iter().flat_map(Shapes::decorators);
            decorators.any(|decorator| decorator.last_name().starts_with("abstract"))
        };
        let mut names = self.lineage.iter().flat_map(|class| class.outline.names(class.node));
        names.any(|sites| self.sites(sites[0].text()).iter().any(is_abstract))
    }
}

fn first_sites<'a>(lineage: &[Code<'a>], name: &str) -> Vec<Code<'a>> {
    lineage.iter().map(|class| live_sites(*class, name, None)).find(|sites| !sites.is_empty()).unwrap_or_default()
}

pub fn bases(class: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let bases = class.field("superclasses").into_iter().flat_map(Node::children);
    bases.map(|base| base.field("value").filter(|_| base.kind() == "subscript").unwrap_or(base))
}

impl<'a> Names<'a> {
    /// `None` when `code` is no class definition.
    pub fn class(&self, code: Code<'a>) -> Option<Rc<Class<'a>>> {
        if code.node.kind() != "class_definition" {
            return None;
        }
        self.classes.get(code, || self.follow(code, || Some(Rc::new(self.with_bases(code)))))
    }

    fn with_bases(&self, code: Code<'a>) -> Class<'a> {
        let mut class = Class { lineage: vec![code], externals: vec![], unread: None };
        for base in bases(code.node).filter(|base| base.kind() != "keyword_argument") {
            let value = self.value(code.at(base));
            match (value.code().and_then(|base| self.class(base)), value) {
                (Some(base), _) => {
                    class.lineage.extend(&base.lineage);
                    class.externals.extend_from_slice(&base.externals);
                    let own = base.lineage[0];
                    let is_broken = own.path != code.path && !own.outline.tree.errors().is_empty();
                    class.unread = class.unread.or(base.unread).or(is_broken.then_some(own.path));
                }
                (None, Value::External(name)) => class.externals.push(name),
                (None, value) => {
                    class.externals.push(base.print());
                    if let Value::Export(file, _) = value
                        && self.project.open(file).is_none_or(|it| !it.outline.tree.errors().is_empty())
                    {
                        class.unread = Some(&file.path);
                    }
                }
            }
        }
        self.spend(class.lineage.len() + class.externals.len());
        // A shared base comes after all that derive from it.
        let mut seen = FxHashSet::default();
        class.lineage.reverse();
        class.lineage.retain(|base| seen.insert((base.path, base.node.index())));
        class.lineage.reverse();
        class.externals.sort();
        class.externals.dedup();
        class
    }
}
