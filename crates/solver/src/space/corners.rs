//! Corner functions: the real and imaginary parts of ζ^β conj(ζ)^q, with a logarithm at resonances.

use std::f64::consts::PI;

use rflab_core::elementary::{exp, sin_cos};
use rflab_core::fourier::Complex;
use rflab_core::simd::vectorised;

use super::families::{Family, families};
use super::{Part, Probe, Resolution};
use crate::region::Region;
use crate::setting::{Corner, Coupling, Goal, Setting};
use rflab_problem::geometry::distance;

/// A patch takes the functions of corners within this many times its radius.
const REACH: f64 = 1.0;

#[derive(Debug)]
pub struct CornerFunctions {
    /// Scaled so that |ζ| ≤ 1 on the patch.
    pub corner: Corner,
    /// The argument of the branch cut.
    cut: f64,
    /// Points this close to the tip count as the tip.
    grain: f64,
    /// The rounding of ζ.
    blur: f64,
    families: Vec<Family>,
}

impl CornerFunctions {
    /// The functions of each corner near the region whose branch cut can be kept out of it.
    pub fn near(setting: &Setting, region: &Region, resolution: Resolution) -> Vec<Self> {
        let near =
            setting.corners.iter().filter(|corner| region.gap(corner.at) <= REACH * region.bounds.radius());
        let functions = |corner: &Corner| {
            let vertices = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
            let reach = vertices
                .map(|shares| corner.zeta(region.bounds.at(shares)).norm())
                .into_iter()
                .fold(0.0, f64::max);
            Some(Self {
                cut: region.branch_cut(setting, corner)?,
                families: families(corner, resolution, setting.goal != Goal::Solution),
                corner: Corner { map: corner.map.map(|entry| entry / reach), ..corner.clone() },
                grain: setting.grain,
                blur: 2.0
                    * f64::EPSILON
                    * setting.domain.bounds().reach()
                    * (corner.map[0].norm() + corner.map[1].norm())
                    / reach,
            })
        };
        near.filter_map(functions).filter(|functions| !functions.families.is_empty()).collect()
    }

    /// The number of functions.
    pub fn count(&self) -> usize {
        self.columns()
    }

    /// The number of distinct powers of ζ, for each of which the walls need points.
    pub fn powers(&self) -> usize {
        self.families.len()
    }

    /// The number of functions that do not solve the homogeneous equation.
    pub fn inexact(&self) -> usize {
        if matches!(self.corner.coupling, Coupling::None | Coupling::Holomorphic) {
            0
        } else {
            self.columns()
        }
    }

    /// ζ and log ζ, on the branch that is continuous over the patch.
    fn place(&self, probe: &Probe) -> (Complex, Complex) {
        if distance(probe.x, self.corner.at) <= self.grain {
            let log = Complex::new(-150.0, self.corner.angle / 2.0);
            return (log.exp(), log);
        }
        let zeta = self.corner.zeta(probe.x);
        let (length, turned) = (zeta.norm_sqr().sqrt(), zeta.arg());
        let argument = if turned < self.cut - 2.0 * PI { turned + 2.0 * PI } else { turned };
        // Rounding moves a point off its wall, and near the tip that would change the angle a lot.
        let wall =
            [0.0, self.corner.angle].into_iter().find(|wall| (argument - wall).abs() * length <= self.blur);
        (
            wall.map_or(zeta, |wall| Complex::from_polar(length, wall)),
            Complex::new(length.ln(), wall.unwrap_or(argument)),
        )
    }
}

/// Complex numbers with their parts side by side, for vector instructions.
struct Lanes(Vec<f64>, Vec<f64>);

impl Lanes {
    fn of(values: impl Iterator<Item = Complex>) -> Self {
        let (re, im) = values.map(|z| (z.re, z.im)).unzip();
        Self(re, im)
    }

    #[inline(always)]
    fn first(&self, count: usize) -> impl Fn(usize) -> Complex {
        let (re, im) = (&self.0[..count], &self.1[..count]);
        #[inline(always)]
        move |i| Complex::new(re[i], im[i])
    }

    #[inline(always)]
    fn set(&mut self, count: usize, value: impl Fn(usize) -> Complex) {
        let (re, im) = (&mut self.0[..count], &mut self.1[..count]);
        for i in 0..count {
            Complex { re: re[i], im: im[i] } = value(i);
        }
    }
}

