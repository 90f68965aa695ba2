use std::process::ExitCode;

use super::output;
use crate::rules::{self, RULES};

/// Say what a rule reports and what to do about it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  testdelta explain turned-off")]
pub struct Args {
    /// The rule. Without one, lists them all
    rule: Option<String>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let text = match self.rule {
            Some(id) => rules::named(&id).map_err(anyhow::Error::msg)?.page.to_owned(),
            None => {
                RULES.iter().map(|rule| format!("{:21}{:9}{}\n", rule.id, rule.level.word(), rule.summary)).collect()
            }
        };
        output::write(None, |out| out.write_all(&output::fitted(None, text)))?;
        Ok(ExitCode::SUCCESS)
    }
}
