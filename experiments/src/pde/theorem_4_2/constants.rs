//! Proposition D.1 and Lemma D.2: the loss between two Sobolev norms.

use rflab_core::dense::{Mat, MatRef};
use rflab_core::statistics::largest;
use rflab_features::{Features, Form};
use rflab_lab::prelude::*;
use rflab_pde::variational::radial::Zernike;
use rflab_pde::variational::{Factor, Functions, Grid, Polynomials, StrongForm};

use super::conditions::{Kind, MATCHED, Setting, TOO_WEAK};
use crate::pde::models::ball;
use crate::pde::spaces::Family;

/// A bound on the error of a power of the degree, from the rounding in two suprema.
const ERROR: f64 = 1e-3;
/// The sum of the bounds on the disc for the entries of A and b, for c, and for the trace's coefficient.
const COEFFICIENT_BOUND: f64 = (2.0 * 2.5 + 1.0) + 2.0 + 2.0 + 1.0;

#[derive(Record)]
pub struct Operator {
    /// `general` is the set-up's L, or −Δ with Neumann data; `radial` is 1 − Δ.
    pub operator: &'static str,
}

/// One row for each space and setting.
#[derive(Record, Serialize, Deserialize)]
pub struct Constants {
    /// The degree of the polynomials, or the number N of features.
    size: usize,
    #[column(flatten)]
    pub setting: Setting,
    /// The supremum of the H^r norm over the root of the loss.
    #[column(digits = 4)]
    pub stability: f64,
    /// The supremum of the root of the loss over the H² norm.
    #[column(digits = 4)]
    pub continuity: f64,
}

/// The constants on the first functions of a space, for each pair of a size and their number.
fn on_grid(
    grid: &Grid,
    space: &dyn Functions,
    settings: &[Setting],
    sizes: &[(usize, usize)],
) -> Result<Vec<Constants>> {
    let (whole_norms, mut rows) = (Factor::sobolev(grid, &[space]), Vec::new());
    let groups = settings.chunk_by(|a, b| (a.condition, a.s) == (b.condition, b.s));
    let form = |alike: &[Setting]| Ok(StrongForm::new(&alike[0].problem()?, grid, alike[0].s, 1.0)?);
    let forms: Vec<_> = groups.clone().map(form).collect::<Result<_>>()?;
    for (alike, whole_loss) in groups.zip(StrongForm::norms(&forms, &[space])) {
        for &(size, count) in sizes {
            let part = |factor: &Factor| factor.leading(count).modulo(alike[0].nullity());
            let (loss, norms) = (part(&whole_loss), whole_norms.each_ref().map(part));
            let continuity = loss.largest_ratio(&norms[2])?;
            for &setting in alike {
                let [low, high] = setting.neighbours();
                let norm =
                    if low == high { norms[low].clone() } else { norms[low].half_way_to(&norms[high])? };
                rows.push(Constants { size, setting, stability: norm.largest_ratio(&loss)?, continuity });
            }
        }
    }
    Ok(rows)
}

/// The same for 1 − Δ, one angular degree at a time.
fn by_harmonics(settings: &[Setting], degrees: [usize; 3]) -> Result<Vec<Constants>> {
    // A norm of half an order is interpolated within the span, and is too large at its top.
    let disc = Zernike::new(2, degrees[2] + degrees[0])?;
    let (norms, mut rows) = ([0, 1, 2].map(|order| disc.sobolev_norm(order)), Vec::new());
    for &setting in settings {
        let boundary = [Kind::Dirichlet, Kind::Neumann].map(|kind| f64::from(setting.condition != kind));
        let (loss, [low, high]) = (disc.loss(boundary, setting.s), setting.neighbours());
        let norm = if low == high { norms[low].clone() } else { norms[low].half_way_to(&norms[high])? };
        for size in degrees {
            let (stability, continuity) =
                (norm.largest_ratio(&loss, size)?, loss.largest_ratio(&norms[2], size)?);
            rows.push(Constants { size, setting, stability, continuity });
        }
    }
    Ok(rows)
}

