//! PHPUnit's attributes and annotations, read into one form so that moving between them changes nothing.

use super::classes::Script;
use super::composer::Majors;
use super::grammar::{arguments, short_name};
use crate::lang::explicit_ids;
use crate::model::{Condition, Guard, Origin, Place, State};
use crate::syntax::Node;

/// Each `Requires…` attribute, and the word that follows `@requires` for it.
const REQUIREMENTS: &[(&str, &str)] = &[
    ("Php", "PHP"),
    ("Phpunit", "PHPUnit"),
    ("PhpExtension", "extension"),
    ("Function", "function"),
    ("Method", "function"),
    ("OperatingSystem", "OS"),
    ("OperatingSystemFamily", "OSFAMILY"),
    ("Setting", "setting"),
];

#[derive(Default)]
pub struct Metadata<'a> {
    pub is_test: bool,
    /// Why a mark that says it is a test is not read.
    pub unread_mark: Option<&'static str>,
    pub is_hook: bool,
    pub groups: Vec<String>,
    pub guards: Vec<Guard>,
    pub providers: Vec<Provider<'a>>,
    pub retries: Option<u64>,
    pub ids: Vec<String>,
    /// The class after `@expectedException`, which PHPUnit read up to version 8.
    pub expected_exception: Option<String>,
}

pub enum Provider<'a> {
    /// The full name of another class, and a method's name.
    Method(Option<String>, String),
    Row(Node<'a>),
    /// A row as JSON.
    Json(String),
    Function(Node<'a>),
}

impl<'a> Metadata<'a> {
    /// Of a class or a method whose comments start at `lead`.
    pub fn of(script: Script<'a>, declaration: Node<'a>, lead: u32, majors: Majors, origin: Origin) -> Self {
        let name = declaration.field("name").unwrap_or(declaration);
        let comments: Vec<_> = script.outline.tree.comments_in(lead..name.start()).collect();
        let (mut annotated, mut attributed) = (Self::default(), Self::default());
        let guard = |needs: Condition, place: Place| Guard {
            state: State::Skip,
            condition: Some(needs.negated()),
            reason: None,
            origin,
            place,
        };
        for (word, value) in
            comments.iter().rfind(|comment| comment.starts_with("/**")).into_iter().flat_map(|doc| annotations(doc))
        {
            let needs = annotated.annotation(word, value);
            annotated.guards.extend(needs.map(|needs| guard(needs, name.place(script.path()))));
        }
        let mut has_attributes = false;
        let mut ids = explicit_ids::in_comments(&comments);
        for attribute in declaration.field("attributes").into_iter().flat_map(Node::children).flat_map(Node::children) {
            let Some(name) = attribute.child(0).map(|name| script.outline.qualify(name.text(), name.start())) else {
                continue;
            };
            let values: Vec<_> = attribute.field("parameters").into_iter().flat_map(arguments).collect();
            if short_name(&name) == "TidenId" {
                ids.extend(values.iter().flat_map(|value| value.descendants()).filter_map(tiden_id));
            } else if let Some(word) = name.strip_prefix("PHPUnit\\Framework\\Attributes\\") {
                has_attributes = true;
                let needs = attributed.attribute(script, word, &values);
                attributed.guards.extend(needs.map(|needs| guard(needs, attribute.place(script.path()))));
            } else if attribute.child(0).is_some_and(|written| written.text() == "Test") {
                annotated.unread_mark = Some("its `#[Test]` is not PHPUnit's, which is not imported");
            }
        }
        Self { ids, ..Self::read_by(majors, annotated, has_attributes.then_some(attributed)) }
    }

    /// Attributes came with PHPUnit 10, where any of them hides the annotations. Those went with 12.
    fn read_by(majors: Majors, annotated: Self, attributed: Option<Self>) -> Self {
        let without = |kept: Self, dropped: Self, why| Self {
            unread_mark: dropped.is_test.then_some(why).or(kept.unread_mark).or(dropped.unread_mark),
            ..kept
        };
        match attributed {
            None if majors.lowest >= 12 => {
                without(Self::default(), annotated, "PHPUnit 12 and later do not read `@test`")
            }
            None => annotated,
            Some(attributed) if majors.highest < 10 => {
                without(annotated, attributed, "PHPUnit 9 does not read `#[Test]`")
            }
            Some(attributed) if majors.lowest >= 10 => {
                without(attributed, annotated, "PHPUnit does not read `@test` on a method that has attributes")
            }
            Some(attributed) => attributed.or(annotated),
        }
    }

    /// A project that runs several versions of PHPUnit writes things both ways.
    fn or(self, other: Self) -> Self {
        fn either<T>(ours: Vec<T>, theirs: Vec<T>) -> Vec<T> {
            if ours.is_empty() { theirs } else { ours }
        }
        Self {
            is_test: self.is_test || other.is_test,
            is_hook: self.is_hook || other.is_hook,
            groups: either(self.groups, other.groups),
            guards: either(self.guards, other.guards),
            providers: either(self.providers, other.providers),
            retries: self.retries,
            ..other
        }
    }

    /// Takes in one annotation, and returns what it requires.
    fn annotation(&mut self, word: &str, value: &str) -> Option<Condition> {
        let first = value.split_whitespace().next().unwrap_or_default();
        match word {
            "test" => self.is_test = true,
            "before" | "beforeClass" | "preCondition" => self.is_hook = true,
            "group" | "ticket" if !value.is_empty() => self.groups.push(value.to_owned()),
            "small" | "medium" | "large" => self.groups.push(word.to_owned()),
            "expectedException" => self.expected_exception = Some(short_name(first).to_owned()),
            "requires" => return Some(requirement(first, &value.split_whitespace().skip(1).collect::<Vec<_>>())),
            "testWith" => self.providers.push(Provider::Json(value.to_owned())),
            "dataProvider" => self.providers.push(match first.trim_end_matches("()").split_once("::") {
                Some((class, method)) => Provider::Method(Some(class.trim_start_matches('\\').into()), method.into()),
                None => Provider::Method(None, first.trim_end_matches("()").into()),
            }),
            _ => {}
        }
        None
    }

    /// Takes in one attribute, and returns what it requires.
    fn attribute(&mut self, script: Script<'a>, word: &str, values: &[Node<'a>]) -> Option<Condition> {
        let text = |value: &Node<'a>| match (value.string(), value.text().strip_suffix("::class")) {
            (Some(text), _) => text.into_owned(),
            (_, Some(class)) => script.outline.qualify(class, value.start()),
            _ => value.print(),
        };
        match (word, values) {
            ("Test", _) => self.is_test = true,
            ("Before" | "BeforeClass" | "PreCondition", _) => self.is_hook = true,
            ("Group" | "Ticket", [name]) => self.groups.push(text(name)),
            ("Small" | "Medium" | "Large", _) => self.groups.push(word.to_ascii_lowercase()),
            ("Retry", [attempts]) => {
                self.retries = attempts.text().parse::<u64>().ok().map(|all| all.saturating_sub(1))
            }
            ("DataProvider", [method, ..]) => self.providers.push(Provider::Method(None, text(method))),
            ("DataProviderExternal", [class, method, ..]) => {
                self.providers.push(Provider::Method(Some(text(class)), text(method)));
            }
            ("DataProviderClosure", [function, ..]) => self.providers.push(Provider::Function(*function)),
            ("TestWith", [row, ..]) => self.providers.push(Provider::Row(*row)),
            ("TestWithJson", [row, ..]) => self.providers.push(Provider::Json(text(row))),
            _ => {
                let kind = word.strip_prefix("Requires")?;
                let texts: Vec<_> = values.iter().map(text).collect();
                let texts = if kind == "Method" { vec![texts.join("::")] } else { texts };
                let kind = REQUIREMENTS.iter().find(|known| known.0 == kind).map_or(kind, |known| known.1);
                return Some(requirement(
                    kind,
                    &texts.iter().flat_map(|text| text.split_whitespace()).collect::<Vec<_>>(),
                ));
            }
        }
        None
    }
}

