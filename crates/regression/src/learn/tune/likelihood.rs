//! The negative log likelihood of a Gaussian process on some blocks, and its minimisation.
//!
//! With A = K + g, and the amplitude profiled out, the loss of n observations is
//!
//! (n/2) ln(yᵀA⁻¹y) + ½ ln det A + (3/2) Σⱼ ln(1 + (θⱼ − θ̄)²/2) + ½ ln(1 + 1/g),   θⱼ = −ln Lⱼ.
//!
//! Blocks count as independent, so their quadratic forms add, and so do their log determinants. The
//! sum is a Student prior, which draws the lengths together unless the data part them. The last term is the
//! prior of Chung, Rabe-Hesketh, Dorie, Gelman and Liu (2013) against a variance of zero: where the data
//! cannot tell a little noise from none, a fit with none would claim to be exact at its own points.
//!
//! Let α = A⁻¹y, s² = yᵀα/n, and vⱼ = (∂A/∂θⱼ) α. The gradient is ½ tr(A⁻¹ ∂A/∂θⱼ) − αᵀvⱼ/(2s²).
//! Newton's method takes vᵢᵀA⁻¹vⱼ/(2s²) for the Hessian, less the part along the amplitude. That is the
//! average information of Gilmour, Thompson and Cullis: it is never indefinite, and costs almost nothing.

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Mat, add_gram, solve_lower};
use rflab_core::progress::time_is_up;
use rflab_core::simd::{dot, vectorised};
use rflab_core::statistics::{largest, mean};

use super::space::{Choice, Space};
use crate::learn::exact::Exact;
use crate::learn::kernel::{Kernel, point};
use crate::learn::sample::Sample;

/// A descent ends when a step promises or makes a gain in log likelihood under both of these: the first
/// for each observation, and the second in all. With 2e-3, a function with no noise errs by 40% more.
const SMALL_GAIN: [f64; 2] = [2e-4, 0.3];
const MOST_STEPS: usize = 25;
/// All later steps together seldom gain more than this many times the last one.
const HOPE: f64 = 8.0;
/// No logarithm of a parameter moves further in one step.
const LONGEST_STEP: f64 = 2.0;

pub struct Likelihood<'a> {
    pub space: &'a Space,
    pub blocks: &'a [Sample],
    pub threads: Threads,
}

/// One block's terms of the derivatives, for each parameter.
struct Terms {
    /// tr(A⁻¹ ∂A).
    traces: Vec<f64>,
    /// αᵀv.
    forms: Vec<f64>,
    /// L⁻¹v, as columns.
    whitened: Mat<f64>,
}

impl<'a> Likelihood<'a> {
    fn count(&self) -> f64 {
        self.blocks.iter().map(Sample::len).sum::<usize>() as f64
    }

    /// A choice with its loss, which is infinite if a matrix is singular, and the blocks' fits.
    fn evaluate(&self, mut choice: Choice) -> (Choice, Vec<Exact<'a>>) {
        let (kernel, ridge, blocks) = (self.space.kernel(&choice), self.space.ridge(&choice), self.blocks);
        let fits =
            self.threads.map(blocks.len(), |block| Exact::new(&blocks[block], &kernel, ridge, Threads::One));
        let Ok(fits) = fits.into_iter().collect::<Result<Vec<_>, _>>() else {
            return (Choice { loss: f64::INFINITY, ..choice }, Vec::new());
        };
        let form: f64 = fits.iter().map(Exact::quadratic_form).sum();
        let log_det: f64 = fits.iter().map(Exact::log_determinant).sum();
        let prior: f64 = offsets(&choice).map(|offset| 1.5 * libm::log1p(offset * offset / 2.0)).sum();
        let noise_prior = libm::log1p(1.0 / self.space.noise(&choice)) / 2.0;
        let loss = (self.count() * libm::log(form) + log_det) / 2.0 + prior + noise_prior;
        choice.loss = if loss.is_finite() { loss } else { f64::INFINITY };
        (choice, fits)
    }

    /// The likeliest of a grid: the lengths of `groups` halve from octave to octave, and the noise varies.
    pub fn scan(
        &self,
        start: &Choice,
        groups: &[usize],
        octaves: impl Iterator<Item = f64>,
        noises: &[f64],
    ) -> Choice {
        let (mut trials, last): (Vec<Choice>, _) = (Vec::new(), start.parameters.len() - 1);
        for octave in octaves {
            for &noise in noises {
                let mut step = vec![0.0; last + 1];
                groups.iter().for_each(|&group| step[group] = octave * std::f64::consts::LN_2);
                step[last] = libm::log(noise) - start.parameters[last];
                let trial = self.space.moved(start, &step, 1.0);
                if trials.iter().all(|known| known.parameters != trial.parameters) {
                    trials.push(trial);
                }
            }
        }
        let trials = self.threads.map(trials.len(), |trial| self.evaluate(trials[trial].clone()).0);
        trials.into_iter().min_by(|a, b| a.loss.total_cmp(&b.loss)).unwrap_or_else(|| start.clone())
    }

