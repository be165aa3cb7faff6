//! The `--vtk` option: functions on a mesh, in VTK's legacy text format.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PathBufValueParser, TypedValueParser};
use itertools::Itertools;
use rflab_lab::{files, process};
use rflab_pde::geometry::Point;
use rflab_pde::problem::Problem;

use super::mesh::Mesh;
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
    if fits || files::is_standard_stream(&path) { Ok(path) } else { Err("the name must end in .vtk") }
}

impl Vtk {
    pub fn is_wanted(&self) -> bool {
        self.vtk.is_some()
    }

    pub fn write(
        &self,
        problem: &Problem,
        names: &[String],
        functions: impl Fn(&[Point]) -> Values,
    ) -> Result<()> {
        let Some(path) = &self.vtk else { return Ok(()) };
        let (Mesh { points, cells, materials, has_gaps }, domain) = (Mesh::of(problem)?, &problem.domain);
        if has_gaps {
            process::say(
                "warning: the domain is too thin for the mesh of --vtk, which has gaps; the table is not affected",
            );
        }
        let mut text = "# vtk DataFile Version 3.0\nrflab\nASCII\nDATASET UNSTRUCTURED_GRID\n".to_owned();
        writeln!(text, "POINTS {} double", points.len())?;
        for [x, y, z] in &points {
            writeln!(text, "{x:?} {y:?} {z:?}")?;
        }
        writeln!(text, "CELLS {} {}", cells.len(), cells.len() * (domain.dim() + 2))?;
        for cell in &cells {
            writeln!(text, "{} {}", cell.len(), cell.iter().format(" "))?;
        }
        // VTK's numbers for a line, a triangle and a tetrahedron.
        write!(
            text,
            "CELL_TYPES {}\n{}",
            cells.len(),
            ["3\n", "5\n", "10\n"][domain.dim() - 1].repeat(cells.len())
        )?;
        writeln!(text, "POINT_DATA {}", points.len())?;
        // VTK's reader skips all SCALARS but the first, and takes every array of a FIELD.
        for (place, (name, values)) in names.iter().zip(functions(&points)?).enumerate() {
            if place == 1 {
                writeln!(text, "FIELD functions {}", names.len() - 1)?;
            }
            match place {
                0 => writeln!(text, "SCALARS {name} double 1\nLOOKUP_TABLE default")?,
                _ => writeln!(text, "{name} 1 {} double", points.len())?,
            }
            values.iter().try_for_each(|value| writeln!(text, "{value:?}"))?;
        }
        if !problem.materials().is_empty() {
            writeln!(text, "CELL_DATA {}\nSCALARS material int 1\nLOOKUP_TABLE default", cells.len())?;
            writeln!(text, "{}", materials.iter().format("\n"))?;
        }
        files::replace(path, text.as_bytes())
    }
}
