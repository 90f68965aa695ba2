//! What a test checks: its names resolved for the assertion walker.

use super::examples::expected_output;
use super::lower::Lower;
use super::packages::Packages;
use super::values::Expr;
use super::vocabulary::VOCABULARY;
use crate::lang::checks::{self, Code, Definition, Dialect, Source, Vocabulary};
use crate::model::{Check, Claim, Detail, FilePath, Purpose, Shape, Test, Value};
use crate::paths;
use crate::syntax::Node;

/// The standard packages with which tests prepare and clean up.
const SET_UP_PACKAGES: [&str; 8] =
    ["io", "io/ioutil", "mime/multipart", "net", "net/http", "net/url", "os", "path/filepath"];

struct Names<'a, 'p> {
    packages: &'a Packages<'p>,
    /// The file of the test that is read.
    test_file: &'a str,
}

pub fn detail(packages: &Packages<'_>, test: &Test) -> Option<Detail> {
    let (names, handle) = (Names { packages, test_file: &test.file }, test.function.as_ref()?);
    let root = names.root(&handle.file)?;
    let function = root.at(root.node.tree().node(handle.node));
    let output = expected_output(function.node).filter(|_| test.title.starts_with("Example"));
    let mut code = Lower(root).code(function.node);
    if let Some(output) = &output {
        let check = Code::assertion(if output.is_ordered { "Equal" } else { "ElementsMatch" });
        let sides = vec![Code::text(&output.text), Code::opaque("output")];
        let parts = vec![code.call(vec![], function.node), check.call(sides, function.node.field("name")?)];
        code = Code::function(vec![], Code::Block(parts), false);
    }
    let source = Source { file: handle.file.clone(), code };
    let mut detail = checks::read(&names, &packages.sources.options.discovery, source, vec![]);
    if let Some((output, assertion)) = output.zip(detail.assertions.last_mut()) {
        assertion.text = format!("Output: {}", output.text.replace('\n', "\\n"));
        assertion.place.line = function.node.tree().line(output.offset);
    }
    mark_set_up(&function, &mut detail);

    detail.is_partial |= !function.node.tree().errors().is_empty();
    Some(detail)
}

/// `x.go` is the code under test of `x_test.go`, even where it helps other tests.
fn is_tested_by(file: &str, test_file: &str) -> bool {
    file.strip_suffix(".go") == test_file.strip_suffix("_test.go")
}

/// That a call into the standard library gave no error is set-up, unless it asks whether a file is there.
fn mark_set_up(function: &Expr<'_>, detail: &mut Detail) {
    let is_standard = |name: &str| {
        let mut imports = function.source.outline.imports.iter();
        imports.any(|import| paths::file_name(&import.path) == name && SET_UP_PACKAGES.contains(&&*import.path))
    };
    for assertion in &mut detail.assertions {
        let Claim { subject, check, expected, is_negated, .. } = &assertion.claim;
        let wants_nil =
            *check == Check::Equal && !is_negated && expected.first().map(Value::shape) == Some(&Shape::Null);
        let asks = subject.chain().any(|link| matches!(link.last_word(), Some("Stat" | "Lstat")));
        if wants_nil && !asks && subject.chain().last().and_then(Value::last_word).is_some_and(is_standard) {
            assertion.purpose = Purpose::Incidental;
        }
    }
}

impl<'a> Names<'a, '_> {
    fn root(&self, path: &str) -> Option<Expr<'a>> {
        let source = self.packages.source(self.packages.sources.snapshot.file(path)?).ok()?;
        Some(Expr::new(self.packages, source, source.root()))
    }

    /// A function, variable or constant of the tests, or of the test that a subtest stands in.
    fn helper(&self, name: &Expr<'a>) -> Option<Definition<'a>> {
        let call = name.node.parent().filter(|_| name.node.field_name() == "function").map(|call| name.at(call));
        let value = match name.functions(call.is_some_and(|call| call.passes_testing())).into_iter().next() {
            Some(function) if is_tested_by(function.source.path(), self.test_file) => return None,
            Some(function) => function,
            None => {
                let binder = name.binder().filter(|binder| !binder.is_reassigned())?;
                let (declaration, position) = binder.declaration()?;
                if declaration.kind() == "range_clause" {
                    let code = Code::operation(if position == 0 { "key" } else { "each" }, []);
                    return Some(Definition::Helper(Source { file: binder.source.file.path.clone(), code }));
                }
                binder.initial_value().filter(|value| position == 0 || value.node.kind() != "call_expression")?
            }
        };
        Some(Definition::Helper(Source {
            file: value.source.file.path.clone(),
            code: Lower(value.clone()).code(value.node),
        }))
    }

    fn under_test(&self, folder: &str, name: &str) -> Option<Definition<'a>> {
        Some(Definition::project(self.packages.product_names(folder)?.binders.get(name)?.first()?.path(), name))
    }
}

impl<'a> Dialect<'a> for Names<'a, '_> {
    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn resolve(&self, file: &FilePath, at: Node<'a>, path: &[&str]) -> Option<Definition<'a>> {
        let name = self.root(file)?.at(at);
        match (path, name.import()) {
            ([_, member], Some(import)) => {
                let folder = self.packages.folder_of(import);
                self.helper(&name.at(at.parent()?)).or_else(|| self.under_test(folder?, member))
            }
            ([_], Some(import)) => Some(Definition::Package(paths::file_name(import).replace('.', "_"))),
            ([word], None) => self.helper(&name).or_else(|| {
                let dotted = || name.source.outline.imports.iter().filter(|import| import.name == ".");
                let mut folders =
                    dotted().filter_map(|import| self.packages.folder_of(&import.path)).chain([paths::parent(file)]);
                let is_gomega =
                    word.starts_with(char::is_uppercase) && dotted().any(|import| import.path.ends_with("/gomega"));
                let is_free = name.binder().is_none();
                let found = folders.find_map(|folder| self.under_test(folder, word).filter(|_| is_free));
                found.or_else(|| is_gomega.then(|| Definition::Package(format!("gomega.{word}"))))
            }),
            _ => None,
        }
    }
}
