//! The modules of one snapshot, and where a name in one of them comes from.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::ast;
use super::config::Alias;
use super::outline::{Export, Outline};
use super::packages::Packages;
use super::parse::Dialect;
use super::resolver::{Resolved, Resolver};
use super::scopes::{Access, Declaration};
use crate::lang::Sources;
use crate::lang::parsed::Parsed;
use crate::model::Handle;
use crate::paths;
use crate::snapshot::File;
use crate::syntax::Node;

/// How many names and re-exports one lookup may pass through.
const MAX_STEPS: u32 = 64;

pub struct Modules<'a> {
    pub sources: Sources<'a>,
    pub packages: Packages<'a>,
    resolver: Resolver<'a>,
    /// From the runners' configuration, which is itself read through this type.
    pub(super) aliases: OnceLock<Vec<Alias>>,
}

pub type Module<'a> = Parsed<'a, Outline>;

impl<'a> Module<'a> {
    /// The declaration that an identifier refers to, or `None` for a global.
    pub fn declaration(self, identifier: Node<'a>) -> Option<Declaration<'a>> {
        self.outline.scopes.binder(identifier).map(Declaration::of)
    }
}

/// What an expression stands for, as far as names and imports alone tell.
#[derive(Clone)]
pub enum Target<'a> {
    /// An expression, function or class of the project, or the binder of a parameter or of a variable that changes.
    Node(Module<'a>, Node<'a>),
    Namespace(Module<'a>),
    /// Something of a module that cannot be read, reached by `path`. A global has the specifier `""`.
    Outside {
        specifier: String,
        path: Vec<String>,
    },
    Unknown,
}

impl<'a> Modules<'a> {
    pub fn new(sources: Sources<'a>) -> Self {
        let packages = Packages::read(sources);
        Self {
            sources,
            resolver: Resolver::new(sources.snapshot, packages.by_name()),
            packages,
            aliases: OnceLock::new(),
        }
    }

    /// The module, or why it cannot be read.
    pub fn read(&self, file: &'a File, as_path: &str) -> Result<Module<'a>, &'a str> {
        let dialect = Dialect::of(paths::extension(as_path)).ok_or("it is not JavaScript or TypeScript")?;
        Ok(Module { file, outline: self.sources.outline(file, dialect as u8, |text| Outline::of(dialect, text))? })
    }

    pub fn module(&self, file: &'a File) -> Option<Module<'a>> {
        self.read(file, &file.path).ok()
    }

    pub fn module_at(&self, path: &str) -> Option<Module<'a>> {
        self.module(self.sources.snapshot.file(path)?)
    }

    /// The node behind `Test::declaration` or `Test::function`.
    pub fn find(&self, handle: &Handle) -> Option<(Module<'a>, Node<'a>)> {
        self.module_at(&handle.file).map(|module| (module, module.node(handle.node)))
    }

    pub fn resolve(&self, importer: &str, specifier: &str) -> Resolved<'a> {
        let aliases = self.aliases.get().into_iter().flatten();
        let mut aliased = aliases
            .filter_map(|alias| alias.apply(importer, specifier))
            .map(|specifier| self.resolver.resolve(importer, &specifier));
        aliased
            .find(|resolved| matches!(resolved, Resolved::File(_)))
            .unwrap_or_else(|| self.resolver.resolve(importer, specifier))
    }

    /// The module whose source an import means. An unbuilt package is taken to be built from `src`.
    pub fn imported(&self, importer: &str, specifier: &str) -> Option<Module<'a>> {
        let resolved = match self.resolve(importer, specifier) {
            Resolved::Unbuilt(folder) => {
                let rest = &specifier[super::resolver::package_name(specifier).len()..];
                self.resolver.resolve(importer, &format!("/{}", paths::join(&folder, &format!("src{rest}"))))
            }
            resolved => resolved,
        };
        if let Resolved::File(file) = resolved { self.module(file) } else { None }
    }

    /// Follows an expression through constants, imports, `require`, re-exports and members of
    /// namespaces and object literals. It calls nothing.
    pub fn target(&self, module: Module<'a>, node: Node<'a>) -> Target<'a> {
        Lookup { modules: self, steps: 0 }.node(module, node)
    }

    /// The module that declares or re-exports `name` for `module`, through any `export *`.
    /// `Err` holds the unreadable modules that might.
    pub fn exporter(&self, module: Module<'a>, name: &str) -> Result<(Module<'a>, &'a Export), Vec<&'a str>> {
        let (mut pending, mut seen, mut unreadable) = (vec![module], FxHashSet::default(), vec![]);
        while let Some(module) = pending.pop() {
            let exports = module.outline.exports();
            if let Some(export) = exports.named.get(name) {
                return Ok((module, export));
            }
            for specifier in exports.stars.iter().rev().filter(|_| name != "default") {
                match self.imported(module.path(), specifier).filter(|_| !super::runners::is_package(specifier)) {
                    Some(next) if seen.insert(next.path()) => pending.push(next),
                    Some(_) => {}
                    None => unreadable.push(specifier.as_str()),
                }
            }
        }
        Err(unreadable)
    }
}

