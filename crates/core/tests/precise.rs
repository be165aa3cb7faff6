//! Fixed-point blocks against astro-float, and tiny singular values against closed forms.

use rflab_core::precise::modular::{self, Element, Exponent};
use rflab_core::precise::{Big, Elementary, Fixed, LANES, Precision, singular_values};
use rflab_core::random::Stream;
use rflab_core::statistics::largest;
use rflab_core::{Threads, Wide};

/// The largest difference, in units of the last bit.
fn error(computed: Fixed, exact: impl Iterator<Item = Big>, precision: Precision) -> f64 {
    let exact = Fixed::column(&exact.collect::<Vec<_>>(), Precision::bits(precision.get() + 48)).remove(0);
    let difference = computed - &exact;
    largest(
        (0..LANES).map(|lane| (difference.get(lane).abs() * Wide::new(1.0, precision.get() as i64)).to_f64()),
    )
}

#[test]
fn blocks_agree_with_big_floats_to_a_few_last_bits() {
    // Past 1440 bits, the products of one limb no longer fit one sum.
    for (bits, twos) in [(48, 0), (200, 3), (500, 40), (480, 90), (1700, 5), (3500, 1)] {
        let mut stream = Stream::new(bits as u64, &[]);
        let (precision, fine) = (Precision::bits(bits), bits + 320);
        let functions = Elementary::new(precision, twos);
        let mut draw =
            || -> Vec<Big> { (0..LANES).map(|_| Big::new(stream.between(-3.0, 3.0), fine) / 3.0).collect() };
        let (mut x, y) = (draw(), draw());
        (x[0], x[1], x[2]) = (Big::new(0.0, fine), Big::new(1.0, fine), Big::new(-1e-30, fine));
        // The ends of the tables' steps.
        (x[3], x[4], x[5]) = (Big::new(-1.0, fine), Big::new(0.5, fine), Big::new(0.5, fine) - 1e-25);
        let block = |values: &[Big]| Fixed::column(values, functions.working()).remove(0);
        let z = || x.iter().map(|x| x.scaled(twos as i32));
        let pairs = || x.iter().zip(&y);
        let (sin, cos) = functions.sin_cos(&block(&x));
        let divisor = block(&y) + &Fixed::splat(1.5, precision);
        let large: Vec<Big> = x.iter().map(|x| x * x * 8e6 + 1.0).collect();
        let negative: Vec<Big> = x.iter().map(|x| -(x * x)).collect();
        let errors = [
            error(precision.mul(&block(&x), &block(&y)), pairs().map(|(x, y)| x * y), precision),
            error(precision.div(&block(&x), &divisor), pairs().map(|(x, y)| x / (y + 1.5)), precision),
            error(precision.sqrt(&block(&large)), large.iter().map(Big::sqrt), precision),
            error(
                functions.exp(&block(&negative)),
                negative.iter().map(|x| vanishing_exp(x.scaled(twos as i32))),
                precision,
            ),
            error(sin, z().map(|z| z.sin()), precision),
            error(cos, z().map(|z| z.cos()), precision),
            error(
                functions.tanh(&block(&x)),
                z().map(|z| z.to_f64().abs() > 1e4).zip(z()).map(saturating_tanh),
                precision,
            ),
        ];
        assert!(largest(errors) < 2.0 + bits as f64 / 96.0, "{bits} bits: {errors:?}");
    }
}

fn vanishing_exp(z: Big) -> Big {
    if z.to_f64() < -1e4 { Big::new(0.0, 64) } else { z.exp() }
}

fn saturating_tanh((saturated, z): (bool, Big)) -> Big {
    if saturated { Big::new(z.to_f64().signum(), 64) } else { z.tanh() }
}

#[test]
fn doubles_pass_through_exactly() {
    let values = [0.0, -0.1, 8e6, 1e-200, std::f64::consts::PI, -0.5];
    let block = Fixed::new(values.map(Wide::from), Precision::bits(800));
    for (lane, value) in values.into_iter().enumerate() {
        assert_eq!((block.get(lane).to_f64(), Big::new(value, 200).to_f64()), (value, value));
    }
}

