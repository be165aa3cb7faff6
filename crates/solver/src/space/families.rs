//! Which functions a corner gets: the terms of the solution's expansion about its tip.

use std::f64::consts::PI;

use rflab_core::fourier::Complex;

use super::Resolution;
use crate::equation::{Equation, Products};
use crate::survey::{Corner, Coupling, Exponent};

/// The highest leading exponent, over the degree. The waves take over the higher powers, which are smooth enough.
/// With fewer the corner limits the convergence, and more only add columns.
const ORDER_PER_DEGREE: f64 = 0.7;
/// Beside fundamental solutions the exponents go up to their digits, but no higher than this.
const MOST_ORDER: usize = 24;
/// The highest exponents of the terms that follow a leading one, by the kind of coupling. Their number grows like
/// the square of the exponent, or the cube; past these, a smaller patch is the cheaper way to more digits.
const MOST_RADIAL: f64 = 15.0;
const MOST_HOLOMORPHIC: f64 = 8.0;
const MOST_FULL: f64 = 7.0;
/// Likewise across an edge in space, where no patch can be split. At 7, the flux through the end of a heated cylinder stalls
/// above 1e-5. Past this, the functions pass the size limit.
const MOST_AT_EDGE: f64 = 9.0;
/// Products of singular functions go up to this power of the distance, with at most so many factors, and are at most so
/// many. These take in all of them at the corner of an L. With none, a = 1 + u/2 there stalls near 1e-3. A small exponent
/// would give thousands.
const PRODUCT_ORDER: f64 = 4.0;
const MOST_FACTORS: usize = 6;
const MOST_PRODUCTS: usize = 50;
/// Likewise where materials with Kirchhoff's transforms meet. At 2 a square inclusion stalls near 1e-8. At 5 it takes twice
/// as long, since nearly dependent powers raise the stability constant.
const JUNCTION_ORDER: f64 = 2.5;
/// With full coupling, the degree of the waves for each unit of that exponent.
pub const DEGREES_PER_FULL_ORDER: f64 = 3.0;
/// Lets in an exponent that equals a limit but for rounding.
const MARGIN: f64 = 1e-6;
/// An exponent this near to an integer takes the second form of a [`Family`]. The first would lose two digits,
/// and the second is slower to evaluate.
const NEAR_INTEGER: f64 = 0.02;
/// Exponents that differ by less are equal. Angles come from rounded vertices.
const SAME_EXPONENT: f64 = 1e-9;
/// An exponent this near to an integer gives a function that is smooth to rounding.
const INTEGER: f64 = 1e-12;
/// Beside an arc, the logarithm's square comes in from these powers of the distance on: for q = 0, and for the other q.
/// Without it, a rounded corner with a Robin condition stalls near 1e-7. The exponent must be an integer to the next number.
const LEAST_SQUARED: [f64; 2] = [2.0, 4.0];
const SQUARED_DELTA: f64 = 1e-4;

/// The terms F(ζ) conj(ζ)^q for several q, where F is ζ^base or ζ^base (ζ^δ − 1)/δ.
///
/// The second form is ζ^base log ζ at δ = 0. Near an integer exponent it keeps the digits that
/// ζ^(base+δ) would lose against a polynomial.
#[derive(Debug)]
pub struct Family {
    pub base: f64,
    /// The imaginary part of the base. Only anisotropic materials give one.
    pub imaginary: f64,
    pub delta: Option<f64>,
    /// What each q is raised by. Only products of singular functions have it.
    pub conjugate: f64,
    /// Whether F is ζ^base log² ζ instead. Its δ is then zero.
    pub is_squared: bool,
    /// A factor of F.
    pub phase: Option<Complex>,
    /// Each q, with whether the real and the imaginary part are taken.
    pub terms: Vec<(usize, [bool; 2])>,
}

impl Family {
    /// With F = ζ^base, and no terms yet.
    fn power(base: f64) -> Self {
        Self {
            base,
            imaginary: 0.0,
            delta: None,
            conjugate: 0.0,
            is_squared: false,
            phase: None,
            terms: Vec::new(),
        }
    }
}

fn is_singular(alpha: &f64) -> bool {
    *alpha > 0.0 && (alpha - alpha.round()).abs() > NEAR_INTEGER
}

