//! Functions at a right-angled vertex in space, where the amplitudes of its three edges are not smooth.
//!
//! By reflection in the faces, the singular part of u there is the potential of a source that jumps between octants.
//! With x, y, z along the edges and R the distance, that of a polynomial source is a sum of polynomials times
//! asinh(z/√(x² + y²)), atan(yz/xR) and R, in each order of the axes (MacMillan, *The Theory of the Potential*, 1930).

use rflab_problem::geometry::{difference, dot};

use super::Basis;
use super::jet::Jet;
use crate::functional::Functional;
use crate::survey::Vertex;

/// The least of each coordinate. On an edge the factors are then finite, and their products still vanish.
const LEAST: f64 = 1e-30;
/// For each order of the axes: the two terms of a constant source, each also times x, y and z, and xyR.
const TERMS: usize = 9;

impl Basis for Vertex {
    /// A jump of the values adds the solid angle itself.
    fn columns(&self) -> usize {
        3 * (TERMS + usize::from(self.jumps))
    }

    fn fill(&self, functionals: &[Functional], columns: &mut [&mut [f64]]) {
        for (i, Functional { x, row, .. }) in functionals.iter().enumerate() {
            let own = self.axes.map(|axis| Jet::linear(dot(axis, difference(*x, self.at)).max(LEAST), axis));
            let squares = own.map(|own| own * own);
            let distance = (squares[0] + squares[1] + squares[2]).powf(0.5);
            let rows = [*row, own[0].as_factor_in(row), own[1].as_factor_in(row), own[2].as_factor_in(row)];
            for (turn, columns) in columns.chunks_mut(self.columns() / 3).enumerate() {
                let [x, y, z] = [0, 1, 2].map(|axis| own[(turn + axis) % 3]);
                let line = (z + distance).ln() + (squares[turn] + squares[(turn + 1) % 3]).ln() * -0.5;
                // The quotient is taken the way round in which it is at most 1, so that its derivatives stay finite.
                let (above, below) = (y * z, x * distance);
                let angle = if above.value < below.value {
                    (above * below.powf(-1.0)).atan()
                } else {
                    (below * above.powf(-1.0)).atan() * -1.0 + Jet::constant(std::f64::consts::FRAC_PI_2)
                };
                let terms = [x * y * line, squares[turn] * angle]
                    .into_iter()
                    .flat_map(|term| rows.iter().map(move |row| term.in_row(row)));
                let terms = terms.chain([x * y * distance, angle].map(|term| term.in_row(row)));
                columns.iter_mut().zip(terms).for_each(|(column, term)| column[i] = term);
            }
        }
    }
}
