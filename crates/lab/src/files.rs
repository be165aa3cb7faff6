//! Files that are replaced whole or not at all.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use tempfile::TempPath;

/// Writes a file under a temporary name beside it, and renames that.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    Staged::new(path, bytes)?.commit()
}

/// Replaces several files, in folders made as needed. None is renamed until all are written, so a
/// full disk changes nothing.
pub(crate) fn replace_all<'a>(files: impl Iterator<Item = (PathBuf, &'a [u8])>) -> Result<()> {
    let stage = |(path, bytes): (PathBuf, &[u8])| {
        path.parent().map(fs::create_dir_all).transpose().with_context(|| cannot_write(&path))?;
        Staged::new(&path, bytes)
    };
    crate::watch::uninterrupted(|| {
        files.map(stage).collect::<Result<Vec<_>>>()?.into_iter().try_for_each(Staged::commit)
    })
}

/// A file's new bytes under a temporary name, which is deleted if this is dropped.
struct Staged(Option<(TempPath, PathBuf)>);

impl Staged {
    fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        let write = || -> std::io::Result<Self> {
            let existing = fs::metadata(path).ok();
            // A device or a pipe, such as /dev/stdout, must be written to: a rename would remove it.
            if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
                return fs::write(path, bytes).map(|()| Self(None));
            }
            let target = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
            let mut temporary = tempfile::Builder::new()
                .prefix(".rflab-")
                .make_in(target.parent().unwrap_or(&target), |name| fs::File::create_new(name))?;
            if let Some(existing) = existing {
                temporary.as_file().set_permissions(existing.permissions())?;
            }
            temporary.as_file_mut().write_all(bytes)?;
            Ok(Self(Some((temporary.into_temp_path(), target))))
        };
        write().with_context(|| cannot_write(path))
    }

    fn commit(self) -> Result<()> {
        self.0.map_or(Ok(()), |(temporary, target)| {
            temporary.persist(&target).with_context(|| cannot_write(&target))
        })
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// The text of a file of at most 1 GiB, or of standard input for `-`.
pub fn read(path: &Path) -> Result<String> {
    Ok(rflab_text::Text::read(path, 1 << 30)?.whole()?)
}

/// The SHA-256 of some bytes, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A header and its rows as CSV.
pub fn csv_bytes<Row: IntoIterator<Item: AsRef<[u8]>>>(
    header: &[&str],
    rows: impl IntoIterator<Item = Row>,
) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header)?;
    for row in rows {
        writer.write_record(row)?;
    }
    Ok(writer.into_inner()?)
}

/// A double in the shortest form that reads back exactly.
pub fn shortest(value: f64) -> String {
    // `Debug` takes an exponent where that saves zeros, and adding zero turns −0 into 0.
    format!("{:?}", value + 0.0).trim_end_matches(".0").into()
}
