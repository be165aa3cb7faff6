//! Points at which subdomains meet: corners of materials, tips of cracks, and where an interface reaches the boundary.
//!
//! In a sector with the diffusion A, u = Re Cζ^α solves the equation, and ψ = κ Im Cζ^α with κ = √det A is its stream
//! function. Both are continuous across an interface. If ζ turns by φ and grows by ρ from one ray to the next, then
//! (u, ψ) is multiplied by T = ρ^α [[cos αφ, −sin αφ / κ], [κ sin αφ, cos αφ]] (Kellogg, Appl. Anal. 4, 1974). The
//! exponents α are those for which the product of all T meets the boundary conditions, or has the eigenvalue 1.

use std::collections::HashSet;

use rflab_core::fourier::Complex;
use rflab_problem::Error;
use rflab_problem::geometry::{Point, Side, dot};

use super::Survey;
use super::corners::{self, Corner, Coupling, Exponent};
use crate::equation::Equation;

/// Exponents are sought up to this real part. Waves do the work of higher ones, and each adds two functions a sector.
const HIGHEST: f64 = 12.5;
/// The phases are taken as known if the sectors' κ differ by less than this factor, and no other exponent is nearer than
/// its inverse. Rounding in the exponent is magnified by both.
const WELL_POSED: f64 = 1e3;
/// The real parts from which the search starts lie this far apart. A root that is missed costs only patches.
const STEP: f64 = 0.25;
/// The starts lie this far off the real axis, so that complex roots can be reached.
const OFF_AXIS: f64 = 0.03;
/// No start has a larger imaginary part. Such functions vary by more than rounding round the tip.
const MOST_IMAGINARY: f64 = 5.0;
/// The most steps of the secant method. At a double root each gains only a factor 0.62.
const MOST_STEPS: usize = 90;
/// A search ends if it strays this far. The next start is then nearer to what it would find.
const STRAY: f64 = 1.5;
/// A step of this relative size ends it. Roots closer than `SAME` are one, and a smaller imaginary part is rounding.
const CONVERGED: f64 = 1e-15;
const SAME: f64 = 1e-11;
/// At a root the function is under this fraction of its value nearby. Where it grows fast, steps may be small without that.
const VANISHES: f64 = 1e-3;
/// The most roots near one start. Only a vertex of very many sectors has more.
const MOST_AT_ONCE: usize = 4;
/// A side within this many rounding units of a junction belongs to it, as where a subdomain has two of its sectors.
const CORNER_ROUNDING: f64 = 1e3;

/// A subdomain, and the piece that leaves the junction. The sector lies anticlockwise from it.
type Place = (usize, usize);

struct Sector {
    angle: f64,
    /// log ρ.
    growth: f64,
    kappa: f64,
}

