//! The feature and point files of a feature matrix.

use std::path::Path;

use rflab_core::dense::Mat;
use rflab_features::{Features, Form};
use rflab_pde::collocation::{Collocation, MAX_COLUMNS, MAX_ROWS};
use rflab_pde::geometry::{describe, point};
use rflab_pde::problem::Problem;

use crate::table::{Error, Table};

/// Reads `k1[,k2[,k3]],bias`, and gives each feature's line too. Only tanh features have a bias.
pub fn read_features(path: &Path, form: Form, dim: usize) -> Result<(Features, Vec<usize>), Error> {
    let table = Table::read(path, &["k1"], MAX_COLUMNS)?.without_summary()?;
    let frequencies = coordinates(&table, ["k1", "k2", "k3"], dim)?;
    let biases = if form == Form::Tanh {
        table.numbers("bias")?.to_vec()
    } else {
        if table.has("bias")
            && let Some(row) =
                table.optional_numbers("bias")?.iter().position(|bias| bias.is_some_and(|b| b != 0.0))
        {
            return Err(table.cell_error(
                row,
                "bias",
                "Fourier features have no bias; are these tanh features?",
            ));
        }
        vec![0.0; table.rows()]
    };
    let frequencies = Mat::from_fn(table.rows(), dim, |row, axis| frequencies[row * dim + axis]);
    Ok((Features::new(form, frequencies, biases), (0..table.rows()).map(|row| table.line(row)).collect()))
}

/// Reads `x1[,x2[,x3]],kind`, or `x[,y[,z]],kind`, where the kind is `interior` or `boundary`.
pub fn read_points(path: &Path, problem: &Problem) -> Result<Collocation, Error> {
    let (table, dim) = (Table::read(path, &["kind"], MAX_ROWS)?.without_summary()?, problem.domain.dim());
    let names = if table.has("x") && !table.has("x1") { ["x", "y", "z"] } else { ["x1", "x2", "x3"] };
    let mut points = Collocation::new(problem);
    for (row, (x, kind)) in
        coordinates(&table, names, dim)?.chunks(dim).map(point).zip(table.text("kind")?).enumerate()
    {
        let pushed = match kind.to_lowercase().as_str() {
            "interior" if problem.domain.contains(x) => points.push_interior(x),
            "interior" => {
                return Err(table.row_error(row, format!("{} is outside the domain", describe(x, dim))));
            }
            "boundary" => points.push_boundary(x),
            _ => {
                return Err(table.cell_error(
                    row,
                    "kind",
                    format!("{kind:.40?} is neither interior nor boundary"),
                ));
            }
        };
        pushed.map_err(|error| table.row_error(row, error))?;
    }
    Ok(points)
}

/// The first `dim` of these columns, row after row. A further one means a file for another problem.
fn coordinates(table: &Table, names: [&str; 3], dim: usize) -> Result<Vec<f64>, Error> {
    match names[dim..].iter().find(|name| table.has(name)) {
        Some(extra) => Err(table.cell_error(0, extra, format!("the problem's dimension is only {dim}"))),
        None => table.number_rows(&names[..dim]),
    }
}
