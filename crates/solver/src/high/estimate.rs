//! The error of a fit, by the maximum principle (Protter and Weinberger, chapter 2).
//!
//! Let φ ≥ 0 have Lφ > 0 inside and Bφ ≥ 0 on the boundary, and let ψ ≥ 0 have Bψ > 0 there. If W is the largest
//! boundary residual over Bψ, and q = (|r| + W max(−Lψ, 0))/Lφ with the residual r inside, then
//!
//! ```text
//! |error| ≤ W max ψ + max φ max q.
//! ```
//!
//! For the Laplacian with given values, ψ = 1 and φ is a parabola. That bound is up to 50 times the error, since q
//! peaks in the corners, where the Green's function is tiny. So max q gives way to the larger of twice its root mean
//! square, and its maximum with a weight that falls to zero at a Dirichlet boundary as φ does.

use rflab_core::Threads;
use rflab_core::random::Stream;
use rflab_formula::{Formula, Variable};

use super::features::Fit;
use super::search::largest;
use super::system::{Site, Spread, System};
use crate::norms::{norm, relative};
use crate::outcome::Error;

/// The margin on a maximum that was searched for, and that on the root mean square. On 18 problems in 4 to 20
/// dimensions they gave 1.6 to 34 times the error.
const ON_MAXIMUM: f64 = 1.5;
const ON_MEAN: f64 = 2.0;
/// The points of that mean, of each of two kinds, and those of each kind on which the barriers are compared.
const MEAN_POINTS: usize = 1000;
const TRIAL_POINTS: usize = 160;
/// The steepnesses of the barriers that are tried against a drift or a negative reaction.
const STEEPNESSES: [f64; 6] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
/// The constants that are added to a barrier, for a reaction or for a Robin condition.
const LIFTS: [f64; 5] = [0.0, 0.1, 1.0, 10.0, 1e3];
/// Bφ may be negative by this fraction of φ over the row's weight, which is rounding.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// A function, with what each relation makes of it.
struct Comparison {
    function: Formula,
    images: Vec<Formula>,
}

impl Comparison {
    fn new(system: &System, function: Formula) -> Self {
        Self { images: system.relations.iter().map(|own| own.operator.of(&function)).collect(), function }
    }

    fn images(&self, system: &System, sites: &[Site]) -> Vec<f64> {
        system.evaluate_by_piece(|piece| &self.images[piece], sites)
    }
}

/// The functions φ that are tried, each as a formula.
fn candidates(system: &System) -> Vec<Formula> {
    let (dim, half) = (system.dim(), system.solid.half_widths());
    let names: Vec<_> = (0..dim).map(|axis| format!("x{}", axis + 1)).collect();
    let joined = |each: &dyn Fn(&str) -> String, with: &str| {
        names.iter().map(|x| each(x)).collect::<Vec<_>>().join(with)
    };
    let mut texts = vec!["1".to_owned()];
    let (squares, most) = (joined(&|x| format!("{x}^2"), "+"), if system.solid.is_ball() { 1 } else { dim });
    texts.push(format!("{most} - ({squares})"));
    for k in STEEPNESSES {
        texts.push(format!("exp({k}) - exp({k}*({squares})/{most})"));
        texts.push(joined(&|x| format!("cos({}*{x})", k.atan()), "*"));
    }
    // The short axes first, since of two equal barriers the first is kept.
    let mut axes: Vec<_> = (0..dim).collect();
    axes.sort_by(|&a, &b| half[a].total_cmp(&half[b]));
    for x in axes.into_iter().map(|axis| &names[axis]) {
        texts.extend(["1 - X^2", "4 - (1 + X)^2", "4 - (1 - X)^2"].map(|own| own.replace('X', x)));
        for k in STEEPNESSES {
            texts
                .extend(["X^2", "X", "-X"].map(|own| format!("exp({k}) - exp({k}*{})", own.replace('X', x))));
        }
    }
    let variables: Vec<_> = (0..dim).map(Variable::coordinate).collect();
    texts
        .iter()
        .map(|text| Formula::parse(text, &variables).expect("the barriers are valid formulas"))
        .collect()
}

fn most(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}

