//! Every kind of trial function: its derivatives against differences of its values.

use rflab_core::random::Stream;
use rflab_core::{Activation, Threads};
use rflab_formula::{Formula, Variable};
use rflab_problem::geometry::{Domain, Part, Point, Shape, along, distance, point};
use rflab_problem::{Condition, Diffusion, Field, Material, Problem, Row};

use super::*;
use crate::functional::Kind;
use crate::survey::Coupling;

const RESOLUTION: Resolution = Resolution { degree: 9, frequency: 0.0, digits: 0 };

fn space_of(problem: Problem, resolution: Resolution) -> (Equation, Space) {
    let equation = Equation::new(&problem).unwrap();
    let survey = Survey::of(&equation, 1e-8).unwrap();
    let space =
        Space::new(&equation, &survey, &survey.whole(&equation), resolution, &mut Stream::new(1, &[]));
    (equation, space)
}

fn dirichlet(domain: Domain) -> Problem {
    Problem::new(domain).with_boundary(Condition::dirichlet(0.0))
}

fn ball(dim: usize, radius: f64) -> Shape {
    Shape::Ball { center: vec![0.0; dim], radius }
}

fn shell(dim: usize) -> Domain {
    Domain::new(Part::new("outer", ball(dim, 1.0)), vec![Part::new("hole", ball(dim, 0.3))]).unwrap()
}

/// Compares two rows on every function: one with a random gradient, and one with the equation's own operator.
fn assert_derivatives(equation: &Equation, space: &Space) {
    const STEP: f64 = 1e-4;
    // Central differences of order four.
    const STENCIL: [(f64, f64); 4] =
        [(-2.0, 1.0 / 12.0), (-1.0, -2.0 / 3.0), (1.0, 2.0 / 3.0), (2.0, -1.0 / 12.0)];
    let (dim, mut stream) = (equation.dim(), Stream::new(2, &[]));
    let mut points = Region::whole(equation, &[]).even_points(equation, 40, &mut stream);
    points.retain(|&x| distance(equation.domain.nearest(x).x, x) > 0.12);
    assert!(points.len() >= 5);
    let of = |functional: Functional| space.matrix(&[functional], 0, Threads::One);
    let value = |x: Point| of(Functional::value(x));
    let derivative = |function: &dyn Fn(Point) -> Mat<f64>, x: Point, axis: usize| {
        let unit = std::array::from_fn(|i| f64::from(i == axis));
        let terms = STENCIL.map(|(steps, factor)| function(along(x, steps * STEP, unit)) * (factor / STEP));
        terms.into_iter().reduce(|sum, term| sum + term).unwrap()
    };
    for x in points {
        let gradient = point(&[stream.normal(), stream.normal(), stream.normal()][..dim]);
        let rows = [
            (Row { gradient, ..Row::VALUE }, Kind::Evaluation),
            (equation.operator(x).unwrap(), Kind::Equation),
        ];
        for (row, kind) in rows {
            let mut terms = vec![value(x) * row.value];
            for i in 0..dim {
                terms.push(derivative(&value, x, i) * row.gradient[i]);
                terms.extend(
                    (0..dim).map(|j| derivative(&|y| derivative(&value, y, j), x, i) * row.hessian[i][j]),
                );
            }
            let exact = of(Functional { x, row, kind });
            for j in 0..space.columns() {
                let (sum, size) = terms
                    .iter()
                    .fold((0.0, 0.1), |(sum, size), own| (sum + own[(0, j)], size + own[(0, j)].abs()));
                assert!(
                    (exact[(0, j)] - sum).abs() < 1e-5 * size,
                    "{kind:?}, column {j}: {} for {sum}",
                    exact[(0, j)]
                );
            }
        }
    }
}

/// An operator in which every derivative has a coefficient of its own.
fn general(problem: Problem) -> Problem {
    let rows = [[2.0, 0.3, 0.2], [0.3, 1.0, -0.1], [0.2, -0.1, 1.5]].map(|row| row.map(Field::from).to_vec());
    problem
        .with_diffusion(Diffusion::matrix(rows.to_vec(), Vec::new()))
        .with_advection([1.0, -2.0, 0.5])
        .with_reaction(3.0)
}

