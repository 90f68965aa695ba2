//! The methods and values that a class has from its traits and parents.

use rustc_hash::FxHashSet;

use super::classes::{Class, Classes, Script};
use super::outline::{Adaptation, Member, Outline};
use crate::lang::parsed::Located;
use crate::snapshot::File;
use crate::syntax::Node;

/// The classes and traits that one class may be made of.
const MAX_LINEAGE: usize = 256;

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

impl<'a> Classes<'a> {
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

impl<'a> Class<'a> {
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