/// The least value, or minus infinity if one is NaN.
fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values
        .into_iter()
        .map(|own| if own.is_nan() { f64::NEG_INFINITY } else { own })
        .fold(f64::INFINITY, f64::min)
}

/// One over a positive number, and else infinity.
fn inverse(value: f64) -> f64 {
    if value > 0.0 { 1.0 / value } else { f64::INFINITY }
}

pub struct Barriers {
    phi: Comparison,
    psi: Comparison,
    /// Their maxima.
    heights: [f64; 2],
}

impl Barriers {
    /// The best pair among some closed forms. There is none if the maximum principle fails, or they cannot show it.
    pub fn of(system: &System, landmarks: &[Site], stream: &mut Stream) -> Result<Option<Self>, Error> {
        let spreads = [Spread::Arcsine, Spread::Vertices, Spread::Central];
        let [inside, outside] = [true, false]
            .map(|is_inside| spreads.map(|own| system.draw(TRIAL_POINTS, is_inside, own, stream)).concat());
        let (all, interior) =
            ([&inside[..], &outside].concat(), &system.relations[system.interior()].operator);
        let one = Comparison::new(system, 1.0.into());
        let (of_one, weights) = (
            [&inside, &outside].map(|own| one.images(system, own)),
            super::features::weights(&system.rows(&outside)?),
        );
        let mut ranked = Vec::new();
        for function in candidates(system) {
            let (images, height) =
                (system.evaluate(&interior.of(&function), &inside), most(system.evaluate(&function, &all)));
            for lift in LIFTS.map(|own| own * height) {
                let lifted = images.iter().zip(&of_one[0]).map(|(own, reaction)| own + lift * reaction);
                ranked.push(((height + lift) * inverse(least(lifted)), function.clone(), lift));
            }
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut found = None;
        for (_, function, lift) in ranked.into_iter().take_while(|own| own.0.is_finite()) {
            // The conditions are tried on a few points first, since most barriers fail them.
            let function = &function + &lift.into();
            let height = most(system.evaluate(&function, &all));
            let fails = |piece: usize| {
                let own: Vec<_> = (0..outside.len()).filter(|&i| outside[i].piece == piece).collect();
                let sites: Vec<_> = own.iter().map(|&i| outside[i]).collect();
                let images = system.evaluate(&system.relations[piece].operator.of(&function), &sites);
                least(images.into_iter().zip(own).map(|(image, i)| image * weights[i])) < -ROUNDING * height
            };
            if (0..system.interior()).filter(|&piece| !system.is_dirichlet[piece]).any(fails) {
                continue;
            }
            let phi = Comparison::new(system, function);
            let within = |sites: &[Site]| Ok(phi.images(system, sites).into_iter().map(inverse).collect());
            let lack = |sites: &[Site]| {
                let weights = super::features::weights(&system.rows(sites)?);
                Ok(phi
                    .images(system, sites)
                    .into_iter()
                    .zip(weights)
                    .map(|own| relative((-own.0 * own.1).max(0.0), 1.0))
                    .collect())
            };
            if largest(system, true, landmarks, &within, stream)?.is_finite()
                && largest(system, false, landmarks, &lack, stream)? <= ROUNDING * height
            {
                found = Some(phi);
                break;
            }
        }
        let Some(phi) = found else { return Ok(None) };
        // A bowl across the flux conditions lifts them. The constant serves where each α is large.
        let has_flux =
            |axis: &usize| system.solid.is_ball() || system.is_dirichlet[2 * axis..][..2].contains(&false);
        let square =
            |axis: usize| &Formula::from(Variable::coordinate(axis)) * &Variable::coordinate(axis).into();
        let bowl: Formula = (0..system.dim()).filter(has_flux).map(square).sum();
        let of_phi = phi.images(system, &inside);
        let gain = most(system.evaluate(&phi.function, &all));
        let psis =
            [0.0, 0.1, 1.0].map(|depth| Comparison::new(system, &(&bowl * &depth.into()) + &1.0.into()));
        let cost = |psi: &Comparison| {
            let deficit =
                most(psi.images(system, &inside).into_iter().zip(&of_phi).map(|(own, phi)| -own / phi));
            let floor =
                least(psi.images(system, &outside).into_iter().zip(&weights).map(|own| own.0 * own.1));
            (most(system.evaluate(&psi.function, &all)) + gain * deficit) * inverse(floor)
        };
        let best = psis.into_iter().map(|psi| (cost(&psi), psi)).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, psi)) = best.filter(|own| own.0.is_finite()) else { return Ok(None) };
        let mut height = |own: &Comparison| {
            largest(system, true, &[], &|sites| Ok(system.evaluate(&own.function, sites)), stream)
        };
        Ok(Some(Self { heights: [height(&phi)?, height(&psi)?], phi, psi }))
    }

    /// What each residual is multiplied by, to give about the error that it stands for.
    pub fn influences(&self, system: &System, sites: &[Site]) -> Vec<f64> {
        let (phi, psi) = (self.phi.images(system, sites), self.psi.images(system, sites));
        let influence = |(i, site): (usize, &Site)| match site.piece == system.interior() {
            true => self.heights[0] * inverse(phi[i]),
            false => self.heights[1] * inverse(psi[i]),
        };
        sites.iter().enumerate().map(influence).collect()
    }

    /// The estimate of a fit's largest error.
    pub fn error(
        &self,
        system: &System,
        fit: &Fit,
        landmarks: &[Site],
        stream: &mut Stream,
        threads: Threads,
    ) -> Result<f64, Error> {
        let errors = |sites: &[Site], added: &[f64]| {
            let (residuals, influences) =
                (fit.residuals(system, sites, threads)?, self.influences(system, sites));
            let error =
                |i: usize| relative((residuals[i] + added.get(i).unwrap_or(&0.0)) * influences[i], 1.0);
            Ok((0..sites.len()).map(error).collect::<Vec<_>>())
        };
        let outside = ON_MAXIMUM * largest(system, false, landmarks, &|sites| errors(sites, &[]), stream)?;
        let inside = |sites: &[Site]| {
            let deficits = self.psi.images(system, sites).into_iter().map(|own| (-own).max(0.0));
            errors(sites, &deficits.map(|own| own * outside / self.heights[1]).collect::<Vec<_>>())
        };
        let sites = [Spread::Uniform, Spread::Central]
            .map(|own| system.draw(MEAN_POINTS, true, own, stream))
            .concat();
        let mean = norm(inside(&sites)?) / (sites.len() as f64).sqrt();
        let weighted = |sites: &[Site]| {
            let errors = inside(sites)?.into_iter().zip(depths(system, sites)?);
            Ok(errors.map(|(error, depth)| relative(error * depth, 1.0)).collect())
        };
        Ok(outside + (ON_MEAN * mean).max(largest(system, true, landmarks, &weighted, stream)?))
    }
}

