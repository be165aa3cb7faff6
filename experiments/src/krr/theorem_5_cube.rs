//! Theorem 5 on the cube (0, 1)ᵈ, with the Matérn kernels of `rflab fit`.
//!
//! **Statement.** For φ = t^β and a kernel of Sobolev order s in dimension d, put p = d/2s. With
//! λₙ ∝ n^(−1/(β + p(1+ε))), the squared error is at most a constant times φ(λₙ).
//!
//! **Set-up.** The kernels have the length 1, and ε = 0.01. The density is 1, or 3x₁². Assumption `8*` is
//! not known to hold under the second, so those claims are ours. β is 0.75, or 0.9 where Assumption 1 needs
//! more than 0.7. The target is Σ ±√(κ(ω)^β/24) √2 cos(ω u·x + θ), with the kernel's Fourier transform κ, 24
//! frequencies to an octave from 1 to 4096, and random directions and phases. The bias is the exact mean over
//! the signs, and the variance that over noise of variance 1. λₙ is κ(20) at n = 4000 for d = 1, and κ(7) or κ(5)
//! at n = 500 for d = 2 or 3. The fit is Nyström's, whose errors are those of the exact fit to 2%.
//!
//! At finite n, the slope of the bias may exceed that of φ(λₙ) by 0.03, and that of the variance by 0.08. The
//! rival is n^(−β/(β+1)), the rate with no condition on the capacity. The control's target has the power β/2.
//! The theorem bounds the error from above only. That the bias also falls no faster is claimed for d = 1 alone.

use rflab_lab::prelude::*;
use rflab_regression::cube::{Cube, Span, Waves};
use rflab_regression::learn::Profile;

use super::laws::{RESOLUTION, decimals};
use super::theorem_5::{ALLOWANCE, EPSILON};

experiment!("krr-theorem-5-cube", "theorem_5_cube");

/// For each dimension, the frequency whose symbol is λₙ at the size 500. Lower ones leave only a few
/// eigenfunctions above λₙ, and higher ones more than 500 points can learn.
const FIRST_FREQUENCY: [f64; 3] = [20.0, 7.0, 5.0];
/// For each dimension, the multiple of `sizes` that is run, with the same penalties. In one dimension points
/// are cheap, and 500 leave too few near the density's zero for the bias to have settled.
const MULTIPLES: [usize; 3] = [8, 1, 1];
const PER_OCTAVE: u32 = 24;
const OCTAVES: u32 = 12;
/// The effective dimension is under 100 here, so the boundary's part of it bends the variance.
const VARIANCE_ALLOWANCE: f64 = 0.08;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    kernels: Vec<Profile>,
    dims: Vec<usize>,
    zeros: Vec<u32>,
    sizes: Vec<usize>,
    seeds: usize,
}

#[derive(Clone, Record)]
struct Case {
    /// The kernel, as `rflab fit` names it.
    kernel: &'static str,
    /// The dimension d.
    dim: usize,
    /// The order z of the density's zero.
    zero: u32,
    /// The power β of φ.
    beta: f64,
    #[column(skip)]
    cube: Cube,
}

/// Squared errors in L²(ν), for one n.
#[derive(Record, Serialize, Deserialize)]
struct Risk {
    /// The number of points.
    n: f64,
    /// λₙ.
    #[column(digits = 6)]
    lambda: f64,
    /// The squared error of the fit to the clean values.
    #[column(digits = 3)]
    bias: f64,
    /// The squared norm of the fit to the noise.
    #[column(digits = 3)]
    variance: f64,
    /// The bias for the control's target.
    #[column(digits = 3)]
    rough_bias: f64,
}

/// The slopes in n of one case.
#[derive(Record)]
struct Slopes {
    #[column(flatten)]
    case: Case,
    /// That of φ(λₙ).
    #[column(decimals = 3)]
    predicted: f64,
    /// That of the bias.
    #[column(decimals = 3)]
    bias: Estimate,
    /// That of the variance.
    #[column(decimals = 3)]
    variance: Estimate,
    /// That of the control's bias.
    #[column(decimals = 3)]
    rough_bias: Estimate,
}

