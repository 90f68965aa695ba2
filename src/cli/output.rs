//! Where results and errors go.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::anyhow;

const BUFFER_BYTES: usize = 256 << 10;

/// Writes to `file`, whole or not at all, or else to standard output, where a closed pipe is no error.
pub fn write(file: Option<&Path>, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    match file {
        Some(path) => write_file(path, render).map_err(|error| {
            anyhow!("could not write {}: {error}. Choose a file in a folder that exists and has room", path.display())
        }),
        None => match buffered(io::stdout().lock(), render) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(anyhow!("could not write to standard output: {error}"))
            }
            _ => Ok(()),
        },
    }
}

/// Whether text for `file`, or else standard output, should carry colour.
pub fn wants_colour(file: Option<&Path>) -> bool {
    file.is_none() && anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
}

pub fn error(error: &anyhow::Error) {
    // Standard error may be closed too, and there is nowhere left to say so.
    let _ = writeln!(io::stderr(), "testdelta: {error}");
}

fn write_file(path: &Path, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = path.metadata().ok();
    // A device or a pipe, such as /dev/stdout, cannot be replaced.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return buffered(std::fs::OpenOptions::new().write(true).open(path)?, render);
    }
    let target = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = target.parent().unwrap_or(&target);
    let mut draft =
        tempfile::Builder::new().prefix(".testdelta").make_in(folder, |path| std::fs::File::create_new(path))?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    buffered(draft.as_file_mut(), render)?;
    draft.persist(&target)?;
    Ok(())
}

fn buffered(sink: impl Write, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, sink);
    render(&mut out)?;
    out.flush()
}
