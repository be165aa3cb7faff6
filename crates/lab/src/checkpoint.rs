//! The records of finished trials, kept so that a run can resume, or be split into shards.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use serde_json::Value;

/// The folder beside `results/` that holds checkpoints until a run succeeds.
pub(crate) const FOLDER: &str = ".rflab-checkpoints";

/// One experiment's finished trials. Each process appends to a file of its own, a trial to a line.
pub(crate) struct Checkpoint {
    folder: PathBuf,
    finished: HashMap<String, Value>,
    log: Mutex<File>,
}

impl Checkpoint {
    /// Opens the checkpoint of one key, which stands for the settings, the seed and the program.
    pub fn open(out: &Path, experiment: &str, key: &str) -> Result<Self> {
        let folder = out.join(FOLDER).join(experiment);
        let open = || -> std::io::Result<Self> {
            fs::create_dir_all(&folder)?;
            let mut finished = HashMap::new();
            for log in logs(&folder, key)? {
                // A line that an interruption cut short does not parse, and its trial runs again.
                let bytes = fs::read(log)?;
                let lines = bytes.split(|&byte| byte == b'\n');
                finished
                    .extend(lines.filter_map(|line| serde_json::from_slice::<(String, Value)>(line).ok()));
            }
            let (log, _) =
                tempfile::Builder::new().prefix(key).suffix(".jsonl").tempfile_in(&folder)?.keep()?;
            Ok(Self { folder: folder.clone(), finished, log: Mutex::new(log) })
        };
        open().with_context(|| format!("cannot write {}", folder.display()))
    }

    pub fn finished(&self, trial: &str) -> Option<&Value> {
        self.finished.get(trial)
    }

    pub fn save(&self, trial: &str, record: &Value) -> Result<()> {
        let line = serde_json::to_string(&(trial, record))? + "\n";
        let mut log = self.log.lock().expect("no writer panics");
        log.write_all(line.as_bytes()).with_context(|| format!("cannot write to {}", self.folder.display()))
    }

    /// Deletes an experiment's checkpoints, of any key. One that stays does no harm.
    pub fn clear(out: &Path, experiment: &str) {
        let folder = out.join(FOLDER).join(experiment);
        for log in logs(&folder, "").unwrap_or_default() {
            let _ = fs::remove_file(log);
        }
        let _ = fs::remove_dir(folder).and_then(|()| fs::remove_dir(out.join(FOLDER)));
    }
}

fn logs(folder: &Path, key: &str) -> std::io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    let is_log = |name: &str| name.starts_with(key) && name.ends_with(".jsonl");
    Ok(entries
        .iter()
        .filter(|entry| entry.file_name().to_str().is_some_and(is_log))
        .map(|entry| entry.path())
        .collect())
}