impl Case {
    fn new(cube: Cube) -> Result<Self> {
        cube.check()?;
        let (Cube { kernel, dim, zero }, alpha) = (cube, cube.embedding_exponent());
        ensure!(alpha < 0.89, "{}, d = {dim}, z = {zero}: Assumption 1 needs a β above 0.9", kernel.name());
        Ok(Self { kernel: kernel.name(), dim, zero, beta: if alpha < 0.7 { 0.75 } else { 0.9 }, cube })
    }

    /// The slope of φ(λₙ) in n.
    fn predicted(&self) -> f64 {
        -self.beta / (self.beta + self.cube.capacity() * (1.0 + EPSILON))
    }

    fn lambda(&self, size: usize) -> f64 {
        self.cube.symbol(FIRST_FREQUENCY[self.dim - 1])
            * libm::pow(size as f64 / 500.0, self.predicted() / self.beta)
    }

    /// The sizes share their points: each sample extends the one before.
    fn trial(&self, sizes: &[usize], stream: &mut Stream) -> Result<Vec<Risk>> {
        let fits =
            sizes.iter().map(|&size| (MULTIPLES[self.dim - 1] * size, self.lambda(size))).collect_vec();
        let (cube, (most, least_lambda)) = (self.cube, fits[fits.len() - 1]);
        let frequencies =
            (0..OCTAVES * PER_OCTAVE).map(|j| libm::exp2(f64::from(j) / f64::from(PER_OCTAVE))).collect_vec();
        let waves = Waves::draw(cube.dim, &frequencies, stream);
        let (points, test_points) = (cube.draw(most, stream), cube.test_points(stream));

        let errors =
            Span::new(cube, least_lambda)?.errors(&waves, points.as_ref(), test_points.as_ref(), &fits)?;
        let rows = fits.into_iter().zip(errors).map(|((n, lambda), errors)| {
            let [bias, rough_bias] = [self.beta, self.beta / 2.0].map(|power| {
                let terms = frequencies.iter().zip(&errors.biases);
                terms.map(|(&omega, bias)| libm::pow(cube.symbol(omega), power) * bias).sum::<f64>()
                    / f64::from(PER_OCTAVE)
            });
            Risk { n: n as f64, lambda, bias, variance: errors.variance, rough_bias }
        });
        Ok(rows.collect())
    }
}

type Part = fn(&Row<Case, Risk>) -> f64;

fn slope(case: &Rows<Case, Risk>, part: Part) -> Estimate {
    case.curve(|row| row.n, part).power()
}

/// The slope of a part of the error less that of φ(λₙ), in each case.
fn excess(rows: &Rows<Case, Risk>, part: Part) -> Measured {
    rows.in_each_case(|case| slope(case, part).map(|slope| slope - case.case().predicted()))
}

/// The same, had the part the rate n^(−β/(β+1)).
fn rival(rows: &Rows<Case, Risk>, part: Part) -> Measured {
    rows.in_each_case(|rows| {
        let (case, curve) = (rows.case(), rows.curve(|row| row.n, part));
        curve
            .following(|n| -case.beta / (case.beta + 1.0) * n.ln())
            .power()
            .map(|slope| slope - case.predicted())
    })
}

fn panel(rows: &Rows<Case, Risk>) -> Panel {
    let case = rows.case();
    let kernel = match case.cube.kernel {
        Profile::Gaussian => "Gaussian",
        Profile::Laplace => "Matérn 1/2",
        Profile::Matern32 => "Matérn 3/2",
        Profile::Matern52 => "Matérn 5/2",
    };
    let title = format!(r"{kernel}, $d = {}$, $\beta = {}$", case.dim, case.beta);
    let label = |name: &str, slope: f64| format!("{name}: slope {}", decimals(slope));
    let series = |name, part: Part| rows.series(label(name, slope(rows, part).value), |row| row.n, part);
    Panel::new(title, Axis::log("points $n$"), Axis::log("squared error"))
        .series(series("bias", |row| row.bias))
        .series(series("variance", |row| row.variance))
        .series(series("control", |row| row.rough_bias))
        .series(Series::slope(label(r"$\phi(\lambda_n)$", case.predicted()), case.predicted()))
}

