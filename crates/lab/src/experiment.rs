//! What an experiment is.

use anyhow::Result;
use serde::de::DeserializeOwned;

use crate::Lab;

/// Declares the calling module as an experiment: `experiment!("rfm-theorem-5-1", "theorem_5_1")`.
///
/// The second argument is the stem of the module's file, and of its settings file beside it. The
/// module has `fn run(settings: &Settings, lab: &mut Lab) -> Result<()>`. Its doc comment goes into
/// the report: the first paragraph is the title, and the rest gives the statement and the set-up.
#[macro_export]
macro_rules! experiment {
    ($name:literal, $stem:literal) => {
        /// This experiment.
        pub static EXPERIMENT: $crate::Experiment = $crate::Experiment {
            name: $name,
            module: module_path!(),
            source: include_str!(concat!($stem, ".rs")),
            settings: include_str!(concat!($stem, ".toml")),
            steps: &$crate::Steps(run),
        };
    };
}

/// An experiment, as [`experiment!`] declares it.
pub struct Experiment {
    /// The name of its binary and of its folder of results. It starts with the paper's short name.
    pub name: &'static str,
    /// The path of its module.
    pub module: &'static str,
    /// The text of its module.
    pub source: &'static str,
    /// The text of its settings file.
    pub settings: &'static str,
    /// Its `run` function.
    pub steps: &'static dyn Run,
}

impl Experiment {
    /// The paper's short name.
    pub fn paper(&self) -> String {
        self.name.split('-').next().unwrap_or_default().to_uppercase()
    }

    /// The first paragraph of the doc comment, on one line.
    pub fn title(&self) -> String {
        self.doc_lines()
            .take_while(|line| !line.is_empty())
            .collect::<Vec<_>>()
            .join(" ")
            .trim_end_matches('.')
            .into()
    }

    /// The rest of the doc comment.
    pub(crate) fn description(&self) -> String {
        self.doc_lines().skip_while(|line| !line.is_empty()).skip(1).collect::<Vec<_>>().join("\n")
    }

    fn doc_lines(&self) -> impl Iterator<Item = &str> {
        self.source
            .lines()
            .map_while(|line| line.strip_prefix("//!"))
            .map(|line| line.strip_prefix(' ').unwrap_or(line))
    }
}

/// An experiment's function, with the type of its settings hidden.
pub trait Run: Sync {
    fn check(&self, settings: &toml::Table) -> Result<(), toml::de::Error>;
    fn run(&self, settings: &toml::Table, lab: &mut Lab) -> Result<()>;
}

/// An experiment's function.
pub struct Steps<Settings>(pub fn(&Settings, &mut Lab) -> Result<()>);

impl<Settings: DeserializeOwned> Run for Steps<Settings> {
    fn check(&self, settings: &toml::Table) -> Result<(), toml::de::Error> {
        settings.clone().try_into::<Settings>().map(drop)
    }

    fn run(&self, settings: &toml::Table, lab: &mut Lab) -> Result<()> {
        self.0(&settings.clone().try_into()?, lab)
    }
}
