//! The file on which runs into one folder take turns.
//!
//! It lists files just before they are written, so that an interrupted run still knows them as its own.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::checkpoint::{FOLDER, create_in};
use crate::files::{self, Identity};

/// One run's turn in a folder, which lasts until this is dropped.
pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    lines: String,
}

impl Journal {
    /// Waits for the turn.
    pub fn open(out: &Path) -> Result<Self> {
        let folder = out.join(FOLDER);
        let path = folder.join("written.txt");
        let open = || -> io::Result<Self> {
            loop {
                let mut file =
                    create_in(&folder, || File::options().read(true).append(true).create(true).open(&path))?;
                // Some cluster file systems have no locks.
                let _ = file.lock();
                // The run before may have deleted the file while this one waited.
                let own = Identity::of_file(&file.metadata()?);
                if fs::metadata(&path).is_ok_and(|named| Identity::of_file(&named) == own) {
                    let mut lines = String::new();
                    file.read_to_string(&mut lines)?;
                    return Ok(Self { path: path.clone(), file, lines });
                }
            }
        };
        open().with_context(|| files::cannot_write(&folder))
    }

    /// The path and the hash of each file that an interrupted run was writing.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.lines.lines().filter_map(|line| line.split_once(' ')).map(|(hash, path)| (path, hash))
    }

    /// Lists files, and calls `write`. They stay listed only if it fails.
    pub fn record<'a>(
        mut self,
        listed: impl Iterator<Item = (&'a str, &'a [u8])>,
        write: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let lines: String =
            listed.map(|(path, bytes)| format!("{} {path}\n", files::sha256(bytes))).collect();
        self.lines += &lines;
        self.file.write_all(lines.as_bytes()).with_context(|| files::cannot_write(&self.path))?;
        write()?;
        self.lines.clear();
        Ok(())
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        if self.lines.is_empty() {
            let _ = fs::remove_file(&self.path).map(|()| self.path.parent().map(fs::remove_dir));
        }
    }
}
