//! Orthonormal Legendre polynomials on a cube, in blocks of one parity.

use std::ops::Range;

use rflab_core::dense::{Mat, MatRef};
use rflab_core::simd::vectorised;
use rflab_core::special::{legendre, spherical_bessel};

/// Basis functions with the same parity in each coordinate. Σ couples no two blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    /// Where they stand in the basis.
    pub range: Range<usize>,
    /// In how many coordinates they are odd. Blocks that agree in this differ by a swap of axes alone.
    pub odd_axes: usize,
}

/// The products p_n₁(x₁) ⋯ p_n_d(x_d) up to a total degree, orthonormal on (−R, R)ᵈ.
///
/// Even functions come first and odd ones after; within a [`Block`] the total degree ascends.
/// Points and frequencies are the rows of a matrix with d columns.
#[derive(Clone, Debug)]
pub struct LegendreBasis {
    dim: usize,
    degree: usize,
    radius: f64,
    indices: Vec<usize>,
    blocks: Vec<Block>,
}

impl LegendreBasis {
    /// The basis of all polynomials of at most this total degree.
    pub fn new(dim: usize, degree: usize, radius: f64) -> Self {
        let mut halves = vec![vec![]];
        for _ in 0..dim {
            let extend = |head: &Vec<usize>| {
                let (head, most) = (head.clone(), degree / 2 - head.iter().sum::<usize>());
                (0..=most).map(move |last| [&head[..], &[last]].concat())
            };
            halves = halves.iter().flat_map(extend).collect();
        }
        halves.sort_by_key(|half| half.iter().sum::<usize>());

        let mut patterns: Vec<u32> = (0..1 << dim).collect();
        patterns.sort_by_key(|pattern| pattern.count_ones() % 2);
        let (mut indices, mut blocks) = (vec![], vec![]);
        for pattern in patterns {
            // Odd axes take the leading entries of a half index, so equivalent blocks share one order.
            let parity = |axis: usize| (pattern >> axis & 1) as usize;
            let mut axes: Vec<usize> = (0..dim).collect();
            axes.sort_by_key(|&axis| 1 - parity(axis));
            let (start, odd_axes) = (indices.len() / dim, pattern.count_ones() as usize);
            for half in halves.iter().take_while(|half| 2 * half.iter().sum::<usize>() + odd_axes <= degree) {
                let mut index = vec![0; dim];
                axes.iter().zip(half).for_each(|(&axis, half)| index[axis] = 2 * half + parity(axis));
                indices.extend(index);
            }
            if indices.len() > start * dim {
                blocks.push(Block { range: start..indices.len() / dim, odd_axes });
            }
        }
        Self { dim, degree, radius, indices, blocks }
    }

    /// The dimension d.
    pub fn dim(&self) -> usize {
        self.dim
    }

    /// The largest total degree.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// The half width R of the cube.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The number of functions.
    pub fn size(&self) -> usize {
        self.indices.len() / self.dim
    }

    /// The number of even functions, which hold cos(w·x). The others hold sin(w·x).
    pub fn even_size(&self) -> usize {
        self.blocks.iter().filter(|block| block.odd_axes % 2 == 0).map(|block| block.range.len()).sum()
    }

    /// The degree of a function in each coordinate.
    #[expect(clippy::should_implement_trait, reason = "this is the multi-index of a polynomial")]
    pub fn index(&self, function: usize) -> &[usize] {
        &self.indices[function * self.dim..][..self.dim]
    }

    /// The blocks, in order.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Row i holds the coefficients of cos(wᵢ·x) + sin(wᵢ·x).
    pub fn waves(&self, frequencies: MatRef<f64>) -> Mat<f64> {
        self.waves_in(0..self.size(), frequencies)
    }

    /// The columns `functions` of [`Self::waves`].
    pub fn waves_in(&self, functions: Range<usize>, frequencies: MatRef<f64>) -> Mat<f64> {
        // exp(iwx) = Σ iⁿ √(2R(2n + 1)) jₙ(Rw) pₙ(x) on (−R, R).
        let bessel = |axis: usize| {
            let arguments: Vec<f64> = frequencies.col(axis).iter().map(|w| self.radius * w).collect();
            spherical_bessel(self.degree, &arguments)
        };
        self.products(functions, (0..self.dim).map(bessel).collect(), |index| {
            let square: f64 = index.iter().map(|&n| 2.0 * self.radius * (2 * n + 1) as f64).product();
            if index.iter().sum::<usize>() % 4 < 2 { square.sqrt() } else { -square.sqrt() }
        })
    }

    /// Row i holds the value of each function at the point xᵢ.
    pub fn values(&self, points: MatRef<f64>) -> Mat<f64> {
        let table = |axis: usize| {
            let mut table = Mat::zeros(points.nrows(), self.degree + 1);
            for (row, x) in table.row_iter_mut().zip(points.col(axis).iter()) {
                row.iter_mut().zip(legendre(x / self.radius)).for_each(|(entry, value)| *entry = value);
            }
            table
        };
        let scale = self.radius.powf(-0.5 * self.dim as f64);
        self.products(0..self.size(), (0..self.dim).map(table).collect(), |_| scale)
    }

    /// The matrix that takes a column of coefficients to that of the derivative along an axis.
    pub fn derivative(&self, axis: usize) -> Mat<f64> {
        Mat::from_fn(self.size(), self.size(), |row, column| {
            let (to, from) = (self.index(row), self.index(column));
            let (m, n) = (to[axis], from[axis]);
            let coupled = n > m && (n - m) % 2 == 1 && (0..self.dim).all(|k| k == axis || to[k] == from[k]);
            if coupled { (((2 * m + 1) * (2 * n + 1)) as f64).sqrt() / self.radius } else { 0.0 }
        })
    }

    fn products(
        &self,
        functions: Range<usize>,
        tables: Vec<Mat<f64>>,
        scale: impl Fn(&[usize]) -> f64,
    ) -> Mat<f64> {
        let mut result = Mat::zeros(tables[0].nrows(), functions.len());
        for (place, function) in functions.enumerate() {
            let (index, column) = (self.index(function), result.col_as_slice_mut(place));
            let scale = scale(index);
            vectorised(
                #[inline(always)]
                || {
                    column.fill(scale);
                    for (table, &n) in tables.iter().zip(index) {
                        column
                            .iter_mut()
                            .zip(table.col_as_slice(n))
                            .for_each(|(entry, factor)| *entry *= factor);
                    }
                },
            );
        }
        result
    }
}
