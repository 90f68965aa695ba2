//! What a Rust test checks: the assertion macros, and what names outside the test stand for.

use std::cell::{Cell, RefCell};

use super::items::ItemKind;
use super::lower::Lower;
use super::names::Found;
use super::workspace::Workspace;
use crate::lang::checks::{
    self, Code, Definition, Dialect, Fixed, Pattern, Reading, Source, Vocabulary, Word, Words, callee_and_arguments,
    ends_in, unranked, word,
};
use crate::model::{Check, Claim, Detail, FilePath, Hash, Place, Purpose, Recording, Test, Value};
use crate::paths;
use crate::syntax::Node;

/// How many macro calls are expanded for one test.
const EXPANSIONS: usize = 2_000;

/// The lowering puts each macro with `assert` in its name under `assert`.
const ASSERTIONS: &[Word] = &[
    word("assert.assert_eq assert.assert_str_eq assert.assert_json_eq assert.assert_ready_eq", Check::Equal, "se"),
    word("assert.assert_ok_eq assert.assert_some_eq assert.assert_err_eq", Check::Equal, "se"),
    word("assert.assert_ne", Check::Equal, "se").not(),
    word("assert.assert_lt", Check::Below, "se"),
    word("assert.assert_le", Check::AtMost, "se"),
    word("assert.assert_gt", Check::Above, "se"),
    word("assert.assert_ge", Check::AtLeast, "se"),
    word("assert.assert_ok", Check::Type, "s").expects(Fixed::Name("Ok")),
    word("assert.assert_err", Check::Type, "s").expects(Fixed::Name("Ok")).not(),
    word("assert.assert_some", Check::Present, "s"),
    word("assert.assert_none", Check::Equal, "s").expects(Fixed::Null),
    word(
        "assert.assert_approx_eq assert.assert_relative_eq assert.assert_abs_diff_eq assert.assert_ulps_eq",
        Check::Near,
        "set",
    ),
    word("assert.snapshot", Check::Snapshot, "se"),
    word("assert.should_panic", Check::Throws, "e"),
    // assert_cmd and expect-test.
    unranked("assert.success", ""),
    unranked("assert.failure", "").not(),
    word("assert_eq assert_debug_eq", Check::Equal, "<s"),
];

const PREDICATES: &[Word] = &[
    word("is_some", Check::Present, ""),
    word("is_none", Check::Equal, "").expects(Fixed::Null),
    word("is_ok", Check::Type, "").expects(Fixed::Name("Ok")),
    word("is_err", Check::Type, "").expects(Fixed::Name("Ok")).not(),
    word("is_empty", Check::Equal, "").of("length").expects(Fixed::Number(0.0)),
    word("contains contains_key", Check::Contains, "e"),
    word("starts_with", Check::StartsWith, "e"),
    word("ends_with", Check::EndsWith, "e"),
    word("eq", Check::Equal, "e"),
    word("is_match", Check::Matches, "<s"),
    word("assert.fits", Check::Includes, "se"),
    unranked("assert.holds", "se"),
];

const MATCHERS: &[Word] = &[word("assert.ok", Check::Type, "").expects(Fixed::Name("Ok"))];

static VOCABULARY: Vocabulary = Vocabulary {
    assertions: Words::new(ASSERTIONS),
    openers: "",
    links: Words::new(&[]),
    predicates: Words::new(PREDICATES),
    matchers: Words::new(MATCHERS),
};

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
        detail.snapshots.extend(stored_snapshots(workspace, &file.file.path, name));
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

/// insta keeps them in `snapshots/MODULES__NAME.snap`, then `…NAME-2.snap`, below a header.
fn stored_snapshots(workspace: &Workspace<'_>, path: &str, test: &str) -> Vec<Recording> {
    let (snapshot, name) = (workspace.sources.snapshot, test.strip_prefix("test_").unwrap_or(test));
    let stored = snapshot.below(&paths::join(paths::parent(path), "snapshots")).iter().filter_map(|file| {
        let last = file.path.strip_suffix(".snap")?.rsplit("__").next()?;
        let text = (last.split('-').next() == Some(name)).then(|| snapshot.text(file).ok())??;
        let content = text.split_once("\n---\n").map_or(&*text, |(_, content)| content);
        Some(Recording { place: Place::line(&file.path, 1), content: Hash::of(content.trim().as_bytes()) })
    });
    stored.collect()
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
        let (callee, [subject]) = callee_and_arguments(value) else { return None };
        let is_error = ends_in(callee, "assert.unwrap_err");
        let claim =
            |check, expected: &[Value]| Claim::new(subject.clone(), check, expected.to_vec()).negated_if(is_error);
        let mut claims = vec![claim(Check::Type, &[Value::name("Ok")])];
        claims.extend((!is_error).then(|| claim(Check::Present, &[])));
        (is_error || ends_in(callee, "assert.unwrap")).then_some(Reading::query(claims))
    }
}
