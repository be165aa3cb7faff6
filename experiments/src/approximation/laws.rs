//! The laws of Table 1 as Theorems 3.2 and 3.4 both test them: one fit and one range for each law.

use rflab_core::Wide;
use rflab_core::statistics::{largest, smallest};
use rflab_features::{Form, Law, rates};
use rflab_lab::Claim;
use rflab_lab::prelude::*;
use rflab_spectra::Measure;

/// A fit has three parameters, and must still have a size to spare in each of its windows.
const FEWEST_SIZES: usize = 5;
/// The axis of the worst error in L².
pub const L2_ERROR: &str = r"worst $\|u - u_N\|_{L^2}$";

/// A class's name with its parameters, in a figure's markup.
pub fn label(class: Measure) -> String {
    match class {
        Measure::Sobolev { s } => format!("Sobolev, $s = {s}$"),
        Measure::Exponential { kappa, a } if a < 1.0 => {
            format!("Gevrey, $s = {}$, $κ = {kappa}$", (1e3 / a).round() / 1e3)
        }
        Measure::Exponential { kappa, a: 1.0 } => format!("analytic, $κ = {kappa}$"),
        Measure::Exponential { kappa, a } => format!("super-exponential, $s = {a}$, $κ = {kappa}$"),
        Measure::Uniform { band } => format!("bandlimited, $S = {band}$"),
    }
}

/// The same in plain text.
pub fn name(class: Measure) -> String {
    label(class).replace('$', "")
}

/// The same for the name of a claim.
pub fn slug(class: Measure) -> String {
    name(class).to_lowercase().replace('κ', "kappa").replace(" = ", "").replace(", ", "-")
}

/// A class's colour, which is its place in the hierarchy.
pub fn colour(class: Measure) -> usize {
    match (class, Law::of(class)) {
        (Measure::Uniform { .. }, _) => 4,
        (_, Law::Algebraic) => 0,
        (_, Law::Stretched(_)) => 1,
        (_, Law::Exponential) => 2,
        (_, Law::Super) => 3,
    }
}

/// A statistic of a curve, with an interval that also holds its intervals without the first and without
/// the last quarter of the sizes. So a law that still drifts gets a wide one, however many seeds there are.
pub fn over_windows(curve: &Curve, statistic: impl Fn(&[(f64, f64)]) -> f64) -> Estimate {
    let (count, quarter) = (curve.sizes().len(), curve.sizes().len() / 4);
    let windows = [0..count, quarter..count, 0..count - quarter]
        .map(|window| curve.estimate(|points| statistic(&points[window.clone()])));
    Estimate {
        value: windows[0].value,
        low: smallest(windows.map(|window| window.low)),
        high: largest(windows.map(|window| window.high)),
    }
}

/// The power of L_N in one class's law: −s/d in the Sobolev case, without its sign, and otherwise the
/// power inside the exponential.
#[derive(Clone, Copy)]
pub struct Exponent {
    pub class: Measure,
    pub dim: usize,
    /// The order t of the error's norm.
    pub order: f64,
}

impl Exponent {
    /// That of the error in L².
    pub fn new(class: Measure, dim: usize) -> Self {
        Self { class, dim, order: 0.0 }
    }

    /// As Table 1 prints it.
    pub fn printed(self) -> f64 {
        self.in_dimension(self.dim as f64)
    }

    fn in_dimension(self, d: f64) -> f64 {
        match self.class {
            Measure::Sobolev { s } => (s - self.order) / d,
            Measure::Exponential { a, .. } => a.min(1.0) / d,
            Measure::Uniform { .. } => 1.0 / d,
        }
    }

    /// The values that agree with it. They tell a Sobolev order from the next half order, and in the
    /// other laws they tell d from d ± 1.
    pub fn allowed(self) -> [f64; 2] {
        let d = self.dim as f64;
        match self.class {
            Measure::Sobolev { .. } => {
                [-1.0, 1.0].map(|side| self.printed() + side * rates::SOBOLEV_TOLERANCE / d)
            }
            _ => [d + 0.5, d - 0.5].map(|d| self.in_dimension(d)),
        }
    }

    /// Whether errors at this many sizes, which resolve this range of frequencies, can decide it. The
    /// Sobolev and Gevrey classes both follow Weyl's law, which sets in only at high frequencies.
    pub fn is_decidable(self, sizes: usize, [lowest, highest]: [f64; 2]) -> bool {
        let follows_weyl = matches!(Law::of(self.class), Law::Algebraic | Law::Stretched(_));
        sizes >= FEWEST_SIZES && (!follows_weyl || rates::decides_sobolev(lowest, highest))
    }

    /// Its free fit to pairs (L_N, ln error).
    fn fit(self, points: &[(f64, f64)]) -> f64 {
        let d = self.dim as f64;
        match Law::of(self.class) {
            Law::Algebraic => {
                rates::sobolev_exponent(
                    &points.iter().map(|&(size, ln)| (size.powf(1.0 / d), ln)).collect_vec(),
                ) / d
            }
            Law::Stretched(_) | Law::Exponential => rates::free_exponent(points),
            Law::Super => rates::free_exponent_with_logarithm(points),
        }
    }

