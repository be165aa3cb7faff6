//! The trial space of one patch: waves, and functions that carry what waves cannot.

mod amplitudes;
mod corners;
mod edges;
mod families;
mod fundamental;
mod harmonics;
mod jet;
mod lanes;
mod laurent;
mod multipoles;
mod profiles;
mod radial;
#[cfg(test)]
mod tests;
mod trefftz;
mod vertices;
mod waves;

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatMut, MatRef, product};
use rflab_core::random::Stream;

use crate::equation::Equation;
use crate::functional::Functional;
use crate::options::Plain;
use crate::region::Region;
use crate::survey::{Survey, Vertex};
use edges::EdgeFunctions;
use multipoles::Multipoles;
use trefftz::TrefftzFunctions;
use waves::Waves;

pub use corners::{CornerFunctions, branch_cut};
pub use fundamental::FundamentalSolutions;
pub use laurent::LaurentSeries;
pub use profiles::{ProfileFunctions, Shape};
pub use radial::RadialFunctions;
pub use waves::{degree_of, polynomials};

/// Rows that are filled together, so that their columns stay in the cache.
const CHUNK: usize = 256;
/// Waves up to the frequency k give the polynomials of degree n with coefficients near (2n/ek)ⁿ, by the series of
/// the Bessel functions. The band keeps those under this bound. With a higher one, rounding takes the last
/// digits; with a lower one, the waves are faster than a smooth function needs, and converge later.
const LARGEST_COEFFICIENT: f64 = 1e10;
/// About 2/e.
const BAND_PER_DEGREE: f64 = 0.74;

/// How rich a space is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resolution {
    /// There are as many waves as polynomials of this degree.
    pub degree: usize,
    /// The frequency that the data or the operator ask for, times the half-width.
    pub frequency: f64,
    /// Roughly the digits that fundamental solutions should give. Zero for none. In space, any
    /// digits ask for the functions of edges.
    pub digits: usize,
}

impl Resolution {
    /// The highest frequency, times the half-width.
    fn band(&self) -> f64 {
        let degree = self.degree as f64;
        self.frequency.max(BAND_PER_DEGREE * degree * LARGEST_COEFFICIENT.recip().powf(1.0 / degree))
    }
}

/// One kind of trial function.
trait Basis {
    fn columns(&self) -> usize;
    /// Writes each functional's value on each function, into columns that are zero.
    fn fill(&self, functionals: &[Functional], columns: &mut [&mut [f64]]);
}

#[derive(Debug)]
pub struct Space {
    pub fundamental: FundamentalSolutions,
    pub corners: Vec<CornerFunctions>,
    pub radial: Vec<RadialFunctions>,
    pub tails: Vec<RadialFunctions>,
    pub profiles: Vec<ProfileFunctions>,
    pub edges: Vec<EdgeFunctions>,
    pub laurent: Option<LaurentSeries>,
    vertices: Vec<Vertex>,
    multipoles: Vec<Multipoles>,
    pub trefftz: Option<TrefftzFunctions>,
    waves: Waves,
}

impl Space {
    pub fn new(
        equation: &Equation,
        survey: &Survey,
        region: &Region,
        resolution: Resolution,
        stream: &mut Stream,
    ) -> Self {
        let edges = (equation.dim() == 3 && resolution.digits > 0).then(|| survey.edges(equation));
        let of_edge =
            |edge| Some(EdgeFunctions::new(equation, edge, resolution.degree)).filter(|own| own.count() > 0);
        let trefftz = survey.particular.clone().and_then(|particular| {
            let operator = equation.operator(region.bounds.center()).ok()?;
            TrefftzFunctions::new(particular, &operator, equation.dim(), region.bounds, resolution.degree)
        });
        let of_waves = if trefftz.is_some() { Resolution { degree: 0, ..resolution } } else { resolution };
        Self {
            trefftz,
            edges: edges.iter().flat_map(|own| &own.edges).filter_map(of_edge).collect(),
            vertices: edges.map_or_else(Vec::new, |own| own.vertices.clone()),
            waves: Waves::stratified(equation.dim(), region.bounds, of_waves, stream),
            fundamental: FundamentalSolutions::near(equation, survey, region, resolution.digits, stream),
            corners: CornerFunctions::near(equation, survey, region, resolution),
            profiles: ProfileFunctions::near(equation, survey, region, resolution),
            laurent: LaurentSeries::of(equation, region, resolution.degree),
            multipoles: Multipoles::in_holes(equation, resolution.degree, stream),
            radial: RadialFunctions::of(equation, survey, region, resolution, stream),
            tails: RadialFunctions::tails(equation, survey, region, resolution, stream),
        }
    }

