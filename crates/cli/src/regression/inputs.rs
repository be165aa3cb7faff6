//! The table and the options that `fit` and `learning-curve` share, and what becomes of each column.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rflab_core::Threads;
use rflab_core::progress::Stage;
use rflab_input::table::Table;
use rflab_input::values::{self, Dates, Kind};
use rflab_lab::process::say;
use rflab_regression::learn::{self, Derived, Fitted, Frame, Map, Options, Profile, Values};

use super::MAX_ROWS;

const MAX_COLUMNS: usize = 2000;
/// On fewer rows than this, any text has many distinct values.
const FREE_TEXT_ROWS: usize = 10;

#[derive(clap::Args)]
pub struct Inputs {
    /// A table with a header and one observation in each row
    #[arg(value_name = "DATA.csv")]
    data: PathBuf,
    /// The column to predict
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// The columns to predict from, whatever they look like [default: the others, less ids and free text]
    #[arg(long, value_name = "A,B...")]
    columns: Vec<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B...")]
    exclude: Vec<String>,
    /// Columns whose cells are categories, though they look like numbers or dates
    #[arg(long, value_name = "A,B...")]
    text: Vec<String>,
    #[command(flatten)]
    dates: DateOrder,
    /// The kernel's shape [default: the likeliest, or gaussian if lengths are given]
    #[arg(long, ignore_case = true, value_parser = profiles())]
    kernel: Option<Profile>,
    /// One length, or one for each input; in standard deviations unless --raw [default: tuned]
    #[arg(long, value_name = "L[,L...]", value_delimiter = ',')]
    length_scale: Vec<f64>,
    /// The penalty [default: tuned]
    #[arg(long, value_name = "X")]
    lambda: Option<f64>,
    /// Neither standardise the columns nor centre the target
    #[arg(long)]
    raw: bool,
    /// Fit the target's square root, or the target itself [default: what validates better for a long upper tail]
    #[arg(long, value_name = "MAP", ignore_case = true)]
    transform: Option<Transform>,
    /// Decides the subsamples and the centres
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// A further coordinate, with its length: log, missing, day, week or year of a column
    #[arg(long, value_name = "MAP(COLUMN)[=L]", help_heading = REPEAT)]
    derive: Vec<String>,
    /// A number that stands for a missing cell
    #[arg(long, value_name = "COLUMN=X", help_heading = REPEAT)]
    missing: Vec<String>,
    /// Rows that are not fitted; the first under the header is 1, and empty ones do not count
    #[arg(long, value_name = "R,R...", value_delimiter = ',', help_heading = REPEAT)]
    skip_rows: Vec<usize>,
    /// Inputs that serve only within their range; beyond it, a fit without them predicts
    #[arg(long, value_name = "A,B...", help_heading = REPEAT)]
    counter: Vec<String>,
    /// The number of centres of a Nyström fit
    #[arg(long, value_name = "M", help_heading = REPEAT)]
    centres: Option<usize>,
}

const REPEAT: &str = "Options that repeat a tuned fit";

#[derive(clap::Args, Clone, Copy)]
pub struct DateOrder {
    /// How to read a date such as 01/02/2024, where its column does not show that
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    dates: Option<Order>,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Order {
    Dmy,
    Mdy,
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
enum Transform {
    Sqrt,
    None,
}

impl DateOrder {
    pub fn is_day_first(self) -> Option<bool> {
        self.dates.map(|order| order == Order::Dmy)
    }
}

pub fn profiles() -> impl TypedValueParser<Value = Profile> {
    let named =
        |name: String| Profile::ALL.into_iter().find(|profile| name.eq_ignore_ascii_case(profile.name()));
    PossibleValuesParser::new(Profile::ALL.map(Profile::name))
        .map(move |name| named(name).unwrap_or_default())
}

/// What becomes of a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Use {
    /// An input, of the kind that its cells show.
    Input(Kind),
    /// An input of categories, whatever its cells are.
    Categories,
    /// Left out, as the user asked.
    Excluded,
    /// Left out, as every cell is missing.
    Empty,
    /// Left out, for its name and its distinct values.
    Id,
    /// Left out, as most of its values are distinct.
    FreeText,
}

/// A table, read for a fit.
pub struct Prepared<'a> {
    pub table: &'a Table,
    /// The columns that were considered, in the order of the inputs.
    pub uses: Vec<(&'a str, Use)>,
    pub options: Options,
    /// Whether `--columns` named them.
    pub are_named: bool,
    /// What `--dates` said.
    pub is_day_first: Option<bool>,
    target: (&'a str, Cow<'a, [f64]>),
    columns: Vec<(&'a str, Values<'a>)>,
}

impl Inputs {
    /// Reads the table, fits it, and hands both to `then`.
    pub fn fit(&self, then: impl FnOnce(&Prepared, &Frame, &Fitted) -> Result<()>) -> Result<()> {
        let sure = self.columns.iter().filter(|name| !name.contains(','));
        let required: Vec<&str> = sure.chain([&self.target]).map(String::as_str).collect();
        let table = Table::read(&self.data, &required, MAX_ROWS)?;
        table.notes().iter().for_each(say);
        let prepared = self.prepare(&table)?;
        let frame = prepared.frame();
        then(&prepared, &frame, &prepared.fit(&frame)?)
    }

