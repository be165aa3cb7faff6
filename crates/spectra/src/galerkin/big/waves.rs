//! The Legendre coefficients of plane waves, at any precision.

use rflab_core::precise::{Big, Fixed, Precision};

/// For each of these ascending degrees n, √(2(2n + 1)) jₙ(u) at all the frequencies u ≥ 0, in blocks.
pub fn waves(
    frequencies: &[f64],
    degrees: impl Iterator<Item = usize> + Clone,
    precision: Precision,
) -> Vec<Vec<Fixed>> {
    let (bits, count) = (precision.get() + 32, degrees.clone().last().map_or(0, |last| last + 1));
    let values: Vec<_> = frequencies.iter().map(|&u| spherical_bessel(u, count, bits)).collect();
    let row = |n: usize| {
        let root = Fixed::column(&[Big::new((4 * n + 2) as f64, bits).sqrt()], precision)[0].broadcast(0);
        let own: Vec<Big> = values.iter().map(|values| values[n].clone()).collect();
        Fixed::column(&own, precision).iter().map(|block| precision.mul(&root, block)).collect()
    };
    degrees.map(row).collect()
}

/// jₙ(u) for n < count: by Miller's backward recurrence, or forwards if all of them still oscillate.
fn spherical_bessel(u: f64, count: usize, bits: usize) -> Vec<Big> {
    if u == 0.0 {
        return (0..count).map(|n| Big::new(f64::from(n == 0), bits)).collect();
    }
    let x = Big::new(u, bits);
    let inverse = Big::new(1.0, bits) / &x;
    // j₋₁ and j₀.
    let first = [x.cos() * &inverse, x.sin() * &inverse];
    // jₙ₋₁ + jₙ₊₁ = (2n + 1) jₙ/u, in either direction.
    let step = |[other, own]: &mut [Big; 2], n: usize| {
        let next = &*own * &inverse * (2 * n + 1) as f64 - &*other;
        *other = std::mem::replace(own, next);
        other.clone()
    };
    if u >= count as f64 {
        let mut pair = first;
        return (0..count).map(|n| step(&mut pair, n)).collect();
    }
    // A step backwards shrinks the part of the other solution by the square of the ratio jₙ/jₙ₋₁.
    let (mut start, mut fall) = (count, 0.0);
    while fall <= bits as f64 {
        fall += 2.0 * (start as f64 / u).acosh();
        start += 1;
    }
    let mut pair = [Big::new(0.0, bits), Big::new(1.0, bits)];
    let values: Vec<Big> = (0..=start).rev().map(|n| step(&mut pair, n)).collect();
    // The sine and the cosine do not vanish together, so the scale is fitted to both.
    let [zeroth, before] = &pair;
    let scale = (&first[0] * before + &first[1] * zeroth) / (before * before + zeroth * zeroth);
    values.iter().rev().take(count).map(|value| value * &scale).collect()
}
