//! The policy file, `.testdelta/config.toml`.

mod file;

use regex::Regex;

use crate::error::{Error, Result};
use crate::model::{Discovery, Level, POLICY_PATH, PolicyEdit};
use crate::paths;
use crate::rules::Rule;
use crate::snapshot::Snapshot;
pub use file::{Fault, PolicyFile};

#[derive(Default)]
pub struct Policy {
    file: PolicyFile,
}

/// The policy that decides a comparison, and what the change did to it.
pub struct InForce {
    pub policy: Policy,
    pub edit: Option<PolicyEdit>,
    /// Why the base's file was passed over for the defaults.
    pub repaired: Option<Fault>,
}

impl Policy {
    /// The policy of one snapshot: the defaults when it has no file.
    pub fn of(snapshot: &Snapshot) -> Result<Self> {
        Self::read(snapshot).map_err(|fault| Error::Invalid(fault.to_string()))
    }

    /// The base's policy. A broken one stops every change but the one that repairs it.
    pub fn between(base: &Snapshot, head: &Snapshot) -> Result<InForce> {
        let edit = match (base.file(POLICY_PATH), head.file(POLICY_PATH)) {
            (None, None) => None,
            (None, Some(_)) => Some(PolicyEdit::Added),
            (Some(_), None) => Some(PolicyEdit::Deleted),
            // The text, since a checkout may have other line ends than the commit.
            (Some(old), Some(new)) => {
                (old.id != new.id && base.text(old) != head.text(new)).then_some(PolicyEdit::Edited)
            }
        };
        match (Self::read(base), Self::read(head)) {
            (Ok(policy), Ok(_)) => Ok(InForce { policy, edit, repaired: None }),
            (Ok(policy), Err(Fault { line, why })) => {
                Ok(InForce { policy, edit: Some(PolicyEdit::Broken { line, why }), repaired: None })
            }
            (Err(fault), Ok(_)) => Ok(InForce { policy: Self::default(), edit, repaired: Some(fault) }),
            (Err(_), Err(fault)) => {
                Err(Error::Invalid(format!("{fault} (a change that repairs the file is not blocked)")))
            }
        }
    }

    fn read(snapshot: &Snapshot) -> Result<Self, Fault> {
        let Some(file) = snapshot.file(POLICY_PATH) else { return Ok(Self::default()) };
        let text = snapshot.text(file).map_err(|why| Fault { line: 1, why })?;
        Ok(Self { file: PolicyFile::parse(&text)? })
    }

    pub fn discovery(&self) -> Discovery {
        let file = &self.file;
        Discovery {
            include: file.include.clone(),
            ignore: file.ignore.clone(),
            test_functions: file.test_functions.clone(),
            suite_functions: file.suite_functions.clone(),
            assertion_functions: file.assertion_functions.clone(),
        }
    }

    /// `None` where the rule is off. The last override that covers `path` and names the rule wins.
    pub fn level(&self, rule: &Rule, path: &str) -> Option<Level> {
        let overridden = self.file.overrides.iter().rev().find_map(|layer| {
            layer.rules.get(rule.id).filter(|_| layer.paths.iter().any(|glob| paths::glob_covers(glob, path)))
        });
        overridden.or_else(|| self.file.rules.get(rule.id)).unwrap_or(Some(rule.level))
    }

    pub fn accepted_skip_reason(&self) -> Option<&Regex> {
        self.file.accepted_skip_reason.as_ref()
    }
}
