//! `results/NAME/run.json` and the two `index.json`: what was written, and from what.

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
pub(crate) const FIGURE_INDEX: &str = "figures/index.json";
/// A manifest's last key. Its value is the SHA-256 of the text before it.
const CHECKSUM: &str = ",\n  \"checksum\": ";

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

    /// Its table of this name.
    pub fn table(&self, name: &str) -> Option<&StoredTable> {
        let file = format!("results/{}/{name}.csv", self.experiment);
        self.contents.tables.iter().find(|table| table.file == file)
    }

    /// The stored runs in a folder, by name.
    pub fn stored(out: &Path) -> Result<BTreeMap<String, Self>> {
        #[derive(Deserialize)]
        struct Named {
            experiment: String,
            #[serde(rename = "program_version")]
            _version: String,
        }
        let mut runs = BTreeMap::new();
        for entry in std::fs::read_dir(out.join("results")).into_iter().flatten() {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let path = out.join(Self::path(&name));
            // Another program's `run.json` is the user's own, and so is a run's copy under another name.
            let named = files::read(&path).ok().and_then(|text| serde_json::from_str::<Named>(&text).ok());
            if named.is_some_and(|named| named.experiment == name) {
                runs.extend(read(&path)?.map(|run| (name, run)));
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
    let json = serde_json::to_string_pretty(manifest)?;
    let body = json.strip_suffix("\n}").context("a manifest has keys")?;
    Ok(format!("{body}{CHECKSUM}\"{}\"\n}}\n", files::sha256(body.as_bytes())).into_bytes())
}

/// Whether a manifest's text agrees with its checksum. Those of format version 1 have none.
pub(crate) fn is_unchanged(text: &str) -> bool {
    text.rsplit_once(CHECKSUM).is_none_or(|(body, rest)| rest.contains(&files::sha256(body.as_bytes())))
}
