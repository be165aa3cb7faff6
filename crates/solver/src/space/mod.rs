//! The trial space of one patch: waves, and functions that carry what waves cannot.

mod corners;
mod families;
mod multipoles;
mod sources;
mod waves;

use rflab_core::Threads;
use rflab_core::dense::{Mat, MatMut, MatRef, product};
use rflab_core::random::Stream;

pub use corners::CornerFunctions;
use multipoles::Multipoles;
pub use sources::Sources;
use waves::Waves;
pub use waves::degree_of;

use super::region::Region;
use super::setting::Setting;
use rflab_problem::Row;
use rflab_problem::geometry::Point;

/// Rows that are filled together, so that their columns stay in the cache.
const CHUNK: usize = 256;

/// How rich a space is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resolution {
    /// There are as many waves as polynomials of this degree.
    pub degree: usize,
    /// The frequency that the data or the operator ask for, times the half-width.
    pub frequency: f64,
    /// Roughly the digits that sources should give. Zero for none.
    pub sources: usize,
}

impl Resolution {
    /// The highest frequency, times the half-width. Below the floor, coefficients outgrow doubles.
    fn band(&self) -> f64 {
        let degree = self.degree as f64;
        self.frequency.max(0.74 * degree * 1e-10f64.powf(1.0 / degree))
    }
}

/// A functional at a point.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    pub x: Point,
    pub row: Row,
}

impl Probe {
    pub fn value(x: Point) -> Self {
        Self { x, row: Row::VALUE }
    }
}

/// One kind of trial function.
trait Part {
    fn columns(&self) -> usize;
    /// Writes each probe's value on each function, into columns that are zero.
    fn fill(&self, probes: &[Probe], columns: &mut [&mut [f64]]);
}

#[derive(Debug)]
pub struct Space {
    pub sources: Sources,
    pub corners: Vec<CornerFunctions>,
    multipoles: Vec<Multipoles>,
    waves: Waves,
}

impl Space {
    pub fn new(setting: &Setting, region: &Region, resolution: Resolution, stream: &mut Stream) -> Self {
        match setting.options.plain {
            Some(plain) => Self {
                sources: Sources::default(),
                corners: Vec::new(),
                multipoles: Vec::new(),
                waves: Waves::plain(setting.dim(), region.bounds, plain, stream),
            },
            None => Self {
                waves: Waves::new(setting.dim(), region.bounds, resolution, stream),
                sources: Sources::new(setting, region, resolution.sources, stream),
                corners: CornerFunctions::near(setting, region, resolution),
                multipoles: Multipoles::in_holes(setting, resolution.degree, stream),
            },
        }
    }

    /// Sources come first: their interior rows are zero, and the QR skips leading zeros.
    fn parts(&self) -> impl Iterator<Item = &dyn Part> {
        let corners = self.corners.iter().map(|part| part as &dyn Part);
        let multipoles = self.multipoles.iter().map(|part| part as &dyn Part);
        std::iter::once(&self.sources as &dyn Part)
            .chain(corners)
            .chain(multipoles)
            .chain([&self.waves as &dyn Part])
    }

    pub fn columns(&self) -> usize {
        self.parts().map(Part::columns).sum()
    }

    /// The number of functions that only the equation can pin down, apart from those at corners.
    pub fn bulk(&self) -> usize {
        self.waves.columns() + self.multipoles.iter().map(Multipoles::inexact).sum::<usize>()
    }

    /// Each probe's value on each function, with `spare` zero columns after them.
    pub fn matrix(&self, probes: &[Probe], spare: usize, threads: Threads) -> Mat<f64> {
        let mut matrix = Mat::zeros(probes.len(), self.columns() + spare);
        let (mut rest, mut blocks) = (matrix.as_mut(), Vec::new());
        for chunk in probes.chunks(CHUNK) {
            let block;
            (block, rest) = rest.split_at_row_mut(chunk.len());
            blocks.push((chunk, Some(block)));
        }
        threads.for_each(&mut blocks, |_, (chunk, block)| {
            block.take().into_iter().for_each(|block| self.fill(chunk, block))
        });
        matrix
    }

    /// Each probe's value on the functions with these columns of coefficients.
    pub fn apply(&self, probes: &[Probe], coefficients: MatRef<f64>, threads: Threads) -> Mat<f64> {
        let chunks: Vec<_> = probes.chunks(CHUNK / 2).collect();
        let blocks = threads.map(chunks.len(), |chunk| {
            product(self.matrix(chunks[chunk], 0, Threads::One).as_ref(), coefficients, Threads::One)
        });
        Mat::from_fn(probes.len(), coefficients.ncols(), |i, j| blocks[i / (CHUNK / 2)][(i % (CHUNK / 2), j)])
    }

    fn fill(&self, probes: &[Probe], block: MatMut<f64>) {
        let columns = block.col_iter_mut().filter_map(|column| column.try_as_col_major_mut());
        let mut columns: Vec<_> = columns.map(|column| column.as_slice_mut()).collect();
        let mut rest = &mut columns[..];
        for part in self.parts() {
            let own;
            (own, rest) = rest.split_at_mut(part.columns());
            part.fill(probes, own);
        }
    }
}

/// One number from each probe, side by side for vector instructions.
fn gather(probes: &[Probe], entry: impl Fn(&Probe) -> f64) -> Vec<f64> {
    probes.iter().map(entry).collect()
}
