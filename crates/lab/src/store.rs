//! Writes one run into `results/` and `figures/`, and rebuilds the files that join all runs.
//!
//! A file is replaced, deleted or believed only if a manifest shows, by its hash, that rflab wrote it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use crate::journal::Journal;
use crate::manifest::{self, Contents, FIGURE_INDEX, Files, INDEX, Run, StoredTable};
use crate::report::{self, Outline};
use crate::{Profile, Sheet, files};

/// An output folder as it stands. Other runs wait while this lives.
pub(crate) struct Store<'a> {
    out: &'a Path,
    outline: &'a Outline,
    journal: Journal,
    runs: BTreeMap<String, Run>,
    index: Contents,
    figures: Contents,
}

impl<'a> Store<'a> {
    pub fn open(out: &'a Path, outline: &'a Outline) -> Result<Self> {
        let journal = Journal::open(out)?;
        let runs = Run::stored(out)?;
        for name in outline.experiments() {
            let path = out.join(Run::path(name));
            ensure!(runs.contains_key(name) || !path.exists(), not_ours(&path));
        }
        let manifests =
            runs.keys().map(|name| Run::path(name)).chain([INDEX, FIGURE_INDEX].map(String::from));
        for path in manifests.map(|path| out.join(path)).filter(|path| path.is_file()) {
            ensure!(manifest::is_unchanged(&files::read(&path)?), not_ours(&path));
        }
        let index = |path| manifest::read(&out.join(path)).map(Option::unwrap_or_default);
        Ok(Self { out, outline, journal, runs, index: index(INDEX)?, figures: index(FIGURE_INDEX)? })
    }

    /// The profile of an experiment's stored results.
    pub fn profile(&self, experiment: &str) -> Option<Profile> {
        self.runs.get(experiment).map(|run| run.profile)
    }

    /// Whether an experiment's figures stand here as PNG too.
    pub fn has_png(&self, experiment: &str) -> bool {
        let mut own = self.listed().map(|(path, _)| path).filter(|path| self.is_figure_of(experiment, path));
        own.any(|path| path.ends_with(".png") && self.out.join(path).exists())
    }

    /// Finds, before the work, what would keep these experiments from being stored.
    pub fn check(&self, experiments: &[&str], png: bool) -> Result<()> {
        let pages = ["README.md", "claims.csv", "statements.csv"].map(|name| format!("results/{name}"));
        let mut replaced: Vec<String> = self.index.sha256.keys().cloned().chain(pages).collect();
        for &name in experiments {
            let is_drawn = |path: &String| {
                self.is_figure_of(name, path) && (path.ends_with(".svg") || png && path.ends_with(".png"))
            };
            match self.runs.get(name) {
                Some(run) => {
                    replaced.extend(run.contents.sha256.keys().cloned());
                    replaced.extend(
                        run.figures.iter().map(|figure| figure.file.replace(".svg", ".png")).filter(is_drawn),
                    );
                }
                // Its files' names are not known before it runs, so any that could be one is in the way.
                None => {
                    let is_written = |path: &String| path.ends_with(".csv") || path.ends_with("/README.md");
                    replaced.extend(self.paths_in(&format!("results/{name}")).filter(is_written));
                    replaced.extend(self.paths_in("figures").filter(is_drawn));
                }
            }
        }
        for path in replaced {
            if self.existing(&path)?.is_some() {
                files::check_destination(&self.out.join(path))?;
            }
        }
        let kept = self.outline.in_order(&self.runs).into_iter();
        let kept = kept.filter(|run| !experiments.contains(&run.experiment.as_str()));
        let joined = || self.outline.tables.iter().map(|&(name, _)| name).chain(["claims"]);
        let mut parts = kept.flat_map(|run| joined().filter_map(|name| run.table(name)));
        parts.try_for_each(|part| self.stored(&part.file).map(drop))
    }

