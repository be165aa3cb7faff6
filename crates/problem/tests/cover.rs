//! Covers find needles, breaks and singular places, and ordinary formulas cost them little.

use rflab_core::random::Stream;
use rflab_formula::{Formula, Variable};
use rflab_problem::Field;
use rflab_problem::cover::{Chart, Cover, NotFinite, Rule, chebyshev_grid};
use rflab_problem::geometry::{Curve, Domain, Fault, Part, Shape};

fn field(text: &str) -> Field {
    Formula::parse(text, &[Variable::COORDINATES, Variable::NORMAL].concat()).unwrap().into()
}

fn cube(dim: usize) -> Domain {
    Domain::of(Shape::Box { min: vec![0.0; dim], max: vec![1.0; dim] }).unwrap()
}

fn disc() -> Domain {
    Domain::of(Shape::Ball { center: vec![0.0; 2], radius: 1.0 }).unwrap()
}

fn cover(text: &str, domain: &Domain) -> Cover {
    Cover::new(&field(text), &Chart::Interior(domain), &Rule { least_scale: 1.0, ..Rule::default() }).unwrap()
}

/// The largest value on the grids of the cells, within the domain.
fn highest_seen(cover: &Cover, field: &Field, domain: &Domain) -> f64 {
    let counts = std::array::from_fn(|axis| if axis < domain.dim() { 8 } else { 1 });
    let points = cover.cells.iter().flat_map(|cell| chebyshev_grid(cell.bounds, counts));
    points.filter(|&x| domain.encloses(x)).map(|x| field.at(x)).fold(0.0, f64::max)
}

/// The integral of the ranges' widths over the boxes in doubt.
fn doubt(cover: &Cover, dim: usize) -> f64 {
    let volume = |half: [f64; 3]| half[..dim].iter().map(|half| 2.0 * half).product::<f64>();
    cover.doubts.iter().map(|own| own.range.width() * volume(own.bounds.half_widths())).sum()
}

#[test]
fn the_grids_see_needles_of_any_shape_width_and_strength() {
    let shapes =
        ["exp(-Q)", "1/(1 + Q)^2", "sech(Q)", "max(0, 1 - Q)", "(Q < 1)", "1 - tanh(Q)", "2/(1 + exp(Q))"];
    let mut stream = Stream::new(5, &["needles"]);
    for (dim, trials) in [(1, 140), (2, 70), (3, 7)] {
        for shape in shapes.iter().cycle().take(trials) {
            let order = dim.min(2) as i32;
            let width = 10f64.powf(stream.between(-10.0 / f64::from(order), -1.0));
            let height = 10f64.powf(stream.between(-7.0, 2.0)) / width.powi(order);
            let squares = ["x", "y", "z"].map(|x| format!("(({x} - {})/{width:e})^2", stream.uniform()));
            let needle = shape.replace('Q', &format!("({})", squares[..dim].join(" + ")));
            let (text, domain) = (format!("2 + sin(3*x) + {height:e}*({needle})"), cube(dim));
            let found = cover(&text, &domain);
            assert!(highest_seen(&found, &field(&needle), &domain) > 0.3, "{text}");
            assert!(found.evaluations < 3000 && doubt(&found, dim) < 1e-11 + 1e-14 * height, "{text}");
        }
    }
}

#[test]
fn a_tall_needle_does_not_hide_a_weak_one() {
    let weak = "exp(-((x - 0.1)/1e-6)^2)";
    for tall in ["1e18*exp(-((x - 0.5)/1e-9)^2)", "1e18*(1 - 2*((x - 0.7)/1e-9)^2)*exp(-((x - 0.7)/1e-9)^2)"]
    {
        assert!(
            highest_seen(&cover(&format!("{tall} + {weak}"), &cube(1)), &field(weak), &cube(1)) > 0.5,
            "{tall}"
        );
    }
}

