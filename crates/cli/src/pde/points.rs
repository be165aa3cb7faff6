//! The points at which functions are written, and their table.

use std::path::Path;

use anyhow::Result;
use rflab_input::table::Table;
use rflab_lab::files::shortest;
use rflab_lab::process::say;
use rflab_pde::geometry::points::Grid;
use rflab_pde::geometry::{Domain, Point, describe, distance, point};
use rflab_pde::solver::Error;

const MAX_POINTS: usize = 2_000_000;
pub const AXES: [&str; 3] = ["x", "y", "z"];
/// By dimension, the nodes along each axis of the default grid.
const NODES: [usize; 3] = [201, 41, 17];

/// Those of a file, or else a grid over the domain.
pub fn chosen(file: Option<&Path>, domain: &Domain) -> Result<Vec<Point>> {
    Ok(with_table(file, domain)?.0)
}

/// Likewise, with the time of each if the file has a column `t`.
pub fn chosen_in_time(
    file: Option<&Path>,
    domain: &Domain,
    end: f64,
) -> Result<(Vec<Point>, Option<Vec<f64>>)> {
    let (points, table) = with_table(file, domain)?;
    let Some(table) = table.filter(|table| table.has("t")) else { return Ok((points, None)) };
    let times = table.numbers("t")?;
    match times.iter().position(|time| !(0.0..=end).contains(time)) {
        Some(row) => Err(table.cell_error(row, "t", Error::Time { time: times[row], end }).into()),
        None => Ok((points, Some(times.to_vec()))),
    }
}

fn with_table(file: Option<&Path>, domain: &Domain) -> Result<(Vec<Point>, Option<Table>)> {
    let Some(path) = file else { return Ok((Grid::over(domain, NODES).points_in(domain), None)) };
    let table = read_table(path, &AXES[..domain.dim()])?;
    Ok((read_points(&table, domain)?, Some(table)))
}

pub fn read_table(path: &Path, axes: &[&str]) -> Result<Table> {
    let table = Table::read(path, axes, MAX_POINTS)?;
    table.notes().iter().for_each(say);
    Ok(table)
}

fn read_points(table: &Table, domain: &Domain) -> Result<Vec<Point>> {
    let dim = domain.dim();
    if let Some(extra) = AXES[dim..].iter().find(|axis| table.has(axis)) {
        return Err(table.cell_error(0, extra, format!("the problem's dimension is only {dim}")).into());
    }
    let points: Vec<_> = table.number_rows(&AXES[..dim])?.chunks(dim).map(point).collect();
    match points.iter().position(|&x| !domain.contains(x)) {
        Some(row) => {
            let gap = distance(domain.nearest(points[row]).x, points[row]);
            let cause =
                format!("the point {} is outside the domain, by {gap:.1e}", describe(points[row], dim));
            Err(table.row_error(row, cause).into())
        }
        None => Ok(points),
    }
}

/// The header and the rows of named columns, after the coordinates. A NaN is an empty cell.
pub fn table<'a>(
    points: &'a [Point],
    dim: usize,
    columns: &'a [(String, Vec<f64>)],
) -> (Vec<&'a str>, impl Iterator<Item = impl Iterator<Item = String>>) {
    let header = AXES[..dim].iter().copied().chain(columns.iter().map(|column| column.0.as_str())).collect();
    let rows = points.iter().enumerate().map(move |(i, x)| {
        let values = x[..dim].iter().copied().chain(columns.iter().map(move |column| column.1[i]));
        values.map(cell)
    });
    (header, rows)
}

/// Likewise of the columns alone.
pub fn columns(
    columns: &[(String, Vec<f64>)],
) -> (Vec<&str>, impl Iterator<Item = impl Iterator<Item = String>>) {
    let rows = (0..columns[0].1.len()).map(move |i| columns.iter().map(move |column| cell(column.1[i])));
    (columns.iter().map(|column| column.0.as_str()).collect(), rows)
}

fn cell(value: f64) -> String {
    if value.is_nan() { String::new() } else { shortest(value) }
}
