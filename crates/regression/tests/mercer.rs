//! Mercer eigenvalues under a density and on a sample, against references, closed forms and dense solves.

use std::f64::consts::PI;

use rflab_core::Threads;
use rflab_core::dense::{Mat, eigenvalues};
use rflab_core::random::Stream;
use rflab_formula::{Formula, Variable};
use rflab_regression::Error;
use rflab_regression::learn::Profile::{self, Gaussian, Laplace, Matern32, Matern52};
use rflab_regression::mercer::{Confirmed, Operator, of_sample};

type Outcome = Result<Vec<Confirmed>, Error>;

fn solve(
    kernel: Profile,
    length: f64,
    sides: &[(f64, f64)],
    density: &str,
    count: usize,
    digits: usize,
) -> Outcome {
    let density = Formula::parse(density, &Variable::COORDINATES[..2]).unwrap();
    Operator { kernel, length, sides, density: &density }.eigenvalues(count, digits, Threads::One)
}

/// Each value has at least these digits, and all that it claims of the `known` ones are right.
#[track_caller]
fn assert_digits(found: &[Confirmed], exact: impl IntoIterator<Item = f64>, digits: usize, known: usize) {
    let exact: Vec<f64> = exact.into_iter().take(found.len()).collect();
    assert_eq!(found.len(), exact.len());
    for (i, (found, exact)) in found.iter().zip(exact).enumerate() {
        let (error, claimed) = (found.value.relative_distance(exact.into()), found.digits().min(known));
        assert!(
            found.digits() >= digits && error < 0.1f64.powi(claimed as i32),
            "{i}: {found:?} errs by {error:e}"
        );
    }
}

fn values(found: Outcome) -> Vec<f64> {
    found.unwrap().iter().map(|each| each.value.to_f64()).collect()
}

#[test]
fn the_reference_values_are_met() {
    let text = include_str!("data/mercer-density.csv").replace("\"0:1,0:1\"", "0:1 0:1");
    let rows: Vec<Vec<&str>> = text.lines().skip(1).map(|line| line.split(',').collect()).collect();
    assert_eq!(rows.len(), 220);
    let number = |cell: &str| cell.parse::<f64>().unwrap();
    for case in rows.chunk_by(|a, b| a[..4] == b[..4]) {
        let kernel = Profile::ALL.into_iter().find(|kernel| kernel.name() == case[0][0]).unwrap();
        let ends = case[0][2].split(' ').map(|side| side.split_once(':').unwrap());
        let sides: Vec<(f64, f64)> = ends.map(|(low, high)| (number(low), number(high))).collect();
        let digits = number(case[0][6]) as usize;
        let found = solve(kernel, number(case[0][1]), &sides, case[0][3], case.len(), digits).unwrap();
        assert_digits(&found, case.iter().map(|row| number(row[5])), digits, digits);
    }
}

/// For exp(−|x − y|/L) on (0, 1), μ = 2L/(1 + L²ω²), where ω = (i − 1)π + 2 arctan(1/Lω).
fn laplace_uniform(length: f64) -> impl Iterator<Item = f64> {
    (0..).map(move |i| {
        let excess = |omega: f64| omega - f64::from(i) * PI - 2.0 * (1.0 / (length * omega)).atan();
        let omega = rflab_regression::scales::inverse(excess, 0.0);
        2.0 * length / (1.0 + (length * omega).powi(2))
    })
}

#[test]
fn the_laplace_kernel_meets_its_closed_form_at_any_length() {
    for length in [1e-2, 0.7, 1e5] {
        let found = solve(Laplace, 3.0 * length, &[(-1.0, 2.0)], "5", 120, 12).unwrap();
        assert_digits(&found, laplace_uniform(length), 12, 12);
    }
}

/// Under the normal density with the standard deviation σ, μᵢ = (1 − q) qⁱ (Zhu, Williams, Rohwer and
/// Morciniec, *Gaussian regression and optimal finite dimensional linear models*, 1998).
fn gaussian_normal(length_over_sigma: f64) -> impl Iterator<Item = f64> + Clone {
    let (a, b) = (0.25, 0.5 / length_over_sigma.powi(2));
    let q = b / (a + b + (a * a + 2.0 * a * b).sqrt());
    (0..).map(move |i| (1.0 - q) * q.powi(i))
}

