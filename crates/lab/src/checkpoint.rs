//! The records of finished trials, kept so that a run can resume, or be split into shards.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::files;

/// The folder beside `results/` that holds checkpoints until a run succeeds.
pub(crate) const FOLDER: &str = ".rflab-checkpoints";
/// A run that ends deletes the folders that it finds empty, so another may have to make one again.
const ATTEMPTS: usize = 100;

/// The finished trials of one experiment under one key, which stands for the settings, the seed and
/// the program. Each process appends to a file of its own: on each line a hash, and a trial's record.
pub(crate) struct Checkpoint {
    folder: PathBuf,
    key: String,
    finished: HashMap<String, Value>,
    log: Mutex<Option<File>>,
}

impl Checkpoint {
    pub fn open(out: &Path, experiment: &str, key: &str) -> Result<Self> {
        let (folder, mut finished) = (out.join(FOLDER).join(experiment), HashMap::new());
        for log in logs(&folder, key) {
            let bytes = match fs::read(&log) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                bytes => bytes.with_context(|| format!("cannot read {}", log.display()))?,
            };
            // The trial of a line that was cut short or changed runs again.
            let record = |line: &str| {
                let (_, json) = line.split_once(' ').filter(|&(own, json)| own == hash(key, json))?;
                serde_json::from_str::<(String, Value)>(json).ok()
            };
            finished.extend(String::from_utf8_lossy(&bytes).lines().filter_map(record));
        }
        Ok(Self { folder, key: key.into(), finished, log: Mutex::new(None) })
    }

    pub fn finished(&self, trial: &str) -> Option<&Value> {
        self.finished.get(trial)
    }

    pub fn save(&self, trial: &str, record: &Value) -> Result<()> {
        let json = serde_json::to_string(&(trial, record))?;
        let line = format!("{} {json}\n", hash(&self.key, &json));
        let mut log = self.log.lock().expect("no writer panics");
        let create = || Ok(files::new_file_in(&self.folder, &format!("{}.", self.key))?.keep()?.0);
        let mut write = || {
            let file = log.take().map_or_else(|| create_in(&self.folder, create), Ok)?;
            log.insert(file).write_all(line.as_bytes())
        };
        write().with_context(|| files::cannot_write(&self.folder))
    }

    /// Deletes the checkpoints of one key. One that stays does no harm.
    pub fn clear(out: &Path, experiment: &str, key: &str) {
        let folder = out.join(FOLDER).join(experiment);
        for log in logs(&folder, key) {
            let _ = fs::remove_file(log);
        }
        let _ = fs::remove_dir(folder).and_then(|()| fs::remove_dir(out.join(FOLDER)));
    }
}

/// Makes a folder, and calls `create`, which makes a file in it.
pub(crate) fn create_in(folder: &Path, create: impl Fn() -> io::Result<File>) -> io::Result<File> {
    let attempt = || fs::create_dir_all(folder).and_then(|()| create());
    let has_vanished =
        |error: &io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::AlreadyExists);
    (1..ATTEMPTS)
        .map(|_| attempt())
        .find(|file| !file.as_ref().is_err_and(has_vanished))
        .unwrap_or_else(attempt)
}

fn hash(key: &str, json: &str) -> String {
    files::sha256(format!("{key}{json}").as_bytes())[..16].into()
}

fn logs(folder: &Path, key: &str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(move |entry| entry.file_name().to_string_lossy().starts_with(key))
        .map(|entry| entry.path())
}
