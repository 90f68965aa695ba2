//! The tests that `cargo test` finds in one file, and the functions that it passes over.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::{Attribute, Attributes, in_tests, is_test_only};
use super::declarations::{Declarations, Declared};
use super::flow::{Body, ends_in_assertion};
use super::items::ItemKind;
use super::modules::feature_term;
use super::outline::Outline;
use super::workspace::Workspace;
use super::{RUNNER, tables};
use crate::lang::exits::Exits;
use crate::lang::{Collected, expansion, explicit_ids};
use crate::limits;
use crate::model::{
    Condition, Diagnostic, FilePath, Guard, Origin, Place, Setting, Span, State, Suite, Test, Uncollected,
};
use crate::syntax::{Node, Tree};

struct Collector<'w, 'a> {
    workspace: &'w Workspace<'a>,
    declarations: &'w Declarations<'a>,
    path: &'w FilePath,
    tree: &'a Tree,
    /// What must hold for the file to be built.
    built_if: Condition,
    default_features: FxHashSet<String>,
    /// How many tests each macro call declares, by where it starts.
    tests_of_call: FxHashMap<u32, usize>,
}

pub fn collect<'a>(workspace: &Workspace<'a>, declarations: &Declarations<'a>, path: &FilePath) -> Collected {
    let module = workspace.module_of(path);
    let built_if = module.map_or(Condition::constant(true), |(_, module)| module.built_if.clone());
    let is_for_tests = module.is_some_and(|(package, module)| package.targets[module.target].kind == "test");
    let is_test_file = is_for_tests || is_test_only(&built_if);
    let functions = declarations.all.iter().filter_map(|function| Some((function, verdict(function, is_test_file)?)));
    let functions: Vec<_> = functions.collect();
    let outline = declarations.outline;
    let may_hide_tests = outline.fault.is_some() && (is_test_file || outline.text.contains("test]"));
    if functions.is_empty() && declarations.unexpanded.is_empty() && !may_hide_tests {
        return Collected::default();
    }
    if functions.len() > limits::TESTS_IN_FILE {
        return Collected::past_limit(path);
    }
    let tree = match outline.tree() {
        Ok(tree) => tree,
        Err(why) => return Collected::refused(path, why),
    };
    let mut tests_of_call = FxHashMap::default();
    for expansion in functions.iter().filter_map(|(function, _)| function.context.expansion.as_ref()) {
        *tests_of_call.entry(expansion.call.range.start).or_default() += 1;
    }
    let features = module.map(|(package, _)| package.manifest.default_features()).unwrap_or_default();
    let default_features = features.into_iter().map(feature_term).collect();
    Collector { workspace, declarations, path, tree, built_if, default_features, tests_of_call }.all(functions)
}

