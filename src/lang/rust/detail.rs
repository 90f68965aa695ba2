//! What a test checks: its names resolved for the assertion walker.

use std::cell::{Cell, RefCell};

use super::items::ItemKind;
use super::lower::Lower;
use super::names::Found;
use super::snapshots;
use super::vocabulary::VOCABULARY;
use super::workspace::Workspace;
use crate::lang::checks::{
    self, Code, Definition, Dialect, Pattern, Reading, Source, Vocabulary, callee_and_arguments, ends_in,
};
use crate::model::{Check, Claim, Detail, FilePath, Place, Purpose, Test, Value};
use crate::syntax::Node;

/// How many macro calls are expanded for one test.
const EXPANSIONS: usize = 2_000;

/// The walker knows each item that it enters by a made-up file name, its rank here, because names are
/// resolved by module and places may lie in a macro's output.
struct Names<'w, 'a> {
    entered: RefCell<Vec<Found<'w, 'a>>>,
    expansions: Cell<usize>,
}

pub fn detail(workspace: &Workspace<'_>, test: &Test) -> Option<Detail> {
    let file = workspace.declarations(&test.declaration.file)?;
    let tree = file.outline.tree().ok()?;
    let name = test.title.split("::").next()?;
    let modules: Vec<_> = test.suite_path.iter().map(String::as_str).collect();
    let functions =
        file.members(&modules, name).filter(|declared| matches!(declared.item.kind, ItemKind::Function { .. }));
    let lines = test.span.line_start..=test.span.line_end;
    let declared = functions
        .min_by_key(|declared| !lines.contains(&tree.line(declared.context.near(declared.item.name.start))))?;
    let found = Found { workspace, file, declared };
    let names = Names { entered: RefCell::default(), expansions: Cell::new(EXPANSIONS) };
    let (block, attributes) = (workspace.block(declared)?, declared.attributes());
    let mut body = names.lower(found).code(block);
    let mut written = None;
    if let Some(panics) = attributes.named("should_panic").find(|panics| attributes.case_after(panics).is_none()) {
        let expected = attributes.string(panics).map(Code::text).into_iter().collect();
        body = Code::with(Code::assertion("should_panic").call(expected, block), Pattern::Ignored, body);
        written = Some(format!("#[should_panic{}]", attributes.outline.tokens(&panics.rest).all().print()));
    } else if attributes.named("test_case").any(|case| attributes.outline.slice(&case.rest).contains("=>"))
        || found.returns_verdict()
    {
        body = Code::assertion("assert_eq").call(vec![body, Code::opaque("expected")], block);
        written = Some("its result".to_owned());
    }
    let source = names.source(found, Code::function(vec![], body, false));
    let mut detail = checks::read(&names, &workspace.sources.options.discovery, source, vec![]);
    let whole = block.place(&"0".into());
    for assertion in &mut detail.assertions {
        if let Some(written) = written.as_ref().filter(|_| assertion.place == whole) {
            assertion.text = written.clone();
        }
        [&mut assertion.place].into_iter().chain(&mut assertion.called_at).for_each(|place| names.relocate(place));
    }
    detail.tables.iter_mut().for_each(|table| names.relocate(&mut table.place));
    detail.snapshots.iter_mut().for_each(|snapshot| names.relocate(&mut snapshot.place));
    if detail.assertions.iter().any(|assertion| assertion.claim.check == Check::Snapshot) {
        detail.snapshots.extend(snapshots::of(workspace.sources.snapshot, &file.file.path, name));
    }
    detail.names.retain(|name| !name.trim_start_matches('_').bytes().all(|byte| byte.is_ascii_digit()));
    detail.is_partial |= names.expansions.get() == 0 || !tree.errors().is_empty();
    // A test that only unwraps is there to check its last unwrapping.
    if detail.assertions.iter().all(|assertion| assertion.purpose == Purpose::Incidental)
        && let Some(last) = detail.assertions.iter_mut().rfind(|assertion| assertion.claim.check == Check::Type)
    {
        last.purpose = Purpose::Deliberate;
    }
    Some(detail)
}