    fn prepare<'a>(&self, table: &'a Table) -> Result<Prepared<'a>> {
        let (file, target) = (self.data.display(), table.spelling(&self.target)?);
        let [chosen, excluded, text] =
            [&self.columns, &self.exclude, &self.text].map(|lists| names(table, lists));
        let (chosen, excluded, text, are_named) = (chosen?, excluded?, text?, !self.columns.is_empty());
        let considered =
            if are_named { chosen } else { table.names().filter(|&name| name != target).collect() };
        ensure!(
            !considered.contains(&target),
            "--columns has the target {target:?}, which would predict itself"
        );
        let count = considered.iter().filter(|name| !excluded.contains(name)).count();
        ensure!(
            count <= MAX_COLUMNS,
            "{file}: {count} columns are past the limit of {MAX_COLUMNS}; choose some with --columns"
        );
        if !are_named && table.unnamed() > 0 {
            say(format_args!("note: {file} has a column with no name, which is left out"));
        }
        let (options, observed) = (self.options(table)?, values::numbers(table, target)?);
        ensure!(observed.iter().any(|y| !y.is_nan()), "{file}: the target {target:?} has no value");

        let (mut uses, mut columns) = (Vec::new(), Vec::new());
        for name in considered {
            let usage = match name {
                _ if excluded.contains(&name) => Use::Excluded,
                _ if text.contains(&name) => Use::Categories,
                _ if are_named => Use::Input(values::kind(table, name)?),
                _ => usage(table, name, options.is_complete())?,
            };
            uses.push((name, usage));
            let values = match usage {
                Use::Input(Kind::Number | Kind::Truth) => values::numbers(table, name).map(Values::Numbers),
                Use::Input(Kind::Date) => values::dates(table, name, self.dates.is_day_first())
                    .map(|Dates { days, is_day_first }| Values::Dates { days, is_day_first }),
                Use::Input(Kind::Text) | Use::Categories => values::text(table, name).map(Values::Text),
                Use::Excluded | Use::Empty | Use::Id | Use::FreeText => continue,
            };
            let advice = "To leave the column out, name it with --exclude; to take its cells as categories, with --text.";
            columns.push((name, values.map_err(|error| anyhow!("{error}\n{advice}"))?));
        }
        if columns.is_empty() {
            let hint =
                if uses.is_empty() { "" } else { ", and those that are left out; --columns brings one back" };
            bail!("{file} has no column to predict from, besides the target {target:?}{hint}");
        }
        Ok(Prepared {
            table,
            uses,
            options,
            are_named,
            is_day_first: self.dates.is_day_first(),
            target: (target, observed),
            columns,
        })
    }

    fn options(&self, table: &Table) -> Result<Options> {
        let missing = |entry: &String| {
            let parts = entry
                .rsplit_once('=')
                .and_then(|(name, value)| Some((name, value.trim().parse::<f64>().ok()?)));
            let (name, value) = parts
                .filter(|parts| parts.1.is_finite())
                .with_context(|| format!("--missing {entry:?} should be COLUMN=NUMBER"))?;
            Ok((table.spelling(name)?.to_owned(), value))
        };
        let row = |&row: &usize| {
            ensure!(
                (1..=table.rows()).contains(&row),
                "--skip-rows has {row}, and the rows are 1 to {}",
                table.rows()
            );
            Ok(row - 1)
        };
        Ok(Options {
            kernel: self.kernel,
            length_scale: self.length_scale.clone(),
            lambda: self.lambda,
            raw: self.raw,
            root: self.transform.map(|transform| transform == Transform::Sqrt),
            seed: self.seed,
            derived: self.derive.iter().map(|entry| derived(table, entry)).collect::<Result<_>>()?,
            missing: self.missing.iter().map(missing).collect::<Result<_>>()?,
            skipped_rows: self.skip_rows.iter().map(row).collect::<Result<_>>()?,
            excluded: Vec::new(),
            counters: names(table, &self.counter)?.into_iter().map(str::to_owned).collect(),
            trusts_counters: !self.columns.is_empty(),
            centres: self.centres,
        })
    }
}

