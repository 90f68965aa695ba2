//! What a module or class holds once it has run, and what was overwritten on the way.

use rustc_hash::FxHashSet;

use super::classes::Class;
use super::names::{Code, Names, Reach, extends, live_sites};
use super::nodes::{Shapes, is_definition};
use crate::syntax::Node;

pub struct Member<'a> {
    /// Its name, where that is bound.
    pub site: Code<'a>,
    /// The `import *` that brings it in.
    pub star: Option<Code<'a>>,
    /// The later site that takes the name from it.
    pub replaced_by: Option<Code<'a>>,
}

impl<'a> Member<'a> {
    pub fn name(&self) -> &'a str {
        self.site.node.text()
    }

    /// Whether it is a `def` or `class` statement.
    pub fn is_written_out(&self) -> bool {
        self.site.node.parent().is_some_and(is_definition)
    }
}

impl<'a> Names<'a> {
    pub fn module_members(&self, module: Code<'a>) -> Vec<Member<'a>> {
        let mut members = own_members(module);
        let mut taken: FxHashSet<&str> = members.iter().map(Member::name).collect();
        for star in module.outline.stars().rev().map(|star| module.at(star)) {
            let Some(source) = self.star_source(star, Reach::Tests) else { continue };
            let all = live_sites(source, "__all__", None);
            let exported: FxHashSet<_> = self.strings(&self.items_at(&all)).into_iter().collect();
            let is_exported =
                |name: &str| if all.is_empty() { !name.starts_with('_') } else { exported.contains(name) };
            for scope in [source].iter().chain(&*self.starred(source, Reach::Tests)) {
                let live = own_members(*scope).into_iter().filter(|member| member.replaced_by.is_none());
                let new: Vec<_> = live.filter(|it| is_exported(it.name()) && !taken.contains(it.name())).collect();
                taken.extend(new.iter().map(Member::name));
                members.extend(new.into_iter().map(|member| Member { star: Some(star), ..member }));
            }
        }
        members.sort_by_key(|member| member.star.unwrap_or(member.site).node.index());
        members
    }
}

/// Those of the furthest base first. An override replaces nothing, unless it is no function, as in `test_x = None`.
pub fn class_members<'a>(class: &Class<'a>) -> Vec<Member<'a>> {
    let mut members: Vec<Vec<Member<'a>>> = vec![];
    let mut taken = rustc_hash::FxHashMap::<&str, Code<'a>>::default();
    for (depth, base) in class.lineage.iter().enumerate() {
        let mut own = own_members(*base);
        own.retain(|member| depth == 0 || member.replaced_by.is_none());
        own.retain_mut(|member| {
            let Some(site) = taken.get(member.name()) else { return true };
            member.replaced_by = Some(*site);
            site.assigned().is_some_and(|value| value.node.kind() == "none")
        });
        for member in &own {
            taken.entry(member.name()).or_insert(member.site);
        }
        members.push(own);
    }
    members.into_iter().rev().flatten().collect()
}

/// In source order. A site is replaced by a later one that runs whenever it does.
fn own_members(scope: Code<'_>) -> Vec<Member<'_>> {
    let mut members = vec![];
    for sites in scope.outline.names(scope.node).filter(|sites| sites[0].kind() == "identifier") {
        let mut later = rustc_hash::FxHashMap::<u32, Node<'_>>::default();
        for site in sites.into_iter().rev().filter(|site| !extends(*site)) {
            let replaced_by = site.ancestors().find_map(|outer| later.get(&outer.index())).map(|by| scope.at(*by));
            // `test_x = decorate(test_x)` keeps the function.
            let is_wrapped = scope.at(site).assigned().is_some_and(|value| {
                value.node.kind() == "call" && value.node.positional().any(|argument| argument.text() == site.text())
            });
            if !is_wrapped {
                later.insert(site.block().index(), site);
                members.push(Member { site: scope.at(site), star: None, replaced_by });
            }
        }
    }
    members.sort_by_key(|member| member.site.node.index());
    members
}
