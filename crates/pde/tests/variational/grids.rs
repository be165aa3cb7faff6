//! Quadratures, derivatives and Sobolev norms.

use std::f64::consts::{PI, TAU};

use rflab_core::dense::{self, Mat};
use rflab_features::Form;
use rflab_pde::geometry::{Domain, Part, Point, Shape, along, dot};
use rflab_pde::problem::Row;
use rflab_pde::variational::remedies::Patches;
use rflab_pde::variational::{Error, Factor, Functions, Grid, Known, Polynomials};

use crate::{assert_near, ball, cuboid, curve, draw, exponential, trefoil};

fn kite() -> Domain {
    curve(|t| [t.cos() + 0.65 * (2.0 * t).cos(), 1.5 * t.sin()])
}

fn boundary_norm(grid: &Grid, s: f64, g: impl Fn(Point) -> f64) -> f64 {
    let face = &grid.faces()[0];
    let values: Vec<f64> = face.nodes.iter().map(|node| g(node.x)).collect();
    dense::column(&dense::apply(face.sobolev_rows(s).unwrap().as_ref(), &values)).norm_l2()
}

#[test]
fn volumes_and_areas_have_their_closed_forms() {
    let cases = [
        (ball(&[3.0], 0.5), vec![3], 1.0, 2.0),
        (cuboid(&[0.0, 1.0], &[2.0, 4.0]), vec![2, 3], 6.0, 10.0),
        (cuboid(&[0.0, 1.0, -1.0], &[2.0, 4.0, 0.0]), vec![2, 3, 4], 6.0, 22.0),
        (ball(&[1.0, -2.0], 3.0), vec![4, 8], 9.0 * PI, 6.0 * PI),
        (ball(&[1.0, -2.0, 5.0], 3.0), vec![4, 12, 5], 36.0 * PI, 36.0 * PI),
        // The perimeter is 8 E(3/4).
        (curve(|t| [2.0 * t.cos(), t.sin()]), vec![2, 61], TAU, 9.688_448_220_547_675),
    ];
    for (domain, counts, volume, area) in cases {
        let grid = Grid::new(&domain, &counts).unwrap();
        assert_near(grid.weights().iter().sum(), volume, 1e-14);
        assert_near(grid.faces().iter().flat_map(|face| &face.weights).sum(), area, 1e-14);
    }
    assert_near(Grid::new(&kite(), &[2, 9]).unwrap().weights().iter().sum(), 1.5 * PI, 1e-14);
}

#[test]
fn sobolev_norms_have_their_closed_forms() {
    // On the unit ball, ∫ exp(2k·x) = 4π (q cosh q − sinh q)/q³ with q = 2|k|.
    let (domain, u, q) = (ball(&[0.0; 3], 1.0), exponential(), 2.0 * 0.9f64.sqrt());
    let mass = 4.0 * PI * (q * q.cosh() - q.sinh()) / q.powi(3);
    let second = (0.9f64.powi(2) + 0.7f64.powi(4) + 0.4f64.powi(4) + 0.5f64.powi(4)) / 2.0;
    let norms = Factor::sobolev(&Grid::resolving(&domain, &[&u]).unwrap(), &[&u]);
    for (norm, factor) in norms.iter().zip([1.0, 1.9, 1.9 + second]) {
        assert_near(norm.triangle()[(0, 0)].powi(2), factor * mass, 1e-13);
    }
}

#[test]
fn boundary_norms_weigh_harmonics_by_their_eigenvalues() {
    // A circle of radius 2 that is run at an uneven speed.
    let uneven = curve(|t| [f64::cos, f64::sin].map(|f| 2.0 * f(t + 0.3 * t.sin())));
    let (circle, sphere) =
        (Grid::new(&uneven, &[2, 61]).unwrap(), Grid::new(&ball(&[0.0; 3], 1.0), &[2, 22, 9]).unwrap());
    let side = Grid::new(&cuboid(&[0.0, 0.0], &[1.0, PI]), &[2, 30]).unwrap();
    for s in [0.0, 0.5, 1.0, 1.5] {
        let third = boundary_norm(&circle, s, |[x, y, _]| (3.0 * y.atan2(x)).cos());
        assert_near(third.powi(2), TAU * 3.25f64.powf(s), 1e-11);
        assert_near(
            boundary_norm(&sphere, s, |[x, _, z]| x * z).powi(2),
            4.0 * PI / 15.0 * 7f64.powf(s),
            1e-9,
        );
        assert_near(
            boundary_norm(&side, s, |[_, y, _]| (2.0 * y).cos()).powi(2),
            PI / 2.0 * 5f64.powf(s),
            1e-10,
        );
    }
}

