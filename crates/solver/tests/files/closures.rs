//! Mistakes that only a caller from Rust can make.

use rflab_problem::geometry::{Domain, Shape};
use rflab_problem::{Condition, Diffusion, Error, Field, Problem};
use rflab_solver::{Options, eigen, solve};

fn cube(dim: usize) -> Domain {
    Domain::of(Shape::Box { min: vec![0.0; dim], max: vec![1.0; dim] }).unwrap()
}

#[test]
fn a_varying_diffusion_needs_its_whole_derivative() {
    for gradient in [vec![], vec![1.0.into()]] {
        let diffusion = Diffusion::isotropic(Field::new(|[x, y, _]| 1.0 + x + y), gradient);
        let problem =
            Problem::new(cube(2)).with_diffusion(diffusion).with_boundary(Condition::dirichlet(0.0));
        let missing = Error::NoDivergence { dim: 2 }.into();
        assert_eq!(solve(&problem, &Options::default()).unwrap_err(), missing);
        assert_eq!(eigen(&problem, 1, &Options::default()).unwrap_err(), missing);
    }
}

#[test]
fn a_domain_with_other_pieces_needs_new_conditions() {
    let mut problem = Problem::new(cube(1)).with_boundary(Condition::dirichlet(2.0));
    problem.domain = cube(2);
    assert_eq!(
        solve(&problem, &Options::default()).unwrap_err(),
        Error::NoCondition("domain.x_min".into()).into()
    );
    let solution = solve(&problem.with_boundary(Condition::dirichlet(3.0)), &Options::default()).unwrap();
    assert!((solution.evaluate(&[[0.3, 0.4, 0.0]]).unwrap()[0] - 3.0).abs() < 1e-8);
}
