//! What an experiment is, and what it returns.

use anyhow::Result;
use rflab_figures::Figure;
use serde::de::DeserializeOwned;

use crate::{Claim, Lab, Table};

/// Declares the calling module as an experiment: `experiment!("rfm-theorem-5-1", "theorem_5_1")`.
///
/// The second argument is the stem of the module's file, and of its settings file beside it. The
/// module has `fn run(settings: &Settings, lab: &Lab) -> Result<Findings>`. Its doc comment goes into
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
    fn run(&self, settings: &toml::Table, lab: &Lab) -> Result<Findings>;
}

/// An experiment's function.
pub struct Steps<Settings>(pub fn(&Settings, &Lab) -> Result<Findings>);

impl<Settings: DeserializeOwned> Run for Steps<Settings> {
    fn check(&self, settings: &toml::Table) -> Result<(), toml::de::Error> {
        settings.clone().try_into::<Settings>().map(drop)
    }

    fn run(&self, settings: &toml::Table, lab: &Lab) -> Result<Findings> {
        self.0(&settings.clone().try_into()?, lab)
    }
}

/// The tables, figures and claims of one run.
#[derive(Default)]
pub struct Findings {
    pub(crate) tables: Vec<Table>,
    pub(crate) figures: Vec<CaptionedFigure>,
    pub(crate) claims: Vec<Claim>,
    pub(crate) remarks: Vec<String>,
    pub(crate) headlines: Vec<String>,
}

pub(crate) struct CaptionedFigure {
    pub suffix: String,
    pub caption: String,
    pub figure: Figure,
}

impl Findings {
    /// No findings yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `results/NAME/TABLE.csv`.
    pub fn table(mut self, table: impl Into<Table>) -> Self {
        self.tables.push(table.into());
        self
    }

    /// Adds `figures/NAME.svg`.
    pub fn figure(self, caption: impl Into<String>, figure: Figure) -> Self {
        self.further_figure("", caption, figure)
    }

    /// Adds `figures/NAME-SUFFIX.svg`.
    pub fn further_figure(mut self, suffix: &str, caption: impl Into<String>, figure: Figure) -> Self {
        let suffix = if suffix.is_empty() { String::new() } else { format!("-{suffix}") };
        self.figures.push(CaptionedFigure { suffix, caption: caption.into(), figure });
        self
    }

    /// Adds a claim.
    pub fn claim(self, claim: Claim) -> Self {
        self.claims([claim])
    }

    /// Adds several claims.
    pub fn claims(mut self, claims: impl IntoIterator<Item = Claim>) -> Self {
        self.claims.extend(claims);
        self
    }

    /// Adds a sentence to this experiment's part of the report: a measured constant, or how loose a bound is.
    pub fn remark(mut self, sentence: impl Into<String>) -> Self {
        self.remarks.push(sentence.into());
        self
    }

    /// Adds a sentence to the opening of the report. Only the few chief results have one.
    pub fn headline(mut self, sentence: impl Into<String>) -> Self {
        self.headlines.push(sentence.into());
        self
    }
}
