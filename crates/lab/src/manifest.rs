//! `results/NAME/run.json` and `results/index.json`: what was written, and from what.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::lab::Sentences;
use crate::table::Column;
use crate::{Profile, files};

pub(crate) const FORMAT_VERSION: u64 = 2;
pub(crate) const INDEX: &str = "results/index.json";

/// Files by their path from the output folder, with `/` between its parts.
pub(crate) type Files = BTreeMap<String, Vec<u8>>;

/// A set of files that were written together. Alone, it is `index.json`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Contents {
    pub version: u64,
    pub tables: Vec<StoredTable>,
    pub sha256: BTreeMap<String, String>,
}

impl Contents {
    pub fn new(tables: Vec<StoredTable>, files: &Files) -> Self {
        let sha256 = files.iter().map(|(path, bytes)| (path.clone(), files::sha256(bytes))).collect();
        Self { version: FORMAT_VERSION, tables, sha256 }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredTable {
    pub file: String,
    pub meaning: String,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredFigure {
    pub file: String,
    pub caption: String,
}

/// `run.json`. It holds all that the report says of an experiment, so any binary can rebuild that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    pub experiment: String,
    pub title: String,
    pub description: String,
    pub module: String,
    pub program_version: String,
    pub profile: Profile,
    pub seed: u64,
    pub settings: serde_json::Value,
    #[serde(flatten)]
    pub sentences: Sentences,
    pub figures: Vec<StoredFigure>,
    #[serde(flatten)]
    pub contents: Contents,
}

impl Run {
    pub fn path(experiment: &str) -> String {
        format!("results/{experiment}/run.json")
    }

    /// The stored runs in a folder, by name. Folders without a `run.json` are the user's own.
    pub fn stored(out: &Path) -> Result<BTreeMap<String, Self>> {
        let mut runs = BTreeMap::new();
        for entry in std::fs::read_dir(out.join("results")).into_iter().flatten() {
            let name = entry?.file_name().to_string_lossy().into_owned();
            // A copy of a run's folder under another name is the user's own too.
            if let Some(run) =
                read::<Self>(&out.join(Self::path(&name)))?.filter(|run| run.experiment == name)
            {
                runs.insert(name, run);
            }
        }
        Ok(runs)
    }
}

/// Reads a manifest, if there is one.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    if !path.is_file() {
        return Ok(None);
    }
    let foreign =
        || format!("{} is not a file that rflab wrote; move it, or use another folder", path.display());
    let json: serde_json::Value = serde_json::from_str(&files::read(path)?).with_context(foreign)?;
    let version = json["version"].as_u64().with_context(foreign)?;
    ensure!(
        version <= FORMAT_VERSION,
        "{} has format version {version}, which needs a newer rflab",
        path.display()
    );
    serde_json::from_value(json).with_context(foreign)
}

pub(crate) fn json_bytes(manifest: &impl Serialize) -> Result<Vec<u8>> {
    Ok((serde_json::to_string_pretty(manifest)? + "\n").into_bytes())
}
