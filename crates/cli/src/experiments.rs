//! `list`, `reproduce` and `compare`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::builder::PossibleValuesParser;
use rflab_experiments::{OUTLINE, all};
use rflab_lab::process::{Status, print, say};
use rflab_lab::{Experiment, Options};

use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the experiments
    #[command(after_help = "Example:\n  rflab list")]
    List(Output),
    /// Run experiments, and write their tables, figures and verdicts
    #[command(after_help = "Example:\n  rflab reproduce rfm-theorem-5-2 --profile quick --out trial")]
    Reproduce {
        /// Names from `rflab list` [default: all of them]
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        #[command(flatten)]
        options: Options,
    },
    /// Print an experiment's built-in settings, to start a file for `reproduce --settings`
    #[command(after_help = "Example:\n  rflab settings rfm-theorem-5-2")]
    Settings {
        /// A name from `rflab list`
        name: String,
    },
    /// Compare two folders of results, each column to the accuracy that it states
    #[command(after_help = "Example:\n  rflab reproduce rfm-theorem-5-2 --profile quick --out first\n  \
                            rflab reproduce rfm-theorem-5-2 --profile quick --out second --threads 1\n  \
                            rflab compare first second")]
    Compare {
        /// A folder that `reproduce` wrote into
        #[arg(value_name = "DIR")]
        left: PathBuf,
        /// Another one
        #[arg(value_name = "DIR")]
        right: PathBuf,
        /// Compare these experiments alone
        #[arg(long, value_name = "NAME", num_args = 1..)]
        only: Vec<String>,
    },
}

impl Command {
    pub fn run(self) -> Result<Status> {
        match self {
            Self::List(output) => {
                let rows = all().into_iter().map(|each| [each.name.into(), each.paper(), each.title()]);
                output.write(&["name", "paper", "title"], rows)?;
            }
            Self::Reproduce { names, options } => {
                return rflab_lab::reproduce(&select(&names)?, &OUTLINE, &options);
            }
            Self::Settings { name } => print(select(&[name])?[0].settings.as_bytes())?,
            Self::Compare { left, right, only } => {
                let differences = rflab_lab::compare(&left, &right, &only)?;
                differences.iter().for_each(say);
                if !differences.is_empty() {
                    return Ok(Status::Differs);
                }
                say("the results agree, to the accuracy that each column states");
            }
        }
        Ok(Status::Done)
    }
}

/// Offers the experiments' names to a shell's completion.
pub fn with_names(commands: clap::Command) -> clap::Command {
    let names = PossibleValuesParser::new(all().iter().map(|each| each.name));
    [("reproduce", "names"), ("settings", "name"), ("compare", "only")].iter().fold(
        commands,
        |commands, &(command, id)| {
            commands.mut_subcommand(command, |command| {
                command.mut_arg(id, |option| option.value_parser(names.clone()))
            })
        },
    )
}

/// The named experiments, each once; all of them if there is no name.
fn select(names: &[String]) -> Result<Vec<&'static Experiment>> {
    let is_named = |experiment: &Experiment, name: &String| experiment.name.eq_ignore_ascii_case(name);
    let mut experiments = all();
    if let Some(unknown) = names.iter().find(|name| !experiments.iter().any(|each| is_named(each, name))) {
        bail!("there is no experiment `{unknown}`; `rflab list` gives their names");
    }
    experiments.retain(|each| names.is_empty() || names.iter().any(|name| is_named(each, name)));
    Ok(experiments)
}