/// Gives each corner at a junction the exponents of the whole junction, and drops it if u is smooth there.
pub(super) fn mend_corners(equation: &Equation, surveys: &mut [Survey]) -> Result<(), Error> {
    let parts = &equation.subdomains;
    let corners = surveys
        .iter()
        .enumerate()
        .flat_map(|(number, own)| own.corners.iter().filter_map(move |own| Some((number, own.leaving?))));
    let mut places: Vec<Place> = corners.collect();
    // A junction on the boundary is gone through from its first sector.
    places.sort_by_key(|&(number, piece)| parts[number].twin(piece).is_some());
    let arriving =
        |(number, piece): Place| (number, parts[number].domain.piece_before(piece).unwrap_or(piece));
    let twin = |(number, piece): Place| parts[number].twin(piece);
    let mut seen = HashSet::new();
    for first in places {
        let fan = std::iter::successors(Some(first), |&place| twin(arriving(place)));
        let fan: Vec<_> = fan.take_while(|&place| seen.insert(place)).collect();
        let Some(&last) = fan.last().filter(|_| fan.len() > 1) else { continue };
        let index = |&(number, piece): &Place| {
            surveys[number].corners.iter().position(|own| own.leaving == Some(piece))
        };
        let Some(indices) = fan.iter().map(index).collect::<Option<Vec<_>>>() else { continue };
        let own: Vec<_> =
            fan.iter().zip(&indices).map(|(place, &index)| &surveys[place.0].corners[index]).collect();

        let sides = twin(first).is_none().then(|| [first, arriving(last)]);
        let dirichlet = sides.map(|sides| sides.map(|(number, piece)| parts[number].is_dirichlet(piece)));
        let jumps = match sides {
            Some([a, b]) => corners::values_jump((&parts[a.0], a.1, 0.0), (&parts[b.0], b.1, 1.0))?,
            None => false,
        };
        let rays = fan.iter().copied().chain(sides.map(|sides| sides[1]));
        let is_smooth = !jumps && is_smooth(equation, rays);
        let sector = |(&place, corner): (&Place, &&Corner)| {
            sector(&parts[place.0], corner, [place.1, arriving(place).1])
        };
        let sectors = fan.iter().zip(&own).map(sector).collect::<Option<Vec<_>>>().filter(|_| !is_smooth);
        let sectors = sectors.unwrap_or_default();
        let alphas = if sectors.is_empty() { Vec::new() } else { exponents(&sectors, dirichlet) };
        let phases: Vec<_> =
            alphas.iter().map(|&alpha| phases(&sectors, dirichlet, alpha, &alphas)).collect();
        let coupling = own.iter().map(|corner| corner.coupling).fold(Coupling::None, Coupling::with);
        let has_arc = own.iter().any(|corner| corner.has_arc);
        let reaches = reaches(equation, &fan, &own, sides.is_none());
        for (sector, (&(number, _), index)) in fan.iter().zip(indices).enumerate() {
            // A jump of the values turns with the angle, which is Re(−i log ζ).
            let turn = jumps.then_some(Exponent { alpha: 0.0.into(), phase: Some(-Complex::I) });
            let own = alphas
                .iter()
                .zip(&phases)
                .map(|(&alpha, phases)| Exponent { alpha, phase: phases.get(sector).copied() });
            let corner = &mut surveys[number].corners[index];
            (corner.has_arc, corner.reach) = (has_arc, reaches[sector]);
            (corner.exponents, corner.jumps, corner.coupling) =
                (Some(turn.into_iter().chain(own).collect()), jumps, coupling);
        }
    }
    for survey in surveys {
        survey.corners.retain(|corner| corner.exponents.as_ref().is_none_or(|own| !own.is_empty()));
    }
    Ok(())
}

/// For each sector, how far along each axis the expansion about the junction can hold: to the nearest other side of its
/// subdomain, in the coordinate ζ. On a ray it holds no farther than in the neighbour.
fn reaches(equation: &Equation, fan: &[Place], corners: &[&Corner], is_closed: bool) -> Vec<[f64; 2]> {
    let of_sector = |(&(number, leaving), corner): (&Place, &&Corner)| {
        let part = &equation.subdomains[number];
        let is_other = |&piece: &usize| {
            piece != leaving && Some(piece) != part.domain.piece_before(leaving) && !part.is_extension(piece)
        };
        let others = (0..part.domain.pieces().len()).filter(is_other);
        let gaps =
            others.map(|piece| corner.zeta(part.domain.pieces()[piece].surface.nearest(corner.at).0).norm());
        let gap = gaps.filter(|own| *own > CORNER_ROUNDING * equation.rounding).fold(f64::INFINITY, f64::min);
        corner.map.map(|own| gap / own.norm())
    };
    let own: Vec<_> = fan.iter().zip(corners).map(of_sector).collect();
    let mut reaches = own.clone();
    for (sector, &(number, leaving)) in fan.iter().enumerate().skip(usize::from(!is_closed)) {
        let Some(path) = equation.subdomains[number].domain.pieces()[leaving].surface.path() else {
            continue;
        };
        let (ray, before) = (path.jet(0.0)[1], (sector + fan.len() - 1) % fan.len());
        let axis = usize::from(ray[1].abs() > ray[0].abs());
        reaches[sector][axis] = reaches[sector][axis].min(own[before][axis]);
        reaches[before][axis] = reaches[before][axis].min(own[sector][axis]);
    }
    reaches
}

/// Whether, apart from cuts that only serve the division, at most one smooth curve passes through the junction.
fn is_smooth(equation: &Equation, rays: impl Iterator<Item = Place>) -> bool {
    let side = |(number, piece): Place| Some(equation.subdomains[number].membership.as_ref()?.sides[piece]);
    let sides: Vec<_> = rays.filter_map(side).filter(|side| side.curve.is_some()).collect();
    // Periodic sides count as a curve, since data that are not periodic break across them.
    let is_periodic = |side: &Side| side.piece.is_some() && side.twin.is_some();
    match &sides[..] {
        [] => true,
        [a, b] => a.curve == b.curve || is_periodic(a) && is_periodic(b),
        _ => false,
    }
}

