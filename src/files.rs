//! Reading that stops at a limit, and writing that never leaves half a file.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

const BUFFER_BYTES: usize = 256 << 10;

/// The content of a file or pipe, or `None` when it has more than `limit` bytes.
pub fn read_up_to(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let (file, mut bytes) = (File::open(path)?, vec![]);
    let size = file.metadata()?.len();
    if size > limit {
        return Ok(None);
    }
    bytes.try_reserve_exact(size as usize + 1)?;
    Ok((file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit).then_some(bytes))
}

/// Writes `path` whole or not at all.
pub fn replace(path: &Path, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let existing = path.metadata().ok();
    // A device or a pipe, such as /dev/stdout, cannot be replaced.
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return buffered(std::fs::OpenOptions::new().write(true).open(path)?, render);
    }
    let target = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    let folder = target.parent().unwrap_or(&target);
    let mut draft = tempfile::Builder::new().prefix(".testdelta").make_in(folder, |path| {
        crate::interrupt::watch(path);
        File::create_new(path)
    })?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    buffered(draft.as_file_mut(), render)?;
    draft.persist(&target)?;
    Ok(())
}

pub fn buffered(sink: impl Write, render: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, sink);
    render(&mut out)?;
    out.flush()
}