#[test]
fn waves_polynomials_and_ridges() {
    for dim in 1..=3 {
        let (equation, space) = space_of(general(dirichlet(Domain::of(ball(dim, 1.0)).unwrap())), RESOLUTION);
        assert_derivatives(&equation, &space);
        for activation in [Activation::Fourier, Activation::Tanh] {
            let (plain, region) = (Plain { activation, count: 20, band: 3.0 }, Region::whole(&equation, &[]));
            assert_derivatives(&equation, &Space::plain(dim, &region, plain, &mut Stream::new(3, &[])));
        }
    }
}

#[test]
fn profiles_of_fronts_and_powers() {
    let cases = [
        (2, "tanh(60*(x + y^2 + 0.85))*cos(y)"),
        (2, "(1 + x)*atan(40*(sqrt(x^2 + y^2) - 0.99))"),
        (2, "(1 - x^2 - y^2)^-0.3"),
        (2, "log((x - 0.6)^2 + (y - 0.8)^2)"),
        (3, "1/sqrt(x^2 + y^2 + (z - 1)^2)"),
    ];
    for (dim, text) in cases {
        let source = Formula::parse(text, &Variable::COORDINATES).unwrap();
        let problem = general(dirichlet(Domain::of(ball(dim, 1.0)).unwrap())).with_source(source);
        let (equation, mut space) = space_of(problem, RESOLUTION);
        assert!(!space.profiles.is_empty(), "{text}");
        space.profiles.iter_mut().for_each(|own| own.shorten(6));
        assert_derivatives(&equation, &space);
    }
}

#[test]
fn corner_functions_of_every_coupling() {
    // A re-entrant corner, right angles, where logarithms appear, and one that is nearly right.
    let outline = vec![[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.01], [0.7, 2.0], [0.0, 2.0]];
    let laplace = dirichlet(Domain::of(Shape::Polygon(outline)).unwrap());
    let varying = vec![vec![Field::new(|[x, ..]| 2.0 + x), 0.3.into()], vec![0.3.into(), 1.0.into()]];
    let problems = [
        (Coupling::None, laplace.clone().with_condition("domain.1", Condition::dirichlet(1.0)).unwrap()),
        (
            Coupling::Radial,
            laplace.clone().with_reaction(4.0).with_condition("domain.3", Condition::neumann(0.0)).unwrap(),
        ),
        (Coupling::Holomorphic, laplace.clone().with_boundary(Condition::robin(1.0, 0.0))),
        (Coupling::Full, general(laplace.clone())),
        (Coupling::Sheared, laplace.with_diffusion(Diffusion::matrix(varying, vec![1.0.into(), 0.0.into()]))),
    ];
    for (coupling, problem) in problems {
        let (equation, space) = space_of(problem, RESOLUTION);
        assert!(space.corners.iter().any(|functions| functions.corner.coupling == coupling), "{coupling:?}");
        assert_derivatives(&equation, &space);
    }
}

#[test]
fn fundamental_solutions() {
    let problem = general(dirichlet(shell(2))).with_advection([0.0]).with_reaction(0.0);
    let (equation, space) = space_of(problem, Resolution { digits: 4, ..RESOLUTION });
    assert!(space.fundamental.count() > 20);
    assert_derivatives(&equation, &space);
}

#[test]
fn laurent_series() {
    let (equation, space) = space_of(dirichlet(shell(2)).with_reaction(3.0), RESOLUTION);
    assert!(space.laurent.is_some());
    assert_derivatives(&equation, &space);
}

#[test]
fn multipoles() {
    for problem in [dirichlet(shell(3)), general(dirichlet(shell(3)))] {
        let (equation, space) = space_of(problem, Resolution { degree: 5, ..RESOLUTION });
        assert_eq!(space.multipoles.len(), 1);
        assert_derivatives(&equation, &space);
    }
}

#[test]
fn functions_of_peaks_and_of_their_images() {
    let sources =
        ["(1 + 9*y)*exp(-200*((x - 0.1)^2 + y^2))", "(1 + 90*y^2)*exp(-200*((x - 0.1)^2 + y^2 + z^2))"];
    for (dim, source) in (2..).zip(sources) {
        let cube = Shape::Box { min: vec![-1.0; dim], max: vec![1.0; dim] };
        let problem = dirichlet(Domain::of(cube).unwrap()).with_advection([0.5]).with_reaction(3.0);
        let problem = problem.with_source(Formula::parse(source, &Variable::COORDINATES).unwrap());
        let (equation, space) = space_of(problem, Resolution { degree: 2, ..RESOLUTION });
        assert_eq!(space.radial.len(), 1);
        assert!(space.radial[0].order() >= 2);
        assert!(!space.tails.is_empty());
        assert_derivatives(&equation, &Space { corners: Vec::new(), ..space });
    }
}

