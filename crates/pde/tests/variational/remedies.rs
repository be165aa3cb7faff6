//! The remedies for ill-conditioning, against their definitions.

use rflab_core::dense::Mat;
use rflab_core::random::Stream;
use rflab_features::{Features, Form};
use rflab_pde::problem::{Condition, Problem};
use rflab_pde::variational::remedies::{Patches, System};
use rflab_pde::variational::{Functions, Solution};

use crate::{assert_near, cuboid, draw, exponential};

fn problem(dim: usize) -> Problem {
    let domain = cuboid(&[0.0; 2][..dim], &[2.0, 1.0][..dim]);
    let mixed = Problem::new(domain).with_boundary(Condition::dirichlet(0.0));
    exponential().solving(&mixed.with_condition("domain.x_max", Condition::neumann(0.0)).unwrap()).unwrap()
}

fn assert_solves(system: &System, space: &dyn Functions, most_steps: usize, tolerance: f64) {
    let (mut descent, x) = (system.descend(1e-11, most_steps), [[1.3, 0.0, 0.0]]);
    assert!(descent.converged);
    for coefficients in [descent.iterates.pop().unwrap().1, system.factorise().unwrap().1] {
        assert_near(Solution { coefficients, offset: 0.0 }.at(space, &x)[0], 0.91f64.exp(), tolerance);
    }
}

#[test]
fn windows_add_up_to_one_and_groups_are_cubes() {
    let one = || Features::new(Form::Tanh, Mat::zeros(1, 2), vec![40.0]);
    let patches = Patches::new(&problem(2).domain, 3, 1.5, one).unwrap();
    let values = patches.values(&[[0.0; 3], [0.7, 0.3, 0.0], [2.0, 0.6, 0.0]]);
    values.row_iter().for_each(|row| assert_near(row.sum(), 1.0, 1e-15));
    assert_eq!(values[(0, 0)], 1.0);
    assert_eq!(patches.groups(2), [[0, 1, 3, 4], [1, 2, 4, 5], [3, 4, 6, 7], [4, 5, 7, 8]]);
}

#[test]
fn a_sketch_gives_the_condition_number_of_a_random_matrix() {
    let space = draw(Form::CosSin, 2, 3.0, 60);
    let plain = System::collocate(&problem(2), &space, 30, 100.0).unwrap();
    let cured = plain.preconditioned(plain.sketch(480, 1e-13, &mut Stream::new(1, &[])).unwrap());
    // Marchenko and Pastur: (1 + ½)/(1 − ½) for four rows a column.
    let values = cured.factorise().unwrap().0;
    assert!((2.0..3.5).contains(&(values[0] / values[values.len() - 1])));
    assert_solves(&cured, &space, 60, 1e-7);
    assert!(!plain.descend(1e-11, 60).converged);
}

#[test]
fn schwarz_is_bounded_by_its_overlap_and_filtering_drops_only_dependent_columns() {
    let space = Patches::new(&problem(1).domain, 5, 1.5, || draw(Form::CosSin, 1, 8.0, 10)).unwrap();
    let local = System::collocate(&problem(1), &space, 300, 100.0).unwrap();
    let filter = local.filter(&space.groups(1), 1e-9).unwrap();
    assert!((40..90).contains(&filter.ncols()), "{} columns", filter.ncols());
    let whole = local.preconditioned(local.schwarz(&space.groups(5), 1e-9).unwrap());
    assert!(whole.descend(1e-6, 100).iterates.last().unwrap().0 <= 2);
    // A sum of projections, of which at most three see any point.
    let cured = local.preconditioned(local.schwarz(&space.groups(2), 1e-9).unwrap());
    assert!((1.0..3.001).contains(&cured.factorise().unwrap().0[0].powi(2)));
    let direct = local.preconditioned(filter).factorise().unwrap().1;
    assert_near(
        Solution { coefficients: direct, offset: 0.0 }.at(&space, &[[1.3, 0.0, 0.0]])[0],
        0.91f64.exp(),
        1e-7,
    );
}
