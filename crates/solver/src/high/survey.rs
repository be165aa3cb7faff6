//! Looks over the data, for what points could miss.
//!
//! No cover fits in many dimensions. Each formula is enclosed along one axis at a time, for all values of the other
//! coordinates, which shows that it has no jump, no kink and nothing narrow along an axis. A peak that is broad along each
//! axis may still fill no volume, so the extremes of the formula's parts are found too, and the estimate looks there.

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Mat};
use rflab_core::random::Stream;
use rflab_formula::{Enclosure, Formula, Interval, MAX_DIM, Variable};
use rflab_problem::Datum;

use super::system::{Site, Spread, System};
use crate::outcome::Error;

/// The parts into which an axis may be cut, and the most by which a formula may grow off the real axis on each, as in a
/// cover. They pass a Gaussian of width 1/50 of the solid, which is far narrower than any space here resolves.
const PARTS: [usize; 2] = [1, 8];
const MOST_GROWTH: f64 = 1e3;
/// The most parts of all formulas whose extremes are sought, the values that are tried along an axis, and the sweeps.
const MOST_PARTS: usize = 64;
const VALUES: usize = 33;
const SWEEPS: usize = 3;
/// The points of each kind at which the diffusion is checked.
const CHECKED: usize = 100;

pub struct Survey {
    /// A datum that could not be enclosed.
    pub unenclosed: Option<Datum>,
    /// Where parts of the formulas are extreme: inside, and on the pieces that have them.
    pub landmarks: Vec<Site>,
}

impl Survey {
    pub fn of(system: &System, stream: &mut Stream) -> Result<Self, Error> {
        let pieces = system.relations.iter().enumerate().rev();
        let formulas = pieces.flat_map(|(piece, own)| {
            own.formulas((piece < system.interior()).then_some(piece)).map(move |own| (piece, own.0, own.1))
        });
        let formulas: Vec<_> = formulas.filter(|own| own.2.constant().is_none()).collect();
        let unenclosed = formulas.iter().find(|own| !is_enclosed(system.dim(), own.2)).map(|own| own.1);
        let mut landmarks = Vec::new();
        for is_inside in [true, false] {
            let mut parts: Vec<(usize, usize, Formula)> = Vec::new();
            for &(piece, _, formula) in
                formulas.iter().filter(|own| (own.0 == system.interior()) == is_inside)
            {
                let axes =
                    |own: &Formula| (0..system.dim()).filter(|&i| own.uses(Variable::coordinate(i))).count();
                let own = formula.terms_and_arguments().into_iter().map(|own| (axes(&own), piece, own));
                parts.extend(own.filter(|own| own.0 > 1));
            }
            // Those in most coordinates hide best, and the short ones are nearest to what the user wrote.
            parts.sort_by_key(|own| (usize::MAX - own.0, own.2.steps()));
            let most = if is_inside { MOST_PARTS } else { MOST_PARTS * system.interior().min(8) };
            for (_, piece, part) in parts.iter().take(most) {
                landmarks.extend([1.0, -1.0].map(|sign| extreme(system, *piece, part, sign, stream)));
            }
        }
        check_diffusion(system, &landmarks, stream)?;
        Ok(Self { unenclosed, landmarks })
    }
}

fn is_enclosed(dim: usize, formula: &Formula) -> bool {
    let is_smooth = |axis: usize, side: Interval| {
        let (enclosure, switches) = formula.enclose_with(|variable| match variable.axis() {
            Some(own) if own == axis => Enclosure::coordinate(0, side),
            _ => Interval::symmetric(1.0).into(),
        });
        let size = enclosure.range().magnitude();
        switches.is_empty() && size.is_finite() && enclosure.variation() <= MOST_GROWTH * size
    };
    (0..dim).filter(|&axis| formula.uses(Variable::coordinate(axis))).all(|axis| {
        PARTS.into_iter().any(|parts| {
            let end = |k: usize| 2.0 * k as f64 / parts as f64 - 1.0;
            (0..parts).all(|k| is_smooth(axis, Interval::new(end(k), end(k + 1))))
        })
    })
}

/// Where a formula times a sign is greatest on a piece, by ascent along one axis at a time on ever finer grids.
fn extreme(system: &System, piece: usize, formula: &Formula, sign: f64, stream: &mut Stream) -> Site {
    let start = system.draw(1, true, Spread::Central, stream)[0];
    let mut best = system.project(Site { piece, ..start });
    for sweep in 0..SWEEPS {
        let reach = [2.0, 1.0, 0.1][sweep];
        for axis in (0..system.dim()).filter(|&axis| formula.uses(Variable::coordinate(axis))) {
            let moved = |k: usize| {
                let mut x: [f64; MAX_DIM] = best.x;
                x[axis] += reach * (2.0 * k as f64 / (VALUES - 1) as f64 - 1.0);
                system.project(Site { x, piece })
            };
            let sites: Vec<_> = (0..VALUES).map(moved).chain([best]).collect();
            let values = system.evaluate(formula, &sites).into_iter().map(|own| sign * own).zip(sites);
            best = values
                .filter(|own| !own.0.is_nan())
                .max_by(|a, b| a.0.total_cmp(&b.0))
                .map_or(best, |own| own.1);
        }
    }
    best
}

fn check_diffusion(system: &System, landmarks: &[Site], stream: &mut Stream) -> Result<(), Error> {
    let spreads = [Spread::Arcsine, Spread::Vertices, Spread::Central];
    let mut sites = spreads.map(|spread| system.draw(CHECKED, true, spread, stream)).concat();
    sites.extend(landmarks.iter().filter(|site| site.piece == system.interior()));
    let rows = system.rows(&sites)?;
    for (k, site) in sites.iter().enumerate() {
        let mut matrix = Mat::zeros(system.dim(), system.dim());
        for (coefficients, terms) in &rows.second {
            for &(i, j, multiple) in terms {
                matrix[(i, j)] -= coefficients[k] * multiple / if i == j { 1.0 } else { 2.0 };
            }
        }
        if Cholesky::new(matrix, Threads::One).is_err() {
            return Err(Error::NotEllipticAt { x: system.solid.global(&site.x) });
        }
    }
    Ok(())
}
