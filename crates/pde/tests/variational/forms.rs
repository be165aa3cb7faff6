//! The strong form, the weak form and eigenvalues.

use std::f64::consts::PI;

use rflab_core::Threads;
use rflab_core::dense::{Mat, gram};
use rflab_features::Form;
use rflab_pde::geometry::Domain;
use rflab_pde::problem::{Condition, Diffusion, Field, Problem};
use rflab_pde::variational::{Error, Factor, Functions, Grid, Solution, StrongForm, Sums, WeakForm};

use crate::{assert_near, ball, cuboid, curve, draw, exponential, trefoil};

/// A full matrix of diffusion, with advection and reaction.
fn variable(domain: Domain) -> Problem {
    let off = Field::new(|[x, y, _]| x * y / 4.0);
    let rows = vec![
        vec![Field::new(|[x, ..]| 2.0 + x.sin()), off.clone()],
        vec![off, Field::new(|[_, y, _]| 1.0 + y * y)],
        vec![0.0.into(), 0.0.into(), 1.0.into()],
    ];
    let mixed = if domain.dim() > 1 { 0.25 } else { 0.0 };
    let divergence =
        vec![Field::new(move |[x, ..]| x.cos() + mixed * x), Field::new(|[_, y, _]| 2.25 * y), 0.0.into()];
    Problem::new(domain)
        .with_diffusion(Diffusion::matrix(rows, divergence))
        .with_advection([Field::new(|[_, y, _]| 0.5 + y)])
        .with_reaction(Field::new(|[x, ..]| 1.0 + x * x))
}

fn problems() -> Vec<Problem> {
    let robin = || Condition::robin(Field::new(|[x, ..]| 2.0 + x), 0.0);
    let mixed = |domain| {
        let problem = variable(domain).with_boundary(Condition::neumann(0.0));
        let problem = problem.with_condition("domain.x_min", Condition::dirichlet(0.0)).unwrap();
        problem.with_condition("domain.x_max", robin()).unwrap()
    };
    vec![
        mixed(cuboid(&[-1.0], &[1.5])),
        mixed(cuboid(&[0.0, -1.0], &[1.0, 0.5])),
        variable(ball(&[0.2, 0.1], 0.9)).with_boundary(Condition::dirichlet(0.0)),
        variable(trefoil()).with_boundary(robin()),
    ]
}

/// The errors of the strong form in H² and of the weak form in H¹, from the features' own derivatives.
fn errors(problem: &Problem, space: &dyn Functions, s: f64) -> [f64; 2] {
    let u = exponential();
    let problem = u.solving(problem).unwrap();
    let grid = Grid::resolving(&problem.domain, &[space, &u]).unwrap();
    let norms = Factor::sobolev(&grid, &[space, &u]);
    let error = |order: usize, solution: Solution| {
        norms[order].error(&rflab_core::dense::column(&solution.coefficients).to_owned()).unwrap()
    };
    let basis = grid.orthonormalise(space).unwrap();
    let weak = WeakForm::new(&problem, &grid).unwrap().on(&basis.values).solve().unwrap();
    let strong = StrongForm::new(&problem, &grid, s, 1.0).unwrap().solve(space);
    [error(2, strong), error(1, basis.expand(weak.col_as_slice(0)))]
}

#[test]
fn both_forms_reach_nine_digits_on_variable_coefficients() {
    for (place, problem) in problems().iter().enumerate() {
        let dim = problem.domain.dim();
        for (space, s) in [(draw(Form::CosSin, dim, 3.0, 100), 0.5), (draw(Form::Tanh, dim, 0.6, 300), 0.0)] {
            let found = errors(problem, &space, s);
            assert!(
                found.iter().all(|&error| error < 1e-9),
                "problem {place}, {:?}: {found:?}",
                space.form()
            );
        }
    }
}

#[test]
fn both_forms_converge_in_a_ball() {
    let problem = variable(ball(&[0.0; 3], 0.3)).with_boundary(Condition::dirichlet(0.0));
    let found = errors(&problem, &draw(Form::CosSin, 3, 1.5, 80), 1.5);
    assert!(found.iter().all(|&error| error < 1e-7), "{found:?}");
}

#[test]
fn the_weak_form_takes_thin_skew_and_stiff_problems() {
    let constant = |rows: [[f64; 2]; 2]| {
        Diffusion::matrix(rows.map(|row| row.map(Field::from).to_vec()).to_vec(), Vec::new())
    };
    let kite = curve(|t| [0.5 * t.cos() + 0.3 * (2.0 * t).cos(), 0.7 * t.sin()]);
    let problems = [
        Problem::new(kite).with_diffusion(constant([[1.0, 0.5], [-0.3, 2.0]])),
        Problem::new(cuboid(&[0.0; 2], &[2.0, 0.01])).with_diffusion(1e6),
        Problem::new(ball(&[1.0, 2.0], 1e-3)).with_diffusion(constant([[1e-4, 0.0], [0.0, 1e-6]])),
        Problem::new(cuboid(&[0.0; 3], &[0.3, 0.2, 0.1])).with_reaction(-3.0),
    ];
    for (place, problem) in problems.into_iter().enumerate() {
        let space = draw(Form::CosSin, problem.domain.dim(), 2.0, 80);
        let found = errors(&problem.with_boundary(Condition::dirichlet(0.0)), &space, 0.5);
        assert!(found[1] < 1e-9, "problem {place}: {found:?}");
    }
}

