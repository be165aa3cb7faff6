//! A group's columns in fixed point, with one column in each lane.

use std::collections::HashMap;
use std::sync::Arc;

use rflab_core::precise::{Big, Elementary, Fixed, LANES, Precision};
use rflab_core::{Threads, Wide};
use rflab_formula::Point;

use crate::columns::{Column, Function, Group};
use crate::{Result, check_time};

/// The columns fill the last lanes but one, which is left for the target. So an elimination is soon done
/// with the block that is not full.
pub(super) struct Lanes<'a> {
    pub group: &'a Group,
    /// The place of the first column.
    pub first: usize,
    pub precision: Precision,
    functions: Elementary,
    /// Points are divided by 2 to this power.
    twos: i64,
    /// For each block: the scaled frequencies along each axis, and the biases.
    arguments: Vec<(Vec<Fixed>, Fixed)>,
    /// [`Self::evaluate`] at the rows, by the bits of their points. It costs more than the elimination.
    table: Arc<HashMap<[u64; 3], Vec<[Fixed; 2]>>>,
}

impl<'a> Lanes<'a> {
    pub fn new(group: &'a Group, dim: usize, radius: f64, precision: Precision) -> Self {
        let (count, twos) = (group.columns.len(), Wide::from(radius).exponent());
        let reach = |own: &Column| Wide::new(own.k.iter().map(|k| k.abs()).sum(), twos) + own.bias.abs();
        let scale = group.columns.iter().map(|own| reach(own).exponent()).fold(0, i64::max);
        let functions = Elementary::new(precision, scale as usize);
        let first = (count + 1).next_multiple_of(LANES) - count - 1;
        let mut lanes =
            Self { group, first, precision, functions, twos, arguments: Vec::new(), table: Arc::default() };
        let along: Vec<_> =
            (0..dim).map(|axis| lanes.blocks(|own| Wide::new(own.k[axis], twos - scale))).collect();
        let biases = lanes.blocks(|own| Wide::new(own.bias, -scale)).into_iter().enumerate();
        lanes.arguments =
            biases.map(|(block, bias)| (along.iter().map(|k| k[block].clone()).collect(), bias)).collect();
        lanes
    }

    /// A number for each column, and zero in the other lanes.
    pub fn blocks(&self, number: impl Fn(&Column) -> Wide) -> Vec<Fixed> {
        let numbers = self.padded(self.group.columns.iter().map(number), Wide::ZERO);
        numbers.chunks(LANES).map(|own| Fixed::new(own.iter().copied(), self.functions.working())).collect()
    }

    /// [`Self::blocks`] for precise numbers.
    pub fn precise_blocks(&self, numbers: impl Iterator<Item = Big>) -> Vec<Fixed> {
        Fixed::column(&self.padded(numbers, Big::new(0.0, 64)), self.precision)
    }

    fn padded<T: Clone>(&self, numbers: impl Iterator<Item = T>, zero: T) -> Vec<T> {
        std::iter::repeat_n(zero.clone(), self.first).chain(numbers).chain([zero]).collect()
    }

    /// Evaluates the columns at the rows. The sines take the table of the cosines, if they have the same columns.
    pub fn tabulate(&mut self, rows: &[(Point, f64)], earlier: Option<&Self>) -> Result<()> {
        if let Some(cosines) = earlier.filter(|own| own.group.columns.len() == self.group.columns.len()) {
            self.table = cosines.table.clone();
            return Ok(());
        }
        let entry = |i: usize| check_time().map(|()| (rows[i].0.map(f64::to_bits), self.evaluate(rows[i].0)));
        self.table = Arc::new(Threads::All.map(rows.len(), entry).into_iter().collect::<Result<_>>()?);
        Ok(())
    }

    /// For each block: σ(k·x + bias) and σ′(k·x + bias).
    pub fn at(&self, x: Point) -> impl Iterator<Item = [Fixed; 2]> {
        let blocks = self.table.get(&x.map(f64::to_bits)).cloned().unwrap_or_else(|| self.evaluate(x));
        let is_cosine = self.group.function == Function::Cos;
        blocks
            .into_iter()
            .map(move |[value, slope]| if is_cosine { [slope, -&value] } else { [value, slope] })
    }

    /// For each block: the sine or tanh, and its derivative.
    fn evaluate(&self, x: Point) -> Vec<[Fixed; 2]> {
        let working = self.functions.working();
        let x = x.map(|x| Fixed::splat(Wide::new(x, -self.twos), working));
        let block = |(along, bias): &(Vec<Fixed>, Fixed)| {
            let z = along.iter().zip(&x).fold(bias.clone(), |z, (k, x)| working.mul_add(k, x, z));
            if self.group.function != Function::Tanh {
                return self.functions.sin_cos(&z).into();
            }
            let tanh = self.functions.tanh(&z);
            let slope = working.mul_add(&-&tanh, &tanh, Fixed::splat(1.0, working));
            [tanh, slope]
        };
        self.arguments.iter().map(block).collect()
    }
}

/// The sum of the products of all lanes.
pub(super) fn dot<'a>(pairs: impl Iterator<Item = (&'a Fixed, &'a Fixed)>, precision: Precision) -> Big {
    pairs.fold(Fixed::new([], precision), |sum, (a, b)| precision.mul_add(a, b, sum)).sum_of(0..LANES)
}

/// A block that has this number in one lane, and zero in the others.
pub(super) fn alone(number: Big, lane: usize, precision: Precision) -> Fixed {
    let (zero, number) = (Fixed::new([], precision), Fixed::column(&[number], precision).remove(0));
    Fixed::gather(std::iter::repeat_n((&zero, 0), lane).chain([(&number, 0)]))
}
