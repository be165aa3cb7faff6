//! B.1, B.2, C.1, E.1 and E.2 for powers: inequalities whose constants are explicit.

use rflab_core::statistics::largest;
use rflab_lab::prelude::*;
use rflab_regression::circle::{Circle, Mercer};
use rflab_regression::scales::{Index, squared_bias, squared_norm};

const LAMBDAS: [f64; 7] = [1e-1, 3e-2, 1e-2, 3e-3, 1e-3, 3e-4, 1e-4];

#[derive(Clone, Copy, Record, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// Half the order of the density's zero.
    pub k: u32,
    /// The power of φ.
    phi_power: f64,
    /// The power of ψ′.
    pub psi_power: f64,
}

/// Left sides over right sides, for one λ.
#[derive(Record, Serialize, Deserialize)]
struct Ratios {
    /// The penalty. C.1 takes the first μₙ under it, and E.1 draws from the eigenfunctions down to it.
    lambda: f64,
    /// B.1: the worst squared bias in L².
    #[column(digits = 3)]
    b_1: f64,
    /// B.2: the worst squared bias at a point.
    #[column(digits = 3)]
    b_2: f64,
    /// C.1: the largest tail Σ μᵢ eᵢ², which bounds the squared width.
    #[column(digits = 3)]
    c_1: f64,
    /// E.1: the worst ψ′-norm of drawn functions.
    #[column(digits = 3)]
    e_1: f64,
    /// E.2: the largest leverage.
    #[column(digits = 3)]
    e_2: f64,
    /// B.1 for φ = t^2.5.
    #[column(digits = 3)]
    b_1_saturated: f64,
    /// E.1 for ψ′ = t^−0.5.
    #[column(digits = 3)]
    e_1_convex: f64,
}

/// Each lemma's number, its left side, and its ratio.
type Step = (&'static str, &'static str, fn(&Row<Case, Ratios>) -> f64);
const STEPS: [Step; 5] = [
    ("B.1", "the worst squared bias in L²", |row| row.b_1),
    ("B.2", "for powers, the worst squared bias at a point", |row| row.b_2),
    ("C.1", "a tail Σ μᵢ eᵢ² that bounds the squared width", |row| row.c_1),
    ("E.1", "the worst ψ′-norm of drawn functions", |row| row.e_1),
    ("E.2", "the largest leverage", |row| row.e_2),
];

impl Case {
    pub fn circle(self) -> Circle {
        Circle { k: self.k, s: 1.0 }
    }

    fn ratios(self, count: usize, draws: usize, stream: &mut Stream) -> Result<[Ratios; 7]> {
        let pairs = Mercer::new(self.circle(), count)?;
        let (alpha, mus) = (self.circle().embedding_exponent(), &pairs.values);
        let is_admissible = alpha < self.psi_power && self.psi_power < self.phi_power && self.phi_power < 1.0;
        ensure!(
            is_admissible,
            "for k = {}, Assumption 1 needs {alpha} < `psi_power` < `phi_power` < 1",
            self.k
        );
        let (phi, psi) = (Index::power(self.phi_power), Index::power(self.psi_power));
        let embedding = pairs.supremum(|_, mu| psi.at(mu));
        Ok(LAMBDAS.map(|lambda| {
            let bias =
                |phi: Index| largest(mus.iter().map(|&mu| squared_bias(mu, lambda, phi))) / phi.at(lambda);
            let uniform_bias = pairs.supremum(|_, mu| squared_bias(mu, lambda, phi));
            let first = mus.partition_point(|&mu| mu > lambda).clamp(1, count - 1);
            let tail = pairs.supremum(|i, mu| if i > first { mu } else { 0.0 });
            let [e_1, e_1_convex] = interpolation(&mus[..=first], [psi.power, -0.5], draws, stream);
            Ratios {
                lambda,
                b_1: bias(phi),
                b_2: uniform_bias * psi.at(lambda) / (embedding * phi.at(lambda)),
                c_1: tail * psi.at(mus[first]) / (embedding * mus[first]),
                e_1,
                e_2: pairs.supremum(|_, mu| mu / (mu + lambda)) * psi.at(lambda) / embedding,
                b_1_saturated: bias(Index::power(2.5)),
                e_1_convex,
            }
        }))
    }
}

/// The largest ratio in E.1 for two powers ψ′, over random functions with these eigenvalues.
fn interpolation(mus: &[f64], powers: [f64; 2], draws: usize, stream: &mut Stream) -> [f64; 2] {
    let mut worst = [0.0; 2];
    for _ in 0..draws {
        // E.1 is an equality at each eigenfunction. The first and two later ones come close to that.
        let mut later = || mus[1 + stream.index(mus.len() - 1)];
        let chosen = [mus[0], later(), later()];
        let coefficients = chosen.map(|mu| mu.sqrt() * stream.between(0.1, 1.0));
        let norm = |power: f64| squared_norm(&coefficients, &chosen, |mu| libm::pow(mu, power));
        for (worst, power) in worst.iter_mut().zip(powers) {
            *worst =
                largest([*worst, norm(power) / norm(1.0) / libm::pow(norm(0.0) / norm(1.0), 1.0 - power)]);
        }
    }
    worst
}

pub fn run(cases: &[Case], count: usize, draws: usize, lab: &mut Lab) -> Result<Vec<Panel>> {
    let rows =
        lab.trials("inequalities", cases.to_vec(), 1, |case, stream| case.ratios(count, draws, stream))?;
    for (number, left, ratio) in STEPS {
        lab.about(&format!("Lemma {number}"));
        // Powers meet the assumption that repairs B.2.
        let role = if number == "B.2" { Role::Corrected } else { Role::Paper };
        let (name, statement) = (number.to_lowercase().replace('.', "-"), format!("{left}, over its bound"));
        lab.claim(role, name, statement, rows.every(ratio)).at_most(1.0).bound();
        if role == Role::Paper {
            lab.summary(format!(
                "For powers, its left side reaches {} of its right side.",
                rounded(rows.largest(ratio), 3)
            ));
        }
    }
    lab.about("Lemma B.1");
    let statement = "B.1's ratio for φ = t^2.5, against Assumption 2";
    lab.control("b-1-saturated", statement, rows.every(|row| row.b_1_saturated)).at_most(1.0);
    lab.about("Lemma E.1");
    let statement = "E.1's ratio for ψ′ = t^−0.5, for which t/ψ′ is not concave";
    lab.control("e-1-convex", statement, rows.every(|row| row.e_1_convex)).at_most(1.0);

    let panel = |rows: &Rows<Case, Ratios>| {
        let Case { k, phi_power, psi_power } = rows.case();
        let title =
            format!(r"$k = {k}$, $\phi = t^{{{phi_power}}}$, $\psi^{{1+\epsilon}} = t^{{{psi_power}}}$");
        let panel = Panel::new(title, Axis::log(r"penalty $\lambda$"), Axis::log("left side / right side"));
        let series = STEPS.map(|(number, _, ratio)| rows.series(number, |row| row.lambda, ratio));
        series
            .into_iter()
            .fold(panel, Panel::series)
            .series(Series::bound("bound", LAMBDAS.map(|lambda| (lambda, 1.0))))
    };
    Ok(rows.by_case().iter().map(panel).collect())
}