/// The powers of the distance in the products of singular functions and polynomials, up to this order, ascending.
fn sums(exponents: &[Exponent], order: f64) -> Vec<f64> {
    let singular: Vec<_> = exponents.iter().map(|own| own.alpha.re).filter(is_singular).collect();
    let mut sums = vec![0.0];
    for _ in 0..MOST_FACTORS {
        let longer = sums.iter().flat_map(|sum| singular.iter().chain(&[0.0, 1.0]).map(move |own| sum + own));
        sums = longer.filter(|&sum| sum <= order).collect();
        sums.sort_by(f64::total_cmp);
        sums.dedup_by(|a, b| *a - *b < NEAR_INTEGER);
    }
    sums
}

/// The powers of ζ and of its conjugate in the products of singular functions, up to this order, the lowest first.
///
/// A diffusion a(u) brings them in: its integral w has the expansion of a linear problem, and u is a power series in w.
fn products(exponents: &[Exponent], order: f64) -> Vec<[f64; 2]> {
    let sums = sums(exponents, order);
    let pairs = sums.iter().flat_map(|&a| sums.iter().map(move |&b| [a, b]));
    // A conjugate pair gives the same two functions.
    let is_new = |&[a, b]: &[f64; 2]| is_singular(&a) && (a >= b || !is_singular(&b)) && a + b <= order;
    let mut pairs: Vec<_> = pairs.filter(is_new).collect();
    pairs.sort_by(|first, second| (first[0] + first[1]).total_cmp(&(second[0] + second[1])));
    pairs.truncate(MOST_PRODUCTS);
    pairs
}

