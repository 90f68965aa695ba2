//! Reading JUnit XML. No entity is expanded and nothing is fetched.

use std::path::Path;

use quick_xml::events::{BytesStart, Event};

use crate::error::{During, Error, Result};
use crate::lang::explicit_ids;
use crate::model::Outcome;
use crate::{files, limits};

#[derive(Default)]
pub struct Report {
    /// The path that it was read from.
    pub name: String,
    pub suites: Vec<Suite>,
    pub cases: Vec<Case>,
}

#[derive(Default)]
pub struct Suite {
    pub name: String,
    pub file: String,
    pub hostname: String,
    pub parent: Option<usize>,
}

#[derive(Default)]
pub struct Case {
    /// An index of `Report::suites`.
    pub suite: usize,
    pub name: String,
    pub classname: String,
    pub file: String,
    pub line: Option<u32>,
    pub seconds: Option<f64>,
    pub outcome: Outcome,
    pub reason: Option<String>,
    pub explicit_ids: Vec<String>,
}

/// What is open at each depth.
#[derive(Clone, Copy)]
enum Open {
    Suite(usize),
    Case(usize),
    /// An element inside this case, or else inside no case.
    Other(Option<usize>),
}

impl Report {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let refuse = |why: String| Error::Invalid(format!("{name} cannot be read as JUnit XML: {why}"));
        let too_large = || {
            refuse(format!(
                "it is larger than the limit of {} MiB. Leave captured output out of it",
                limits::XML_BYTES >> 20
            ))
        };
        let bytes =
            files::read_up_to(path, limits::XML_BYTES).during(|| format!("read {name}"))?.ok_or_else(too_large)?;
        let report = Self::parse(&encoding_rs::UTF_8.decode(&bytes).0).map_err(refuse)?;
        Ok(Self { name, ..report })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let mut reader = quick_xml::Reader::from_str(text);
        let mut report = Self::default();
        report.take_events(&mut reader).map_err(|why| {
            let before = &text.as_bytes()[..text.len().min(reader.buffer_position() as usize)];
            format!("line {}: {why}", memchr::memchr_iter(b'\n', before).count() + 1)
        })?;
        Ok(report)
    }

    fn take_events(&mut self, reader: &mut quick_xml::Reader<&[u8]>) -> Result<(), String> {
        let mut open = vec![];
        loop {
            match reader.read_event().map_err(with_cause)? {
                Event::Start(_) if open.len() > limits::NESTING => {
                    return Err(format!("it nests deeper than the limit of {} levels", limits::NESTING));
                }
                Event::Start(element) => open.push(self.take(&element, open.last().copied())?),
                Event::Empty(element) => drop(self.take(&element, open.last().copied())?),
                Event::End(_) => drop(open.pop()),
                Event::DocType(definition) if definition.contains("<!ENTITY") => {
                    return Err("it declares entities, which are never expanded".to_owned());
                }
                Event::Eof if !open.is_empty() => return Err("it ends early. Did the run finish?".to_owned()),
                Event::Eof if self.suites.is_empty() => return Err("it has no <testsuites> or <testsuite>".to_owned()),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    fn take(&mut self, element: &BytesStart<'_>, outer: Option<Open>) -> Result<Open, String> {
        if self.suites.len() + self.cases.len() > limits::RESULTS {
            return Err(format!("it has more results and suites than the limit of {}", limits::RESULTS));
        }
        Ok(match (element.name().0, outer) {
            ("testsuites" | "testsuite", None) => self.add_suite(element, None)?,
            ("testsuites" | "testsuite", Some(Open::Suite(parent))) => self.add_suite(element, Some(parent))?,
            (other, None) => return Err(format!("it starts with <{other}>, not <testsuites> or <testsuite>")),
            ("testcase", Some(Open::Suite(suite))) => {
                let [name, classname, file, line, time] =
                    attributes(element, ["name", "classname", "file", "line", "time"])?;
                let (line, seconds) = (line.parse().ok(), time.parse().ok().filter(|time: &f64| time.is_finite()));
                self.cases.push(Case { suite, name, classname, file, line, seconds, ..Case::default() });
                Open::Case(self.cases.len() - 1)
            }
            (_, Some(Open::Case(case) | Open::Other(Some(case)))) => {
                self.cases[case].take(element)?;
                Open::Other(Some(case))
            }
            _ => Open::Other(None),
        })
    }

    fn add_suite(&mut self, element: &BytesStart<'_>, parent: Option<usize>) -> Result<Open, String> {
        let [name, file, hostname] = attributes(element, ["name", "file", "hostname"])?;
        let name = if element.name().0 == "testsuites" { String::new() } else { name };
        self.suites.push(Suite { name, file, hostname, parent });
        Ok(Open::Suite(self.suites.len() - 1))
    }

    /// The suites around a case, nearest first.
    pub fn suites_of(&self, case: &Case) -> impl Iterator<Item = &Suite> + use<'_> {
        std::iter::successors(Some(&self.suites[case.suite]), |suite| Some(&self.suites[suite.parent?]))
    }
}

impl Case {
    fn take(&mut self, element: &BytesStart<'_>) -> Result<(), String> {
        match element.name().0 {
            "failure" | "error" => self.outcome = Outcome::Failed,
            "skipped" if self.outcome != Outcome::Failed => {
                let [kind, message] = attributes(element, ["type", "message"])?;
                self.outcome = if kind == "pytest.xfail" { Outcome::FailedAsExpected } else { Outcome::Skipped };
                // gotestsum's message is the whole output of the test.
                self.reason = Some(message).filter(|message| !message.is_empty() && !message.contains('\n'));
            }
            "property" => {
                let [name, value] = attributes(element, ["name", "value"])?;
                self.explicit_ids.extend(explicit_ids::numbers(&value).filter(|_| name == "tiden_id"));
            }
            _ => {}
        }
        Ok(())
    }
}

/// The values of these attributes, empty where one is missing.
fn attributes<const N: usize>(element: &BytesStart<'_>, names: [&str; N]) -> Result<[String; N], String> {
    let mut values = [const { String::new() }; N];
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute.map_err(with_cause)?;
        if let Some(at) = names.iter().position(|name| *name == attribute.key.0) {
            let value = attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0);
            values[at] = value.map_err(with_cause)?.into_owned();
        }
    }
    Ok(values)
}

/// The parser's own words are only "syntax error" or "ill-formed XML".
fn with_cause(error: impl std::error::Error) -> String {
    match error.source() {
        Some(cause) => format!("{error}: {cause}"),
        None => error.to_string(),
    }
}