/// For each site inside, how little a Dirichlet boundary shields it: 0 there, and 1 beyond its layer.
fn depths(system: &System, sites: &[Site]) -> Result<Vec<f64>, Error> {
    let (rows, dim) = (system.rows(sites)?, system.dim());
    let depth = |(k, site): (usize, &Site)| {
        let diagonal = |axis: usize| -> f64 {
            let on_axis = |own: &(usize, usize, f64)| -own.2 * f64::from((own.0, own.1) == (axis, axis));
            rows.second.iter().map(|own| own.0[k] * own.1.iter().map(on_axis).sum::<f64>()).sum()
        };
        let diagonal: Vec<_> = (0..dim).map(diagonal).collect();
        let drift = norm(rows.gradient.iter().filter_map(|own| own.get(k).copied()));
        // The other axes damp a layer as a reaction does, if their diffusion is greater.
        let (weakest, strongest) = (least(diagonal.iter().copied()), most(diagonal.iter().copied()));
        let steepness = |a: f64| drift / a + ((strongest + rows.value[k].max(0.0)) / a).sqrt();
        let shielded = (0..system.interior()).filter(|&piece| system.is_dirichlet[piece]).map(|piece| {
            match system.solid.face(piece) {
                Some((axis, side)) => 2.0 * (1.0 - side * site.x[axis]) * steepness(diagonal[axis]),
                None => 2.0 * (1.0 - norm(site.x)).max(0.0) * steepness(weakest),
            }
        });
        shielded.fold(1.0, f64::min)
    };
    Ok(sites.iter().enumerate().map(depth).collect())
}
