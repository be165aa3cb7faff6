//! The disc and the ball against closed forms, and against grids.

use std::f64::consts::PI;

use rflab_core::dense::Mat;
use rflab_core::quadrature::Rule;
use rflab_core::random::Stream;
use rflab_features::{Features, Form};
use rflab_pde::problem::{Condition, Field, Problem};
use rflab_pde::variational::radial::{Columns, Leverage, Span, Zernike, neumann_eigenvalues};
use rflab_pde::variational::{Factor, Grid, Polynomials, StrongForm, Sums, WeakForm};

use super::{assert_near, ball, draw};

fn sobolev(s: f64) -> impl Fn(f64) -> f64 {
    move |w| (1.0 + w * w).powf(-s / 2.0)
}

#[test]
fn eigenvalues_are_the_zeros_of_bessel_derivatives() {
    // j′₁₁ and j′₀₂ of the disc, and the ball's for l = 1 (Abramowitz and Stegun, Tables 9.5 and 10.7).
    for (dim, l, k, zero) in
        [(2, 1, 0, 1.841_183_781_340_659), (2, 0, 1, 3.831_705_970_207_512), (3, 1, 0, 2.081_575_977_818_1)]
    {
        assert_near(neumann_eigenvalues(dim, l, |_| 1.0).unwrap()[k], 1.0 + zero * zero, 1e-12);
    }
    // From an independent program.
    assert_near(neumann_eigenvalues(2, 0, |r| 1.0 + 10.0 * r).unwrap()[0], 7.256_987_362_693_5, 1e-13);
    assert_near(neumann_eigenvalues(3, 0, |r| 1.0 + 10.0 * r).unwrap()[0], 8.300_313_100_228_5, 1e-13);
}

#[test]
fn a_few_features_have_the_eigenvalues_that_a_grid_finds() {
    for dim in [2, 3] {
        let (domain, features) = (ball(&[0.0; 3][..dim], 1.0), draw(Form::CosSin, dim, 2.0, 12));
        let grid = Grid::resolving(&domain, &[&features]).unwrap();
        let reaction = Field::new(|x| 1.0 + 10.0 * rflab_pde::geometry::dot(x, x).sqrt());
        let problem = Problem::new(domain).with_reaction(reaction).with_boundary(Condition::neumann(0.0));
        let values = grid.orthonormalise(&features).unwrap().values;
        let expected = WeakForm::new(&problem, &grid).unwrap().on(&values).eigenpairs(8).unwrap().values;

        let basis = Zernike::resolving(dim, 10.0).unwrap();
        let energy = basis.energy_norm(|_| 1.0, |r| 1.0 + 10.0 * r);
        let found = Span::new(features.frequencies(), &energy).unwrap().eigenvalues(Columns::All).unwrap();
        found.iter().zip(expected).for_each(|(&found, expected)| assert_near(found, expected, 1e-7));
    }
}

#[test]
fn the_worst_error_of_the_strong_form_is_the_one_that_a_grid_finds() {
    // The ball of H⁴ with |w| ≤ 8, as sums of waves at the nodes of a polar rule on a half plane.
    let (radii, turns) = (Rule::gauss(24).on(0.0, 8.0), 20);
    let direction = |j: usize, axis: usize| (PI * ((j / 24) as f64 / turns as f64 - axis as f64 / 2.0)).cos();
    let nodes = Mat::from_fn(24 * turns, 2, |j, axis| radii.nodes[j % 24] * direction(j, axis));
    let root = |j: usize| {
        let (w, h) = (radii.nodes[j % 24], radii.weights[j % 24]);
        sobolev(4.0)(w) * (2.0 * w * h * PI / turns as f64).sqrt() / (2.0 * PI)
    };
    let coefficients = Mat::from_fn(48 * turns, 48 * turns, |i, j| f64::from(i == j) * root(j));
    let solutions = Sums { terms: Features::new(Form::CosSin, nodes, vec![0.0; 24 * turns]), coefficients };
    let (disc, features) = (ball(&[0.0; 2], 1.0), draw(Form::CosSin, 2, 3.0, 10));
    let grid = Grid::new(&disc, &[16, 45]).unwrap();
    let problem = Problem::new(disc).with_reaction(1.0).with_boundary(Condition::dirichlet(0.0));
    let nearest =
        StrongForm::new(&problem, &grid, 1.5, 1.0).unwrap().norm(&[&features, &solutions]).nearest(20);
    let expected = Factor::sobolev(&grid, &[&features, &solutions])[1].error(&nearest).unwrap();

    let basis = Zernike::resolving(2, 8.0).unwrap();
    let loss = basis.loss([0.0, 1.0], 1.5);
    let span = Span::new(features.frequencies(), &loss).unwrap();
    let found =
        span.worst_error(Columns::All, &basis.fourier_ball(sobolev(4.0)), &basis.sobolev_norm(1)).unwrap();
    assert_near(found / expected, 1.0, 1e-3);
}