/// H₁ diag(values) H₂ for two random reflections, so that the singular values are known.
fn disguised(values: &[Big], rows: usize, precision: Precision, stream: &mut Stream) -> Vec<Vec<Fixed>> {
    let zero = Big::new(0.0, precision.get() + 64);
    let inner = |x: &[Big], y: &[Big]| x.iter().zip(y).fold(zero.clone(), |sum, (x, y)| sum + x * y);
    let mut normal = |length| -> Vec<Big> { (0..length).map(|_| &zero + stream.normal()).collect() };
    let (u, v) = (normal(rows), normal(values.len()));
    let (u_square, v_square) = (inner(&u, &u), inner(&v, &v));
    let column = |j: usize| {
        let mut x: Vec<Big> = (0..values.len())
            .map(|i| -&values[i] * (&v[i] * &v[j] * 2.0 / &v_square - f64::from(i == j)))
            .collect();
        x.resize(rows, zero.clone());
        let coefficient = inner(&u, &x) * 2.0 / &u_square;
        Fixed::column(&x.iter().zip(&u).map(|(x, u)| x - u * &coefficient).collect::<Vec<_>>(), precision)
    };
    (0..values.len()).map(column).collect()
}

#[test]
fn singular_values_keep_the_digits_that_they_claim() {
    // Steep, slow, flat and repeated spectra; the first runs out of precision.
    for (count, rows, bits, decay) in
        [(40, 40, 600, 13.0), (60, 97, 2000, 20.0), (250, 260, 200, 0.3), (70, 100, 96, 0.0)]
    {
        let mut stream = Stream::new(count as u64, &[]);
        let precision = Precision::bits(bits);
        let values: Vec<Big> =
            (0..count).map(|j| Big::new(-decay * (j - j % 3 / 2) as f64, bits + 64).exp()).collect();
        let matrix = disguised(&values, rows, precision, &mut stream);
        let found = singular_values(matrix.clone(), precision, Threads::One);
        for (j, exact) in values.iter().map(Big::to_wide).enumerate() {
            let value = found.values.get(j).copied().unwrap_or(Wide::ZERO);
            assert!((value - exact).abs() <= found.noise + exact * 1e-13, "{count} values, number {j}");
            assert!(
                found.digits(j) >= 12 || exact.exponent() < 65 - bits as i64,
                "{count} values, number {j}"
            );
        }
        assert_eq!(found.values.len() < count, bits == 600);
        assert_eq!(found.values, singular_values(matrix, precision, Threads::All).values);
    }
}

#[test]
fn entries_may_grow_back_into_a_limb_that_was_zero() {
    // Eliminating Sylvester's orthogonal matrix multiplies its entries by its order, 256. The scales lie
    // around the end of a limb.
    for twos in [-50, -54, -57, -104] {
        let precision = Precision::bits(240);
        let size = Big::new(1.0, 300).scaled(twos) / 1.1;
        let entry =
            |i: usize, j: usize| if (i & j).count_ones().is_multiple_of(2) { size.clone() } else { -&size };
        let column = |j| Fixed::column(&(0..256).map(|i| entry(i, j)).collect::<Vec<_>>(), precision);
        let found = singular_values((0..256).map(column).collect(), precision, Threads::One);
        assert_eq!(found.values.len(), 256);
        assert!(found.values.iter().all(|value| value.relative_distance(size.to_wide() * 16.0) < 1e-13));
    }
}

#[test]
fn modular_ranks_see_the_identities_of_the_exponential() {
    let (exp, number) = (|z: f64| Element::exp(z.into()), Element::from);
    assert_eq!(Element::i() * Element::i(), number(-1.0));
    assert_eq!(exp(0.375) * exp(-1e-9), Element::exp(Exponent::from(0.375) - 1e-9.into()));
    let rank = |frequencies: &[f64]| {
        let column = |&k: &f64| {
            (0..9).map(|x| Element::exp(Exponent::from(k) * (0.1 * f64::from(x)).into())).collect()
        };
        modular::rank(frequencies.iter().map(column).collect(), Threads::One)
    };
    assert_eq!((rank(&[0.3, 0.7, 0.3]), rank(&[0.3, 0.7, 0.3f64.next_up()])), (2, 3));
}