#[test]
fn ordinary_formulas_take_few_boxes() {
    let cases = [
        ("1 + x^2/2", disc(), 1),
        ("-(x^2 + y^2)*exp(x*y) + 13*pi^2*sin(3*pi*x + 0.3)*cos(2*pi*y - 0.2)", disc(), 40),
        ("100*exp(-1000*((x - 0.5)^2 + (y - 0.4)^2))", cube(2), 100),
        ("sign(x^2 + y^2 - 0.25)", disc(), 100),
        ("exp(-((x - 0.3)/1e-7)^2 - y^2)", cube(2), 100),
        ("sign(x^2 - 0.74*x + 0.13689999999)", cube(1), 100),
    ];
    for (text, domain, most) in cases {
        let found = cover(text, &domain);
        assert!(
            found.evaluations <= most && doubt(&found, domain.dim()) < 1e-9,
            "{text}: {}",
            found.evaluations
        );
    }
}

#[test]
fn breaks_are_located_however_they_are_written() {
    let cases: [(&str, &[f64], f64); 7] = [
        ("if(x < 0.3, 1, 4)", &[0.3], 3.0),
        ("y + sign(abs(x - 0.37) - 5e-10)", &[0.37 - 5e-10, 0.37 + 5e-10], 2.0),
        ("floor(3*x + 0.5)", &[1.0 / 6.0, 0.5, 5.0 / 6.0], 1.0),
        ("(x - 0.6)/sqrt((x - 0.6)^2)", &[0.6], 2.0),
        ("atan(1/(x - 0.6))", &[0.6], std::f64::consts::PI),
        (
            "max(x, 1e4 - 1e12*(x - 0.37)^2) < 2",
            &[0.37 - 9998f64.sqrt() / 1e6, 0.37 + 9998f64.sqrt() / 1e6],
            1.0,
        ),
        ("abs(x)", &[], 0.0),
    ];
    for (text, levels, jump) in cases {
        let found = cover(text, &cube(2));
        let jumps: Vec<_> = found.breaks.iter().filter(|own| own.jump > 1e-6).collect();
        let is_at = |own: &rflab_problem::cover::Break, level: f64| {
            own.axis == 0 && (own.bounds.center()[0] - level).abs() < 1e-14 && (own.jump - jump).abs() < 1e-9
        };
        assert!(levels.iter().all(|&level| jumps.iter().any(|own| is_at(own, level))), "{text}: {jumps:?}");
        assert!(jumps.iter().all(|own| levels.iter().any(|&level| is_at(own, level))), "{text}: {jumps:?}");
    }
}

#[test]
fn the_tails_of_a_smooth_film_are_no_breaks() {
    let rule = Rule { order: 0, is_logarithmic: true, ..Rule::default() };
    for width in [1e-3, 1.1e-7, 3e-9] {
        let film = field(&format!("1/(1 + 700*exp(-((x - 0.284)/{width:e})^2))"));
        assert!(Cover::new(&film, &Chart::Interior(&cube(1)), &rule).unwrap().breaks.is_empty());
    }
}

#[test]
fn an_inner_switch_that_changes_nothing_is_no_break() {
    assert_eq!(cover("abs(x - 0.3) < 0.01", &cube(2)).breaks.len(), 2);
}

#[test]
fn slivers_at_the_boundary_are_seen() {
    for (text, domain) in [("x + y > 1.9999", cube(2)), ("x > 0.9999", disc()), ("x + y > 1.4141", disc())] {
        assert_eq!(highest_seen(&cover(text, &domain), &field(text), &domain), 1.0, "{text}");
    }
}

#[test]
fn a_curved_jump_is_told_from_a_kink() {
    let jump = |text| cover(text, &disc()).curved_jump.unwrap().0;
    assert!((jump("3*(x^2 + y^2 < 0.3)") - 3.0).abs() < 1e-12);
    assert!(jump("if(x < y, x, y)") < 1e-14 && jump("abs(x - y)*sign(y - x)") < 1e-14);
}

#[test]
fn singular_places_give_their_growth() {
    let cases =
        [("x^-1.4", 1, 1.4), ("1/sqrt((x - 0.3)^2 + (y - 0.4)^2)", 2, 1.0), ("(exp(x) - 1 - x)/x^2", 1, 0.0)];
    for (text, dim, exponent) in cases {
        let growths: Vec<_> = cover(text, &cube(dim)).doubts.iter().filter_map(|own| own.growth).collect();
        assert!(
            !growths.is_empty() && growths.iter().all(|own| (own - exponent).abs() < 0.05),
            "{text}: {growths:?}"
        );
    }
}