/// There is none where the diffusion vanishes.
fn sector(equation: &Equation, corner: &Corner, pieces: [usize; 2]) -> Option<Sector> {
    let a = equation.problem.diffusion_at(equation.global(corner.at)).ok()?;
    let stretch = |end: usize| {
        let ray: Point = equation.domain.pieces()[pieces[end]].surface.path()?.jet(end as f64)[1];
        Some((corner.map[0] * ray[0] + corner.map[1] * ray[1]).norm() / dot(ray, ray).sqrt())
    };
    let kappa = (a[0][0] * a[1][1] - (a[0][1] + a[1][0]).powi(2) / 4.0).sqrt();
    let kappa = kappa / equation.joined_value(corner.at).0.value;
    Some(Sector { angle: corner.angle, growth: (stretch(1)? / stretch(0)?).ln(), kappa })
}

impl Sector {
    /// (u, ψ) on its last ray, from that on its first. Here ψ is in units of `kappa`.
    fn transfer(&self, alpha: Complex, kappa: f64) -> impl Fn([Complex; 2]) -> [Complex; 2] {
        let (size, kappa) = ((alpha * self.growth).exp(), self.kappa / kappa);
        let (sin, cos) = (size * (alpha * self.angle).sin(), size * (alpha * self.angle).cos());
        move |[u, psi]| [cos * u - sin * psi / kappa, sin * u * kappa + cos * psi]
    }
}

/// The columns of the product of all T.
fn product(sectors: &[Sector], alpha: Complex) -> [[Complex; 2]; 2] {
    let identity = [[1.0, 0.0], [0.0, 1.0]].map(|column| column.map(Complex::from));
    sectors.iter().fold(identity, |columns, sector| columns.map(sector.transfer(alpha, sectors[0].kappa)))
}

/// Each sector's C for one of the exponents, with modulus 1. There are none if they are not well determined.
fn phases(sectors: &[Sector], dirichlet: Option<[bool; 2]>, alpha: Complex, all: &[Complex]) -> Vec<Complex> {
    let is_near = |other: &&Complex| (*other - alpha).norm() < 1.0 / WELL_POSED;
    let is_even = sectors.iter().all(|a| sectors.iter().all(|b| a.kappa < WELL_POSED * b.kappa));
    if alpha.im != 0.0 || !is_even || all.iter().filter(is_near).count() > 1 {
        return Vec::new();
    }
    let mut state = match dirichlet {
        Some([first, _]) => [!first, first].map(|own| Complex::from(f64::from(own))),
        None => {
            // The null vector of T − I, from its larger row. At a double root both rows vanish.
            let [[a, c], [b, d]] = product(sectors, alpha);
            let [first, second] = [[b, 1.0 - a], [1.0 - d, c]];
            let size = |own: [Complex; 2]| own[0].norm().hypot(own[1].norm());
            if size(first).max(size(second)) < 1.0 / WELL_POSED {
                return Vec::new();
            }
            if size(first) > size(second) { first } else { second }
        }
    };
    let phase = |sector: &Sector| {
        let own = Complex::new(state[0].re, state[1].re * sectors[0].kappa / sector.kappa);
        state = sector.transfer(alpha, sectors[0].kappa)(state);
        own / own.norm()
    };
    sectors.iter().map(phase).collect()
}