/// The terms up to an order that grows with the resolution.
pub fn families(corner: &Corner, resolution: Resolution, equation: &Equation) -> Vec<Family> {
    let (homogeneous, most_full) =
        (equation.homogeneous, if equation.dim() == 3 { MOST_AT_EDGE } else { MOST_FULL });
    let order =
        (ORDER_PER_DEGREE * resolution.degree as f64).max(resolution.digits.min(MOST_ORDER) as f64) + MARGIN;
    let coupled = match corner.coupling {
        Coupling::None => order,
        Coupling::Radial => order.min(MOST_RADIAL + MARGIN),
        Coupling::Holomorphic | Coupling::Even => order.min(MOST_HOLOMORPHIC + MARGIN),
        Coupling::Full | Coupling::Sheared => {
            (resolution.degree as f64 / DEGREES_PER_FULL_ORDER).min(most_full) + MARGIN
        }
    };
    let offset = match corner.dirichlet {
        [true, false] => -PI / 2.0 - corner.skew,
        [false, true] => -PI / 2.0 + corner.skew,
        _ => 0.0,
    };
    let of_wedge = (i32::from(!corner.jumps)..).map(|m| (f64::from(m) * PI + offset) / corner.angle);
    let exponents: Vec<_> = match &corner.exponents {
        Some(exponents) => exponents.iter().copied().take_while(|own| own.alpha.re <= order).collect(),
        None => of_wedge
            .take_while(|alpha| *alpha <= order)
            .map(|alpha| Exponent { alpha: alpha.into(), phase: None })
            .collect(),
    };
    // sin αθ vanishes on the first side, and cos αθ has no flux through it. In a junction, the other sectors set the phase.
    let leading = |phase: Option<Complex>| match corner.exponents {
        Some(_) => [true, phase.is_none()],
        None => [!corner.dirichlet[0], corner.dirichlet[0] || corner.skew != 0.0],
    };

    let mut families: Vec<Family> = Vec::new();
    let mut add = |(base, imaginary, phase): (f64, f64, Option<Complex>),
                   delta: Option<f64>,
                   q: usize,
                   parts: [bool; 2]| {
        let same = |family: &Family| {
            (family.base - base).hypot(family.imaginary - imaginary) < SAME_EXPONENT
                && family
                    .delta
                    .map(|own| (own - delta.unwrap_or(1.0)).abs() < SAME_EXPONENT)
                    .unwrap_or(delta.is_none())
        };
        let place = families.iter().position(same).unwrap_or_else(|| {
            families.push(Family { imaginary, delta, phase, ..Family::power(base) });
            families.len() - 1
        });
        // A family that has another phase already gives this one by both parts.
        let parts = if families[place].phase == phase { parts } else { [true; 2] };
        match families[place].terms.iter_mut().find(|term| term.0 == q) {
            Some((_, own)) => *own = [own[0] || parts[0], own[1] || parts[1]],
            None => families[place].terms.push((q, parts)),
        }
    };
    for (m, &Exponent { alpha: Complex { re: alpha, im: imaginary }, phase }) in exponents.iter().enumerate()
    {
        let (offset, leading) = (alpha - alpha.round(), leading(phase));
        let (base, delta) =
            if imaginary == 0.0 && offset.abs() < NEAR_INTEGER && (corner.jumps || alpha > 0.5) {
                (alpha.round(), Some(offset))
            } else {
                (alpha, None)
            };
        // With zero data and constant coefficients, an integer exponent gives a smooth function.
        if homogeneous
            && matches!(corner.coupling, Coupling::Radial | Coupling::Even)
            && offset.abs() < INTEGER
        {
            continue;
        }
        let resonates = exponents[..m]
            .iter()
            .any(|lower| ((alpha - lower.alpha.re) - (alpha - lower.alpha.re).round()).abs() < SAME_EXPONENT);
        add((base, imaginary, phase), delta, 0, leading);
        for q in 0..=(coupled - alpha).floor() as i32 {
            let shifts = match corner.coupling {
                Coupling::None => 0..0,
                Coupling::Radial => q..q + 1,
                Coupling::Even => q..i32::MAX,
                Coupling::Holomorphic if q > 0 => 0..0,
                Coupling::Sheared => -q / 2..i32::MAX,
                _ => 0..i32::MAX,
            };
            let stride = if corner.coupling == Coupling::Even { 2 } else { 1 };
            for i in shifts.step_by(stride).take_while(|i| alpha + f64::from(i + q) <= coupled) {
                let parts =
                    if corner.coupling == Coupling::Radial || i + q == 0 { leading } else { [true; 2] };
                add((base + f64::from(i), imaginary, phase), delta, q as usize, parts);
                if resonates
                    && delta.is_none()
                    && !matches!(corner.coupling, Coupling::Radial | Coupling::Even)
                {
                    add((base + f64::from(i), imaginary, phase), Some(0.0), q as usize, parts);
                }
            }
        }
    }
    // Singular data bring their own exponents, with no resonance that would call for a logarithm.
    for &least in &corner.powers {
        for alpha in
            (0..).map(|step| least + f64::from(step)).take_while(|&own| own <= order.min(MOST_HOLOMORPHIC))
        {
            let is_plain = matches!(corner.coupling, Coupling::None | Coupling::Holomorphic);
            for q in 0..=if is_plain { 0 } else { (coupled - alpha) as usize } {
                add((alpha, 0.0, None), None, q, [true; 2]);
            }
        }
    }
    let mut mixed = Vec::new();
    if equation.products == Products::AtJunctions && corner.exponents.is_some() {
        let highest = coupled.min(JUNCTION_ORDER + MARGIN);
        let is_new = |alpha: &f64| exponents.iter().all(|own| (own.alpha.re - alpha).abs() >= SAME_EXPONENT);
        let is_plain = matches!(corner.coupling, Coupling::None | Coupling::Holomorphic);
        for alpha in
            sums(&exponents, highest).into_iter().filter(is_singular).filter(is_new).take(MOST_PRODUCTS)
        {
            for q in 0..=if is_plain { 0 } else { (highest - alpha) as usize } {
                add((alpha, 0.0, None), None, q, [true; 2]);
            }
        }
    }
    let products = (equation.products == Products::Everywhere)
        .then(|| products(&exponents, coupled.min(PRODUCT_ORDER + MARGIN)));
    for [a, b] in products.into_iter().flatten() {
        if (b - b.round()).abs() <= NEAR_INTEGER {
            add((a, 0.0, None), None, b.round() as usize, [true; 2]);
        } else {
            mixed.push(Family { conjugate: b, terms: vec![(0, [true, a != b])], ..Family::power(a) });
        }
    }
    families.extend(mixed);
    let is_resonant =
        |family: &&Family| corner.has_arc && family.delta.is_some_and(|delta| delta.abs() < SQUARED_DELTA);
    let squared = |&Family { base, imaginary, ref terms, .. }: &Family| {
        let is_taken =
            |q: &usize| (LEAST_SQUARED[usize::from(*q > 0)]..=coupled).contains(&(base + *q as f64));
        let terms: Vec<_> =
            terms.iter().map(|term| term.0).filter(is_taken).map(|q| (q, [true; 2])).collect();
        let family = Family { imaginary, delta: Some(0.0), is_squared: true, terms, ..Family::power(base) };
        (!family.terms.is_empty()).then_some(family)
    };
    let squares: Vec<_> = families.iter().filter(is_resonant).filter_map(squared).collect();
    families.extend(squares);
    families
}
