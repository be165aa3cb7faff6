//! The `--vtk` option: functions on a mesh, in VTK's legacy text format.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PathBufValueParser, TypedValueParser};
use rflab_lab::files;
use rflab_pde::geometry::{Bounds, Domain, Point};

use super::grid::Grid;
use super::picture::Values;

#[derive(clap::Args)]
pub struct Vtk {
    /// Write the result on a mesh, for ParaView
    #[arg(long, value_name = "FILE.vtk", value_parser = PathBufValueParser::new().try_map(check_name))]
    vtk: Option<PathBuf>,
}

/// ParaView chooses its reader by the name.
fn check_name(path: PathBuf) -> Result<PathBuf, &'static str> {
    let fits = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vtk"));
    if fits { Ok(path) } else { Err("the name must end in .vtk") }
}

impl Vtk {
    pub fn write(
        &self,
        domain: &Domain,
        names: &[String],
        functions: impl Fn(&[Point]) -> Values,
    ) -> Result<()> {
        let Some(path) = &self.vtk else { return Ok(()) };
        let (points, cells) = mesh(domain);
        let mut text = "# vtk DataFile Version 3.0\nrflab\nASCII\nDATASET UNSTRUCTURED_GRID\n".to_owned();
        writeln!(text, "POINTS {} double", points.len())?;
        for [x, y, z] in &points {
            writeln!(text, "{x:?} {y:?} {z:?}")?;
        }
        writeln!(text, "CELLS {} {}", cells.len(), cells.len() * (1 + (1 << domain.dim())))?;
        for cell in &cells {
            writeln!(
                text,
                "{} {}",
                cell.len(),
                cell.iter().map(usize::to_string).collect::<Vec<_>>().join(" ")
            )?;
        }
        // VTK's numbers for a line, a quadrilateral and a hexahedron.
        write!(
            text,
            "CELL_TYPES {}\n{}",
            cells.len(),
            ["3\n", "9\n", "12\n"][domain.dim() - 1].repeat(cells.len())
        )?;
        writeln!(text, "POINT_DATA {}", points.len())?;
        for (name, values) in names.iter().zip(functions(&points)?) {
            writeln!(text, "SCALARS {name} double 1\nLOOKUP_TABLE default")?;
            values.iter().try_for_each(|value| writeln!(text, "{value:?}"))?;
        }
        files::replace(path, text.as_bytes())
    }
}

/// The cells of a grid whose centres are in the domain. Their nodes outside it are moved onto its boundary.
fn mesh(domain: &Domain) -> (Vec<Point>, Vec<Vec<usize>>) {
    let grid = Grid::over(domain, [2001, 161, 33]);
    let (nodes, [columns, rows, _]) = (grid.nodes().collect::<Vec<_>>(), grid.counts);
    let square = [0, 1, columns + 1, columns];
    let offsets = &[square, square.map(|offset| offset + columns * rows)].concat()[..1 << domain.dim()];
    let (mut points, mut numbers, mut cells) = (Vec::new(), vec![None; nodes.len()], Vec::new());
    for first in 0..nodes.len() {
        let is_cell = (0..domain.dim()).all(|axis| {
            first / grid.counts[..axis].iter().product::<usize>() % grid.counts[axis] + 1 < grid.counts[axis]
        });
        if is_cell
            && domain.encloses(Bounds::around(offsets.iter().map(|offset| nodes[first + offset])).center())
        {
            let mut number = |node: usize| {
                *numbers[node].get_or_insert_with(|| {
                    points.push(if domain.encloses(nodes[node]) {
                        nodes[node]
                    } else {
                        domain.nearest(nodes[node]).x
                    });
                    points.len() - 1
                })
            };
            cells.push(offsets.iter().map(|offset| number(first + offset)).collect());
        }
    }
    (points, cells)
}
