//! Shapes against closed forms.

use rflab_core::random::Stream;
use rflab_problem::geometry::{Curve, Domain, Fault, Part, Shape, along, distance};

fn ball(center: &[f64], radius: f64) -> Shape {
    Shape::Ball { center: center.to_vec(), radius }
}

fn cube(dim: usize, min: f64, max: f64) -> Shape {
    Shape::Box { min: vec![min; dim], max: vec![max; dim] }
}

fn with_holes(outer: Shape, holes: Vec<Shape>) -> Result<Domain, Fault> {
    let holes = holes.into_iter().enumerate().map(|(number, hole)| Part::new(format!("hole{number}"), hole));
    Domain::new(Part::new("outer", outer), holes.collect()).map_err(|error| error.fault)
}

fn flower(turn: f64) -> Shape {
    let radius = |t: f64| 1.0 + 0.2 * (5.0 * t).cos();
    Shape::Curve(Curve::new(|t| [radius(t) * t.cos(), turn * radius(t) * t.sin()]).unwrap())
}

#[test]
fn a_curve_holds_what_its_polar_form_holds() {
    let (domain, mut stream) = (Domain::of(flower(-1.0)).unwrap(), Stream::new(1, &[]));
    for _ in 0..2000 {
        let (angle, excess) =
            (stream.between(-4.0, 4.0), stream.sign() * 10f64.powf(stream.between(-11.0, 0.0)));
        let radius = (1.0 + 0.2 * (5.0 * angle).cos()) * (1.0 + excess);
        assert_eq!(domain.contains([radius * angle.cos(), radius * angle.sin(), 0.0]), excess < 0.0);
    }
}

#[test]
fn normals_point_outward_in_either_orientation() {
    let triangle = vec![[-0.3, -0.2], [0.3, -0.2], [0.0, 0.4]];
    let reversed: Vec<_> = triangle.iter().rev().copied().collect();
    let domains = [
        (flower(1.0), Shape::Polygon(triangle)),
        (flower(-1.0), Shape::Polygon(reversed)),
        (cube(2, -1.5, 1.5), flower(1.0)),
        (ball(&[0.0; 2], 1.0), cube(2, -0.3, 0.2)),
        (cube(1, -1.0, 1.0), ball(&[0.2], 0.1)),
        (cube(3, -1.0, 1.0), ball(&[0.2; 3], 0.4)),
        (ball(&[0.0; 3], 1.0), cube(3, -0.3, 0.2)),
    ];
    let mut stream = Stream::new(2, &[]);
    for (outer, hole) in domains {
        let domain = with_holes(outer, vec![hole]).unwrap();
        for _ in 0..200 {
            let x = domain.bounds().at([stream.uniform(), stream.uniform(), stream.uniform()]);
            let nearest = domain.nearest(x);
            assert!(domain.contains(nearest.x));
            let has_corners = domain.pieces()[nearest.piece].name.contains('.');
            if domain.encloses(x) && !has_corners {
                assert!(distance(along(x, distance(x, nearest.x), nearest.normal), nearest.x) < 1e-12);
            }
        }
        for piece in domain.pieces() {
            let (x, normal) = piece.surface.nearest(domain.parts()[piece.part].shape.bounds().center());
            assert!(domain.encloses(along(x, -1e-6, normal)) && !domain.contains(along(x, 1e-6, normal)));
        }
    }
}

#[test]
fn holes_may_touch_only_in_the_plane() {
    let (outside, meet) = (Fault::HoleOutside("outer".into()), Fault::HolesMeet("hole0".into()));
    let cases = [
        (ball(&[0.0; 2], 1.0), vec![ball(&[0.0; 2], 2.0)], &Fault::NothingLeft),
        (ball(&[0.0; 3], 1.0), vec![cube(3, 0.0, 0.6)], &outside),
        (cube(3, 0.0, 1.0), vec![ball(&[0.5, 0.5, 0.8], 0.2)], &outside),
        (cube(1, 0.0, 1.0), vec![cube(1, 0.5, 1.0)], &outside),
        (cube(3, -3.0, 3.0), vec![ball(&[0.0; 3], 1.0), ball(&[1.5, 0.0, 0.0], 0.5)], &meet),
    ];
    for (outer, holes, fault) in cases {
        assert_eq!(with_holes(outer, holes).as_ref().err(), Some(fault));
    }
    let (sin, cos) = 0.1234f64.sin_cos();
    let touching = [
        (ball(&[0.0; 2], 1.0), vec![ball(&[0.5 * cos, 0.5 * sin], 0.5)]),
        (flower(1.0), vec![ball(&[0.0; 2], 0.81)]),
        (cube(2, -3.0, 3.0), vec![ball(&[0.0; 2], 1.0), ball(&[1.5 * cos, 1.5 * sin], 0.5)]),
        (cube(2, -3.0, 3.0), vec![flower(1.0), cube(2, -0.1, 0.1)]),
    ];
    for (outer, holes) in touching {
        assert!(with_holes(outer, holes).unwrap().is_trimmed());
    }
    assert!(!with_holes(flower(1.0), vec![ball(&[0.0; 2], 0.799)]).unwrap().is_trimmed());
}