#[test]
fn the_gaussian_kernel_meets_its_closed_form_under_a_normal_density() {
    for length in [0.5, 30.0] {
        let found = solve(Gaussian, length, &[(-20.0, 21.0)], "exp(-x^2/2)", 40, 12).unwrap();
        assert_digits(&found, gaussian_normal(length), 12, 12);
    }
}

#[test]
fn a_product_on_a_rectangle_has_the_products_of_the_eigenvalues() {
    // The first length takes the graded factor, and the second the projection in doubles.
    for (length, digits) in [(8.0, 11), (0.3, 8)] {
        let [first, second] = [((0.0, 1.0), "abs(x - 0.3)"), ((0.0, 2.0), "1 + x")]
            .map(|(side, density)| values(solve(Gaussian, length, &[side], density, 20, 12)));
        let mut products: Vec<f64> = first.iter().flat_map(|a| second.iter().map(move |b| a * b)).collect();
        products.sort_by(|a, b| b.total_cmp(a));
        let found = solve(Gaussian, length, &[(0.0, 1.0), (0.0, 2.0)], "abs(x - 0.3) * (1 + y)", 20, digits);
        assert_digits(&found.unwrap(), products, digits, 12);
    }
}

#[test]
fn a_density_that_vanishes_beyond_a_jump_is_that_of_the_smaller_box() {
    for kernel in Profile::ALL {
        let found = solve(kernel, 0.4, &[(0.0, 1.0)], "(x < 0.7) * (1 + x)", 20, 12).unwrap();
        assert_digits(&found, values(solve(kernel, 0.4, &[(0.0, 0.7)], "1 + x", 20, 12)), 12, 12);
    }
    let found = solve(Matern32, 0.5, &[(0.0, 1.0); 2], "y < 0.7", 5, 5).unwrap();
    assert_digits(&found, values(solve(Matern32, 0.5, &[(0.0, 1.0), (0.0, 0.7)], "1", 5, 10)), 5, 10);
}

/// Under the arcsine density on (−1, 1), the n Chebyshev points with equal weights are the Gauss rule.
#[test]
fn the_arcsine_density_has_the_spectrum_of_the_chebyshev_points() {
    let points: Vec<f64> = (0..60).map(|i| (PI * (f64::from(i) + 0.5) / 60.0).cos()).collect();
    let exact = values(of_sample(Gaussian, 0.5, &[&points], 6, 12, Threads::One));
    for (length, side, density) in
        [(0.5, (-1.0, 1.0), "1/sqrt(1 - x^2)"), (0.15, (-0.3, 0.3), "1/sqrt(0.09 - x^2)")]
    {
        let found = solve(Gaussian, length, &[side], density, 50, 12).unwrap();
        assert!(found.iter().all(|value| value.digits() >= 12));
        assert_digits(&found[..6], exact.clone(), 12, 12);
    }
}

#[test]
fn a_pole_has_twelve_digits_wherever_it_lies() {
    for (kernel, side, density, at_zero, same) in [
        (Matern52, (0.0, 1.0), "(1 - x)^-0.9", (0.0, 1.0), "x^-0.9"),
        (Laplace, (0.0, 1.0), "1/sqrt(abs(3*x - 1))", (-1.0 / 3.0, 2.0 / 3.0), "1/sqrt(abs(x))"),
        (Matern32, (2.0, PI), "1/sqrt(sin(x))", (0.0, PI - 2.0), "1/sqrt(sin(x))"),
        (Gaussian, (0.0, 1.0), "-log(1 - x)", (0.0, 1.0), "-log(x)"),
    ] {
        let found = solve(kernel, 0.3, &[side], density, 50, 12).unwrap();
        assert_digits(&found, values(solve(kernel, 0.3, &[at_zero], same, 50, 12)), 12, 12);
    }
}

