//! Where each test's reach starts.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::links::{Linked, Linker};
use super::pieces::{Marks, Role, Text, Use};
use super::{At, Key, Unit, effects};
use crate::lang::js::{JsProject, ast};
use crate::model::Test;
use crate::syntax::Node;

/// Calls that make a test one of types, wherever it stands.
const TYPE_ASSERTIONS: [&str; 4] = ["expectTypeOf", "assertType", "expectType", "expectAssignable"];

#[derive(Default)]
pub struct TestFile<'a> {
    /// Indexes of tests, ascending.
    pub tests: Vec<u32>,
    /// For each of `tests`, the node that brings it in from a helper.
    sites: Vec<Option<u32>>,
    /// For each of `tests`.
    snapshots: OnceLock<Vec<Vec<Key<'a>>>>,
    /// What hooks and functions outside any suite ask for.
    asks: OnceLock<Vec<&'a str>>,
}

/// The test files, and where each file declares tests.
pub fn mark<'a>(project: &JsProject<'a>, tests: &[&Test]) -> (FxHashMap<u32, TestFile<'a>>, FxHashMap<u32, Marks>) {
    let position = |path: &str| project.modules.sources.snapshot.position(path).map(|index| index as u32);
    let (mut files, mut marks) = (FxHashMap::<_, TestFile<'a>>::default(), FxHashMap::<_, Marks>::default());
    let mut adds_hook = FxHashMap::default();
    for (test, index) in tests.iter().zip(0..) {
        let (Some(file), Some(home)) = (position(&test.file), position(&test.declaration.file)) else { continue };
        marks.entry(home).or_default().declarations.push(test.declaration.node);
        let site = test.declared_at.as_ref().and_then(|_| {
            let tree = &project.modules.module_at(&test.file)?.outline.tree;
            let site = tree.node_from(test.span.line_start, test.span.column_start)?;
            let declaration = project.modules.find(&test.declaration)?.1;
            let helper = declaration.ancestors().filter(|outer| ast::is_function(*outer)).last();
            // A helper's hook also runs for the tests beside its call, so the call is their set-up code.
            match helper {
                Some(it) if *adds_hook.entry((home, it.index())).or_insert_with(|| effects::adds_hook(it)) => {
                    site.parent()
                }
                _ => Some(site),
            }
        });
        marks.entry(file).or_default().sites.extend(site.map(Node::index));
        let file = files.entry(file).or_default();
        file.tests.push(index);
        file.sites.push(site.map(Node::index));
    }
    for nodes in marks.values_mut().flat_map(|marks| [&mut marks.declarations, &mut marks.sites]) {
        nodes.sort_unstable();
        nodes.dedup();
    }
    (files, marks)
}

/// Whether a function may take fixtures that it does not name.
fn takes_any_fixture(function: Node<'_>) -> bool {
    let is_open =
        |pattern: Node<'_>| pattern.kind() != "object_pattern" || pattern.child_of_kind("rest_pattern").is_some();
    !ast::is_function(function) || ast::parameters(function).next().map(ast::parameter_pattern).is_some_and(is_open)
}

impl<'a> Linker<'_, 'a> {
    pub fn test(&self, index: u32) -> Unit<'a> {
        let test = self.tests[index as usize];
        let (Some(file), Some(home)) = (self.position(&test.file), self.position(&test.declaration.file)) else {
            return Unit::group([]);
        };
        let found = |handle| self.project.modules.find(handle).map(|(_, node)| node);
        let function = test.function.as_ref().and_then(found);
        let asserts_types = |code: Node<'_>| TYPE_ASSERTIONS.iter().any(|call| code.text().contains(call));
        let at = At { file, with_types: test.is_type_test || function.is_some_and(asserts_types) };

        let test_file = &self.test_files[&file];
        let nth = test_file.tests.partition_point(|&other| other < index);
        let snapshots = test_file.snapshots.get_or_init(|| self.snapshots(file, &test_file.tests));
        let mut unit = Unit::group([]);
        let mut asks = test_file.asks.get_or_init(|| self.asked_outside_suites(at)).clone();
        let starts =
            [(at.to(home), test.declaration.node)].into_iter().chain(test_file.sites[nth].map(|site| (at, site)));
        for (nth, (at, node)) in starts.enumerate() {
            let Some((linked, piece)) = self.piece_at(at, node) else {
                unit.uses.push(Key::Load(at));
                continue;
            };
            // A test fails with its subtests, while a helper's call is only where it starts.
            let inner = linked.pieces.inwards(piece).skip(1).take(if nth == 0 { usize::MAX } else { 0 });
            for piece in linked.pieces.outwards(piece).chain(inner) {
                unit.uses.push(Key::Piece(at, piece));
                asks.extend(linked.pieces[piece].asks.iter().map(|name| &**name));
            }
            let is_outermost = nth == 1 || test.declared_at.is_none();
            let top = linked.pieces.outwards(piece).last().filter(|&top| linked.pieces[top].role == Role::Declaration);
            unit.uses.extend(top.filter(|_| is_outermost).map(|top| Key::Callers(at, top)));
        }
        let named = test.function.as_ref().and_then(|it| self.piece_at(at.to(self.position(&it.file)?), it.node));
        asks.extend(named.into_iter().flat_map(|(linked, piece)| &linked.pieces[piece].asks).map(|name| &**name));
        let fixtures: Vec<_> =
            if function.is_some_and(takes_any_fixture) { vec![None] } else { asks.into_iter().map(Some).collect() };
        unit.using(fixtures.into_iter().map(|name| Key::Fixture(at.to(home), name)))
            .using([Key::Load(at), Key::Support(file)])
            .using(snapshots[nth].iter().copied())
            .using(at.with_types.then(|| Key::Ambient(self.package_of(&test.file))))
    }

    pub fn piece_at(&self, at: At, node: u32) -> Option<(&Linked<'a>, u32)> {
        let linked = self.linked(at)?;
        Some((linked, linked.pieces.around(linked.module.node(node))?))
    }

    fn asked_outside_suites(&self, at: At) -> Vec<&'a str> {
        let pieces = self.linked(At::plain(at.file)).into_iter().flat_map(|linked| &linked.pieces.list);
        let outside =
            pieces.filter(|piece| piece.parent.is_none() && piece.role != Role::Frame && piece.extension.is_empty());
        let mut asks: Vec<_> = outside.flat_map(|piece| &piece.asks).map(|name: &Text| &**name).collect();
        asks.sort_unstable();
        asks.dedup();
        asks
    }

    /// The suites in which a function that declares tests is named, as in `describe('x', body)`.
    pub fn callers(&self, at: At, linked: &Linked<'a>, function: u32) -> Unit<'a> {
        let pieces = linked.pieces;
        let callers = pieces.indexes().filter(|&piece| pieces[piece].uses.contains(&Use::Piece(function)));
        Unit::group(callers.flat_map(|caller| pieces.outwards(caller)).flat_map(|piece| {
            let is_function = pieces[piece].role == Role::Declaration;
            [Key::Piece(at, piece)].into_iter().chain(is_function.then_some(Key::Callers(at, piece)))
        }))
    }
}