impl Part for CornerFunctions {
    fn columns(&self) -> usize {
        self.families
            .iter()
            .flat_map(|family| &family.terms)
            .flat_map(|term| term.1)
            .filter(|&taken| taken)
            .count()
    }

    /// With D = ζ ∂/∂ζ, a row is c + pD + p̄D̄ + s(D² − D) + s̄(D̄² − D̄) + mDD̄, and D̄ acts as q.
    fn fill(&self, probes: &[Probe], columns: &mut [&mut [f64]]) {
        let (count, [u, v]) = (probes.len(), self.corner.map);
        let places: Vec<_> = probes.iter().map(|probe| self.place(probe)).collect();
        let lanes = |entry: &dyn Fn(&rflab_problem::Row, Complex, Complex) -> Complex| {
            Lanes::of(
                probes.iter().zip(&places).map(|(probe, (zeta, log))| entry(&probe.row, zeta.inv(), *log)),
            )
        };
        let form = |h: &[[f64; 3]; 3], a: Complex, b: Complex| {
            u * (a * h[0][0] + b * h[0][1]) + v * (a * h[1][0] + b * h[1][1])
        };
        let log = lanes(&|_, _, log| log);
        let p = lanes(&|row, inverse, _| (u * row.gradient[0] + v * row.gradient[1]) * inverse);
        let s = lanes(&|row, inverse, _| form(&row.hessian, u, v) * inverse * inverse);
        let c_and_m = lanes(&|row, inverse, _| {
            Complex::new(row.value, 2.0 * form(&row.hessian, u.conj(), v.conj()).re * inverse.norm_sqr())
        });
        let deepest =
            self.families.iter().flat_map(|family| &family.terms).map(|term| term.0).max().unwrap_or(0);
        let conjugates: Vec<_> = (0..=deepest)
            .map(|q| Lanes::of(places.iter().map(|place| place.0.conj().powu(q as u32))))
            .collect();
        let [mut function, mut power, mut result] =
            [(); 3].map(|()| Lanes(vec![0.0; count], vec![0.0; count]));
        let mut columns = columns.iter_mut();
        vectorised(
            #[inline(always)]
            || {
                let (log, p, s, c_and_m) =
                    (log.first(count), p.first(count), s.first(count), c_and_m.first(count));
                for &Family { base, delta, ref terms } in &self.families {
                    let exponent = base + delta.unwrap_or(0.0);
                    power.set(
                        count,
                        #[inline(always)]
                        |i| complex_exp(log(i) * exponent),
                    );
                    let power = power.first(count);
                    match delta {
                        None => function.set(count, &power),
                        Some(delta) if delta.abs() < 1e-14 => function.set(
                            count,
                            #[inline(always)]
                            |i| power(i) * log(i),
                        ),
                        Some(delta) => function.set(count, |i| power(i) * exp_m1(-delta * log(i)) / -delta),
                    }
                    let (function, logarithmic) = (function.first(count), f64::from(delta.is_some()));
                    for &(q, parts) in terms {
                        let (conjugate, q) = (conjugates[q].first(count), q as f64);
                        result.set(
                            count,
                            #[inline(always)]
                            |i| {
                                let (f, extra, p, s) = (function(i), power(i) * logarithmic, p(i), s(i));
                                let once = f * base + extra;
                                let twice = once * base + extra * exponent;
                                let plain = (p.conj() + s.conj() * (q - 1.0)) * q + c_and_m(i).re;
                                (f * plain + once * (p + q * c_and_m(i).im) + (twice - once) * s)
                                    * conjugate(i)
                            },
                        );
                        for (part, column) in [&result.0, &result.1]
                            .into_iter()
                            .zip(parts)
                            .filter(|part| part.1)
                            .zip(&mut columns)
                        {
                            column.copy_from_slice(part.0);
                        }
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn complex_exp(z: Complex) -> Complex {
    let (sin, cos) = sin_cos(z.im);
    Complex::new(cos, sin) * exp(z.re)
}

fn exp_m1(z: Complex) -> Complex {
    Complex::new(z.re.exp_m1() * z.im.cos() - 2.0 * (z.im / 2.0).sin().powi(2), z.re.exp() * z.im.sin())
}
