//! What a fit tells the user: of each column, of what it set aside, and of how to repeat it.

use rflab_input::table::Table;
use rflab_input::values::Kind as Cells;
use rflab_lab::files::shortest;
use rflab_lab::process::say;
use rflab_lab::rounded;
use rflab_regression::learn::{Column, Counters, Fitted, Frame, Kind, Map, Role, Tuning, Values};

use super::inputs::{Prepared, Use};

/// The most lines of a file that one note names.
const LISTED: usize = 30;
/// Up to this many categories are named, so that a misspelt one shows.
const NAMED: usize = 6;
/// Rows in one `--skip-rows`: systems limit the length of an argument.
const ROWS_AN_ARGUMENT: usize = 5000;

/// "1 row", "2 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "line 7", "lines 7, 9".
pub fn lines(table: &Table, rows: &[usize]) -> String {
    let listed: Vec<String> = rows.iter().take(LISTED).map(|&row| table.line(row).to_string()).collect();
    let more = if rows.len() > LISTED { format!(" and {} more", rows.len() - LISTED) } else { String::new() };
    format!("line{} {}{more}", if rows.len() == 1 { "" } else { "s" }, listed.join(", "))
}

/// Says what became of each column, and of the rows and cells that were set aside.
pub fn tell(prepared: &Prepared, frame: &Frame, fitted: &Fitted) {
    let (table, (target, observed)) = (prepared.table, frame.target);
    for &(name, usage) in &prepared.uses {
        let account = match (fitted.model.columns.iter().find(|column| column.name == name), usage) {
            (Some(column), _) if column.is_constant() => "is constant, and has no effect".to_owned(),
            (Some(column), _) => describe(column, usage),
            (None, Use::Excluded) => "is left out, as --exclude asks".to_owned(),
            (None, Use::Empty) => "is left out, as it has no value".to_owned(),
            (None, Use::Id) => "is left out, as it is an id; --columns brings it back".to_owned(),
            (None, Use::FreeText) => {
                "is left out, as most of its text is distinct; --columns brings it back".to_owned()
            }
            (None, _) => "is left out, as it counts the rows; --columns brings it back".to_owned(),
        };
        say(format_args!("column {name:?} {account}"));
    }
    let rows_with = |values: &[f64], is_wanted: &dyn Fn(f64) -> bool| -> Vec<usize> {
        (0..values.len()).filter(|&row| is_wanted(values[row])).collect()
    };
    for (name, values) in frame.columns.iter().filter(|column| !matches!(column.1, Values::Text(_))) {
        let rows = rows_with(values.numbers(), &f64::is_nan);
        if !rows.is_empty() && !fitted.options.excluded.iter().any(|own| own == name) {
            say(format_args!(
                "note: {name:?} has no value in {}, and its median stands in",
                lines(table, &rows)
            ));
        }
    }
    for (name, sentinel) in &fitted.options.missing {
        let values = frame
            .columns
            .iter()
            .find(|column| column.0 == name)
            .map_or(observed, |column| column.1.numbers());
        let (rows, sentinel) = (rows_with(values, &|value| value == *sentinel), shortest(*sentinel));
        let effect = if name == target { "those rows are set aside" } else { "the median stands in" };
        if !rows.is_empty() {
            say(format_args!(
                "note: {sentinel} in {name:?} is taken for a missing value, in {}; {effect}",
                lines(table, &rows)
            ));
        }
    }
    let unlabelled = rows_with(observed, &f64::is_nan);
    if !unlabelled.is_empty() {
        say(format_args!(
            "note: set aside {} with no target: {}",
            counted(unlabelled.len(), "row"),
            lines(table, &unlabelled)
        ));
    }
    if fitted.model.root.is_some() {
        say(format_args!(
            "note: the kernel fits the square root of {target:?}; predictions and errors are in the target's own unit"
        ));
    }
    if let Some(tuning) = &fitted.tuning {
        tell_tuning(table, tuning);
    }
}

fn describe(column: &Column, usage: Use) -> String {
    let kind = match &column.kind {
        Kind::Text { levels } if levels.len() <= NAMED => {
            format!("text, of {} categories {levels:?}", levels.len())
        }
        Kind::Text { levels } => format!("text, of {} categories", levels.len()),
        Kind::Date { is_day_first: Some(true) } => "dates, with the day first".to_owned(),
        Kind::Date { is_day_first: Some(false) } => "dates, with the month first".to_owned(),
        Kind::Date { is_day_first: None } => "dates".to_owned(),
        Kind::Number if usage == Use::Input(Cells::Truth) => "truth values".to_owned(),
        Kind::Number => "numbers".to_owned(),
    };
    let coordinates = column.coordinates.iter().map(|own| {
        let what = match own.map {
            Map::Value => "length",
            Map::Log => "its logarithm,",
            Map::Missing => "whether it is missing,",
            Map::Day => "the time of day,",
            Map::Week => "the time of the week,",
            Map::Year => "the time of the year,",
        };
        format!("{what} {}", shortest(own.length))
    });
    format!("holds {kind}: {}", coordinates.collect::<Vec<_>>().join("; "))
}

