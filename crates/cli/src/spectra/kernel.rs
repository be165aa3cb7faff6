//! The options that name a kernel: a measure of frequencies and a cube.

use anyhow::{Context, Result, bail, ensure};
use rflab_core::Wide;
use rflab_regression::learn::Profile;
use rflab_spectra::{Kernel, Measure};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Family {
    /// Density ∝ (1 + |w|²)^-S: a Matérn kernel. Needs --s
    Sobolev,
    /// Density ∝ exp(-2 K |w|^A): Gaussian for A = 2. Needs --kappa and --a
    Exponential,
    /// Uniform on [-S,S]^d: a sinc kernel. Needs --band
    Uniform,
}

#[derive(clap::Args)]
pub struct KernelOptions {
    /// The probability measure of the frequencies
    #[arg(long, ignore_case = true, required = true)]
    measure: Option<Family>,
    /// The Sobolev order, above dim/2
    #[arg(long, value_name = "S")]
    s: Option<f64>,
    /// The rate of the exponential measure
    #[arg(long, value_name = "K")]
    kappa: Option<f64>,
    /// The power of the exponential measure
    #[arg(long, value_name = "A")]
    a: Option<f64>,
    /// The half width of the uniform measure
    #[arg(long, value_name = "S")]
    band: Option<f64>,
    /// The dimension d
    #[arg(long, value_name = "D", default_value_t = 1)]
    dim: usize,
    /// The kernel acts on the cube (-R,R)^d
    #[arg(long, value_name = "R", default_value_t = 1.0)]
    radius: f64,
}

impl KernelOptions {
    pub fn kernel(&self) -> Result<Kernel> {
        let family = self.measure.context("--measure is needed")?;
        let measure = match (family, self.s, self.kappa, self.a, self.band) {
            (Family::Sobolev, Some(s), None, None, None) => Measure::Sobolev { s },
            (Family::Exponential, None, Some(kappa), Some(a), None) => Measure::Exponential { kappa, a },
            (Family::Uniform, None, None, None, Some(band)) => Measure::Uniform { band },
            (Family::Sobolev, ..) => {
                bail!("--measure sobolev needs --s, and takes none of --kappa, --a and --band")
            }
            (Family::Exponential, ..) => {
                bail!("--measure exponential needs --kappa and --a, and takes neither --s nor --band")
            }
            (Family::Uniform, ..) => {
                bail!("--measure uniform needs --band, and takes none of --s, --kappa and --a")
            }
        };
        Ok(Kernel::new(measure, self.dim, self.radius)?)
    }

    /// A kernel of `fit` on this cube, as a measure on a scaled cube, with the factor on its eigenvalues.
    ///
    /// In units of L the Gaussian kernel has the density exp(−|w|²/2). In units of L/√(2ν) a Matérn kernel has
    /// (1 + |w|²)^−(ν + d/2). The operator integrates over the cube, so it scales like the unit's d-th power.
    pub fn of_profile(&self, profile: Profile, length: f64) -> Result<(Kernel, Wide)> {
        ensure!(
            length > 0.0 && (1e-29..=1e29).contains(&(self.radius / length)),
            "--length-scale and --radius must be positive, and within a factor 1e29 of each other"
        );
        let nu = profile.smoothness();
        let (measure, unit) = match profile {
            Profile::Gaussian => (Measure::Exponential { kappa: 0.25, a: 2.0 }, length),
            _ => (Measure::Sobolev { s: nu + self.dim as f64 / 2.0 }, length / (2.0 * nu).sqrt()),
        };
        let kernel = Kernel::new(measure, self.dim, self.radius / unit)?;
        Ok((kernel, Wide::from(unit).powf(self.dim as f64)))
    }

    pub fn dim_and_radius(&self) -> (usize, f64) {
        (self.dim, self.radius)
    }

    /// The cube, for a figure's title.
    pub fn cube(&self) -> String {
        format!("$d = {}$, $R = {}$", self.dim, self.radius)
    }
}

/// A kernel's parameters, as the title of a figure.
pub fn title(kernel: &Kernel) -> String {
    let measure = match kernel.measure() {
        Measure::Sobolev { s } => format!("Sobolev measure, $s = {s}$"),
        Measure::Exponential { kappa, a } => format!("Exponential measure, $κ = {kappa}$, $a = {a}$"),
        Measure::Uniform { band } => format!("Uniform measure, $S = {band}$"),
    };
    format!("{measure}, $d = {}$, $R = {}$", kernel.dim(), kernel.radius())
}