fn run(Settings { kernels, dims, zeros, sizes, seeds }: &Settings, lab: &mut Lab) -> Result<()> {
    const RIVAL: &str = "the rate with no capacity condition";
    ensure!(sizes.len() > 1 && sizes.is_sorted_by(|a, b| a < b), "`sizes` must ascend, and be two at least");
    ensure!(*seeds >= 5, "an interval needs 5 `seeds` at least");
    let cubes = iproduct!(zeros, kernels, dims).map(|(&zero, &kernel, &dim)| Cube { kernel, dim, zero });
    let cases: Vec<Case> = cubes.map(Case::new).try_collect()?;
    let rows = lab.trials("errors", cases, *seeds, |case, stream| case.trial(sizes, stream))?;
    let (bias, variance, rough): (Part, Part, Part) =
        (|row| row.bias, |row| row.variance, |row| row.rough_bias);

    lab.about("Theorem 5");
    for group in rows.group_by(|row| (row.case.dim, row.case.zero)) {
        let Case { dim, zero, .. } = group.case();
        let role = if *zero == 0 { Role::Paper } else { Role::Sharper };
        for (word, part, allowance) in [("bias", bias, ALLOWANCE), ("variance", variance, VARIANCE_ALLOWANCE)]
        {
            let statement =
                format!("d = {dim}, z = {zero}, every kernel: the slope of the {word}, less that of φ(λₙ)");
            lab.claim(role, format!("{word}-d{dim}-z{zero}"), statement, excess(&group, part))
                .at_most(allowance)
                .stand_in(RIVAL, rival(&group, part));
        }
    }
    let statement = "the variance falls no faster either: its slope less that of φ(λₙ), in every case";
    lab.sharper("sharp-variance", statement, excess(&rows, variance))
        .near(0.0, VARIANCE_ALLOWANCE)
        .stand_in("the rate 1/n", rows.every(|row| -1.0 - row.case.predicted()));
    for group in rows.group_by(|row| row.case.dim) {
        let dim = group.case().dim;
        if dim == 1 {
            let statement = "d = 1: nor does the bias: its slope less that of φ(λₙ), in every case";
            lab.sharper("sharp-bias", statement, excess(&group, bias))
                .near(0.0, RESOLUTION)
                .stand_in("the rate 1/n", group.every(|row| -1.0 - row.case.predicted()))
                .needs(Standard);
        }
        let statement =
            format!("d = {dim}: the slope of the bias less that of φ(λₙ), for a target against Assumption 3");
        lab.control(format!("rough-d{dim}"), statement, excess(&group, rough)).at_most(ALLOWANCE);
        lab.remark(format!(
            "For d = {dim}, the slope of the bias less that of φ(λₙ) is {}, and that of the variance {}.",
            excess(&group, bias).span(2),
            excess(&group, variance).span(2)
        ));
    }

    lab.headline(format!(
        "On cubes with Matérn kernels, in d ≤ {}, the slope less Theorem 5's is {} for the variance, and {} for the bias. \
         Negative is faster.",
        rows.largest(|row| row.case.dim as f64),
        excess(&rows, variance).span(2),
        excess(&rows, bias).span(2),
    ));

    let slopes = |case: &Rows<Case, Risk>| Slopes {
        case: case.case().clone(),
        predicted: case.case().predicted(),
        bias: slope(case, bias),
        variance: slope(case, variance),
        rough_bias: slope(case, rough),
    };
    lab.table("slopes", rows.by_case().iter().map(slopes));
    for (place, group) in rows.group_by(|row| row.case.zero).iter().enumerate() {
        let zero = group.case().zero;
        let density = if zero == 0 {
            "the uniform density".into()
        } else {
            format!("the density {}x₁^{zero}", zero + 1)
        };
        let caption = format!("The errors under {density}. Medians over the seeds, with their ranges.");
        let suffix = if place == 0 { String::new() } else { format!("zero-{zero}") };
        lab.further_figure(&suffix, caption, panels(group.by_case().iter().map(panel)).columns(dims.len()));
    }
    Ok(())
}