pub fn on_polynomials(
    lab: &mut Lab,
    degree: usize,
    radial_degree: usize,
) -> Result<Rows<Operator, Constants>> {
    // Past 28, polynomials that are orthonormal on the square are too nearly dependent on the disc.
    ensure!(
        (8..=28).contains(&degree) && degree.is_multiple_of(4),
        "`degree` must be 8, 12, 16, 20, 24 or 28"
    );
    ensure!(
        (8..=128).contains(&radial_degree) && radial_degree.is_multiple_of(4),
        "`radial_degree` must be a multiple of 4, from 8 to 128"
    );
    let (disc, settings) = (ball(2)?, [&TOO_WEAK[..], &MATCHED].concat());
    lab.each("constants", ["general", "radial"].map(|operator| Operator { operator }), |case| {
        if case.operator == "radial" {
            return by_harmonics(&settings, [4, 2, 1].map(|part| radial_degree / part));
        }
        let sizes = [4, 2, 1].map(|part| (degree / part, Polynomials::new(&disc, degree / part).size()));
        let grid = Grid::new(&disc, &[degree + 6, 2 * degree + 17])?;
        on_grid(&grid, &Polynomials::new(&disc, degree), &settings, &sizes)
    })
}

#[derive(Record)]
pub struct Band {
    /// The band S. It grows like √N, so that the features stay independent.
    #[column(digits = 6)]
    band: f64,
    #[column(skip)]
    count: usize,
}

pub fn on_features(lab: &mut Lab, counts: &[usize], seeds: usize) -> Result<Rows<Band, Constants>> {
    ensure!(counts.iter().all(|&count| count <= 640), "`stability_counts` may reach 640");
    let cases = counts.iter().map(|&count| Band { band: 1.5 * (count as f64).sqrt(), count });
    lab.trials("constants-on-features", cases, seeds, |&Band { band, count }, stream| {
        let grid = Family { form: Form::CosSin, band, counts: vec![count] }.grid(&ball(2)?, &[])?;
        let features = Features::uniform(Form::CosSin, 2, band, count, stream);
        on_grid(&grid, &features, &[&TOO_WEAK[..], &MATCHED[1..3]].concat(), &[(count, features.size())])
    })
}

/// One row for each form of features.
#[derive(Record, Serialize, Deserialize)]
pub struct Pointwise {
    /// The largest (sup |Lv| + sup |v|) / ‖v‖ in W²,∞, over the smallest space's features, on a grid.
    #[column(digits = 3)]
    ratio: f64,
}

pub fn pointwise<'a>(lab: &mut Lab, families: &'a [Family]) -> Result<Rows<&'a Family, Pointwise>> {
    let problem = MATCHED[0].problem()?;
    let grid = Grid::new(&problem.domain, &[16, 49])?;
    let (inside, rim) = (grid.points(), grid.faces()[0].nodes.iter().map(|node| node.x).collect_vec());
    let operator: Vec<_> = inside.iter().map(|&x| problem.interior_row(x)).try_collect()?;
    let closure = [inside, &rim].concat();
    lab.trials("pointwise", families, 1, |family, stream| {
        let features = Features::uniform(family.form, 2, family.band, family.counts[0], stream);
        let sides = [features.rows(inside, &operator), features.values(&rim)];
        let jet =
            features.at(MatRef::from_row_major_slice(closure.as_flattened(), closure.len(), 3).subcols(0, 2));
        let derivatives = [&[][..], &[0], &[1], &[0, 0], &[0, 1], &[1, 1]].map(|axes| jet.derivative(axes));
        let ratio = |j: usize| {
            let sup = |values: &Mat<f64>| values.col(j).norm_max();
            sides.iter().map(sup).sum::<f64>() / largest(derivatives.iter().map(sup))
        };
        Ok([Pointwise { ratio: largest((0..features.size()).map(ratio)) }])
    })
}