#[test]
fn what_lies_below_rounding_or_past_the_budget_stays_in_doubt() {
    assert!(doubt(&cover("1e20*exp(-((x - 0.37)/1e-20)^2)", &cube(1)), 1) > 1.7);
    assert!(doubt(&cover("1e9*(abs(x^2 + y^2 - 0.25) < 1e-9)", &disc()), 2) > std::f64::consts::TAU);
}

#[test]
fn only_the_domain_counts() {
    let hole = Part::new("hole", Shape::Ball { center: vec![0.0; 2], radius: 0.2 });
    let ring = Domain::new(disc().parts()[0].clone(), vec![hole]).unwrap();
    assert!(cover("log(x^2 + y^2) + sqrt(1.1 - x^2 - y^2)", &ring).doubts.is_empty());
    let spot = field("sqrt((x - 0.3)^2 + y^2 - 1e-6)");
    let NotFinite([x, y, _]) = Cover::new(&spot, &Chart::Interior(&ring), &Rule::default()).unwrap_err();
    assert!((x - 0.3).hypot(y) < 1e-3);
}

#[test]
fn boundary_data_are_covered_by_their_parameters() {
    let rule = Rule { order: 0, ..Rule::default() };
    let (disc, ball) = (disc(), Domain::of(Shape::Ball { center: vec![0.0; 3], radius: 1.0 }).unwrap());
    let circle = Chart::Boundary(&disc.pieces()[0].surface);
    let breaks = Cover::new(&field("sign(ny)"), &circle, &rule).unwrap().breaks;
    assert!(breaks.len() == 2 && breaks.iter().all(|own| circle.at(own.bounds.center()).0[1].abs() < 1e-13));

    let (sphere, spot) =
        (Chart::Boundary(&ball.pieces()[0].surface), field("exp(-1e8*((x - 0.6)^2 + y^2 + (z - 0.8)^2))"));
    let cells = Cover::new(&spot, &sphere, &rule).unwrap().cells;
    let mut points = cells.iter().flat_map(|cell| chebyshev_grid(cell.bounds, [8, 8, 1]));
    assert!(points.any(|s| spot.at(sphere.at(s).0) > 0.5));
}

#[test]
fn a_closure_needs_a_hint_or_an_enclosure_for_a_needle_but_not_for_a_jump() {
    let (line, needle) = (cube(1), Field::new(|[x, ..]| (-1e14 * (x - 0.37).powi(2)).exp()));
    let of = |field: &Field, hints| {
        Cover::new(field, &Chart::Interior(&line), &Rule { hints, least_scale: 1.0, ..Rule::default() })
            .unwrap()
    };
    let enclosed = needle.clone().with_enclosure(|[x, ..], _| ((x - 0.37).square() * -1e14).exp());
    assert_eq!(highest_seen(&of(&needle, vec![]), &needle, &line), 0.0);
    assert!(highest_seen(&of(&needle, vec![[0.37, 0.0, 0.0]]), &needle, &line) > 0.5);
    assert!(highest_seen(&of(&enclosed, vec![]), &needle, &line) > 0.5);
    let breaks = of(&Field::new(|[x, ..]| f64::from(x > 0.3)), vec![]).breaks;
    assert!(breaks.len() == 1 && (breaks[0].bounds.center()[0] - 0.3).abs() < 1e-15);
}

#[test]
fn a_dent_in_a_curve_is_kept_or_refused() {
    let dented = |width: f64| {
        let radius = format!("(1 - 0.3*exp(-((x - 1)/{width})^2))");
        Curve::of_fields(&[field(&format!("{radius}*cos(x)")), field(&format!("{radius}*sin(x)"))])
    };
    let [x, y, _] = dented(0.02).unwrap().at(1.0 / std::f64::consts::TAU);
    assert!((x.hypot(y) - 0.7).abs() < 1e-12);
    assert!([3e-3, 1e-6, 1e-18].into_iter().all(|width| dented(width) == Err(Fault::CurveNotSmooth)));
}