/// When a function is a test, or the reason for one that only looks like it. `None` for anything else.
fn verdict(function: &Declared<'_>, is_test_file: bool) -> Option<Result<Condition, &'static str>> {
    let (context, ItemKind::Function { parameters, body, .. }) = (&function.context, &function.item.kind) else {
        return None;
    };
    let is_test_if = if context.marks_tests { Condition::constant(true) } else { function.attributes().is_test_if() };
    if !is_test_if.is_never() {
        return Some(if context.is_in_function { Err("it is declared inside a function") } else { Ok(is_test_if) });
    }
    let has_rows = || {
        function.attributes().named("case").next().is_some() && function.attributes().named("template").next().is_none()
    };
    let stands_alone = (parameters.is_empty() || has_rows()) && context.owner.is_none() && !context.is_in_function;
    let is_among_tests =
        || is_test_file || is_test_only(&context.built_if) || context.outline.slice(body).contains("assert");
    let is_idle = || function.name() != "main" && !context.outline.mentions(function.name());
    (stands_alone
        && (!function.item.is_public || is_test_only(&context.built_if) && function.name().starts_with("test"))
        && is_among_tests()
        && is_idle())
    .then_some(Err("it has no `#[test]` attribute"))
}

impl<'a> Collector<'_, 'a> {
    fn all(&self, functions: Vec<(&Declared<'a>, Result<Condition, &'static str>)>) -> Collected {
        let mut collected = Collected::of(self.path, self.tree);
        for call in &self.declarations.unexpanded {
            let message = format!("its call of `{}!` cannot be expanded", self.declarations.outline.name(call));
            collected.diagnostics.push(Diagnostic::error(
                "macro-error",
                self.path,
                Some(self.tree.line(call.name.start)),
                message,
            ));
        }
        let mut modules = FxHashSet::default();
        for (function, verdict) in functions {
            let mut test = self.test(function);
            let declared_if =
                verdict.map(|is_test_if| self.settled(&self.built_if.clone().and(function.built_if()).and(is_test_if)));
            match declared_if {
                Ok(condition) if !condition.is_never() => {
                    let path = &function.context.modules;
                    modules.extend((1..=path.len()).map(|length| &path[..length]));
                    test.declared_if = condition.unless_always();
                    let expands = self.workspace.sources.options.expand_cases;
                    expansion::add(&mut collected.tests, test, expands, |case, rank| {
                        case.title += &format!("::case_{}", rank + 1)
                    });
                }
                _ => {
                    let reason = declared_if.err().unwrap_or("its `cfg` never holds").to_owned();
                    collected.uncollected.push(Uncollected { test, reason, cause: None });
                }
            }
        }
        for module in self.declarations.all.iter().filter(|declared| matches!(declared.item.kind, ItemKind::Module(_)))
        {
            let path = [&module.context.modules[..], &[module.name()]].concat();
            if modules.contains(&path[..]) {
                let (path, span) = (path.into_iter().map(str::to_owned).collect(), self.span(&self.range(module)));
                collected.suites.push(Suite { file: self.path.clone(), path, span, ..Suite::default() });
            }
        }
        collected
    }

    /// A condition as a plain `cargo test` leaves it open.
    fn settled(&self, condition: &Condition) -> Condition {
        in_tests(&in_tests(condition).given(|term| self.default_features.contains(term)))
    }

    fn test(&self, function: &Declared<'a>) -> Test {
        let (range, attributes) = (self.range(function), function.attributes());
        let place = |offset| self.place(function.context.near(offset));
        let block = self.workspace.block(function);
        let handle = |node: Node<'_>| node.handle(&self.declarations.file.path);
        let name = function.context.near(function.item.name.start);
        let declaration = self.tree.root().at(name);
        let is_item = |node: &Node<'_>| matches!(node.kind(), "function_item" | "macro_invocation");
        let declaration = declaration.ancestors().find(is_item).unwrap_or(declaration);
        let mut cases = tables::cases(self.declarations, function, &|offset| self.place(offset));
        let mut guards = vec![];
        for (row, guard) in ignores(&attributes, &place) {
            match row {
                Some(row) => cases.row_guards.push((row, guard)),
                None => guards.push(guard),
            }
        }
        let mut reading = block.map(|block| Exits::new(Body(self.path)).of_test(block)).unwrap_or_default();
        if block.is_some_and(|block| !std::ptr::eq(block.tree(), self.tree)) {
            reading.guards.iter_mut().for_each(|guard| guard.place = self.place(range.start));
        }
        guards.extend(reading.guards);
        for panics in attributes.named("should_panic").filter(|panics| attributes.case_after(panics).is_none()) {
            // A test that ends in an assertion and still has to panic passes by failing.
            if block.is_some_and(ends_in_assertion) && attributes.string(panics).is_none() {
                let condition = self.settled(&panics.applies_if).unless_always();
                guards.push(Guard { condition, ..Guard::new(State::ExpectedToFail, place(panics.offset)) });
            }
            reading.assertions += 1;
        }
        Test {
            runner: RUNNER.into(),
            file: self.path.clone(),
            suite_path: function.context.modules.iter().map(|module| (*module).to_owned()).collect(),
            title: function.name().to_owned(),
            span: self.span(&range),
            body: block.map(|block| Node::body([block])),
            has_empty_body: block.is_some_and(|block| block.child(0).is_none()),
            guards,
            timeout: timeout(&attributes),
            expect_count: Some(reading.assertions),
            cases,
            explicit_ids: explicit_ids::around(self.tree, range.start..name),
            declaration: handle(declaration),
            function: (declaration.kind() == "function_item").then(|| handle(declaration)),
            ..Test::default()
        }
    }

    /// The bytes of the file that stand for an item: itself, its name in a macro call that declares more, or the call.
    fn range(&self, declared: &Declared<'_>) -> Range<u32> {
        let (context, item) = (&declared.context, declared.item);
        let in_file = |range: &Range<u32>| Some(context.in_file(range.start)?..context.in_file(range.end - 1)? + 1);
        let Some(call) = context.expansion.as_ref().map(|expansion| expansion.call) else { return item.range.clone() };
        let name = in_file(&item.name).filter(|_| self.tests_of_call.get(&call.range.start) != Some(&1));
        in_file(&item.range).filter(|whole| whole.start < whole.end).or(name).unwrap_or(call.range.clone())
    }

    fn span(&self, range: &Range<u32>) -> Span {
        let ((line_start, column_start), (line_end, column_end)) =
            (self.tree.position(range.start), self.tree.position(range.end));
        Span { line_start, line_end, column_start, column_end }
    }

    fn place(&self, offset: u32) -> Place {
        let (line, column) = self.tree.position(offset);
        Place { file: self.path.clone(), line, column }
    }
}