    /// The fit to errors against L_N. The Sobolev fit has its own term for the drift, and so no windows.
    pub fn measured(self, errors: &Curve) -> Estimate {
        match self.class {
            Measure::Sobolev { .. } => errors.estimate(|points| self.fit(points)),
            _ => over_windows(errors, |points| self.fit(points)),
        }
    }

    /// The same fit to a rival law, which gives ln error for each L_N.
    pub fn of_rival(self, errors: &Curve, ln_law: impl Fn(f64) -> f64) -> Estimate {
        Estimate::exact(self.fit(&errors.sizes().iter().map(|&size| (size, ln_law(size))).collect_vec()))
    }

    /// Gives a claim on this exponent its range, and its rivals at the sizes of these errors.
    pub fn hold_to_printed<'a>(self, claim: &'a mut Claim, errors: &Curve, delta: f64) -> &'a mut Claim {
        let ([least, most], (rival, of_rival)) = (self.allowed(), self.nearest_rival(errors));
        claim.predicted(self.printed()).between(least, most);
        claim
            .stand_in("N^(−1/2)", self.of_rival(errors, |size| monte_carlo(size, delta)))
            .stand_in(rival, of_rival)
    }

    /// The nearest slower law: half an order less, or that of one dimension more.
    pub fn nearest_rival(self, errors: &Curve) -> (&'static str, Estimate) {
        let (d, next) = (self.dim as f64, self.in_dimension(self.dim as f64 + 1.0));
        match Law::of(self.class) {
            Law::Algebraic => {
                ("half an order less", self.of_rival(errors, |size| (0.5 / d - self.printed()) * size.ln()))
            }
            Law::Super => ("the law of d + 1", self.of_rival(errors, |size| -size.powf(next) * size.ln())),
            _ => ("the law of d + 1", self.of_rival(errors, |size| -size.powf(next))),
        }
    }
}

/// ln N^(−1/2), the Monte Carlo rate, at the N that has this L_N = N/ln(N/δ).
pub fn monte_carlo(reduced_count: f64, delta: f64) -> f64 {
    // Each step of this iteration gains a factor ln(N/δ), which is above 4.
    -0.5 * (0..30).fold(reduced_count, |count, _| reduced_count * (count / delta).ln()).ln()
}

/// Claims that an exponent is the printed one in each representation, and says whether that was confirmed.
pub fn claim_exponent(lab: &mut Lab, rows: &[&TableRow], errors: &Curve, delta: f64) -> Result<bool> {
    let exponent = Exponent::new(rows[0].target, rows[0].dim);
    let Exponent { class, dim, .. } = exponent;
    let claim = lab.paper(
        format!("exponent-{}-d{dim}", slug(class)),
        format!(
            "{}, d = {dim}: the power of L_N in the law, fitted freely in each representation",
            name(class)
        ),
        rows.iter().map(|row| row.exponent).collect::<Measured>(),
    );
    exponent.hold_to_printed(claim, errors, delta);
    // A Sobolev exponent's range is so narrow that it takes some dozens of seeds.
    if Law::of(class) == Law::Algebraic {
        claim.may_be_inconclusive();
    }
    Ok(in_dimension(claim, dim).verdict()? == Verdict::Confirmed)
}

/// In d > 1 the resolution along an axis grows too slowly for every fit to be decided, or for any at `quick`.
pub fn in_dimension(claim: &mut Claim, dim: usize) -> &mut Claim {
    if dim > 1 { claim.may_be_inconclusive().needs(Standard) } else { claim }
}

/// What Table 1 takes from the worst L² errors of one class, in one dimension and representation.
pub struct Run<'a> {
    pub theorem: &'static str,
    pub exponent: Exponent,
    pub form: Form,
    /// Against L_N.
    pub errors: &'a Curve,
    pub delta: f64,
    /// The fewest and the most features.
    pub counts: [usize; 2],
    /// The range of the frequencies that they resolve.
    pub frequencies: [f64; 2],
    /// ln of the theorem's bound at each size, up to a constant, where it gives a rate.
    pub promised: Option<Vec<f64>>,
    pub logarithm: Option<Estimate>,
}

