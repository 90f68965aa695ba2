//! Findings beside the lines of a pull request's diff.

use super::lines::LineMap;
use super::log::{self, Severity};
use crate::model::{Finding, Level, Report, Revision};
use crate::render::{escape, words};

/// GitHub shows no more of each severity from one step.
const SHOWN: usize = 10;
/// GitHub cuts a message at 4,096 characters.
const MESSAGE_CHARS: usize = 4_000;

pub struct Annotation {
    severity: Severity,
    rule: String,
    /// Only the head's files can be annotated.
    place: Option<(String, u32)>,
    message: String,
}

/// `base_to_head` places a removed test where it used to be.
pub fn of(report: &Report, mut base_to_head: LineMap) -> Vec<Annotation> {
    let severity_of = |finding: &Finding| match finding.level {
        _ if report.accepted_by.is_some() => Severity::Notice,
        Level::Note => Severity::Notice,
        Level::Warning => Severity::Warning,
        Level::Error => Severity::Error,
    };
    let shown = [Severity::Error, Severity::Warning, Severity::Notice]
        .into_iter()
        .flat_map(|severity| report.findings.iter().filter(move |it| severity_of(it) == severity).take(SHOWN));
    let annotation = |finding: &Finding| {
        let location = &finding.location;
        let (line, origin) = match location.revision {
            Revision::Head => (Some(location.line), String::new()),
            Revision::Base => (base_to_head.line(location), format!(" (was at {}:{})", location.file, location.line)),
        };
        Annotation {
            severity: severity_of(finding),
            rule: finding.rule.clone(),
            place: line.map(|line| (location.file.to_string(), line)),
            message: escape::cut(&escape::line(&(words::sentence(finding) + &origin)), MESSAGE_CHARS),
        }
    };
    shown.map(annotation).collect()
}

impl Annotation {
    pub fn emit(&self) {
        let place = self.place.iter().flat_map(|(file, line)| [("file", file.clone()), ("line", line.to_string())]);
        let properties: Vec<_> = place.chain([("title", format!("testdelta {}", self.rule))]).collect();
        log::annotate(self.severity, &properties, &self.message);
    }

    pub fn rehearse(&self) {
        let place = self.place.as_ref().map_or_else(|| "the run".to_owned(), |(file, line)| format!("{file}:{line}"));
        log::remark(&format!("Would annotate {} ({}): {}", escape::line(&place), self.rule, self.message));
    }
}
