//! Classes of targets that share one rule for the bandwidth, and so one draw of features.

use anyhow::{Result, ensure};
use rflab_core::quadrature::Rule;
use rflab_features::{Form, Norm, Polynomials, Ridge, Sampler, Sobolev};
use rflab_lab::old::{Lab, Trials};
use rflab_spectra::{Kernel, Measure};
use serde::{Deserialize, Serialize};

use crate::approximation::window::Window;
use crate::approximation::{FORMS, check_sizes, pairs};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub dim: usize,
    /// Each ball's Fourier weight is the inverse root of this measure's density.
    pub targets: Vec<Measure>,
    pub steps: Vec<usize>,
    pub norms: Vec<Sobolev>,
    seeds: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub count: usize,
    /// By target, and then by norm.
    pub errors: Vec<Vec<f64>>,
    /// The proof's bound in L², by target.
    pub bounds: Vec<f64>,
}

/// The paper's S_J for a class.
fn bandwidth(target: Measure, step: usize) -> f64 {
    let j = step as f64;
    match target {
        Measure::Uniform { band } => band,
        Measure::Exponential { a, .. } if a > 1.0 => (j * j.ln()).powf(a.recip()) / 4.0,
        _ => j / 4.0,
    }
}

impl Case {
    pub fn band(&self, step: usize) -> f64 {
        bandwidth(self.targets[0], step)
    }

    pub fn rule(&self) -> String {
        match self.targets[0] {
            Measure::Uniform { band } => format!("S = {band}"),
            Measure::Exponential { a, .. } if a > 1.0 => format!("S = (J ln J)^(1/{a})/4"),
            _ => "S = J/4".into(),
        }
    }

    /// Jᵈ, which is Table 1's L_N up to a constant.
    pub fn sizes(&self) -> impl Iterator<Item = f64> {
        self.steps.iter().map(|&step| (step as f64).powi(self.dim as i32))
    }

    /// The most that the cut at S can take from a target of norm 1, in L².
    pub fn weight_at_cut(&self, target: Measure, step: usize) -> f64 {
        target.profile(&[self.band(step).next_up()]).sqrt()
    }

    pub fn start(&self, delta: f64, lab: &Lab) -> Result<Trials<Record>> {
        check_sizes("steps", &self.steps)?;
        ensure!((1..=2).contains(&self.dim), "`dim` may be 1 or 2");
        ensure!(self.norms[0] == Sobolev::hilbert(0.0), "the first of `norms` must be L²");
        for &target in &self.targets {
            Kernel::new(target, self.dim, 1.0)?;
            ensure!(
                bandwidth(target, 9) == self.band(9),
                "the targets of one case must share their bandwidth"
            );
        }
        let window = |&step: &usize| Window::new(self.dim, step, self.band(step), None, delta);
        let batch = format!("{}, d = {}", self.targets[0], self.dim);
        let windows: Vec<Window> = self.steps.iter().map(window).collect::<Result<_>>()?;
        let last = &windows[windows.len() - 1];
        let visible = |&target: &Measure| !last.is_raised() || self.weight_at_cut(target, last.step) > 1e-10;
        ensure!(
            self.targets.iter().all(visible),
            "{batch}: at J = {} the error would be lost in rounding",
            last.step
        );
        self.trials(&batch, &windows, &FORMS, lab)
    }

    /// The last step, with the first step's bandwidth.
    pub fn start_frozen(&self, delta: f64, lab: &Lab) -> Result<Trials<Record>> {
        let window =
            Window::new(self.dim, self.steps[self.steps.len() - 1], self.band(self.steps[0]), None, delta)?;
        self.trials("frozen", &[window], &[Form::CosSin], lab)
    }

    fn trials(&self, batch: &str, windows: &[Window], forms: &[Form], lab: &Lab) -> Result<Trials<Record>> {
        let samplers: Vec<Sampler> = windows.iter().map(Window::sampler).collect();
        let mut prepared = Vec::new();
        for window in windows {
            let (rule, degree) = frequencies(window);
            let space = Polynomials::new(&window.operator, degree);
            let norms =
                self.norms.iter().map(|&norm| Norm::new(&space, norm)).collect::<Result<Vec<_>, _>>()?;
            let parts = |target: &Measure| {
                let inside = space.fourier_ball(window.operator.grid().axis(), |w| target.profile(w).sqrt());
                let beyond =
                    |w: &[f64]| f64::from(w.iter().any(|w| w.abs() > window.band)) * target.profile(w).sqrt();
                (space.to_modes(&window.operator, &inside), space.fourier_ball(&rule, beyond))
            };
            prepared.push((self.targets.iter().map(parts).collect::<Vec<_>>(), norms, space));
        }
        let cases = pairs(forms.iter().copied(), &(0..windows.len()).collect::<Vec<_>>());
        Ok(lab.trials(batch, &cases, self.seeds, |&(form, k), stream| {
            let (window, (balls, norms, space)) = (&windows[k], &prepared[k]);
            let empirical = samplers[k].empirical(form, window.count, stream)?;
            let ridge = Ridge::new(&empirical, window.penalty)?;
            let mut errors = Vec::new();
            for (inside, beyond) in balls {
                let whole = space.from_modes(&window.operator, &ridge.errors(inside)).beside(beyond);
                errors.push(norms.iter().map(|norm| norm.worst(&whole)).collect::<Result<_, _>>()?);
            }
            let bound = |&target| {
                self.weight_at_cut(target, window.step) + 16.0 * window.penalty.lambda() * window.radius
            };
            Ok(Record { count: window.count, errors, bounds: self.targets.iter().map(bound).collect() })
        }))
    }
}

/// A rule for the frequencies of a ball, fine just beyond S and reaching past 3S, with the degree
/// that resolves them. The worst targets have their spectrum close to S.
fn frequencies(window: &Window) -> (Rule, usize) {
    let (band, panels) = (window.band, (window.band / 2.0).ceil() as u32 + 6);
    let offsets = [0.0, 0.0625, 0.25, 1.0].into_iter().chain((1..=panels).map(|k| 4.0 * f64::from(k)));
    let edges: Vec<f64> = offsets.map(|offset| band + offset).collect();
    let (inside, beyond) = (window.operator.grid().axis().clone(), Rule::gauss(10).on_panels(&edges));
    let reach = edges[edges.len() - 1];
    let rule = Rule {
        nodes: [inside.nodes, beyond.nodes].concat(),
        weights: [inside.weights, beyond.weights].concat(),
    };
    (rule, (reach + 6.0 * reach.cbrt() + 6.0) as usize)
}