impl Prepared<'_> {
    fn frame(&self) -> Frame<'_> {
        let lent = self.columns.iter().map(|(name, values)| match values {
            Values::Numbers(numbers) => (*name, Values::Numbers(Cow::Borrowed(numbers))),
            other => (*name, other.clone()),
        });
        Frame { columns: lent.collect(), target: (self.target.0, &self.target.1) }
    }

    fn fit(&self, frame: &Frame) -> Result<Fitted> {
        let stage = Stage::new("fitting", 0);
        let fitted = learn::fit_frame(frame, &self.options, Threads::All, &|step| stage.describe(step));
        fitted.map_err(|error| match &error {
            learn::Error::Value { column, row, .. } | learn::Error::Root { column, row, .. } => {
                anyhow!(self.table.cell_error(*row, column, &error))
            }
            _ => error.into(),
        })
    }
}

/// The columns that some lists name. A comma separates two names, unless it is part of a column's name.
fn names<'a>(table: &'a Table, lists: &[String]) -> Result<Vec<&'a str>> {
    let mut names = Vec::new();
    for list in lists {
        let mut parts = &list.split(',').collect::<Vec<_>>()[..];
        while !parts.is_empty() {
            let count = (2..=parts.len().min(8))
                .rev()
                .find(|&count| table.has(&parts[..count].join(",")))
                .unwrap_or(1);
            let given = parts[..count].join(",");
            let name = table.spelling(&given)?;
            ensure!(!names.contains(&name), "{name:?} and {given:?} are one column");
            names.push(name);
            parts = &parts[count..];
        }
    }
    Ok(names)
}

/// Reads `MAP(COLUMN)` or `MAP(COLUMN)=LENGTH`.
fn derived(table: &Table, entry: &str) -> Result<Derived> {
    let parts = || {
        let (map, rest) = entry.split_once('(')?;
        let (column, length) = rest.rsplit_once(')')?;
        let length = if length.is_empty() {
            None
        } else {
            Some(length.trim().strip_prefix('=')?.trim().parse().ok()?)
        };
        Some((
            Map::DERIVED.into_iter().find(|own| own.name().eq_ignore_ascii_case(map.trim()))?,
            column,
            length,
        ))
    };
    let (map, column, length) = parts().with_context(|| {
        format!(
            "--derive {entry:?} should be MAP(COLUMN) or MAP(COLUMN)=LENGTH, with one of the maps {:?}",
            Map::DERIVED.map(Map::name)
        )
    })?;
    Ok(Derived { column: table.spelling(column)?.to_owned(), map, length })
}

/// What becomes of a column that the user has not named. Where all is given, numbers stay as they are.
fn usage(table: &Table, name: &str, is_complete: bool) -> Result<Use> {
    let kind = values::kind(table, name)?;
    let is_mostly_distinct = || -> Result<bool> {
        let distinct: HashSet<&str> = values::text(table, name)?.into_iter().collect();
        Ok(2 * distinct.len() > table.rows())
    };
    let numbers = values::numbers(table, name).ok();
    let is_measured =
        numbers.as_ref().is_some_and(|values| is_complete || values.iter().any(|x| x.fract().abs() > 0.0));
    let is_only_input = table.names().count() == 2;
    Ok(if numbers.is_some_and(|values| values.iter().all(|value| value.is_nan())) {
        Use::Empty
    } else if is_id_name(name) && matches!(kind, Kind::Number | Kind::Text) && !is_measured && !is_only_input
    {
        // An id that recurs, such as a site's, names a category.
        if is_mostly_distinct()? { Use::Id } else { Use::Categories }
    } else if kind == Kind::Text && table.rows() >= FREE_TEXT_ROWS && is_mostly_distinct()? {
        Use::FreeText
    } else {
        Use::Input(kind)
    })
}

/// Whether a name is one that pandas, R, databases or people give to a column of ids.
fn is_id_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let last_word = lower.rsplit([' ', '_', '.', '-']).next().unwrap_or_default();
    let stem = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    ["id", "key", "serial", "uuid"].contains(&last_word)
        || ["index", "idx", "row", "rownames", "row.names", "#"].contains(&lower.as_str())
        || lower.starts_with("unnamed:")
        || stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
}
