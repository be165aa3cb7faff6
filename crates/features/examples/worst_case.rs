//! The worst ridge error over a kernel's unit ball, for the benchmarks.
//!
//! `worst_case JOB --threads N` takes a job as JSON. It prints, for each size, the mean logarithms of
//! the error, of the coefficients and of the deviation of Lemma A.2.

use std::error::Error;
use std::io::Write;

use rflab_core::Threads;
use rflab_core::random::Stream;
use rflab_features::{Ball, Circle, Empirical, Form, Ridge, Sampler};
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure, Penalty, required_features};
use serde::Deserialize;

#[derive(Deserialize)]
struct Job {
    model: Model,
    theta: f64,
    sizes: Vec<f64>,
    /// On a cube, the draws take the two representations in turn.
    draws: usize,
    /// N, as a multiple of that of condition (2.7) with δ = 0.1.
    oversampling: f64,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Model {
    Cube { dim: usize, measure: Measure, resolution: Resolution },
    Circle { order: f64, highest: usize },
}

impl Job {
    fn penalties(&self, eigenvalues: &[f64]) -> rflab_spectra::Result<Vec<Penalty>> {
        self.sizes
            .iter()
            .map(|&size| Penalty::for_dimension(eigenvalues, size, self.theta, 1.0 - self.theta))
            .collect()
    }

    /// `draw` takes the place of a size, the number of the draw, N and a stream.
    fn run(
        &self,
        eigenvalues: &[f64],
        draw: impl Fn(usize, usize, usize, &mut Stream) -> rflab_features::Result<Empirical> + Sync,
    ) -> rflab_features::Result<Vec<Vec<f64>>> {
        let (penalties, ball) = (self.penalties(eigenvalues)?, Ball::source(eigenvalues, 1.0));
        let trial = |trial: usize| {
            let (k, number) = (trial % self.sizes.len(), trial / self.sizes.len());
            let count = self.oversampling * required_features(self.sizes[k], self.sizes[k], 0.1);
            let empirical = draw(k, number, count.ceil() as usize, &mut Stream::new(trial as u64, &[]))?;
            let ridge = Ridge::new(&empirical, penalties[k])?;
            Ok([
                ridge.errors(&ball).radius()?,
                ridge.worst_coefficients(&ball)?,
                empirical.deviation(penalties[k])?,
            ])
        };
        let trials = Threads::All
            .map(self.sizes.len() * self.draws, trial)
            .into_iter()
            .collect::<rflab_features::Result<Vec<_>>>()?;
        let mean = |k: usize, column: usize| {
            trials.iter().skip(k).step_by(self.sizes.len()).map(|trial| trial[column].ln()).sum::<f64>()
                / self.draws as f64
        };
        Ok((0..self.sizes.len()).map(|k| (0..3).map(|column| mean(k, column)).collect()).collect())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [job, _, threads] = &arguments[..] else { return Err("usage: worst_case JOB --threads N".into()) };
    rayon::ThreadPoolBuilder::new().num_threads(threads.parse()?).use_current_thread().build_global()?;
    let job: Job = serde_json::from_str(job)?;
    let means = match &job.model {
        Model::Cube { dim, measure, resolution } => {
            let operator = KernelOperator::new(Kernel::new(*measure, *dim, 1.0)?, resolution)?;
            let samplers = Sampler::leverages(&operator, &job.penalties(operator.eigenvalues())?);
            job.run(operator.eigenvalues(), |k, number, count, stream| {
                samplers[k].empirical([Form::CosSin, Form::Phase][number % 2], count, stream)
            })?
        }
        &Model::Circle { order, highest } => {
            let circle = Circle::new(order, highest)?;
            job.run(circle.eigenvalues(), |_, _, count, stream| {
                Ok(circle.empirical(&Circle::draw(count, 0.0, stream)))
            })?
        }
    };
    Ok(writeln!(std::io::stdout(), "{}", serde_json::to_string(&means)?)?)
}
