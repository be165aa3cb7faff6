//! Least squares in fixed point, by the modified Gram–Schmidt process on the columns and the target
//! together, which is backward stable (Björck and Paige, 1992).

use rflab_core::precise::{Big, Fixed, LANES, Precision, singular_values};
use rflab_core::progress::Stage;
use rflab_core::{Threads, Wide};
use rflab_formula::Point;

use super::lanes::{Lanes, alone, dot};
use crate::{Result, check_time};

/// A column that is shorter than 2 to this power units of the last bit may be rounding alone.
pub(super) const ROUNDING_BITS: i64 = 24;
/// The rows that one thread takes at a time.
const CHUNK: usize = 128;

/// The solution for one group.
pub(super) struct Solution {
    pub coefficients: Vec<Big>,
    pub residual: Wide,
    /// The largest and the least singular value.
    pub extremes: [Wide; 2],
}

/// The solution, or how many columns the precision resolved.
pub(super) type Outcome = std::result::Result<Solution, usize>;

/// Minimises Σ root² (data − Σ αⱼ columnⱼ(x))² over the rows (x, root), for data under 1 by modulus.
pub(super) fn solve(lanes: &Lanes, rows: &[(Point, f64)], data: &[Big]) -> Result<Outcome> {
    let (precision, count) = (lanes.precision, lanes.group.columns.len());
    let (bits, zero) = (precision.get() as i64, Fixed::new([], precision));
    let mask = lanes.blocks(|_| 1.0.into());
    let mut matrix: Vec<Vec<Fixed>> = Threads::All.map(rows.len(), |i| {
        let mut row: Vec<_> =
            lanes.at(rows[i].0).zip(&mask).map(|([own, _], is)| precision.mul(is, &own)).collect();
        let last = row.pop().expect("the target has a lane");
        row.push(last + &alone(data[i].clone(), LANES - 1, precision));
        let root = Fixed::splat(rows[i].1, precision);
        row.iter().map(|block| precision.mul(&root, block)).collect()
    });
    let column = |matrix: &[Vec<Fixed>], place: usize| -> Vec<Fixed> {
        let gather =
            |rows: &[Vec<Fixed>]| Fixed::gather(rows.iter().map(|row| (&row[place / LANES], place % LANES)));
        matrix.chunks(LANES).map(gather).collect()
    };

    // Row j of the triangle holds the multiples of pivot j that were taken from each column.
    let (mut triangle, mut scaled) = (Vec::new(), Vec::new());
    let stage = Stage::new("columns", count);
    stage.describe(format!("{} points, {bits} bits", rows.len()));
    for step in 0..count {
        check_time()?;
        let (pivot, live) = (column(&matrix, lanes.first + step), (lanes.first + step) / LANES);
        let size = length(&pivot);
        if size < Wide::new(1.0, ROUNDING_BITS - bits) {
            return Ok(Err(step));
        }
        // Scaled to a length near 1, the pivot ends in zeros, which need not be multiplied.
        let twos = (1 - size.exponent()).max(0);
        let short = Precision::bits((bits - twos) as usize);
        let pivot: Vec<_> = pivot.iter().map(|block| short.cut(&doubled(block, twos, &zero))).collect();
        let square = dot(pivot.iter().zip(&pivot), precision);
        let inverse = Big::new(1.0, precision.get() + 64) / &square;
        let inverse = Fixed::column(&[inverse], precision)[0].broadcast(0);
        let entry = |i: usize| pivot[i / LANES].broadcast(i % LANES);

        let parts = Threads::All.map(matrix.len().div_ceil(CHUNK), |chunk| {
            let mut sums = vec![zero.clone(); mask.len()];
            for (i, row) in matrix.iter().enumerate().skip(chunk * CHUNK).take(CHUNK) {
                add_multiple(&mut sums[live..], &entry(i), &row[live..], precision);
            }
            sums
        });
        let total = |block: usize| parts.iter().fold(zero.clone(), |sum, part| sum + &part[block]);
        let multiples: Vec<_> = (0..mask.len()).map(|block| precision.mul(&inverse, &total(block))).collect();
        let negated: Vec<_> = multiples[live..].iter().map(|block| -block).collect();
        Threads::All.for_each(&mut matrix.chunks_mut(CHUNK).collect::<Vec<_>>(), |chunk, rows| {
            for (i, row) in (chunk * CHUNK..).zip(rows.iter_mut()) {
                add_multiple(&mut row[live..], &entry(i), &negated, precision);
            }
        });
        let norm = lanes.blocks(|_| square.to_wide().sqrt());
        scaled.push(norm.iter().zip(&multiples).map(|(norm, block)| precision.mul(norm, block)).collect());
        triangle.push(multiples);
        stage.advance(1);
    }

    let values = singular_values(scaled, precision, Threads::All).values;
    check_time()?;
    let (Some(coefficients), Some(&least)) = (substitute(lanes, &triangle), values.get(count - 1)) else {
        return Ok(Err(count));
    };
    let residual = length(&column(&matrix, lanes.first + count));
    Ok(Ok(Solution { coefficients, residual, extremes: [values[0], least] }))
}

/// Back substitution. The coefficients may reach 2^bits, so they are held over that, to twice the bits.
fn substitute(lanes: &Lanes, triangle: &[Vec<Fixed>]) -> Option<Vec<Big>> {
    let (bits, long) = (lanes.precision.get() as i32, Precision::bits(2 * lanes.precision.get()));
    let mut known = vec![Fixed::new([], long); triangle[0].len()];
    let mut coefficients = Vec::new();
    for (j, row) in triangle.iter().enumerate().rev() {
        let (block, lane) = ((lanes.first + j) / LANES, (lanes.first + j) % LANES);
        let data = row[row.len() - 1].sum_of(LANES - 1..LANES) + Big::new(0.0, long.get());
        let rest = data - dot(row.iter().zip(&known), long).scaled(bits);
        let coefficient = rest / row[block].sum_of(lane..lane + 1);
        let small = Some(coefficient.scaled(-bits)).filter(|small| small.to_f64().abs() < 1.0)?;
        known[block] = alone(small, lane, long) + &known[block];
        coefficients.push(coefficient);
    }
    coefficients.reverse();
    Some(coefficients)
}

fn add_multiple(sums: &mut [Fixed], factor: &Fixed, blocks: &[Fixed], precision: Precision) {
    for (sum, block) in sums.iter_mut().zip(blocks) {
        *sum = precision.mul_add(factor, block, std::mem::replace(sum, Fixed::new([], precision)));
    }
}

fn length(blocks: &[Fixed]) -> Wide {
    let numbers = blocks.iter().flat_map(|block| (0..LANES).map(|lane| block.get(lane)));
    numbers.map(|number| number * number).sum::<Wide>().sqrt()
}

/// A block doubled so many times, exactly.
fn doubled(block: &Fixed, times: i64, zero: &Fixed) -> Fixed {
    const AT_ONCE: i64 = 22;
    let factors = (0..times).step_by(AT_ONCE as usize).map(|done| f64::from(1 << AT_ONCE.min(times - done)));
    factors.fold(block.clone(), |block, factor| zero.clone().plus(factor, &block))
}
