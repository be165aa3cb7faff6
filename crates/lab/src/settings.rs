//! An experiment's settings: its embedded file, then the user's.
//!
//! In both files, keys at the top serve every profile, and `[quick]`, `[standard]` and `[full]`
//! replace them. The user's file may also have a table for each experiment, of the same form.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use toml::de::{DeTable, DeValue};
use toml::{Table, Value};

use crate::Experiment;

/// A user's count may be this many times the largest that the embedded profiles give it.
const GROWTH_LIMIT: i64 = 20;
const BYTE_LIMIT: u64 = 1 << 20;

/// How large a run is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// Seconds, for tests; it makes few claims
    Quick,
    /// Minutes: the committed results
    Standard,
    /// Larger sizes and more seeds, for a night or a cluster
    Full,
}

impl Profile {
    const ALL: [Self; 3] = [Self::Quick, Self::Standard, Self::Full];

    /// The word for it.
    pub fn name(self) -> &'static str {
        ["quick", "standard", "full"][self as usize]
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|profile| profile.name() == name)
    }
}

impl Experiment {
    /// The embedded settings of a profile, checked against the experiment's own type.
    pub fn default_settings(&self, profile: Profile) -> Result<Table> {
        let mut settings: Table = self.settings.parse()?;
        let mut sections = Profile::ALL.map(|each| settings.remove(each.name()));
        let Some(Value::Table(section)) = sections[profile as usize].take() else {
            bail!("{} has no [{}] settings", self.name, profile.name());
        };
        settings.extend(section);
        self.steps
            .check(&settings)
            .with_context(|| format!("the {} settings of {}", profile.name(), self.name))?;
        Ok(settings)
    }
}

/// One `key = value` of the user's file, with the tables that it stands in.
struct Override {
    experiment: Option<String>,
    profile: Option<Profile>,
    key: String,
    value: Value,
    line: usize,
}

/// The user's settings file.
#[derive(Default)]
pub(crate) struct Overrides {
    path: PathBuf,
    entries: Vec<Override>,
}

impl Overrides {
    pub fn read(path: &Path, experiments: &[&str]) -> Result<Self> {
        let text = rflab_text::Text::read(path, BYTE_LIMIT)?.whole()?;
        let values: Table = text.parse().with_context(|| path.display().to_string())?;
        let mut overrides = Self { path: path.into(), entries: Vec::new() };
        overrides.gather(&text, DeTable::parse(&text)?.get_ref(), &values, experiments, (None, None))?;
        // The more particular entry comes later, and so wins.
        overrides.entries.sort_by_key(|entry| (entry.experiment.is_some(), entry.profile.is_some()));
        Ok(overrides)
    }

    fn gather(
        &mut self,
        text: &str,
        spans: &DeTable,
        values: &Table,
        experiments: &[&str],
        (experiment, profile): (Option<&str>, Option<Profile>),
    ) -> Result<()> {
        for (written, spanned) in spans {
            let line = 1 + text[..written.span().start].matches('\n').count();
            let (key, value) = (written.get_ref().to_lowercase(), &values[written.get_ref().as_ref()]);
            match (spanned.get_ref(), value) {
                (DeValue::Table(spans), Value::Table(values)) if Profile::named(&key).is_some() => {
                    self.gather(text, spans, values, experiments, (experiment, Profile::named(&key)))?;
                }
                (DeValue::Table(spans), Value::Table(values)) if experiments.contains(&key.as_str()) => {
                    self.gather(text, spans, values, experiments, (Some(&key), profile))?;
                }
                _ if key == "version" => {
                    ensure!(value.as_integer() == Some(1), "{}: only version 1 is known", self.place(line));
                }
                _ => {
                    let (experiment, value) = (experiment.map(String::from), value.clone());
                    self.entries.push(Override { experiment, profile, key, value, line });
                }
            }
        }
        Ok(())
    }

    fn place(&self, line: usize) -> String {
        format!("{}, line {line}", self.path.display())
    }

    /// The settings of each experiment. A key that none of them has is an error.
    pub fn apply(&self, experiments: &[&Experiment], profile: Profile) -> Result<Vec<Table>> {
        let mut all =
            experiments.iter().map(|each| each.default_settings(profile)).collect::<Result<Vec<_>>>()?;
        for Override { experiment: only, profile: section, key, value, line } in &self.entries {
            let mut addressed: Vec<_> = (experiments.iter().zip(&mut all))
                .filter(|(experiment, _)| only.as_ref().is_none_or(|name| name == experiment.name))
                .collect();
            if let Some((experiment, settings)) = addressed.first()
                && addressed.iter().all(|(_, settings)| !settings.contains_key(key))
            {
                let known = settings.keys().cloned().collect::<Vec<_>>().join(", ");
                bail!("{}: unknown setting `{key}`; {} has {known}", self.place(*line), experiment.name);
            }
            addressed.retain(|(_, settings)| {
                settings.contains_key(key) && section.is_none_or(|only| only == profile)
            });
            for (experiment, settings) in addressed {
                replace(experiment, settings, key, value)
                    .with_context(|| format!("{}: `{key}` of {}", self.place(*line), experiment.name))?;
            }
        }
        Ok(all)
    }
}

fn replace(experiment: &Experiment, settings: &mut Table, key: &str, value: &Value) -> Result<()> {
    match (settings.get_mut(key), value) {
        (Some(Value::Table(old)), Value::Table(new)) => old.extend(new.clone()),
        _ => drop(settings.insert(key.into(), value.clone())),
    }
    experiment.steps.check(settings).map_err(|error| anyhow!("{}", error.message()))?;
    let defaults =
        Profile::ALL.iter().map(|&each| experiment.default_settings(each)).collect::<Result<Vec<_>>>()?;
    check_range(value, &defaults.iter().filter_map(|settings| settings.get(key)).collect::<Vec<_>>())
}

/// Holds a value to what its embedded `models` show: a list has items, and a count has bounds.
fn check_range(value: &Value, models: &[&Value]) -> Result<()> {
    match value {
        Value::Float(number) => ensure!(number.is_finite(), "{number} is not a finite number"),
        Value::Integer(count) => {
            let counts: Option<Vec<i64>> = models.iter().map(|model| model.as_integer()).collect();
            let counts = counts.unwrap_or_default();
            if let (Some(&least), Some(&most)) = (counts.iter().min(), counts.iter().max()) {
                let limit = most.max(5).saturating_mul(GROWTH_LIMIT);
                ensure!(least < 1 || *count >= 1, "it must be at least 1, and is {count}");
                ensure!(*count <= limit, "{count} is past the limit of {limit}");
            }
        }
        Value::Array(items) => {
            let lists: Vec<_> = models.iter().filter_map(|model| model.as_array()).collect();
            ensure!(!items.is_empty() || lists.iter().any(|list| list.is_empty()), "a list is empty");
            let models: Vec<_> = lists.into_iter().flatten().collect();
            items.iter().try_for_each(|item| check_range(item, &models))?;
        }
        Value::Table(fields) => {
            for (key, field) in fields {
                let models: Vec<_> = models.iter().filter_map(|model| model.get(key)).collect();
                check_range(field, &models).with_context(|| format!("`{key}`"))?;
            }
        }
        _ => {}
    }
    Ok(())
}
