//! Files that are replaced whole or not at all, and streams that are only added to.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use tempfile::TempPath;

use crate::destination::Destination;
pub use crate::destination::{Identity, is_standard_stream};
use crate::{process, watch};

/// Writes a file under a temporary name beside it, and renames that. `-` names standard output.
/// That, a device or a pipe is written to as it stands.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = match Destination::of(path).with_context(|| cannot_write(path))? {
        Destination::Output => return process::print(bytes),
        Destination::Messages => watch::without_bar(|| io::stderr().write_all(bytes)),
        Destination::Stream => File::options().append(true).open(path).and_then(|mut to| to.write_all(bytes)),
        Destination::File(target) => watch::uninterrupted(|| Staged::new(target, bytes)?.commit()),
    };
    written.with_context(|| cannot_write(path))
}

/// Finds, before the work, what would keep [`replace`] from writing to this path.
pub fn check_destination(path: &Path) -> Result<()> {
    let check = || match Destination::of(path)? {
        Destination::File(target) => temporary_beside(&target).map(drop),
        _ => Ok(()),
    };
    check().with_context(|| cannot_write(path))
}

/// Replaces several files, in folders made as needed. None is renamed until all are written, so a
/// full disk changes nothing.
pub(crate) fn replace_all<'a>(files: impl Iterator<Item = (PathBuf, &'a [u8])>) -> Result<()> {
    let stage = |path: &Path, bytes| {
        path.parent().map(fs::create_dir_all).transpose()?;
        match Destination::of(path)? {
            Destination::File(target) => Staged::new(target, bytes),
            _ => Err(io::Error::other("it is an open stream")),
        }
    };
    let staged =
        files.map(|(path, bytes)| Ok((stage(&path, bytes).with_context(|| cannot_write(&path))?, path)));
    let staged: Vec<_> = staged.collect::<Result<_>>()?;
    staged.into_iter().try_for_each(|(file, path)| file.commit().with_context(|| cannot_write(&path)))
}

/// A new file whose name starts with `prefix`. Unlike most temporary files, others may read it.
pub(crate) fn new_file_in(folder: &Path, prefix: &str) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().prefix(prefix).make_in(folder, |name| File::create_new(name))
}

fn temporary_beside(target: &Path) -> io::Result<tempfile::NamedTempFile> {
    new_file_in(target.parent().unwrap_or(target), ".rflab-")
}

/// A file's new bytes under a temporary name, which is deleted if this is dropped.
struct Staged {
    temporary: TempPath,
    target: PathBuf,
}

impl Staged {
    fn new(target: PathBuf, bytes: &[u8]) -> io::Result<Self> {
        let mut temporary = temporary_beside(&target)?;
        let file = temporary.as_file_mut();
        if let Ok(existing) = fs::metadata(&target) {
            file.set_permissions(existing.permissions())?;
        }
        file.write_all(bytes)?;
        // Else a crash could leave the new name with no bytes behind it.
        file.sync_all()?;
        Ok(Self { temporary: temporary.into_temp_path(), target })
    }

    fn commit(self) -> io::Result<()> {
        Ok(self.temporary.persist(self.target)?)
    }
}

pub(crate) fn cannot_write(path: &Path) -> String {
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