struct Lookup<'m, 'a> {
    modules: &'m Modules<'a>,
    steps: u32,
}

impl<'a> Lookup<'_, 'a> {
    fn node(&mut self, module: Module<'a>, node: Node<'a>) -> Target<'a> {
        self.steps += 1;
        let node = ast::bare(node);
        if self.steps > MAX_STEPS {
            Target::Unknown
        } else if let Some(specifier) = ast::required(node) {
            self.import(module, &specifier, None)
        } else if let Some((object, name)) = ast::member(node) {
            let object = self.node(module, object);
            self.member(object, &name)
        } else if matches!(
            node.kind(),
            "identifier"
                | "shorthand_property_identifier"
                | "shorthand_property_identifier_pattern"
                | "type_identifier"
        ) {
            self.name(module, node)
        } else {
            Target::Node(module, node)
        }
    }

    fn name(&mut self, module: Module<'a>, identifier: Node<'a>) -> Target<'a> {
        let scopes = &module.outline.scopes;
        let Some(binder) = scopes.binder(identifier) else {
            return Target::Outside { specifier: String::new(), path: vec![identifier.text().to_owned()] };
        };
        let is_reassigned = || {
            scopes.changes(binder).any(|change| change.field("left").is_some_and(|left| left.field("object").is_none()))
        };
        match Declaration::of(binder) {
            Declaration::Named(node) => Target::Node(module, node),
            Declaration::Import { specifier, name } => self.import(module, &specifier, name.as_deref()),
            Declaration::Variable { value: Some(value), path } if !is_reassigned() => {
                let value = self.node(module, value);
                path.iter().fold(value, |value, access| match access {
                    Access::Key(name) => self.member(value, name),
                    Access::Default(_) => value,
                    _ => Target::Unknown,
                })
            }
            _ => Target::Node(module, binder),
        }
    }

    fn import(&mut self, importer: Module<'a>, specifier: &str, name: Option<&str>) -> Target<'a> {
        let module = (!super::runners::is_package(specifier))
            .then(|| self.modules.imported(importer.path(), specifier))
            .flatten();
        let whole =
            module.map_or_else(|| Target::Outside { specifier: specifier.to_owned(), path: vec![] }, Target::Namespace);
        match (name, module.and_then(|module| Some((module, module.outline.exports().whole?)))) {
            (None | Some("default"), Some((module, value))) if ast::is_function(module.node(value)) => {
                self.node(module, module.node(value))
            }
            (None, _) => whole,
            (Some(name), _) => self.member(whole, name),
        }
    }

    fn member(&mut self, object: Target<'a>, name: &str) -> Target<'a> {
        self.steps += 1;
        match object {
            _ if self.steps > MAX_STEPS => Target::Unknown,
            Target::Outside { specifier, mut path } => {
                path.extend((name != "default" || !path.is_empty()).then(|| name.to_owned()));
                Target::Outside { specifier, path }
            }
            Target::Namespace(module) => match (self.modules.exporter(module, name), module.outline.exports().whole) {
                (Ok((module, Export::Own(node))), _) => self.node(module, module.node(*node)),
                (Ok((module, Export::From { specifier, name })), _) => self.import(module, specifier, name.as_deref()),
                (Err(_), Some(whole)) => {
                    let whole = self.node(module, module.node(whole));
                    if name == "default" { whole } else { self.member(whole, name) }
                }
                (Err(_), None) if name == "default" => Target::Namespace(module),
                (Err(unreadable), None) => unreadable.first().map_or(Target::Unknown, |specifier| Target::Outside {
                    specifier: (*specifier).to_owned(),
                    path: vec![name.to_owned()],
                }),
            },
            Target::Node(module, object) if object.kind() == "object" => {
                let value = object.children().filter_map(ast::property).filter(|(key, _)| key == name).last();
                value.map_or(Target::Unknown, |(_, value)| self.node(module, value))
            }
            _ => Target::Unknown,
        }
    }
}
