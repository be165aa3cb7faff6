//! Compares two folders of results, each column to the accuracy that it states.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::manifest::{self, Contents, INDEX, Run, StoredTable};
use crate::{Accuracy, Sheet};

/// One table's differences are listed up to this many.
const LISTED: usize = 10;

/// The differences between two folders that `reproduce` wrote: in the `only` experiments, or in all.
pub fn compare(left: &Path, right: &Path, only: &[String]) -> Result<Vec<String>> {
    let sides = [output_folder(left), output_folder(right)];
    let runs = [Run::stored(&sides[0])?, Run::stored(&sides[1])?];
    for (side, runs) in [left, right].iter().zip(&runs) {
        ensure!(!runs.is_empty(), "{} holds no results: there is no results/NAME/run.json", side.display());
    }
    let names: BTreeSet<&String> = if only.is_empty() {
        runs.iter().flat_map(|runs| runs.keys()).collect()
    } else {
        only.iter().collect()
    };

    let mut differences = Vec::new();
    for name in names {
        let (Some(first), Some(second)) = (runs[0].get(name), runs[1].get(name)) else {
            let lacking = if runs[0].contains_key(name) { right } else { left };
            differences.push(format!("{name}: {} has no results of it", lacking.display()));
            continue;
        };
        let inputs = |run: &Run| {
            [
                ("profile", run.profile.name().into()),
                ("seed", run.seed.to_string()),
                ("settings", run.settings.to_string()),
            ]
        };
        for ((input, x), (_, y)) in inputs(first).into_iter().zip(inputs(second)).filter(|(x, y)| x != y) {
            differences.push(format!("{}, {input}: {x} against {y}", Run::path(name)));
        }
        differences.extend(compare_tables(&sides, &first.contents, &second.contents)?);
    }
    if only.is_empty() {
        let index =
            |side: &Path| manifest::read::<Contents>(&side.join(INDEX)).map(Option::unwrap_or_default);
        differences.extend(compare_tables(&sides, &index(&sides[0])?, &index(&sides[1])?)?);
    }
    Ok(differences)
}

/// The folder that holds `results/`, given either.
fn output_folder(path: &Path) -> PathBuf {
    let is_results = path.ends_with("results") && !path.join("results").is_dir();
    path.parent().filter(|_| is_results).unwrap_or(path).into()
}

fn compare_tables(sides: &[PathBuf; 2], first: &Contents, second: &Contents) -> Result<Vec<String>> {
    let only_second =
        second.tables.iter().filter(|table| first.tables.iter().all(|other| other.file != table.file));
    let mut differences = Vec::new();
    for table in first.tables.iter().chain(only_second) {
        let paths = sides.each_ref().map(|side| side.join(&table.file));
        match paths.iter().find(|path| !path.is_file()) {
            Some(missing) => differences.push(format!("{}: there is no such file", missing.display())),
            None => {
                differences.extend(compare_sheets(table, &Sheet::read(&paths[0])?, &Sheet::read(&paths[1])?))
            }
        }
    }
    Ok(differences)
}

fn compare_sheets(
    StoredTable { file, columns, .. }: &StoredTable,
    left: &Sheet,
    right: &Sheet,
) -> Vec<String> {
    if left.header != right.header {
        return vec![format!("{file}, line 1: {} against {}", left.header.join(","), right.header.join(","))];
    }
    let mut differences = Vec::new();
    if left.rows.len() != right.rows.len() {
        differences.push(format!("{file}: {} rows against {}", left.rows.len(), right.rows.len()));
    }
    let width = |row: &[String]| {
        let end = |column| left.cell(row, column).parse::<f64>().unwrap_or(0.0);
        end("measured_high") - end("measured_low")
    };
    for (line, (first, second)) in (2..).zip(left.rows.iter().zip(&right.rows)) {
        for (name, (x, y)) in left.header.iter().zip(first.iter().zip(second)).filter(|(_, (x, y))| x != y) {
            let accuracy =
                columns.iter().find(|column| column.name == *name).map_or(Accuracy::Exact, |c| c.accuracy);
            if !accuracy.agrees(x, y, width(first).max(width(second))) {
                differences.push(format!("{file}, line {line}, column {name} ({accuracy}): {x} against {y}"));
            }
        }
    }
    if differences.len() > LISTED {
        let more = differences.split_off(LISTED).len();
        differences.push(format!("{file}: and {more} more cells"));
    }
    differences
}
