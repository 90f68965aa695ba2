//! The code that pytest runs around a test: fixtures, from the class outwards to each `conftest.py` and plugin.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::classes::Class;
use super::marks::{Kind, Mark};
use super::names::{Code, Names, Reach};
use super::nodes::Shapes;

#[derive(Clone)]
pub struct Fixture<'a> {
    pub name: String,
    pub function: Code<'a>,
    pub mark: Mark<'a>,
    pub is_automatic: bool,
}

/// The fixtures of one class or module, and those that it can see further out.
pub struct Fixtures<'a> {
    by_name: FxHashMap<String, Rc<Fixture<'a>>>,
    /// The names of those that every test uses, here and further out.
    automatic: Vec<String>,
    outer: Option<Rc<Self>>,
}

impl<'a> Fixtures<'a> {
    /// The fixtures of a name, nearest first.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Fixture<'a>> {
        std::iter::successors(Some(self), |level| level.outer.as_deref())
            .filter_map(move |level| level.by_name.get(name).map(Rc::as_ref))
    }

    /// All that run for a test which asks for `wanted`, but for the names that its own table supplies.
    pub fn closure(&self, wanted: impl IntoIterator<Item = String>, supplied: &[String]) -> Vec<&Fixture<'a>> {
        let mut names: Vec<String> = self.automatic.iter().cloned().chain(wanted).collect();
        let mut seen: FxHashSet<String> = supplied.iter().cloned().collect();
        let (mut found, mut next) = (vec![], 0);
        while let Some(name) = names.get(next).cloned() {
            next += 1;
            if !seen.insert(name.clone()) {
                continue;
            }
            for fixture in self.named(&name) {
                found.push(fixture);
                names.extend(fixture.function.node.required_parameters().map(str::to_owned));
                // One that asks for its own name builds on the one that it overrides.
                if !fixture.function.node.required_parameters().any(|parameter| parameter == name) {
                    break;
                }
            }
        }
        found
    }
}

impl<'a> Names<'a> {
    /// The plugins and `conftest.py` files that apply to a test file, outermost first.
    pub fn plugins(&self, path: &str) -> Vec<Code<'a>> {
        let conftests: Vec<_> = self.conftests(path).into_iter().rev().filter_map(|it| self.project.open(it)).collect();
        let named = conftests.iter().flat_map(|conftest| self.plugins_named_in(*conftest));
        named.chain(conftests.iter().copied()).collect()
    }

    fn plugins_named_in(&self, module: Code<'a>) -> Vec<Code<'a>> {
        let names = self.strings(&self.items_at(&self.global(module, "pytest_plugins", Reach::Tests)));
        let open = |name: &String| self.project.open(self.project.modules.file(self.module_named(module.path, name)?)?);
        names.iter().filter_map(open).collect()
    }

    pub fn module_fixtures(&self, module: Code<'a>) -> Rc<Fixtures<'a>> {
        let modules = self.plugins(module.path).into_iter().chain(self.plugins_named_in(module));
        let with_stars =
            |module| self.starred(module, Reach::Tests).iter().rev().copied().chain([module]).collect::<Vec<_>>();
        let outer = modules.fold(None, |outer, module| Some(self.fixtures_in(&with_stars(module), outer)));
        self.fixtures_in(&with_stars(module), outer)
    }

    pub fn class_fixtures(&self, class: &Class<'a>, outer: &Rc<Fixtures<'a>>) -> Rc<Fixtures<'a>> {
        self.fixtures_in(&class.lineage.iter().rev().copied().collect::<Vec<_>>(), Some(outer.clone()))
    }

    /// Of two scopes that have one name, the later wins.
    fn fixtures_in(&self, scopes: &[Code<'a>], outer: Option<Rc<Fixtures<'a>>>) -> Rc<Fixtures<'a>> {
        let mut automatic = outer.as_ref().map_or(vec![], |outer| outer.automatic.clone());
        let mut by_name = FxHashMap::default();
        for scope in scopes {
            let sites = scope.outline.possible_fixtures(scope.node).map(|site| scope.at(site));
            for fixture in sites.filter_map(|site| self.fixture_at(site)) {
                automatic.extend(fixture.is_automatic.then(|| fixture.name.clone()));
                by_name.insert(fixture.name.clone(), Rc::new(fixture));
            }
        }
        Rc::new(Fixtures { by_name, automatic, outer })
    }

    fn fixture_at(&self, site: Code<'a>) -> Option<Fixture<'a>> {
        let function = self.of_site(site, Reach::Tests).of_kind("function_definition")?;
        function.node.decorators().find(|decorator| decorator.callee().last_name().contains("fixture"))?;
        let mark = self.marks(function).into_iter().find(|mark| mark.kind == Kind::Fixture)?;
        let option = |name| mark.argument(usize::MAX, name).map(|value| self.literal(value).node);
        let name = option("name").and_then(|name| name.string()).unwrap_or(site.node.text().into()).into_owned();
        Some(Fixture { name, function, is_automatic: option("autouse").is_some_and(|it| it.kind() == "true"), mark })
    }
}
