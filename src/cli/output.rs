//! Where results and errors go.

use std::io::{self, Write};
use std::path::Path;

use anyhow::anyhow;

use crate::files;
use crate::render::{self, escape};

/// Writes to `file`, whole or not at all, or else to standard output, where a closed pipe is no error.
pub fn write(file: Option<&Path>, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    match file {
        Some(path) => files::replace(path, render).map_err(|error| {
            anyhow!("could not write {}: {error}. Choose a file in a folder that exists and has room", path.display())
        }),
        None => match files::buffered(io::stdout().lock(), render) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(anyhow!("could not write to standard output: {error}"))
            }
            _ => Ok(()),
        },
    }
}

/// Text for people, with its long lines broken when it goes to a terminal.
pub fn fitted(file: Option<&Path>, text: String) -> Vec<u8> {
    match terminal_size::terminal_size_of(io::stdout()).filter(|_| file.is_none()) {
        Some((width, _)) => render::wrapped(&text, width.0.into()).into_bytes(),
        None => text.into_bytes(),
    }
}

/// Whether text for `file`, or else standard output, should carry colour.
pub fn wants_colour(file: Option<&Path>) -> bool {
    file.is_none() && anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

pub fn warning(message: &str) {
    let _ = writeln!(io::stderr(), "testdelta: warning: {message}");
}

pub fn error(error: &anyhow::Error) {
    // A message may quote a title or a path of the project.
    let lines: Vec<_> = error.to_string().lines().map(escape::line).collect();
    // Standard error may be closed too, and there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "testdelta: {}", lines.join("\n"));
}
