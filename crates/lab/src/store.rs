//! Writes one run into `results/` and `figures/`, and rebuilds the files that join all runs.
//!
//! A file is replaced or deleted only if a manifest shows, by its hash, that rflab wrote it.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Component, Path};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use crate::manifest::{self, Contents, Files, INDEX, Run, StoredTable};
use crate::report::{self, Outline};
use crate::{Sheet, checkpoint, files};

/// Lists files just before they are written, so that an interrupted run still knows them as its own.
const JOURNAL: &str = "written.txt";

/// Stores a run with its `files`, and keeps the other experiments' results.
pub(crate) fn publish(out: &Path, outline: &Outline, run: Run, mut files: Files) -> Result<()> {
    let journal_path = out.join(checkpoint::FOLDER).join(JOURNAL);
    let mut journal = (File::options().read(true).append(true).create(true).open(&journal_path))
        .with_context(|| format!("cannot write {}", journal_path.display()))?;
    // Runs into one folder take turns here. Some cluster file systems have no locks.
    let _ = journal.lock();
    let mut journalled = String::new();
    journal.read_to_string(&mut journalled)?;

    let mut runs = Run::stored(out)?;
    let run_path = Run::path(&run.experiment);
    ensure!(
        runs.contains_key(&run.experiment) || !out.join(&run_path).exists(),
        not_ours(&out.join(&run_path))
    );
    let mut manifests = vec![(run_path, manifest::json_bytes(&run)?)];
    let old_run = runs.insert(run.experiment.clone(), run).map(|run| run.contents);
    let old_index = manifest::read::<Contents>(&out.join(INDEX))?;
    let (index, joined) = join(out, outline, outline.in_order(&runs), &files)?;
    files.extend(joined);
    manifests.push((INDEX.into(), manifest::json_bytes(&index)?));

    let listed = old_run.iter().chain(&old_index).flat_map(|contents| &contents.sha256);
    let ours: BTreeSet<(&str, &str)> = (listed.map(|(path, hash)| (hash.as_str(), path.as_str())))
        .chain(journalled.lines().filter_map(|line| line.split_once(' ')))
        .collect();
    let is_ours = |path: &str, bytes: &[u8]| ours.contains(&(files::sha256(bytes).as_str(), path));

    let mut changed = Vec::new();
    for (path, bytes) in &files {
        let target = out.join(path);
        let existing =
            target.exists().then(|| fs::read(&target)).transpose().with_context(|| not_ours(&target))?;
        if existing.as_ref() != Some(bytes) {
            ensure!(existing.is_none_or(|existing| is_ours(path, &existing)), not_ours(&target));
            changed.push((path, bytes));
        }
    }
    let entries: String =
        changed.iter().map(|(path, bytes)| format!("{} {path}\n", files::sha256(bytes))).collect();
    journal
        .write_all(entries.as_bytes())
        .with_context(|| format!("cannot write {}", journal_path.display()))?;
    let manifests = manifests.iter().map(|(path, bytes)| (path, bytes));
    files::replace_all(
        changed.into_iter().chain(manifests).map(|(path, bytes)| (out.join(path), &bytes[..])),
    )?;

    let in_folder =
        |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    let outdated =
        ours.iter().map(|&(_, path)| path).filter(|path| !files.contains_key(*path) && in_folder(path));
    for path in outdated {
        if fs::read(out.join(path)).is_ok_and(|bytes| is_ours(path, &bytes)) {
            fs::remove_file(out.join(path)).with_context(|| format!("cannot delete {path}"))?;
        }
    }
    Ok(journal.set_len(0)?)
}

/// Deletes the journal of a run that succeeded.
pub(crate) fn close(out: &Path) {
    let _ = fs::remove_file(out.join(checkpoint::FOLDER).join(JOURNAL));
}

fn not_ours(path: &Path) -> String {
    format!(
        "{} is not as rflab wrote it, so it is left alone; move it, or choose another --out",
        path.display()
    )
}

/// `claims.csv`, the paper's tables and the report, from the stored runs and the `fresh` files.
fn join(out: &Path, outline: &Outline, runs: Vec<&Run>, fresh: &Files) -> Result<(Contents, Files)> {
    let (mut joined, mut tables) = (Files::new(), Vec::new());
    let stack = |name: &str| -> Result<Sheet> {
        let (file, mut whole) = (format!("results/{name}.csv"), Sheet::default());
        let parts = runs.iter().flat_map(|run| {
            let own = format!("results/{}/{name}.csv", run.experiment);
            run.contents.tables.iter().filter(move |table| table.file == own)
        });
        let parts: Vec<&StoredTable> = parts.collect();
        for part in &parts {
            let stored = || Sheet::read(&out.join(&part.file));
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
    let (pages, statements) = report::joined(outline, &runs, stack)?;
    joined.extend(pages);
    tables.push(statements);
    Ok((Contents::new(tables, &joined), joined))
}