/// One row for each class, dimension and representation: fits to the worst L² error against L_N = N/ln(N/δ).
#[derive(Record)]
pub struct TableRow {
    /// 3.2 or 3.4.
    theorem: &'static str,
    /// The row of the paper's table.
    target_class: &'static str,
    /// The class's parameters; a is the power of |w| in its Fourier weight.
    pub target: Measure,
    /// The dimension d.
    pub dim: usize,
    /// The representation: phase or cos-sin.
    pub representation: Form,
    /// The printed law ln error = b − c g, with g = ln L_N, L_N^(a/d), L_N^(1/d) or L_N^(1/d) ln L_N.
    paper_law: &'static str,
    /// The one of these four that leaves the least residual. No claim rests on it.
    best_law: &'static str,
    /// The c that the same fit gives for the theorem's bound, with s/d or a_e of Table 2.
    #[column(digits = 3)]
    paper_constant: Option<f64>,
    /// The fitted c of the printed law.
    #[column(digits = 3)]
    pub constant: Estimate,
    /// The least residual of the other three laws over that of the printed one, unless that is 0.
    #[column(digits = 2)]
    lead: Option<Estimate>,
    /// The smallest N of the fit.
    fewest_features: usize,
    /// The largest N of the fit.
    most_features: usize,
    /// The worst L² error there, as a geometric mean over the seeds.
    #[column(digits = 2)]
    pub last_error: Wide,
    /// The power of L_N in the law, fitted freely; for the Sobolev class, without its sign.
    #[column(decimals = 3)]
    pub exponent: Estimate,
    /// The printed power: s/d, 1/(sd) or 1/d.
    #[column(decimals = 3)]
    paper_exponent: f64,
    /// What the same fit gives for the Monte Carlo rate N^(−1/2).
    #[column(decimals = 3)]
    monte_carlo_exponent: f64,
    /// Whether the sizes can decide the exponent: there are five, and in the Sobolev and Gevrey classes they
    /// resolve frequencies from at least 4 to at least 30.
    pub decidable: bool,
    /// Where the exponent's interval lies against the range that agrees with the printed one. It is
    /// inconclusive wherever the sizes cannot decide.
    pub verdict: Verdict,
    /// The c of ln error = a − bn − c n ln n, with n = (d! M)^(1/d) in Theorem 3.2.
    #[column(decimals = 3)]
    pub logarithm: Option<Estimate>,
    /// The paper's s for the class.
    s: Option<f64>,
    /// Its κ.
    kappa: Option<f64>,
    /// Its bandwidth S.
    band: Option<f64>,
}

impl TableRow {
    pub fn new(run: Run) -> Result<Self> {
        let Run { theorem, exponent, form, errors, delta, counts, frequencies, promised, logarithm } = run;
        let (Exponent { class, dim, .. }, points) = (exponent, errors.points());
        let law = Law::of(class);
        let constant = |points: &[(f64, f64)]| law.fit(points.iter().copied(), dim).coefficients[1];
        let residual = |law: Law, points: &[(f64, f64)]| law.fit(points.iter().copied(), dim).residual;
        let lead = |points: &[(f64, f64)]| {
            let rivals = law.with_rivals().into_iter().filter(|&rival| rival != law);
            smallest(rivals.map(|rival| residual(rival, points))) / residual(law, points)
        };
        let best = law
            .with_rivals()
            .into_iter()
            .min_by(|&a, &b| residual(a, &points).total_cmp(&residual(b, &points)));
        let (target_class, s, kappa, band) = match class {
            Measure::Sobolev { s } => ("sobolev", Some(s), None, None),
            Measure::Exponential { kappa, a } if a <= 1.0 => {
                ("stretched-exponential", Some(1.0 / a), Some(kappa), None)
            }
            Measure::Exponential { kappa, a } => ("super-exponential", Some(a), Some(kappa), None),
            Measure::Uniform { band } => ("bandlimited", None, None, Some(band)),
        };
        let (measured, [least, most]) = (exponent.measured(errors), exponent.allowed());
        let decidable = exponent.is_decidable(points.len(), frequencies);
        let verdict = Claim::new(Role::Paper, "exponent", "", measured).between(least, most).verdict()?;
        Ok(Self {
            theorem,
            target_class,
            target: class,
            dim,
            representation: form,
            paper_law: law.name(),
            best_law: best.unwrap_or(law).name(),
            paper_constant: match class {
                Measure::Sobolev { .. } => Some(exponent.printed()),
                _ => {
                    promised.map(|bounds| constant(&errors.sizes().iter().copied().zip(bounds).collect_vec()))
                }
            },
            constant: errors.estimate(constant),
            lead: Some(errors.estimate(lead)).filter(|lead| (lead.low + lead.value + lead.high).is_finite()),
            fewest_features: counts[0],
            most_features: counts[1],
            last_error: Wide::exp(points[points.len() - 1].1),
            exponent: measured,
            paper_exponent: exponent.printed(),
            monte_carlo_exponent: exponent.of_rival(errors, |size| monte_carlo(size, delta)).value,
            decidable,
            verdict: if decidable { verdict } else { Verdict::Inconclusive },
            logarithm,
            s,
            kappa,
            band,
        })
    }
}

/// Says which exponents have no claim, and why.
pub fn remark_on_undecidable(lab: &mut Lab, table: &[TableRow]) {
    let undecidable = table.iter().filter(|row| !row.decidable && row.representation == super::FORMS[0]);
    let listed = undecidable
        .map(|row| {
            let printed = rounded(row.paper_exponent, 3);
            format!(
                "{} in d = {} gives {} for {printed}",
                name(row.target),
                row.dim,
                rounded(row.exponent.value, 3)
            )
        })
        .join("; ");
    if !listed.is_empty() {
        lab.remark(format!(
            "An exponent needs five sizes, and a Sobolev or Gevrey one needs resolved frequencies from at least 4 \
             to at least 30. So these are inconclusive, and have no claim: {listed}."
        ));
    }
}