impl Found<'_, '_> {
    /// Whether this is a quickcheck property, which fails by what it returns.
    fn returns_verdict(self) -> bool {
        let ItemKind::Function { parameters, body, .. } = &self.declared.item.kind else { return false };
        let result =
            self.declared.context.outline.slice(&(parameters.end.max(self.declared.item.name.end)..body.start));
        result
            .split_once("->")
            .is_some_and(|(_, written)| matches!(written.trim(), "bool" | "TestResult") && !parameters.is_empty())
    }
}

impl<'w, 'a> Names<'w, 'a> {
    fn lower(&self, within: Found<'w, 'a>) -> Lower<'_, 'w, 'a> {
        Lower { within, expansions: &self.expansions, site: None }
    }

    fn source(&self, found: Found<'w, 'a>, code: Code<'a>) -> Source<'a> {
        let mut entered = self.entered.borrow_mut();
        let known = entered.iter().position(|other| std::ptr::eq(other.declared, found.declared));
        let rank = known.unwrap_or(entered.len());
        entered.extend(known.is_none().then_some(found));
        Source { file: rank.to_string().into(), code }
    }

    fn found(&self, file: &str) -> Option<Found<'w, 'a>> {
        self.entered.borrow().get(file.parse::<usize>().ok()?).copied()
    }

    fn helper(&self, found: Found<'w, 'a>) -> Option<Source<'a>> {
        let (item, tree) = (found.declared.item, found.declared.context.outline.tree().ok()?);
        let node = tree.root().at(item.name.start).parent()?;
        let value = match item.kind {
            ItemKind::Function { .. } => node,
            _ => node.field("value").filter(|_| node.child_of_kind("mutable_specifier").is_none())?,
        };
        Some(self.source(found, self.lower(found).code(value)))
    }

    /// Turns a place in an entered item into one in its file.
    fn relocate(&self, place: &mut Place) {
        let Some(found) = self.found(&place.file) else { return };
        let (context, item) = (&found.declared.context, found.declared.item);
        place.file = found.file.file.path.clone();
        if let (Some(_), Ok(tree)) = (&context.expansion, found.file.outline.tree()) {
            let lines = context.outline.text.split_inclusive('\n').take(place.line as usize - 1);
            let offset = lines.map(str::len).sum::<usize>() as u32 + place.column - 1;
            let known = context.in_file(offset).unwrap_or_else(|| context.near(item.name.start));
            (place.line, place.column) = tree.position(known);
        }
    }
}

impl<'a> Dialect<'a> for Names<'_, 'a> {
    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn resolve(&self, file: &FilePath, _at: Node<'a>, path: &[&str]) -> Option<Definition<'a>> {
        let found = self.found(file)?.resolve(path)?;
        if !found.is_test_code() {
            return Some(Definition::project(&found.file.file.path, found.declared.name()));
        }
        let is_type = matches!(found.declared.item.kind, ItemKind::Type);
        (!is_type).then(|| self.helper(found)).flatten().map(Definition::Helper)
    }

    fn method(&self, file: &FilePath, _receiver: &Value, name: &str) -> Option<Source<'a>> {
        self.helper(self.found(file)?.helper_method(name)?)
    }

    fn read(&self, value: &Value) -> Option<Reading> {
        let (callee, arguments) = callee_and_arguments(value);
        // These only say what a pattern asks, to whatever checks that it matches.
        if ["assert.fits", "assert.fits_exactly", "assert.holds"].iter().any(|word| ends_in(callee, word)) {
            return Some(Reading::of([]));
        }
        let [subject] = arguments else { return None };
        let is_error = ends_in(callee, "assert.unwrap_err");
        let claim =
            |check, expected: &[Value]| Claim::new(subject.clone(), check, expected.to_vec()).negated_if(is_error);
        let mut claims = vec![claim(Check::Type, &[Value::name("Ok")])];
        claims.extend((!is_error).then(|| claim(Check::Present, &[])));
        (is_error || ends_in(callee, "assert.unwrap")).then_some(Reading::query(claims))
    }
}