#[test]
fn the_hessian_is_counted_whole() {
    // A grid counts each mixed derivative once, so its norm is smaller, by less than √2.
    for dim in [2, 3] {
        let domain = ball(&[0.0; 3][..dim], 1.0);
        let space = Polynomials::new(&domain, 2);
        let [l2, _, h2] = Factor::sobolev(&Grid::new(&domain, &[20; 3][..dim]).unwrap(), &[&space]);
        let basis = Zernike::resolving(dim, 2.0).unwrap();
        let found = basis.sobolev_norm(2).largest_ratio(&basis.sobolev_norm(0), 2).unwrap();
        // The worst quadratic is r² less its mean, which has no mixed derivative.
        assert_near(found, h2.largest_ratio(&l2).unwrap(), 1e-9);
    }
    // For the others: ‖∇²u‖ ≥ ‖Δu‖/√d, and nearly harmonic functions make Δu no larger than ∇²u.
    let basis = Zernike::resolving(3, 10.0).unwrap();
    let ratio = basis.loss([0.0, 0.0], 0.0).largest_ratio(&basis.sobolev_norm(2), 20).unwrap();
    assert!((3f64.sqrt()..=2.0 + 1e-9).contains(&ratio), "{ratio}");
}

#[test]
fn rounding_does_not_move_the_span_of_dependent_features() {
    // A rotation changes every rounding error, and no worst error.
    let disc = Zernike::resolving(2, 60.0).unwrap();
    let leverage = Leverage::new(&disc.fourier_ball(sobolev(6.0)), 1.0 / 3.0).unwrap();
    let (solutions, norm) = (disc.fourier_ball(sobolev(4.0)), disc.sobolev_norm(1));
    for (size, count) in [(4.0, 76), (12.0, 268), (20.0, 477)] {
        let frequencies = leverage.draw(size, count, &mut Stream::new(3, &[])).unwrap();
        let rotation = Mat::from_fn(2, 2, |i, j| [[0.6, 0.8], [-0.8, 0.6]][i][j]);
        let [first, second] = [&frequencies * rotation, frequencies].map(|frequencies| {
            let span = Span::new(frequencies.as_ref(), &norm).unwrap();
            assert!(span.dimension(Columns::Independent) < 3 * count / 2);
            span.worst_error(Columns::All, &solutions, &norm).unwrap()
        });
        assert_near(first / second, 1.0, 2e-2);
    }
}

#[test]
fn for_a_large_penalty_the_leverage_is_the_measure_itself() {
    // With θ = 0 and λ → ∞ the density is that of τ, and (1 + w²)⁻³ has 3/4 of its mass in |w| < 1.
    let disc = Zernike::resolving(2, 20.0).unwrap();
    let leverage = Leverage::new(&disc.fourier_ball(sobolev(3.0)), 0.0).unwrap();
    let frequencies = leverage.draw(1e-4, 20_000, &mut Stream::new(1, &[])).unwrap();
    assert_near(frequencies.row_iter().filter(|w| w.norm_l2() < 1.0).count() as f64 / 2e4, 0.75, 0.01);
}
