//! Counting the eigenvalues above μ by one sweep over the elements, and bisection on that count.
//!
//! The sweep does not pivot. Near a pole of the Riccati equation it loses digits, three or more for about one
//! eigenvalue in fifty. Those that two meshes do not confirm in doubles are swept in double-double numbers.

use std::array::from_fn;

use rflab_core::double_double::{DoubleDouble, Field};
use rflab_core::simd::vectorised;

/// Bisection starts from here, far under any eigenvalue within the limits.
pub const LEAST: f64 = 1e-140;
/// It ends at this many units in the last place.
const LAST_WIDTH: u64 = 16;
/// A guess is tried as the middle of a bracket of this relative width.
const GUESS_ERROR: f64 = 1e-10;
/// As many eigenvalues are sought at once, in the lanes of vector instructions.
pub const LANES: usize = 8;

/// A form in s and the first m coefficients, which alone reach the element's right end.
type Form<T> = [[T; 6]; 6];

/// One element, with the other coefficients turned into modes that are orthonormal in the kernel's norm.
pub struct Element {
    pub energy: Form<f64>,
    pub mass: Form<f64>,
    /// Each mode's squared norm in L²(ν), and its products there with the outer unknowns.
    pub modes: Vec<(f64, [f64; 6])>,
    /// Gives s at the right end.
    pub transfer: [[f64; 6]; 3],
}

/// What the sweep calculates with.
pub trait Number: Field + From<f64> {
    /// The nearest double.
    fn rounded(self) -> f64;
}

impl Number for f64 {
    #[inline(always)]
    fn rounded(self) -> f64 {
        self
    }
}

impl Number for DoubleDouble {
    #[inline(always)]
    fn rounded(self) -> f64 {
        self.high
    }
}

/// y += a x, in each lane.
#[inline(always)]
fn add<T: Number>(y: &mut [T; LANES], a: f64, x: &[T; LANES]) {
    for (y, &x) in y.iter_mut().zip(x) {
        *y = *y + x * a.into();
    }
}

/// Eliminates the unknown `last` from the lower triangle of a form, and counts a negative pivot.
#[inline(always)]
fn eliminate<T: Number>(form: &mut Form<[T; LANES]>, last: usize, negative: &mut [f64; LANES]) {
    let (row, mut factors) = (form[last], form[last][last]);
    for (factor, negative) in factors.iter_mut().zip(negative) {
        *negative += if factor.rounded() < 0.0 { 1.0 } else { 0.0 };
        // A pivot that cancels exactly is moved by less than its rounding error.
        let pivot = if factor.rounded() == 0.0 { 1e-17.into() } else { *factor };
        *factor = T::from(-1.0) / pivot;
    }
    for i in 0..last {
        for j in 0..=i {
            for lane in 0..LANES {
                form[i][j][lane] = form[i][j][lane] + row[i][lane] * factors[lane] * row[j][lane];
            }
        }
    }
}

/// How many eigenvalues exceed each μ.
#[inline(always)]
fn count_above<T: Number, const M: usize>(elements: &[Element], mus: &[f64; LANES]) -> [f64; LANES] {
    let (inverse, mut negative, zero) = (mus.map(f64::recip), [0.0; LANES], [T::from(0.0); LANES]);
    // Its first M rows and columns hold the stationary value of the form to the right, as a form in s.
    let mut form = [[zero; 6]; 6];
    for element in elements.iter().rev() {
        // The element's own part does not cancel, so doubles suffice for it.
        let mut own = [[[0.0; LANES]; 6]; 6];
        for (k, row) in own.iter_mut().enumerate().take(2 * M) {
            for (l, entry) in row.iter_mut().enumerate().take(k + 1) {
                *entry = [element.energy[k][l]; LANES];
                add(entry, -element.mass[k][l], &inverse);
            }
        }
        for (square, products) in &element.modes {
            let mut weight = [0.0; LANES];
            for lane in 0..LANES {
                negative[lane] += if mus[lane] < *square { 1.0 } else { 0.0 };
                weight[lane] = inverse[lane] / (square - mus[lane]);
            }
            for (k, row) in own.iter_mut().enumerate().take(2 * M) {
                for (l, entry) in row.iter_mut().enumerate().take(k + 1) {
                    add(entry, products[k] * products[l], &weight);
                }
            }
        }

        let mut carried = [[zero; 6]; M];
        for (i, carried) in carried.iter_mut().enumerate() {
            for j in 0..M {
                for (carried, &transfer) in carried.iter_mut().zip(&element.transfer[j]).take(2 * M) {
                    add(carried, transfer, &form[i.max(j)][i.min(j)]);
                }
            }
        }
        for (k, row) in form.iter_mut().enumerate().take(2 * M) {
            for (l, entry) in row.iter_mut().enumerate().take(k + 1) {
                for (entry, &own) in entry.iter_mut().zip(&own[k][l]) {
                    *entry = own.into();
                }
                for (carried, transfer) in carried.iter().zip(&element.transfer) {
                    add(entry, transfer[k], &carried[l]);
                }
            }
        }
        for last in (M..2 * M).rev() {
            eliminate(&mut form, last, &mut negative);
        }
    }
    let precision = match M {
        3 => [[9.0 / 8.0, 0.0, 3.0 / 8.0], [0.0, 3.0, 0.0], [3.0 / 8.0, 0.0, 9.0 / 8.0]],
        _ => [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0; 3]],
    };
    for (row, precision) in form.iter_mut().zip(precision) {
        row.iter_mut().zip(precision).for_each(|(entry, term)| add(entry, term, &[T::from(1.0); LANES]));
    }
    for last in (0..M).rev() {
        eliminate(&mut form, last, &mut negative);
    }
    negative
}

/// The eigenvalues with these indices from 0, up to [`LANES`] of them, for a kernel of this order m.
///
/// `guess` may be any number. Positive doubles are ordered like their bits, which are what is halved.
pub fn bisect<T: Number>(
    elements: &[Element],
    order: usize,
    indices: &[usize],
    guess: &dyn Fn(usize) -> f64,
) -> Vec<f64> {
    let wanted: [usize; LANES] = from_fn(|lane| indices[lane.min(indices.len() - 1)]);
    let (mut low, mut high) = ([LEAST.to_bits(); LANES], [2f64.to_bits(); LANES]);
    let near = |factor: f64| wanted.map(|index| (factor * guess(index)).clamp(LEAST, 2.0));
    let mut probes = vec![near(1.0 - GUESS_ERROR), near(1.0 + GUESS_ERROR)];
    while (0..LANES).any(|lane| high[lane] > low[lane] + LAST_WIDTH) {
        let mus =
            probes.pop().unwrap_or_else(|| from_fn(|lane| f64::from_bits(low[lane].midpoint(high[lane]))));
        let counts = vectorised(
            #[inline(always)]
            || match order {
                1 => count_above::<T, 1>(elements, &mus),
                2 => count_above::<T, 2>(elements, &mus),
                _ => count_above::<T, 3>(elements, &mus),
            },
        );
        for lane in 0..LANES {
            if counts[lane] > wanted[lane] as f64 {
                low[lane] = low[lane].max(mus[lane].to_bits());
            } else {
                high[lane] = high[lane].min(mus[lane].to_bits());
            }
        }
    }
    (0..indices.len()).map(|lane| f64::from_bits(low[lane].midpoint(high[lane]))).collect()
}