#[test]
fn variable_coefficients_give_the_reference_eigenvalue() {
    // From all products of Legendre polynomials of degree 28, in NumPy.
    let problem = Problem::new(cuboid(&[-1.0; 2], &[1.0; 2]))
        .with_diffusion(Diffusion::isotropic(Field::new(|[x, y, _]| 2.0 + (x * y).sin()), Vec::new()))
        .with_reaction(Field::new(|[x, y, _]| 1.0 + x * x + y * y))
        .with_boundary(Condition::neumann(0.0));
    assert_near(
        eigenvalues(&problem, &draw(Form::CosSin, 2, 6.0, 200), 2).unwrap()[1],
        6.727_210_500_087_26,
        1e-13,
    );
}

#[test]
fn pure_neumann_solutions_have_mean_zero_and_need_balanced_data() {
    let (space, points) = (draw(Form::CosSin, 2, 3.0, 90), [[0.0; 3], [0.6, 0.0, 0.0]]);
    let problem = |flux: f64| {
        Problem::new(ball(&[0.0; 2], 1.0)).with_source(-4.0).with_boundary(Condition::neumann(flux))
    };
    let grid = Grid::resolving(&problem(2.0).domain, &[&space]).unwrap();
    let basis = grid.orthonormalise(&space).unwrap();
    let weak = WeakForm::new(&problem(2.0), &grid).unwrap().on(&basis.values).solve().unwrap();
    let strong = StrongForm::new(&problem(2.0), &grid, 0.5, 1.0).unwrap().solve(&space);
    for solution in [strong, basis.expand(weak.col_as_slice(0))] {
        // u = r² − 1/2.
        let values = solution.at(&space, &points);
        assert_near(values[0], -0.5, 1e-10);
        assert_near(values[1], -0.14, 1e-10);
    }
    assert!(matches!(WeakForm::new(&problem(2.1), &grid), Err(Error::Incompatible(_))));
    assert!(matches!(StrongForm::new(&problem(2.1), &grid, 0.0, 1.0), Err(Error::Incompatible(_))));
}

fn eigenvalues(problem: &Problem, space: &dyn Functions, count: usize) -> Result<Vec<f64>, Error> {
    let grid = Grid::resolving(&problem.domain, &[space])?;
    let basis = grid.orthonormalise(space)?;
    Ok(WeakForm::new(problem, &grid)?.on(&basis.values).eigenpairs(count)?.values)
}

#[test]
fn eigenvalues_have_thirteen_digits() {
    let (free, fixed) = (|| Condition::neumann(0.0), || Condition::dirichlet(0.0));
    // The squares of the first zeros of J₁′, J₀ and J₁, from mpmath.
    let (turning, first, second) = (3.389_957_716_671_889, 5.783_185_962_946_784, 14.681_970_642_123_893);
    // −(x² u′)′ = λu on (1, 2) has u = sin(kπ log₂ x)/√x.
    let euler = Diffusion::isotropic(Field::new(|[x, ..]| x * x), Vec::new());
    let mode = |k: f64| 0.25 + (k * PI / 2f64.ln()).powi(2);
    let cases = [
        (
            Problem::new(cuboid(&[0.0; 2], &[2.0, 2.0])).with_boundary(free()),
            4.0,
            [0.0, 0.25, 0.25].map(|k| k * PI * PI),
        ),
        (Problem::new(ball(&[0.0; 2], 1.0)).with_boundary(free()), 4.0, [0.0, turning, turning]),
        (Problem::new(ball(&[0.0; 2], 1.0)).with_boundary(fixed()), 5.0, [first, second, second]),
        (
            Problem::new(cuboid(&[1.0], &[2.0])).with_diffusion(euler).with_boundary(fixed()),
            30.0,
            [1.0, 2.0, 3.0].map(mode),
        ),
    ];
    for (problem, band, exact) in cases {
        let found = eigenvalues(&problem, &draw(Form::CosSin, problem.domain.dim(), band, 120), 3).unwrap();
        found.into_iter().zip(exact).for_each(|(found, exact)| assert_near(found, exact, 1e-13));
    }
}