fn tell_tuning(table: &Table, tuning: &Tuning) {
    if !tuning.outliers.is_empty() {
        let (count, lines) = (counted(tuning.outliers.len(), "outlier"), lines(table, &tuning.outliers));
        say(format_args!(
            "note: set aside {count}: {lines}; the validation error and std do not cover such rows"
        ));
    }
    if let Some(Counters { names, role, errors }) = &tuning.counters {
        let names = names.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(" and ");
        let verdict = match role {
            Role::Useless => "It hardly helps, and is left out",
            Role::Rank => "The rows are sorted by the target, so it is left out",
            Role::Trend => {
                "It forecasts its last rows, so it is kept as a trend; if it is an id, use --exclude"
            }
            Role::Local => {
                "It serves within its range, and a fit without it predicts beyond; if it is an id, use --exclude"
            }
        };
        let [with, without] = errors.map(|error| rounded(error, 3));
        say(format_args!(
            "note: {names} counts the rows. The validation error is about {with} with it, and {without} without. {verdict}"
        ));
    }
    let Some(error) = tuning.error else { return };
    let [error, spread] = [error, tuning.spread].map(|value| rounded(value, 4));
    say(format_args!("the validation error is {error}, and the target's standard deviation is {spread}"));
    if !tuning.has_skill {
        say("warning: the model has no skill: it predicts hardly better than the target's mean, if at all");
    }
}

/// The options that give this model again, quoted for a shell.
pub fn repeating_options(prepared: &Prepared, fitted: &Fitted) -> String {
    let (model, options, mut words) = (&fitted.model, &fitted.options, Vec::new());
    let mut add = |option: &str, value: String| {
        let is_plain =
            value.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.,=+-".contains(letter));
        let joint = if value.starts_with('-') { '=' } else { ' ' };
        let value = if is_plain { value } else { format!("'{}'", value.replace('\'', r"'\''")) };
        if !value.is_empty() {
            words.push(format!("--{option}{joint}{value}"));
        }
    };
    let is_input = |name: &str| model.columns.iter().any(|column| column.name == name);
    let list = |is_wanted: &dyn Fn(&str, Use) -> bool| {
        let wanted = prepared.uses.iter().filter(|(name, usage)| is_wanted(name, *usage));
        wanted.map(|entry| entry.0).collect::<Vec<_>>().join(",")
    };
    if prepared.are_named {
        add("columns", list(&|name, _| is_input(name)));
    } else {
        add("exclude", list(&|name, _| !is_input(name)));
    }
    add("text", list(&|_, usage| usage == Use::Categories));
    add(
        "dates",
        prepared.is_day_first.map_or("", |is_day_first| if is_day_first { "dmy" } else { "mdy" }).into(),
    );
    add("kernel", model.kernel.name().into());
    add("length-scale", lengths(&options.length_scale));
    add("lambda", format!("{:e}", model.lambda));
    add("transform", if model.root.is_some() { "sqrt" } else { "" }.into());
    for derived in &options.derived {
        let length = derived.length.map_or(String::new(), |length| format!("={}", shortest(length)));
        add("derive", format!("{}({}){length}", derived.map.name(), derived.column));
    }
    options.missing.iter().for_each(|(name, value)| add("missing", format!("{name}={}", shortest(*value))));
    for rows in options.skipped_rows.chunks(ROWS_AN_ARGUMENT) {
        add("skip-rows", rows.iter().map(|row| (row + 1).to_string()).collect::<Vec<_>>().join(","));
    }
    add("counter", options.counters.join(","));
    add("centres", options.centres.map_or(String::new(), |centres| centres.to_string()));
    add("seed", if options.seed == 0 { String::new() } else { options.seed.to_string() });
    words.extend(options.raw.then(|| "--raw".to_owned()));
    words.join(" ")
}

/// As `--length-scale` takes them.
pub fn lengths(lengths: &[f64]) -> String {
    let count = if lengths.iter().all(|&length| length == lengths[0]) { 1 } else { lengths.len() };
    lengths[..count].iter().map(|&length| shortest(length)).collect::<Vec<_>>().join(",")
}
