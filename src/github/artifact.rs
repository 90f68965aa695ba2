//! The report that a run uploaded. Whoever opened the pull request may have written every byte of it.

use std::io::{Cursor, Read};

use anyhow::{Context as _, ensure};
use sha2::{Digest, Sha256};

use super::api::Api;
use super::client::Failure;

const ENTRY: &str = "report.json";
const DOWNLOAD_BYTES: usize = 8 << 20;
const ENTRIES: usize = 16;
/// The size of the report itself.
const REPORT_BYTES: u64 = 16 << 20;

pub enum Upload {
    /// There never was one, or it has expired.
    Missing,
    Unusable(anyhow::Error),
    Json(Vec<u8>),
}

/// The newest artifact of that name. One from an earlier attempt counts: its job may not have been re-run.
pub fn download(api: &Api, run: u64, name: &str) -> Result<Upload, Failure> {
    let artifacts = api.artifacts(run, name)?.into_iter().filter(|artifact| artifact.name == name);
    let Some(artifact) = artifacts.max_by_key(|artifact| artifact.id).filter(|artifact| !artifact.expired) else {
        return Ok(Upload::Missing);
    };
    match api.download(artifact.id, DOWNLOAD_BYTES) {
        Ok(bytes) => Ok(unpack(&bytes, artifact.digest.as_deref()).map_or_else(Upload::Unusable, Upload::Json)),
        Err(Failure::Gone { .. }) => Ok(Upload::Missing),
        Err(failure @ Failure::TooLarge { .. }) => Ok(Upload::Unusable(failure.into())),
        Err(failure) => Err(failure),
    }
}

/// Reads a report's bytes, up to the limit. The sizes that an archive declares are not believed.
pub fn read_capped(source: impl Read) -> anyhow::Result<Vec<u8>> {
    let mut json = vec![];
    source.take(REPORT_BYTES + 1).read_to_end(&mut json)?;
    ensure!(json.len() as u64 <= REPORT_BYTES, "it is larger than the limit of {} MiB", REPORT_BYTES >> 20);
    Ok(json)
}

fn unpack(download: &[u8], digest: Option<&str>) -> anyhow::Result<Vec<u8>> {
    if let Some(expected) = digest.and_then(|digest| digest.strip_prefix("sha256:")) {
        let actual: String = Sha256::digest(download).iter().map(|byte| format!("{byte:02x}")).collect();
        ensure!(actual.eq_ignore_ascii_case(expected), "its digest is not the one that GitHub lists");
    }
    // upload-artifact's `archive: false` stores the file as it is.
    if !download.starts_with(b"PK") {
        return read_capped(download);
    }
    let mut archive = zip::ZipArchive::new(Cursor::new(download))?;
    ensure!(archive.len() <= ENTRIES, "it has more than the limit of {ENTRIES} entries");
    read_capped(archive.by_name(ENTRY).with_context(|| format!("it has no readable {ENTRY}"))?)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_damaged_archive_gives_the_whole_report_or_an_error() {
        let report = br#"{ "schemaVersion": 1, "findings": [], "changes": [], "caveats": [] }"#;
        let mut writer = zip::ZipWriter::new(Cursor::new(vec![]));
        writer.start_file(ENTRY, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(report).unwrap();
        let archive = writer.finish().unwrap().into_inner();
        assert_eq!(unpack(&archive, None).unwrap(), report);

        // Without its first two bytes it would not be taken for an archive.
        for (position, byte) in (2..archive.len()).flat_map(|position| [0, 1, 0x7f, 0xff].map(|byte| (position, byte)))
        {
            let mut damaged = archive.clone();
            damaged[position] = byte;
            for bytes in [&damaged[..], &damaged[..position]] {
                assert!(unpack(bytes, None).ok().is_none_or(|json| json == report), "{byte} at {position}");
            }
        }
    }
}