#[test]
fn eigenvalues_need_a_symmetric_form_and_a_large_enough_space() {
    let space = draw(Form::CosSin, 1, 3.0, 2);
    assert_eq!(eigenvalues(&problems()[0], &space, 1), Err(Error::NotSymmetric));
    let string = Problem::new(cuboid(&[0.0], &[1.0])).with_boundary(Condition::neumann(0.0));
    assert!(eigenvalues(&string, &space, 4).is_ok() && eigenvalues(&string, &space, 5).is_err());
}

#[test]
fn a_basis_spans_every_feature_to_rounding() {
    // Pivoting on stale column norms would lose the rank of such crowded waves at 1e-8.
    let grid = Grid::new(&ball(&[0.0], 1.0), &[39]).unwrap();
    let mass = Problem::new(ball(&[0.0], 1.0)).with_reaction(1.0).with_boundary(Condition::neumann(0.0));
    let form = WeakForm::new(&mass, &grid).unwrap();
    for count in 60..100 {
        let space = draw(Form::CosSin, 1, 4.0, count);
        let basis = grid.orthonormalise(&space).unwrap();
        let missed = form.on(&basis.values).remainders(&space.values(grid.points())).unwrap();
        assert!(missed.norm_max() < 1e-11, "{count} features: {:e}", missed.norm_max());
    }
}

#[test]
fn sobolev_norms_of_waves_have_their_closed_forms() {
    // On (−1, 1)², ∫ cos² k·x and ∫ sin² k·x are 2 ± 2 sinc 2k₁ sinc 2k₂.
    let (square, waves, u) = (cuboid(&[-1.0; 2], &[1.0; 2]), draw(Form::CosSin, 2, 3.0, 12), exponential());
    let norms = Factor::sobolev(&Grid::resolving(&square, &[&waves, &u]).unwrap(), &[&u, &waves]);
    for j in 0..waves.size() {
        let [a, b] = [0, 1].map(|axis| waves.frequencies()[(j % 12, axis)]);
        let wobble = (2.0 * a).sin() * (2.0 * b).sin() / (2.0 * a * b) * if j < 12 { 1.0 } else { -1.0 };
        let terms = [
            2.0 + wobble,
            (a * a + b * b) * (2.0 - wobble),
            (a.powi(4) + a * a * b * b + b.powi(4)) * (2.0 + wobble),
        ];
        for (order, norm) in norms.iter().enumerate() {
            assert_near(norm.triangle().col(1 + j).squared_norm_l2(), terms[..=order].iter().sum(), 1e-13);
        }
    }
    // Sums of the waves have no such short cut, and must give the same inner products, signs included.
    let sums = Sums { terms: waves.clone(), coefficients: Mat::identity(24, 24) };
    let [.., direct] = Factor::sobolev(&Grid::resolving(&square, &[&waves, &u]).unwrap(), &[&u, &sums]);
    let [short, direct] = [&norms[2], &direct].map(|norm| gram(norm.triangle(), Threads::One));
    assert!((short - &direct).norm_max() < 1e-13 * direct.norm_max());
}

#[test]
fn shared_work_gives_what_each_form_gives_alone() {
    let (disc, u) = (ball(&[0.2, 0.1], 0.9), exponential());
    let problems = [
        variable(disc.clone()).with_boundary(Condition::dirichlet(0.0)),
        variable(disc.clone()).with_boundary(Condition::robin(1.0, 0.0)),
        Problem::new(disc.clone()).with_diffusion(3.0).with_boundary(Condition::dirichlet(0.0)),
    ]
    .map(|problem| u.solving(&problem).unwrap());
    let [few, all] = [6, 15].map(|count| draw(Form::CosSin, 2, 3.0, count));
    let grid = Grid::resolving(&disc, &[&all, &u]).unwrap();

    let forms = problems.each_ref().map(|problem| StrongForm::new(problem, &grid, 0.5, 1.0).unwrap());
    let places = [all.places_of_first(6), vec![all.size()]].concat();
    for (form, loss) in forms.iter().zip(StrongForm::losses(&forms, &all)) {
        let shared = form.minimise(&loss.on(&places), &few).coefficients;
        shared
            .into_iter()
            .zip(form.solve(&few).coefficients)
            .for_each(|(shared, alone)| assert_near(shared, alone, 1e-9));
    }

    let forms = problems.each_ref().map(|problem| WeakForm::new(problem, &grid).unwrap());
    let basis = grid.orthonormalise(&all).unwrap().values;
    let [few_values, all_values] = [&few, &all].map(|space| Functions::values(space, grid.points()));
    for form in &forms {
        let (alone, whole) = (form.on(&few_values), form.on(&all_values));
        let within = whole.functions(&whole.solve_within(&all.places_of_first(6)).unwrap());
        assert!((within - alone.functions(&alone.solve().unwrap())).norm_max() < 1e-8);
    }
    for (first, second) in [(0, 2), (1, 0), (2, 1)] {
        assert_eq!(forms[first].on(&basis).under(&forms[second]).solve(), forms[second].on(&basis).solve());
    }
}