/// For each operator and setting, the power of the degree in a constant, over the last doubling.
fn powers(rows: &Rows<Operator, Constants>, constant: fn(&Constants) -> f64) -> Measured {
    let power =
        |rows: &Rows<_, Constants>| Estimate::within((constant(&rows[2]) / constant(&rows[1])).log2(), ERROR);
    rows.group_by(|row| (row.case.operator, row.setting)).iter().map(power).collect()
}

pub fn claim(
    lab: &mut Lab,
    polynomials: &Rows<Operator, Constants>,
    features: &Rows<Band, Constants>,
    pointwise: &Rows<&Family, Pointwise>,
) {
    let matched = polynomials.filter(|row| MATCHED.contains(&row.setting));
    let root = powers(&matched, |row| (row.size as f64).sqrt());
    let statement = |settings: &str| format!("{settings}, the power of the degree in the constant");

    lab.about("Proposition D.1");
    lab.paper("d1", statement("in every setting"), powers(&matched, |row| row.stability))
        .predicted(0.0)
        .at_most(0.25)
        .stand_in("√degree", &root);
    for setting in TOO_WEAK {
        let weak = powers(&polynomials.filter(|row| row.setting == setting), |row| row.stability);
        let name = format!("d1-weak-norm-h{}", setting.r);
        lab.control(name, statement(&format!("for Dirichlet data with s = 0 and r = {}", setting.r)), weak)
            .at_most(0.25);
    }
    let by_operator = matched.group_by(|row| row.case.operator);
    let reached = |rows: &Rows<Operator, Constants>| {
        format!(
            "{} at degree {}",
            rounded_up(powers(rows, |row| row.stability).hull().high, 2),
            rows.largest(|row| row.size as f64)
        )
    };
    lab.summary(format!(
        "The constant is {} on polynomials. Its power of the degree is at most {}, and {} for 1 − Δ; with too weak a \
         boundary norm it is {}.",
        matched.every(|row| row.stability).span(2),
        reached(&by_operator[0]),
        reached(&by_operator[1]),
        powers(&polynomials.filter(|row| TOO_WEAK.contains(&row.setting)), |row| row.stability).span(2),
    ));
    lab.remark(format!(
        "On Fourier features of a growing band, the constant of Proposition D.1 for Dirichlet data is {}.",
        features.filter(|row| MATCHED.contains(&row.setting)).every(|row| row.stability).span(2)
    ));
    fn panel<C>(title: &str, size: &str, rows: &Rows<C, Constants>) -> Panel {
        let panel =
            Panel::new(title, Axis::log(size), Axis::log(r"$\sup \|v\|_{H^r} / \sqrt{\mathrm{loss}}$"));
        rows.plot(panel, |row| row.setting.label(), |row| row.size as f64, |row| row.stability)
    }
    let [general, radial] =
        ["general", "radial"].map(|name| polynomials.filter(|row| row.case.operator == name));
    let figure = panels([
        panel("Polynomials", "degree $p$", &general).series(Series::slope("$p^{1/2}$", 0.5)),
        panel(r"Polynomials, $L = 1 - \Delta$", "degree $p$", &radial)
            .series(Series::slope("$p^{1/2}$", 0.5)),
        panel(r"Fourier features, $S = 1.5\sqrt{N}$", "features $N$", features),
    ]);
    lab.further_figure(
        "stability",
        "The constant of Proposition D.1. It grows if the boundary norm is too weak.",
        figure,
    );

    lab.about("Lemma D.2");
    lab.paper("d2", statement("in every setting"), powers(&matched, |row| row.continuity))
        .predicted(0.0)
        .at_most(0.25)
        .stand_in("√degree", &root);
    let ratios = pointwise.every(|row| row.ratio);
    lab.paper("d2-pointwise", "for each feature, (sup |Lv| + sup |Bv|) / its W²,∞ norm, against the sum of the coefficients' bounds", &ratios)
        .at_most(COEFFICIENT_BOUND)
        .bound();
    lab.summary(format!(
        "The first constant is {} on polynomials. The second is {} on features, where the coefficients allow \
         {COEFFICIENT_BOUND}.",
        matched.every(|row| row.continuity).span(2),
        ratios.span(2)
    ));
}
