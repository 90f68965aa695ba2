//! The policy file's keys, from which `schema/config-v1.json` is generated.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use regex::Regex;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use crate::model::{Level, POLICY_PATH};
use crate::rules::{self, RULES};

/// testdelta's policy. A comparison reads it from the base.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PolicyFile {
    /// Globs of test files, beside those that the runners collect.
    pub(super) include: Vec<String>,
    /// Globs of files and folders that never hold tests.
    pub(super) ignore: Vec<String>,
    /// The project's own functions that declare a test, as `it` does.
    pub(super) test_functions: Vec<String>,
    /// The project's own functions that declare a suite, as `describe` does.
    pub(super) suite_functions: Vec<String>,
    /// The project's own functions that count as an assertion.
    pub(super) assertion_functions: Vec<String>,
    /// A regular expression. A new skip is a note when its reason, or the comment above it, matches.
    #[serde(deserialize_with = "pattern")]
    #[schemars(with = "String", skip_serializing)]
    pub(super) accepted_skip_reason: Option<Regex>,
    /// Each rule's level.
    pub(super) rules: Levels,
    /// Other levels for some paths. The last that fits wins.
    pub(super) overrides: Vec<Override>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Override {
    /// Globs of files and folders.
    pub paths: Vec<String>,
    pub rules: Levels,
}

#[derive(Default, Deserialize)]
pub(super) struct Levels(BTreeMap<RuleId, Choice>);

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Choice {
    Off,
    Note,
    Warning,
    Error,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RuleId(&'static str);

/// Why a policy file cannot be used.
#[derive(Debug)]
pub struct Fault {
    pub line: u32,
    pub why: String,
}

impl PolicyFile {
    pub(super) fn parse(text: &str) -> Result<Self, Fault> {
        toml::from_str(text).map_err(|error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            Fault {
                line: before.filter(|byte| *byte == b'\n').count() as u32 + 1,
                why: with_suggestion(error.message()),
            }
        })
    }
}

impl Levels {
    /// `None` when the rule is not named, `Some(None)` when it is off.
    pub fn get(&self, rule: &'static str) -> Option<Option<Level>> {
        self.0.get(&RuleId(rule)).map(|choice| match choice {
            Choice::Off => None,
            Choice::Note => Some(Level::Note),
            Choice::Warning => Some(Level::Warning),
            Choice::Error => Some(Level::Error),
        })
    }
}

impl JsonSchema for Levels {
    fn schema_name() -> Cow<'static, str> {
        "Levels".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let described = |rule: &&rules::Rule| {
            let mut schema = generator.subschema_for::<Choice>();
            schema.insert("description".into(), format!("The change {}.", rule.summary).into());
            schema.insert("default".into(), rule.level.word().into());
            (rule.id, schema)
        };
        let properties: BTreeMap<_, _> = RULES.iter().map(described).collect();
        json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
    }
}

impl<'de> Deserialize<'de> for RuleId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        rules::named(&String::deserialize(deserializer)?).map(|rule| Self(rule.id)).map_err(D::Error::custom)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{POLICY_PATH}:{}: {}", self.line, self.why)
    }
}

fn pattern<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Regex>, D::Error> {
    Regex::new(&String::deserialize(deserializer)?).map(Some).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        D::Error::custom(format!("not a regular expression: {cause}"))
    })
}

/// Rewords serde's "unknown field `a`, expected one of `b`, `c`" to name the likeliest.
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let what = [("unknown field", "key"), ("unknown variant", "level")]
        .into_iter()
        .find(|(start, _)| message.starts_with(start));
    match (what, quoted.next()) {
        (Some((_, what)), Some(word)) => rules::unknown(what, word, quoted),
        _ => message.trim_end().to_owned(),
    }
}