impl<'a> Workspace<'a> {
    /// A function's block. Where the tree around it is broken, the block is parsed by itself.
    pub fn block(&self, function: &Declared<'a>) -> Option<Node<'a>> {
        let (outline, ItemKind::Function { body, .. }) = (function.context.outline, &function.item.kind) else {
            return None;
        };
        let is_body = |node: &Node<'_>| node.kind() == "block" && (node.start()..node.end()) == *body;
        outline
            .tree()
            .ok()
            .map(|tree| tree.root().at(body.start))
            .filter(is_body)
            .or_else(|| self.parse_block(outline.slice(body)))
    }

    /// A `{…}` that stands in no file, such as the output of a macro.
    pub fn parse_block(&self, block: &str) -> Option<Node<'a>> {
        let outline = self.sources.outline_of_text(format!("fn f() {block}"), Outline::of).ok()?;
        outline.tree().ok()?.root().child(0)?.field("body")
    }
}

/// Each `ignore`, with its row where it is for one case only.
fn ignores(attributes: &Attributes<'_>, place: &dyn Fn(u32) -> Place) -> Vec<(Option<String>, Guard)> {
    let read = |attribute: &Attribute<'_>| {
        let (row, reason) = match attribute.name() {
            "ignore" => (attributes.case_after(attribute), attributes.string(attribute)),
            "test_case" if tables::is_ignored(attribute, attributes) => (Some(attribute), None),
            _ => return None,
        };
        let guard = Guard { reason, ..Guard::new(State::Skip, place(attribute.offset)) }
            .only_if(in_tests(&attribute.applies_if))?;
        Some((row.map(|row| tables::row(row, attributes)), guard))
    };
    attributes.all.iter().filter_map(read).collect()
}

/// rstest's `#[timeout(Duration::from_secs(2))]` or ntest's `#[timeout(2000)]`.
fn timeout(attributes: &Attributes<'_>) -> Option<Setting> {
    let written = attributes.outline.slice(&attributes.named("timeout").next()?.rest);
    let number: u64 =
        written.rsplit('(').next()?.trim_end_matches([')', ',', ' ', '\n']).trim().replace('_', "").parse().ok()?;
    Some(Setting {
        value: number.saturating_mul(if written.contains("from_secs") { 1000 } else { 1 }),
        origin: Origin::Test,
    })
}
