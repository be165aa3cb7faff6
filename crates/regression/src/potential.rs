//! Capacities and exit times of the Dirichlet form (1/2π) ∫ a f′² + f² on a line or the circle.
//!
//! With a = 1 this is the norm of the circle's kernel for s = 1, the one case in which it is local.

use std::f64::consts::TAU;

use rflab_core::statistics::largest;

use crate::chain::Chain;

/// Cells of the finite-difference grid. The relative error is about the inverse square of this for a smooth a.
const CELLS: usize = 2048;

/// The resistance of each cell from `from` to `to`, and the cells' width.
fn resistances(conductivity: &impl Fn(f64) -> f64, from: f64, to: f64) -> (Vec<f64>, f64) {
    let step = (to - from) / CELLS as f64;
    ((0..CELLS).map(|i| step.abs() / conductivity(from + step * (i as f64 + 0.5))).collect(), step.abs())
}

/// The least energy of an f that is 1 on the ball B(x, r/2) and 0 outside B(x, r).
pub fn capacity(conductivity: impl Fn(f64) -> f64, centre: f64, radius: f64) -> f64 {
    let flank = |side: f64| {
        let (mut cells, step) =
            resistances(&conductivity, centre + side * radius, centre + side * radius / 2.0);
        let mut leaks = vec![step; CELLS];
        leaks[0] += 1.0 / cells.remove(0);
        leaks[CELLS - 1] = step / 2.0;
        Chain::new(cells, leaks).conductance
    };
    (radius + flank(-1.0) + flank(1.0)) / TAU
}

/// The longest mean time to leave B(x, r): the maximum of u, where −(a u′)′ = 1 and u = 0 at both ends.
pub fn exit_time(conductivity: impl Fn(f64) -> f64, centre: f64, radius: f64) -> f64 {
    let (cells, step) = resistances(&conductivity, centre - radius, centre + radius);
    let mut leaks = vec![0.0; CELLS - 1];
    (leaks[0], leaks[CELLS - 2]) = (1.0 / cells[0], 1.0 / cells[CELLS - 1]);
    let mut times = vec![[step]; CELLS - 1];
    Chain::new(cells[1..CELLS - 1].to_vec(), leaks).solve(&mut times);
    largest(times.into_flattened())
}
