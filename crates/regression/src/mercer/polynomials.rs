//! Legendre polynomials on (0, 1), and composite Gauss rules that integrate them against a density.

use std::f64::consts::SQRT_2;
use std::sync::LazyLock;

use rflab_core::chebyshev;
use rflab_core::dense::Mat;
use rflab_core::quadrature::Rule;
use rflab_core::special;

/// The Gauss rule of one panel, on (−1, 1). A density is resolved where these nodes interpolate it.
pub static PANEL: LazyLock<Rule> = LazyLock::new(|| Rule::gauss(24));

/// The first `count` orthonormal polynomials on (0, 1), with a row for each point.
pub fn legendre(points: &[f64], count: usize) -> Mat<f64> {
    let mut values = Mat::zeros(points.len(), count);
    for (i, t) in points.iter().enumerate() {
        for (k, value) in special::legendre(2.0 * t - 1.0).take(count).enumerate() {
            values[(i, k)] = SQRT_2 * value;
        }
    }
    values
}

/// These edges, with those of `panels` more panels that each hold equally many zeros of a Legendre polynomial.
pub fn with_chebyshev_edges(edges: &[f64], panels: usize) -> Vec<f64> {
    let (low, high) = (edges[0], edges[edges.len() - 1]);
    let inner = (1..panels).map(|i| low + (high - low) * chebyshev::spacing(i as f64 / panels as f64));
    // An edge next to one of the density's would leave a sliver, whose nodes could fall on a singularity.
    let is_apart = |x: &f64| edges.iter().all(|edge| (edge - x).abs() > SLIVER * (high - low));
    let mut all: Vec<f64> = inner.filter(is_apart).chain(edges.iter().copied()).collect();
    all.sort_by(f64::total_cmp);
    all
}

/// A panel under this fraction of its side lies at a singularity, and is split only for the kernel's sake.
pub const SLIVER: f64 = 1e-6;

/// The pieces of a panel differ in width by this fraction. Equal ones would end at the zeros of a uniform
/// density's eigenfunctions, where a Riccati sweep has poles and loses digits.
const SKEW: f64 = 0.061_803;

/// The edges, with each panel cut into as many nearly equal pieces as `pieces` asks for its place.
pub fn split(edges: &[f64], pieces: impl Fn(usize) -> usize) -> Vec<f64> {
    let cut = |(place, ends): (usize, &[f64])| {
        let (low, width, count) = (ends[0], ends[1] - ends[0], pieces(place).max(1));
        (0..count)
            .map(move |i| i as f64 / count as f64)
            .map(move |t| low + width * t * (1.0 + SKEW * (1.0 - t)))
    };
    edges.windows(2).enumerate().flat_map(cut).chain(edges.last().copied()).collect()
}