#[test]
fn a_pole_along_a_side_of_a_rectangle_leaves_six_digits() {
    let [first, second] =
        ["1/sqrt(1 - x)", "1"].map(|density| values(solve(Gaussian, 0.5, &[(0.0, 1.0)], density, 20, 12)));
    let mut products: Vec<f64> = first.iter().flat_map(|a| second.iter().map(move |b| a * b)).collect();
    products.sort_by(|a, b| b.total_cmp(a));
    for density in ["1/sqrt(1 - x)", "1/sqrt(1 - y)"] {
        assert_digits(
            &solve(Gaussian, 0.5, &[(0.0, 1.0); 2], density, 20, 6).unwrap(),
            products.clone(),
            6,
            12,
        );
    }
}

#[test]
fn a_needle_between_the_points_of_the_survey_is_found() {
    // Half the mass is at one point, so far from the rest that it is an eigenfunction of its own.
    let density = "(x < 1) + exp(-((x - 47.3)/1e-7)^2) / (1e-7 * sqrt(pi))";
    let found = solve(Matern52, 1.0, &[(0.0, 50.0)], density, 3, 6).unwrap();
    let rest = values(solve(Matern52, 1.0, &[(0.0, 1.0)], "1", 2, 12));
    assert_digits(&found, [0.5, rest[0] / 2.0, rest[1] / 2.0], 4, 10);
}

#[test]
fn mirroring_or_moving_a_random_density_changes_no_digit() {
    let mut stream = Stream::new(1, &["densities"]);
    for kernel in Profile::ALL.repeat(3) {
        let [kink, rate, power] = [(0.0, 1.0), (-20.0, 20.0), (0.3, 3.0)].map(|(a, b)| stream.between(a, b));
        let density = |x: &str| format!("abs({x} - {kink})^{power} * exp({rate} * {x})");
        let length = stream.between(-2.5, 2.5).exp();
        let found = solve(kernel, length, &[(0.0, 1.0)], &density("x"), 30, 12).unwrap();
        let mirrored = solve(kernel, 2.0 * length, &[(-3.0, -1.0)], &density("(-(x + 1)/2)"), 30, 12);
        assert_digits(&found, values(mirrored), 12, 12);
    }
}

#[test]
fn a_sample_has_the_eigenvalues_of_its_dense_matrix() {
    let (rows, mut stream) = (500, Stream::new(2, &["sample"]));
    let columns = [0.0, 1e9].map(|offset| (0..rows).map(|_| offset + stream.normal()).collect::<Vec<_>>());
    for (kernel, length) in [(Gaussian, 20.0), (Laplace, 0.05), (Matern52, 1.0)] {
        let square = |i: usize, j: usize| columns.iter().map(|x| ((x[i] - x[j]) / length).powi(2)).sum();
        let mut matrix = Mat::from_fn(rows, rows, square);
        (0..rows).for_each(|j| kernel.apply(matrix.col_as_slice_mut(j)));
        let dense = eigenvalues(matrix.as_ref()).unwrap();
        // Few eigenvalues take Lanczos' method, and many the whole matrix.
        for count in [10, 60] {
            let found =
                of_sample(kernel, length, &[&columns[0], &columns[1]], count, 12, Threads::One).unwrap();
            assert_digits(&found[..10], dense.iter().map(|value| value / rows as f64), 4, 12);
        }
    }
}

#[test]
fn a_bad_density_or_box_is_refused_with_its_cause() {
    let cases = [
        ("x - 0.5", (0.0, 1.0), "negative (-5.000e-1) at x = 0.0000"),
        ("sqrt(0.5 - x)", (0.0, 1.0), "not finite at x = 0.5"),
        ("1 - 2 * exp(-((x - 0.3)/1e-8)^2)", (0.0, 1.0), "negative"),
        ("0", (0.0, 1.0), "zero on the whole box"),
        ("1/x", (0.0, 1.0), "too singular"),
        ("1/(1 - x)", (0.0, 1.0), "too singular"),
        ("1/(x - 0.3)^2", (0.0, 1.0), "too singular"),
        ("2 + sin(1e7 * x)", (0.0, 1.0), "varies too fast"),
        ("1", (1.0, 0.0), "lower one first"),
        ("1", (0.0, 1e6), "length scales"),
    ];
    for (density, side, cause) in cases {
        let message = solve(Laplace, 1.0, &[side], density, 3, 12).unwrap_err().to_string();
        assert!(message.contains(cause), "{density}: {message}");
    }
}
