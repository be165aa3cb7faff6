//! The mesh for ParaView fills its domain, in one piece, with no cell turned over.

mod common;

use std::collections::HashMap;
use std::f64::consts::PI;

use common::Scratch;

/// The lines of numbers under a heading.
fn section(text: &str, heading: &str) -> Vec<Vec<f64>> {
    let lines = text.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
    lines.map_while(|line| line.split(' ').map(|word| word.parse().ok()).collect()).collect()
}

/// A simplex's signed area or volume.
fn size(corners: &[&Vec<f64>]) -> f64 {
    let edge =
        |to: usize| corners.get(to).map_or([0.0, 0.0, 3.0], |x| [0, 1, 2].map(|i| x[i] - corners[0][i]));
    let [a, b, c] = [1, 2, 3].map(edge);
    (0..3).map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3])).sum::<f64>()
        / 6.0
}

#[test]
fn the_mesh_has_the_size_and_the_topology_of_the_domain() {
    let ball = |center: &str, radius: f64| format!("ball = {{ center = [{center}], radius = {radius} }}");
    let holed = |outer: String, hole: String| format!("{outer}\n[[domain]]\nhole = true\n{hole}");
    // Each with its area or volume, and its Euler characteristic.
    for (domain, exact, characteristic) in [
        ("polygon = [[0, 0], [1, 0.3], [0.2, 1]]".into(), 0.47, 1),
        (holed(ball("0, 0", 1.0), ball("0, 0", 0.99)), PI * 0.0199, 0),
        (holed(ball("0, 0", 1.0), ball("0.3031, 0.2043", 0.002)), PI, 0),
        (holed(ball("0, 0, 0", 1.0), ball("0.2, 0, 0", 0.3)), 4.0 / 3.0 * PI * 0.973, 2),
    ] {
        let scratch = Scratch::new();
        scratch.write("p.toml", format!("[[domain]]\n{domain}\n[[boundary]]\ndirichlet = \"x*y\""));
        scratch.run("solve p.toml --tolerance 1e-2 --vtk p.vtk").done();
        let text = scratch.read("p.vtk");
        let [points, cells, values] =
            ["POINTS", "CELLS", "LOOKUP_TABLE"].map(|heading| section(&text, heading));
        assert!(
            points.len() == values.len()
                && points.iter().zip(&values).all(|(x, u)| (x[0] * x[1] - u[0]).abs() < 1e-2)
        );

        let (mut total, mut faces) = (0.0, HashMap::new());
        for cell in &cells {
            let mut nodes: Vec<usize> = cell[1..].iter().map(|&node| node as usize).collect();
            let own = size(&nodes.iter().map(|&node| &points[node]).collect::<Vec<_>>());
            assert!(own > 0.0, "{domain}");
            total += own;
            nodes.sort_unstable();
            for subset in 1..1u32 << nodes.len() {
                let face: [_; 4] =
                    std::array::from_fn(|i| (0..4).filter(|j| subset >> j & 1 == 1).nth(i).map(|j| nodes[j]));
                faces.insert(face, if subset.count_ones() % 2 == 1 { 1 } else { -1 });
            }
        }
        assert!((total / exact - 1.0).abs() < 5e-3, "{domain}: {total}");
        assert_eq!(faces.values().sum::<i32>(), characteristic, "{domain}");
    }
}

#[test]
fn later_eigenfunctions_are_arrays_of_a_field() {
    let scratch = Scratch::new();
    scratch.write("p.toml", "[[domain]]\nbox = { min = [0], max = [1] }\n[[boundary]]\ndirichlet = 0");
    scratch.run("eigen p.toml --count 3 --vtk p.vtk").done();
    let text = scratch.read("p.vtk");
    assert!(text.matches("SCALARS").count() == 1 && text.contains("FIELD functions 2\n"));
    let (points, third) = (section(&text, "POINTS"), section(&text, "u_3 1 2001 double"));
    let is_right = |(x, u): (&Vec<f64>, &Vec<f64>)| {
        (u[0] / third[1][0] * (3.0 * PI * points[1][0]).sin() - (3.0 * PI * x[0]).sin()).abs() < 1e-4
    };
    assert!(third.len() == 2001 && points.iter().zip(&third).all(is_right));
}