/// The exponents with positive real parts, ascending. `dirichlet` tells the conditions on the first and the last ray,
/// unless the sectors fill a whole turn.
fn exponents(sectors: &[Sector], dirichlet: Option<[bool; 2]>) -> Vec<Complex> {
    let (one, growth) = (Complex::from(1.0), sectors.iter().map(|own| own.growth).sum::<f64>());
    let mismatch = |alpha: Complex| {
        let columns = product(sectors, alpha);
        // The root at zero is divided out.
        match dirichlet {
            // Large entries would cancel in the determinant, which is known.
            None if (alpha * growth).re.abs() > 1.0 => {
                let size = (alpha * growth).exp();
                (size + size.inv() - (columns[0][0] + columns[1][1]) / size) / (alpha * alpha)
            }
            None => {
                ((columns[0][0] - one) * (columns[1][1] - one) - columns[0][1] * columns[1][0])
                    / (alpha * alpha * (alpha * growth).exp())
            }
            Some([first, last]) => {
                columns[usize::from(first)][usize::from(!last)] / if first == last { alpha } else { one }
            }
        }
    };
    let mut roots = Vec::<Complex>::new();
    // If the growths do not cancel, most roots lie along a ray with this slope.
    let slope = growth.abs() / sectors.iter().map(|own| own.angle).sum::<f64>();
    let reals = (0..(HIGHEST / STEP) as usize).map(|step| STEP * (step as f64 + 0.2));
    let on_ray = reals
        .clone()
        .map(|re| Complex::new(re, slope * re))
        .filter(|own| STEP < own.im && own.im < MOST_IMAGINARY);
    for start in reals.map(|re| Complex::new(re, OFF_AXIS)).chain(on_ray) {
        for _ in 0..MOST_AT_ONCE {
            let near = roots.iter().filter(|root| (*root - start).norm() < 2.0 * STRAY);
            let Some(root) = secant(start, |alpha| {
                near.clone().fold(mismatch(alpha), |value, root| value / (alpha - root))
            }) else {
                break;
            };
            let is_real = root.im.abs() < SAME * root.norm().max(1.0);
            roots.extend(if is_real { vec![Complex::new(root.re, 0.0)] } else { vec![root, root.conj()] });
        }
    }
    roots.retain(|root| SAME < root.re && root.re < HIGHEST);
    roots.sort_by(|a, b| a.re.total_cmp(&b.re));
    let is_new = |&place: &usize| {
        roots[..place].iter().all(|other| (other - roots[place]).norm() >= SAME * other.norm().max(1.0))
    };
    (0..roots.len()).filter(is_new).map(|place| roots[place]).collect()
}

/// A zero of an analytic function, near the start.
fn secant(start: Complex, function: impl Fn(Complex) -> Complex) -> Option<Complex> {
    let [mut old, mut new] = [start + OFF_AXIS, start].map(|z| (z, function(z)));
    let mut best = (f64::INFINITY, start);
    for _ in 0..MOST_STEPS {
        let step = new.1 * ((new.0 - old.0) / (new.1 - old.1));
        if !step.is_finite() || (new.0 - step - start).norm() > STRAY {
            break;
        }
        (old, new) = (new, (new.0 - step, function(new.0 - step)));
        best = if step.norm() < best.0 { (step.norm(), new.0) } else { best };
        if step.norm() <= CONVERGED * new.0.norm() {
            break;
        }
    }
    // Rounding leaves half of the digits of a double root that has only one function.
    let is_zero =
        || function(best.1).norm() <= VANISHES * function(best.1 + CONVERGED.sqrt() / VANISHES).norm();
    (best.0 < CONVERGED.sqrt() && is_zero()).then_some(best.1)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::{FRAC_PI_2, PI};

    use super::*;

    fn assert_lowest(sectors: &[(f64, f64)], dirichlet: Option<[bool; 2]>, right: &[f64]) {
        let sectors: Vec<_> =
            sectors.iter().map(|&(angle, kappa)| Sector { angle, growth: 0.0, kappa }).collect();
        let found = exponents(&sectors, dirichlet);
        let agrees = |(own, right): (&Complex, &f64)| (own - right).norm() < 1e-10;
        assert!(found.len() >= right.len() && found.iter().zip(right).all(agrees), "{found:?}");
    }

    #[test]
    fn exponents_are_those_of_closed_forms() {
        // Kellogg's checkerboard.
        let quadrants = [161.447_638_797_588_1, 1.0].map(|kappa| (FRAC_PI_2, kappa));
        assert_lowest(&quadrants.repeat(2), None, &[0.1, 1.9, 2.0, 2.1]);
        // The tip of a crack, with equal and with different conditions on its faces.
        assert_lowest(&[(PI, 1.0); 2], Some([false; 2]), &[0.5, 1.0, 1.5]);
        assert_lowest(&[(PI, 1.0); 2], Some([true, false]), &[0.25, 0.75, 1.25]);
        for contrast in [10.0, 1e6, 1e-6_f64] {
            let alpha = (((contrast - 1.0) / (contrast + 1.0)).abs() / 2.0).acos() / FRAC_PI_2;
            assert_lowest(&[(FRAC_PI_2, contrast), (3.0 * FRAC_PI_2, 1.0)], None, &[alpha, 2.0 - alpha, 2.0]);
        }
    }
}