    /// Stores a run with its `files`, and keeps the other experiments' results.
    pub fn publish(self, run: Run, mut files: Files) -> Result<()> {
        let mut runs = self.runs.clone();
        let (name, run_bytes) = (run.experiment.clone(), manifest::json_bytes(&run)?);
        let old_run = runs.insert(name.clone(), run).map(|run| run.contents).unwrap_or_default();
        let (index, joined) = self.join(self.outline.in_order(&runs), &files)?;
        files.extend(joined);

        let mut changed = Vec::new();
        for (path, bytes) in &files {
            if fs::read(self.out.join(path)).ok().as_ref() != Some(bytes) {
                self.existing(path)?;
                changed.push((path.as_str(), &bytes[..]));
            }
        }
        let own_figures = self.listed().map(|(path, _)| path).filter(|path| self.is_figure_of(&name, path));
        let earlier = old_run.sha256.keys().chain(self.index.sha256.keys()).map(String::as_str);
        let is_inside =
            |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let outdated: BTreeSet<String> = (earlier.chain(own_figures))
            .filter(|&path| {
                !files.contains_key(path) && is_inside(path) && matches!(self.existing(path), Ok(Some(_)))
            })
            .map(String::from)
            .collect();

        // Figures have an index of their own, so that they are still known when `results/` is gone.
        let mut figures = Contents::new(Vec::new(), &Files::new());
        let drawn = self.figures.sha256.iter().chain(runs.values().flat_map(|run| &run.contents.sha256));
        let drawn = drawn.filter(|(path, _)| path.starts_with("figures/") && !outdated.contains(*path));
        figures.sha256.extend(drawn.map(|(path, hash)| (path.clone(), hash.clone())));
        let manifests = [
            (Run::path(&name), run_bytes),
            (INDEX.into(), manifest::json_bytes(&index)?),
            (FIGURE_INDEX.into(), manifest::json_bytes(&figures)?),
        ];

        let out = self.out;
        self.journal.record(changed.iter().copied(), || {
            let manifests = manifests.iter().map(|(path, bytes)| (path.as_str(), &bytes[..]));
            files::replace_all(
                changed.iter().copied().chain(manifests).map(|(path, bytes)| (out.join(path), bytes)),
            )?;
            let delete = |path: &String| {
                fs::remove_file(out.join(path)).with_context(|| format!("cannot delete {path}"))
            };
            outdated.iter().try_for_each(delete)
        })
    }

    /// The path and the hash of each file that rflab wrote here.
    fn listed(&self) -> impl Iterator<Item = (&str, &str)> {
        let manifests = self.runs.values().map(|run| &run.contents).chain([&self.index, &self.figures]);
        let listed = manifests.flat_map(|contents| &contents.sha256).map(|(path, hash)| (&**path, &**hash));
        listed.chain(self.journal.entries())
    }

    /// A file's bytes, if it exists. It must be as rflab wrote it.
    fn existing(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let target = self.out.join(path);
        if !target.exists() {
            return Ok(None);
        }
        let bytes = fs::read(&target).with_context(|| not_ours(&target))?;
        let hash = files::sha256(&bytes);
        ensure!(self.listed().contains(&(path, hash.as_str())), not_ours(&target));
        Ok(Some(bytes))
    }

    /// A table of another run, which the report needs.
    fn stored(&self, path: &str) -> Result<Sheet> {
        let fault = match self.existing(path) {
            Ok(Some(bytes)) => return Sheet::parse(&bytes),
            Ok(None) => "is missing",
            Err(_) => "is not as rflab wrote it",
        };
        let path = self.out.join(path);
        bail!("{} {fault}, and the report needs it; restore it, or move its folder away", path.display())
    }

    fn paths_in(&self, folder: &str) -> impl Iterator<Item = String> {
        let entries = fs::read_dir(self.out.join(folder)).into_iter().flatten().flatten();
        entries.map(move |entry| format!("{folder}/{}", entry.file_name().to_string_lossy())).sorted()
    }

    /// Whether this is the longest name of an experiment that the figure's name starts with.
    fn is_figure_of(&self, experiment: &str, path: &str) -> bool {
        let file = path.strip_prefix("figures/").unwrap_or_default();
        let fits = |name: &str| file.strip_prefix(name).is_some_and(|rest| rest.starts_with(['-', '.']));
        let mut others =
            self.outline.experiments().map(|name| name as &str).chain(self.runs.keys().map(String::as_str));
        fits(experiment) && !others.any(|other| other.len() > experiment.len() && fits(other))
    }

    /// `claims.csv`, the paper's tables and the report, from the stored runs and the `fresh` files.
    fn join(&self, runs: Vec<&Run>, fresh: &Files) -> Result<(Contents, Files)> {
        let (mut joined, mut tables) = (Files::new(), Vec::new());
        let stack = |name: &str| -> Result<Sheet> {
            let (file, mut whole) = (format!("results/{name}.csv"), Sheet::default());
            let parts: Vec<&StoredTable> = runs.iter().filter_map(|run| run.table(name)).collect();
            for part in &parts {
                let stored = || self.stored(&part.file);
                whole.append(&fresh.get(&part.file).map_or_else(stored, |bytes| Sheet::parse(bytes))?);
            }
            if let Some(first) = parts.first() {
                let columns = parts.iter().flat_map(|part| &part.columns).unique_by(|column| &column.name);
                let (meaning, columns) = (first.meaning.clone(), columns.cloned().collect());
                tables.push(StoredTable { file: file.clone(), meaning, columns });
                let header: Vec<&str> = whole.header.iter().map(String::as_str).collect();
                joined.insert(file, files::csv_bytes(&header, &whole.rows)?);
            }
            Ok(whole)
        };
        let (pages, statements) = report::joined(self.outline, &runs, stack)?;
        joined.extend(pages);
        tables.push(statements);
        Ok((Contents::new(tables, &joined), joined))
    }
}

fn not_ours(path: &Path) -> String {
    format!(
        "{} is not as rflab wrote it, so it is left alone; move it, or choose another --out",
        path.display()
    )
}