#[test]
fn grids_differentiate_trace_and_obey_the_divergence_theorem() {
    let domains = [
        cuboid(&[1.0], &[2.5]),
        cuboid(&[0.0; 3], &[1.0, 0.5, 2.0]),
        ball(&[1.0; 3], 0.5),
        trefoil(),
        kite(),
    ];
    for domain in domains {
        let u = exponential();
        let grid = Grid::resolving(&domain, &[&u]).unwrap();
        assert!(grid.points().iter().all(|&x| domain.encloses(x)));
        let values = u.values(grid.points());
        for (axis, slopes) in grid.gradient(&values).iter().enumerate() {
            let rate = [0.7, -0.4, 0.5][axis];
            assert!(
                (slopes - rate * &values).norm_max() < 2e-8,
                "{:e}",
                (slopes - rate * &values).norm_max()
            );
            let mut outflow = 0.0;
            for face in grid.faces() {
                for ((node, weight), trace) in
                    face.nodes.iter().zip(&face.weights).zip(face.trace(&values).col(0).iter())
                {
                    assert_near(dot(node.normal, domain.nearest(node.x).normal), 1.0, 1e-12);
                    outflow += weight * node.normal[axis] * trace;
                }
            }
            assert_near(outflow, rate * dense::apply(values.transpose(), grid.weights())[0], 1e-13);
        }
    }
}

#[test]
fn derivatives_of_every_family_match_differences_of_its_values() {
    let domain = cuboid(&[-1.0, 0.0, 0.0], &[1.0, 3.0, 1.0]);
    let patches = Patches::new(&domain, 3, 1.8, || draw(Form::Phase, 3, 2.0, 2)).unwrap();
    let (waves, tanhs) = (draw(Form::CosSin, 3, 2.0, 5), draw(Form::Tanh, 3, 2.0, 5));
    let families: [&dyn Functions; 5] =
        [&waves, &tanhs, &patches, &Polynomials::new(&domain, 5), &exponential()];
    let (x, way, h) = ([0.25, 1.1, 0.4], [0.6, -0.8, 0.3], 2e-4);
    let rows = [
        Row { gradient: way, ..Row::default() },
        Row { hessian: way.map(|a| way.map(|b| a * b)), ..Row::default() },
    ];
    let (exact, near) = (
        families.rows(&[x, x], &rows),
        families.values(&[-2.0, -1.0, 0.0, 1.0, 2.0].map(|k| along(x, k * h, way))),
    );
    for (exact, v) in exact.col_iter().zip(near.col_iter()) {
        assert_near(exact[0], (v[0] - 8.0 * v[1] + 8.0 * v[3] - v[4]) / (12.0 * h), 1e-8);
        assert_near(exact[1], (16.0 * (v[1] + v[3]) - 30.0 * v[2] - v[0] - v[4]) / (12.0 * h * h), 1e-6);
    }
}

#[test]
fn the_half_way_norm_of_a_wave_is_the_geometric_mean() {
    let wave = |k: f64| {
        Known::new(move |[x, ..], axes| {
            k.powi(axes.len() as i32) * (k * x + axes.len() as f64 * PI / 2.0).cos()
        })
    };
    let grid = Grid::new(&cuboid(&[0.0], &[PI]), &[40]).unwrap();
    let [mass, first, _] = Factor::sobolev(&grid, &[&wave(2.0), &wave(5.0)]);
    let half = mass.half_way_to(&first).unwrap();
    assert_near(half.largest_ratio(&mass).unwrap(), 26f64.powf(0.25), 1e-13);
    assert_near(
        half.error(&Mat::ones(1, 1)).unwrap().powi(2),
        PI / 2.0 * (5f64.sqrt() + 26f64.sqrt()),
        1e-13,
    );
}

#[test]
fn what_no_grid_covers_is_refused() {
    let part = |name, radius| Part::new(name, Shape::Ball { center: vec![0.0; 2], radius });
    let ring = Domain::new(part("disc", 1.0), vec![part("hole", 0.5)]).unwrap();
    let horseshoe = curve(|t| [f64::cos, f64::sin].map(|f| (2.0 + 0.4 * t.cos()) * f(2.5 * t.sin())));
    assert_eq!(Grid::new(&ring, &[8, 8]).unwrap_err(), Error::Domain("has a hole"));
    assert_eq!(Grid::new(&horseshoe, &[8, 8]).unwrap_err(), Error::Domain("is not star-shaped"));
    let (line, kink) = (ball(&[0.0], 1.0), Known::new(|[x, ..], _| (x - 0.1).abs()));
    assert_eq!(Grid::resolving(&line, &[&kink]).unwrap_err(), Error::Unresolved);
    assert!(Grid::new(&line, &[0]).is_err() && Grid::new(&line, &[4, 4]).is_err());
}