fn tiden_id(value: Node<'_>) -> Option<String> {
    (value.kind() == "integer").then(|| value.text().parse::<u64>().ok().map(explicit_ids::tiden))?
}

/// Written as the same check in a test's body would be, where there is one.
fn requirement(kind: &str, words: &[&str]) -> Condition {
    let version = |words: &[&str]| {
        let version = words.concat();
        let version = if version.starts_with(|c: char| c.is_ascii_digit()) { format!(">={version}") } else { version };
        version.trim_end_matches(".0").to_owned()
    };
    let loaded = |name: &str| Condition::term(format!("extension_loaded('{name}')"));
    match (kind, words) {
        ("extension", [name]) => loaded(name),
        ("extension", [name, rest @ ..]) => loaded(name).and(Condition::term(format!("{name} {}", version(rest)))),
        ("function", [name]) => Condition::term(format!("function_exists('{}')", name.trim_start_matches('\\'))),
        ("PHP" | "PHPUnit", _) => Condition::term(format!("{kind} {}", version(words))),
        _ => Condition::term(format!("{kind} {}", words.join(" "))),
    }
}

/// The annotation on each line of a doc comment, with its value. Each row of a `@testWith` is one.
fn annotations(comment: &str) -> Vec<(&str, &str)> {
    let mut found: Vec<(&str, &str)> = vec![];
    for line in comment.trim_end_matches("*/").lines().map(|line| line.trim_start_matches([' ', '\t', '*', '/'])) {
        if line.starts_with('[') && found.last().is_some_and(|last| last.0 == "testWith") {
            found.push(("testWith", line.trim_end()));
            continue;
        }
        let mut marked = line.match_indices('@').map(|(at, _)| &line[at + 1..]).map(|rest| {
            rest.split_at(
                rest.find(|c: char| !c.is_ascii_alphabetic() && !matches!(c, '_' | '-')).unwrap_or(rest.len()),
            )
        });
        let annotation =
            marked.find(|(word, rest)| !word.is_empty() && (rest.is_empty() || rest.starts_with([' ', '\t'])));
        found.extend(annotation.map(|(word, value)| (word, value.trim())));
    }
    found.retain(|(word, value)| *word != "testWith" || !value.is_empty());
    found
}