    /// Independent features, and nothing else.
    pub fn plain(dim: usize, region: &Region, plain: Plain, stream: &mut Stream) -> Self {
        let waves = Waves::independent(dim, region.bounds, plain, stream);
        Self {
            fundamental: FundamentalSolutions::default(),
            corners: Vec::new(),
            edges: Vec::new(),
            vertices: Vec::new(),
            laurent: None,
            multipoles: Vec::new(),
            radial: Vec::new(),
            tails: Vec::new(),
            profiles: Vec::new(),
            trefftz: None,
            waves,
        }
    }

    /// Fundamental solutions come first: their rows of the equation are zero, and the QR skips leading zeros.
    fn bases(&self) -> impl Iterator<Item = &dyn Basis> {
        let corners = self.corners.iter().map(|basis| basis as &dyn Basis);
        let multipoles = self.multipoles.iter().map(|basis| basis as &dyn Basis);
        std::iter::once(&self.fundamental as &dyn Basis)
            .chain(corners)
            .chain(self.edges.iter().map(|basis| basis as &dyn Basis))
            .chain(self.vertices.iter().map(|basis| basis as &dyn Basis))
            .chain(multipoles)
            .chain(self.laurent.iter().map(|basis| basis as &dyn Basis))
            .chain(self.radial.iter().chain(&self.tails).map(|basis| basis as &dyn Basis))
            .chain(self.profiles.iter().map(|basis| basis as &dyn Basis))
            .chain(self.trefftz.iter().map(|basis| basis as &dyn Basis))
            .chain([&self.waves as &dyn Basis])
    }

    pub fn columns(&self) -> usize {
        self.bases().map(Basis::columns).sum()
    }

    /// Whether it has functions that vary on scales which the patch's size does not show.
    pub fn has_singular_functions(&self) -> bool {
        self.corners.len()
            + self.radial.len()
            + self.tails.len()
            + self.profiles.len()
            + self.fundamental.count()
            > 0
    }

    /// The number of functions that only the equation can pin down, apart from those at corners and peaks.
    pub fn interior_unknowns(&self) -> usize {
        let tails: usize = self.tails.iter().map(Basis::columns).sum();
        self.waves.columns() + tails + self.multipoles.iter().map(Multipoles::inexact).sum::<usize>()
    }

    /// Each functional's value on each function, with `spare` zero columns after them.
    pub fn matrix(&self, functionals: &[Functional], spare: usize, threads: Threads) -> Mat<f64> {
        let mut matrix = Mat::zeros(functionals.len(), self.columns() + spare);
        let (mut rest, mut blocks) = (matrix.as_mut(), Vec::new());
        for chunk in functionals.chunks(CHUNK) {
            let block;
            (block, rest) = rest.split_at_row_mut(chunk.len());
            blocks.push((chunk, Some(block)));
        }
        threads.for_each(&mut blocks, |_, (chunk, block)| {
            block.take().into_iter().for_each(|block| self.fill(chunk, block))
        });
        matrix
    }

    /// Each functional's value on the functions with these columns of coefficients.
    pub fn apply(&self, functionals: &[Functional], coefficients: MatRef<f64>, threads: Threads) -> Mat<f64> {
        let chunks: Vec<_> = functionals.chunks(CHUNK / 2).collect();
        let blocks = threads.map(chunks.len(), |chunk| {
            product(self.matrix(chunks[chunk], 0, Threads::One).as_ref(), coefficients, Threads::One)
        });
        Mat::from_fn(functionals.len(), coefficients.ncols(), |i, j| {
            blocks[i / (CHUNK / 2)][(i % (CHUNK / 2), j)]
        })
    }

    fn fill(&self, functionals: &[Functional], block: MatMut<f64>) {
        let columns = block.col_iter_mut().filter_map(|column| column.try_as_col_major_mut());
        let mut columns: Vec<_> = columns.map(|column| column.as_slice_mut()).collect();
        let mut rest = &mut columns[..];
        for basis in self.bases() {
            let own;
            (own, rest) = rest.split_at_mut(basis.columns());
            basis.fill(functionals, own);
        }
    }
}

/// One number from each functional, side by side for vector instructions.
fn gather(functionals: &[Functional], entry: impl Fn(&Functional) -> f64) -> Vec<f64> {
    functionals.iter().map(entry).collect()
}
