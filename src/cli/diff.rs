use std::path::PathBuf;
use std::process::ExitCode;

use super::output;
use crate::{Inventory, diff_inventories, format_diff_markdown};

/// Compare two saved inventories, from testdelta or test-inventory
#[derive(clap::Args)]
#[command(after_help = "Example:
  testdelta scan --rev main --output base.json
  testdelta scan --output head.json
  testdelta diff base.json head.json --format markdown")]
pub struct Args {
    /// The inventory before the change
    #[arg(value_name = "BASE.json")]
    base: PathBuf,
    /// The inventory after it
    #[arg(value_name = "HEAD.json")]
    head: PathBuf,
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
    /// Indent JSON
    #[arg(long)]
    pretty: bool,
    /// Write to a file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
    Markdown,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        crate::workers::on_workers(|| self.diff())
    }

    fn diff(self) -> anyhow::Result<ExitCode> {
        let (base, head) = rayon::join(|| Inventory::read(&self.base), || Inventory::read(&self.head));
        let (base, head) = (base?, head?);
        let diff = diff_inventories(&base, &head)?;
        output::write(self.output.as_deref(), |out| match self.format {
            Format::Json => diff.write_json(out, self.pretty),
            Format::Markdown => out.write_all(format_diff_markdown(&diff).as_bytes()),
        })?;
        // The process ends here, which frees them at once.
        std::mem::forget(diff);
        std::mem::forget((base, head));
        Ok(ExitCode::SUCCESS)
    }
}