    /// The nearest minimum, by Newton's method with backtracking. It gives up early if the loss will not get under `bar`.
    pub fn descend(&self, start: Choice, bar: f64) -> Choice {
        let (mut choice, mut fits) = self.evaluate(start);
        let small = (SMALL_GAIN[0] * self.count()).min(SMALL_GAIN[1]);
        for _ in 0..MOST_STEPS {
            if choice.loss.is_infinite() || time_is_up() {
                break;
            }
            let (gradient, hessian) = self.derivatives(&choice, &fits);
            let Some(step) = self.newton_step(&choice, &gradient, hessian) else { break };
            let promise = -gradient.iter().zip(&step).map(|(slope, step)| slope * step).sum::<f64>() / 2.0;
            let first = (LONGEST_STEP / largest(step.iter().map(|step| step.abs()))).min(1.0);
            let fractions = [first, first / 3.0, first / 10.0].into_iter().filter(|_| promise > small);
            let mut trials =
                fractions.map(|fraction| self.evaluate(self.space.moved(&choice, &step, fraction)));
            let Some(better) = trials.find(|trial| trial.0.loss < choice.loss) else { break };
            let gain = choice.loss - better.0.loss;
            (choice, fits) = better;
            if gain < small || choice.loss - HOPE * gain > bar {
                break;
            }
        }
        choice
    }

    /// The gradient of the loss, and the lower triangle of the approximate Hessian.
    fn derivatives(&self, choice: &Choice, fits: &[Exact]) -> (Vec<f64>, Mat<f64>) {
        let (kernel, ridge, size) =
            (self.space.kernel(choice), self.space.ridge(choice), choice.parameters.len());
        let terms = self.threads.map(fits.len(), |block| self.terms(&fits[block], &kernel, ridge));
        let form: f64 = fits.iter().map(Exact::quadratic_form).sum();
        let weight = self.count() / (2.0 * form);
        let total = |part: &dyn Fn(&Terms) -> f64| terms.iter().map(part).sum::<f64>();
        let forms: Vec<f64> = (0..size).map(|j| total(&|terms| terms.forms[j])).collect();
        let mut gradient: Vec<f64> =
            (0..size).map(|j| total(&|terms| terms.traces[j]) / 2.0 - weight * forms[j]).collect();
        let mut hessian = Mat::from_fn(size, size, |i, j| -weight * forms[i] * forms[j] / form);
        for terms in &terms {
            add_gram(hessian.as_mut(), weight, terms.whitened.as_ref(), Threads::One);
        }
        // The prior, as a sum of squares with these weights.
        let (weights, pulls): (Vec<f64>, Vec<f64>) = offsets(choice)
            .map(|offset| 3.0 / (2.0 + offset * offset))
            .zip(offsets(choice))
            .map(|(w, offset)| (w, w * offset))
            .unzip();
        let (mean_weight, mean_pull, count) = (mean(&weights), mean(&pulls), weights.len() as f64);
        for j in 0..weights.len() {
            gradient[j] += pulls[j] - mean_pull;
            hessian[(j, j)] += weights[j];
            (j..weights.len())
                .for_each(|i| hessian[(i, j)] += (mean_weight - weights[i] - weights[j]) / count);
        }
        let noise = self.space.noise(choice);
        gradient[size - 1] -= 0.5 / (1.0 + noise);
        hessian[(size - 1, size - 1)] += 0.5 * noise / (1.0 + noise).powi(2);
        (gradient, hessian)
    }

