//! The value of every mode at one frequency.
//!
//! A mode is a product over the axes. Many modes share the factors of either half of the axes, so each
//! half's distinct products are formed first, and a mode then costs one multiplication.

use std::collections::HashMap;

use crate::Modes;

/// The distinct products over one half of the factors.
#[derive(Default)]
struct Half {
    /// The rows of the table that each multiplies, one product after another.
    rows: Vec<usize>,
    /// The axes in which each is odd.
    odd_axes: Vec<u32>,
    values: Vec<f64>,
}

pub(crate) struct Expansion<'a> {
    modes: &'a Modes,
    /// The number of factors in the first half.
    split: usize,
    halves: [Half; 2],
    /// Each mode's product in either half, and its sign.
    places: Vec<([usize; 2], f64)>,
    wave: Vec<f64>,
}

impl<'a> Expansion<'a> {
    pub fn new(modes: &'a Modes) -> Self {
        let split = modes.modes[0].rows.len() / 2;
        let (mut halves, mut known) = (<[Half; 2]>::default(), HashMap::new());
        let mut places = Vec::new();
        for mode in &modes.modes {
            let first_axes = (1 << split) - 1;
            let place = |(side, rows, axes): (usize, &'a [usize], u32)| {
                let half = &mut halves[side];
                *known.entry((side, rows)).or_insert_with(|| {
                    half.rows.extend(rows);
                    half.odd_axes.push(mode.odd_axes & axes);
                    half.values.push(0.0);
                    half.values.len() - 1
                })
            };
            let (first, second) = mode.rows.split_at(split);
            places.push(([(0, first, first_axes), (1, second, !first_axes)].map(place), mode.sign));
        }
        Self { modes, split, halves, wave: vec![0.0; places.len()], places }
    }

    /// Each ψⱼ √τ at these nodes, with one bit for each coordinate that is negated.
    pub fn at(&mut self, nodes: &[usize], negated: u32) -> &[f64] {
        let table = &self.modes.table.values;
        for (half, nodes) in self.halves.iter_mut().zip(<[_; 2]>::from(nodes.split_at(self.split))) {
            for (value, odd_axes) in half.values.iter_mut().zip(&half.odd_axes) {
                *value = if (odd_axes & negated).count_ones() % 2 == 1 { -1.0 } else { 1.0 };
            }
            for (factor, &node) in nodes.iter().enumerate() {
                let (column, rows) = (table.col_as_slice(node), half.rows.chunks_exact(nodes.len()));
                half.values.iter_mut().zip(rows).for_each(|(value, rows)| *value *= column[rows[factor]]);
            }
        }
        let [first, second] = self.halves.each_ref().map(|half| &half.values[..]);
        for (value, &([i, j], sign)) in self.wave.iter_mut().zip(&self.places) {
            *value = sign * first[i] * second[j];
        }
        &self.wave
    }
}
