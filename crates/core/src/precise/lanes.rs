//! Moving numbers between the lanes of blocks, and out of them.

use std::ops::Range;

use super::kernel::{LANES, LIMB_BITS, Limb};
use super::{Big, Fixed};

impl Fixed {
    /// A block of the given lanes of other blocks. Lanes that are left over hold zero.
    pub fn gather<'a>(sources: impl IntoIterator<Item = (&'a Self, usize)>) -> Self {
        let mut block = Self::of([Limb::ZERO]);
        let limbs = &mut block.0;
        for (lane, (source, from)) in sources.into_iter().enumerate() {
            limbs.resize(limbs.len().max(source.0.len()), Limb::ZERO);
            limbs.iter_mut().zip(&source.0).for_each(|(limb, source)| limb.0[lane] = source.0[from]);
        }
        block
    }

    /// The block that starts at lane `first` of this one and goes on into the next.
    pub fn window(&self, next: &Self, first: usize) -> Self {
        let joined = |place: usize| {
            let [own, next] = [self, next].map(|block| block.0.get(place).unwrap_or(&Limb::ZERO));
            let mut limb = Limb::ZERO;
            limb.0[..LANES - first].copy_from_slice(&own.0[first..]);
            limb.0[LANES - first..].copy_from_slice(&next.0[..first]);
            limb
        };
        Self::of((0..self.0.len().max(next.0.len())).map(joined))
    }

    /// The sum of some lanes, exactly.
    pub fn sum_of(&self, lanes: Range<usize>) -> Big {
        // A limb's sum over the lanes still fits a double.
        let limbs = self.0.iter().enumerate().rev();
        limbs.fold(Big::new(0.0, self.0.len() * LIMB_BITS), |sum, (place, limb)| {
            sum + Big::new(limb.0[lanes.clone()].iter().sum(), 64).scaled(-((place * LIMB_BITS) as i32))
        })
    }
}