    /// ∂K/∂θ is −(−2 dK/dr²) times the axis's part of r², and ∂A/∂ln g is the diagonal that g adds.
    fn terms(&self, fit: &Exact, kernel: &Kernel, ridge: f64) -> Terms {
        let (sample, alpha, inverse) = (fit.sample, fit.coefficients(), fit.factor.inverse());
        let (size, last) = (sample.len(), self.space.groups());
        let (mut traces, mut products) = (vec![0.0; last + 1], Mat::zeros(size, last + 1));
        let (mut slopes, mut entries) = (vec![0.0; size], vec![0.0; size]);
        for j in 0..size {
            let (centre, below) = (point(&sample.points, j), j + 1);
            let (slopes, entries) = (&mut slopes[below..], &mut entries[below..]);
            kernel.squares(&sample.points, below, &centre, slopes);
            kernel.profile.apply_slope(slopes);
            vectorised(
                #[inline(always)]
                || {
                    for (place, group) in self.space.varying_axes() {
                        let (axis, at, own) = (kernel.axes[place], centre[place], alpha[j]);
                        let product = products.col_as_slice_mut(group);
                        let inputs = sample.points.col_as_slice(place)[below..].iter().zip(&*slopes);
                        for ((entry, sum), (&x, slope)) in
                            entries.iter_mut().zip(&mut product[below..]).zip(inputs)
                        {
                            let step = axis.step(x, at);
                            *entry = -slope * step * step;
                            *sum = entry.mul_add(own, *sum);
                        }
                        product[j] += dot(entries, &alpha[below..]);
                        traces[group] += 2.0 * dot(entries, &inverse.col_as_slice(j)[below..]);
                    }
                },
            );
            products[(j, last)] = ridge / sample.weights[j] * alpha[j];
            traces[last] += ridge / sample.weights[j] * inverse[(j, j)];
        }
        let forms = (0..=last).map(|group| dot(products.col_as_slice(group), alpha)).collect();
        solve_lower(fit.factor.lower(), products.as_mut(), Threads::One);
        Terms { traces, forms, whitened: products }
    }

    /// The step in the parameters that are free to move.
    fn newton_step(&self, choice: &Choice, gradient: &[f64], hessian: Mat<f64>) -> Option<Vec<f64>> {
        let free: Vec<usize> =
            (0..gradient.len()).filter(|&j| self.space.can_move(choice, j, -gradient[j])).collect();
        // Where the loss flattens out, the information vanishes faster than the gradient. This bounds the step.
        let damping = |j: usize| gradient[j].abs() / (2.0 * LONGEST_STEP) + 1e-6;
        let entry =
            |i: usize, j: usize| hessian[(free[i], free[j])] + if i == j { damping(free[j]) } else { 0.0 };
        let mut solution = Mat::from_fn(free.len(), 1, |i, _| -gradient[free[i]]);
        Cholesky::new(Mat::from_fn(free.len(), free.len(), entry), Threads::One)
            .ok()?
            .solve(solution.as_mut(), Threads::One);
        let mut step = vec![0.0; gradient.len()];
        free.iter().zip(solution.col_as_slice(0)).for_each(|(&j, &value)| step[j] = value);
        Some(step)
    }
}

/// θⱼ − θ̄.
fn offsets(choice: &Choice) -> impl Iterator<Item = f64> {
    let rates = &choice.parameters[..choice.parameters.len() - 1];
    let centre = mean(rates);
    rates.iter().map(move |rate| rate - centre)
}

#[cfg(test)]
mod tests {
    use rflab_core::random::Stream;

    use super::*;
    use crate::learn::sample::Encoded;
    use crate::learn::{Derived, Frame, Map, Options, Profile, Values};

    #[test]
    fn the_gradient_is_that_of_central_differences() {
        let mut stream = Stream::new(1, &["gradient"]);
        let [x, days, y] =
            [1.0, 40.0, 1.0].map(|size| (0..130).map(|_| size * stream.uniform()).collect::<Vec<_>>());
        let text = (0..130).map(|row| ["a", "b", "c"][row % 3]).collect();
        let dates = Values::Dates { days, is_day_first: None };
        let columns = vec![("x", Values::Numbers(x.into())), ("when", dates), ("kind", Values::Text(text))];
        let week = Derived { column: "when".into(), map: Map::Week, length: None };
        let options = Options { derived: vec![week], ..Options::default() };
        let Encoded { columns, mut sample, .. } =
            Encoded::new(&Frame { columns, target: ("y", &y) }, &options);
        sample.weights[3] = 4.0;
        let space = Space::new(&columns, &sample, &sample, &options);
        let blocks = [0..70, 70..130].map(|rows| sample.select(&rows.collect::<Vec<_>>()));
        let likelihood = Likelihood { space: &space, blocks: &blocks, threads: Threads::One };
        for profile in Profile::ALL {
            let start = space.moved(&space.origin(profile), &[0.5, -1.0, 0.2, -0.4, -2.0], 1.0);
            let (choice, fits) = likelihood.evaluate(start);
            for (j, slope) in likelihood.derivatives(&choice, &fits).0.into_iter().enumerate() {
                let step: Vec<f64> = (0..5).map(|i| f64::from(i == j)).collect();
                let [up, down] =
                    [1e-5, -1e-5].map(|h| likelihood.evaluate(space.moved(&choice, &step, h)).0.loss);
                assert!(((up - down) / 2e-5 - slope).abs() < 1e-6, "{profile:?}, parameter {j}");
            }
        }
    }
}