#[test]
fn functions_of_junctions_with_complex_exponents_and_arcs() {
    let square = Shape::Box { min: vec![-1.0; 2], max: vec![1.0; 2] };
    let corners = [([0.0, 0.0], None), ([2.0, 0.0], None), ([0.0, 2.0], Some([-0.2, 1.0]))];
    let rows = vec![vec![5.0.into(), 1.0.into()], vec![1.0.into(), 0.4.into()]];
    let material = Material::new("quadrant", Shape::with_arcs(&corners).unwrap());
    let material = Material { diffusion: Some(Diffusion::matrix(rows, Vec::new())), ..material };
    let whole =
        Equation::new(&dirichlet(Domain::of(square).unwrap()).with_material(material).unwrap()).unwrap();
    let survey = Survey::of(&whole, 1e-8).unwrap();
    assert!(
        survey
            .corners
            .iter()
            .flat_map(|corner| corner.exponents.iter().flatten())
            .any(|own| own.alpha.im > 0.01)
    );
    for (equation, survey) in whole.subdomains.iter().zip(&survey.subdomains) {
        let space =
            Space::new(equation, survey, &survey.whole(equation), RESOLUTION, &mut Stream::new(1, &[]));
        assert!(space.corners.iter().any(|own| own.corner.exponents.is_some() && own.corner.has_arc));
        assert_derivatives(equation, &space);
    }
}

#[test]
fn functions_of_edges_and_vertices() {
    let prism = |base| Shape::Prism { base: Box::new(base), z: [0.0, 2.0] };
    let cube = Domain::of(Shape::Box { min: vec![0.0; 3], max: vec![2.0; 3] }).unwrap();
    let tube =
        Domain::new(Part::new("rod", prism(ball(2, 1.0))), vec![Part::new("bore", prism(ball(2, 0.3)))])
            .unwrap();
    for (domain, counts) in [(cube, [12, 8]), (tube, [4, 0])] {
        let (equation, space) =
            space_of(general(dirichlet(domain)), Resolution { degree: 9, digits: 3, ..RESOLUTION });
        assert_eq!([space.edges.len(), space.vertices.len()], counts);
        assert_derivatives(&equation, &space);
    }
}

#[test]
fn harmonic_polynomials_and_particular_solutions() {
    let matrix = |skew: f64| {
        let rows = [[2.0, skew, 0.0], [skew, 1.0, -skew], [0.0, -skew, 1.5]];
        Diffusion::matrix(rows.map(|row| row.map(Field::from).to_vec()).to_vec(), Vec::new())
    };
    let source = Formula::parse("sin(3*x - z + 1)*exp(y)", &Variable::COORDINATES).unwrap();
    let oblong = Shape::Box { min: vec![0.0; 2], max: vec![3.0, 1.0] };
    for shape in [ball(2, 1.0), ball(3, 1.0), oblong] {
        let plain = dirichlet(Domain::of(shape.clone()).unwrap());
        let skew = plain.clone().with_diffusion(matrix(0.3)).with_source(1.0);
        let mut problems = vec![skew, plain.clone().with_diffusion(matrix(0.0)).with_source(source.clone())];
        problems.extend(
            matches!(shape, Shape::Ball { .. })
                .then(|| plain.with_reaction(30.0).with_source(source.clone())),
        );
        for problem in problems {
            let equation = Equation::new(&problem).unwrap();
            let survey = Survey::of(&equation, 1e-8).unwrap().with_particular_solutions(&equation);
            let (region, mut stream) = (survey.whole(&equation), Stream::new(1, &[]));
            let space = Space::new(&equation, &survey, &region, RESOLUTION, &mut stream);
            assert_derivatives(&equation, &space);

            // The operator takes the particular solution to one multiple of the source.
            let particular = &space.trefftz.as_ref().unwrap().particular;
            let points = region.even_points(&equation, 50, &mut stream);
            let row = |&x: &Point| Functional { x, row: equation.operator(x).unwrap(), kind: Kind::Equation };
            if particular.has_terms() {
                let mut images = vec![0.0; points.len()];
                particular.add_rows(&points.iter().map(row).collect::<Vec<_>>(), &mut images);
                let factor = source.at(points[0]) / images[0];
                assert!(
                    points.iter().zip(images).all(|(&x, own)| (factor * own - source.at(x)).abs() < 1e-11)
                );
            }
        }
    }
}
