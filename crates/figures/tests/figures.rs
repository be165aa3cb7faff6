//! Whole figures, as their readers get them.

use rflab_figures::{Axis, Error, Field, Figure, Panel, Series};

fn alone(y: Axis, series: Series) -> Figure {
    Figure::new("").panel(Panel::new("", Axis::linear("x"), y).series(series))
}

fn ring(title: &str) -> Field {
    let at = |i: usize| i as f64 / 60.0 - 1.0;
    let value = |x: f64, y: f64| (0.4..=1.0).contains(&x.hypot(y)).then(|| (7.0 * x).sin() * (4.0 * y).cos());
    let circle = |radius: f64| {
        (0..200)
            .map(|i| f64::from(i) * std::f64::consts::TAU / 200.0)
            .map(move |t| (radius * t.cos(), radius * t.sin()))
    };
    let values = (0..121 * 121).map(|i| value(at(i % 121), at(i / 121)));
    Field::new(title, (-1.0, 1.0), (-1.0, 1.0), 121, values).outline(circle(1.0)).outline(circle(0.4))
}

#[test]
fn a_zero_on_a_log_axis_leaves_a_gap_and_a_note() {
    let errors = [(1.0, 1.0), (2.0, 1e-5), (3.0, 0.0), (4.0, 1e-15)];
    let svg = alone(Axis::log("error"), Series::dots("", errors)).svg().unwrap();
    assert!(svg.contains("not drawn: 1 zero or negative value<"));
    assert_eq!(svg.matches("<circle").count(), 3);
}

#[test]
fn text_stays_text() {
    let label = "<script>a & b\u{0}</script>";
    let panel =
        Panel::new(label, Axis::linear(label), Axis::linear(label)).series(Series::line(label, [(0.0, 1.0)]));
    let svg = Figure::new(label).panel(panel).svg().unwrap();
    assert!(!svg.contains("<script") && !svg.contains('\0'));
    assert_eq!(svg.matches("&lt;script&gt;a &amp; b &lt;/script&gt;").count(), 6);
}

#[test]
fn files_stay_small() {
    let noise = (0..500_000).map(f64::from).map(|x| (x, (x * x).sin()));
    assert!(alone(Axis::linear(""), Series::scatter("", noise.clone())).svg().unwrap().len() < 150_000);
    assert!(alone(Axis::linear(""), Series::line("", noise)).svg().unwrap().len() < 80_000);
    let fields = (0..6).fold(Figure::new(""), |figure, _| figure.field(ring("").diverging()));
    assert!(fields.svg().unwrap().len() < 250_000);
}

#[test]
fn degenerate_data_can_be_drawn() {
    let cases: [&[(f64, f64)]; 5] = [
        &[],
        &[(1.0, 1.0)],
        &[(0.0, f64::NAN), (1.0, f64::INFINITY)],
        &[(0.0, f64::MIN), (1.0, f64::MAX)],
        &[(0.0, 5e-324)],
    ];
    for points in cases {
        for axis in [Axis::linear(""), Axis::log(""), Axis::log10(""), Axis::power("", 0.5)] {
            let series =
                Series::dots("a", points.iter().copied()).band(points.iter().map(|&(x, y)| (x, 0.0, y)));
            let svg = alone(axis, series).svg().unwrap();
            assert!(!svg.contains("NaN"), "{points:?}");
        }
    }
}

#[test]
fn a_figure_needs_panels_and_a_field_a_whole_grid() {
    assert!(matches!(Figure::new("").svg(), Err(Error::Panels(0))));
    let ragged = Field::new("u", (0.0, 1.0), (0.0, 1.0), 2, [Some(1.0); 5]);
    assert!(matches!(Figure::new("").field(ragged).png(), Err(Error::Grid(_))));
}

#[test]
fn a_png_shows_the_colours_of_its_series_and_fields() {
    let sizes = || (1..=12).map(|i| f64::from(i * 10));
    let decay = Panel::new("Decay of σₘ", Axis::linear("index m"), Axis::log10("σₘ / σ₁"))
        .series(Series::dots("Fourier", sizes().map(|m| (m, -m * m.ln()))))
        .series(Series::dots("tanh", sizes().map(|m| (m, -m))).band(sizes().map(|m| (m, -1.3 * m, -0.7 * m))))
        .series(Series::law("exp(−m ln m)", sizes().map(|m| (m, -0.9 * m * m.ln()))).colour(0));
    let rates = Panel::new("Rates", Axis::log("features N"), Axis::log("error"))
        .series(Series::line("smooth", sizes().map(|n| (n, n.powi(-3)))))
        .series(Series::scatter("rough", sizes().map(|n| (n, (n - 10.0) / n / n))).colour(2))
        .series(Series::law("N⁻²", sizes().map(|n| (n, n.powi(-2)))));
    let figure =
        Figure::new("Four panels").panel(decay).panel(rates).field(ring("u")).field(ring("v").diverging());
    let file = figure.png().unwrap();

    let mut reader = png::Decoder::new(std::io::Cursor::new(&file)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let count = |colour: [u8; 3]| pixels.chunks(3).filter(|pixel| *pixel == colour).count();
    let middle_of_viridis = colorous::VIRIDIS.eval_continuous(0.5).as_array();
    for colour in [[0, 114, 178], [213, 94, 0], [0, 158, 115], middle_of_viridis] {
        assert!(count(colour) > 200, "{colour:?}");
    }
}

/// The dashes, dots and markers of a figure, without its text.
fn strokes(series: Series) -> String {
    let svg = alone(Axis::linear(""), series).svg().unwrap();
    svg.lines().filter(|line| !line.starts_with("<text")).collect()
}

#[test]
fn a_bound_does_not_look_like_a_law() {
    let points = [(0.0, 0.0), (1.0, 1.0)];
    assert_ne!(strokes(Series::bound("a", points)), strokes(Series::law("a", points)));
}

#[test]
fn panels_with_subsets_of_one_legend_share_it() {
    let panel = |labels: &[&str]| {
        let series = labels.iter().map(|label| Series::dots(*label, [(0.0, 0.5), (1.0, 1.5)]));
        series.fold(Panel::new("", Axis::linear(""), Axis::linear("")), Panel::series)
    };
    let svg = Figure::new("").panel(panel(&["one", "two"])).panel(panel(&["two", "three"])).svg().unwrap();
    for label in [">one<", ">two<", ">three<"] {
        assert_eq!(svg.matches(label).count(), 1, "{label}");
    }
    // Only "one" has circles: two in its panel, and one in the legend.
    assert_eq!(svg.matches("<circle").count(), 3);
}

#[test]
fn a_legend_is_not_shared_if_one_look_has_two_meanings() {
    let panel = |label: &str| {
        Panel::new("", Axis::linear(""), Axis::linear(""))
            .series(Series::dots(label, [(0.0, 0.5)]).colour(0))
            .series(Series::law("law", [(0.0, 0.5), (1.0, 1.5)]))
    };
    let svg = Figure::new("").panel(panel("one")).panel(panel("two")).svg().unwrap();
    assert_eq!(svg.matches(">law<").count(), 2);
}

/// The gradient on the page of the last line of a colour.
fn gradient(svg: &str, colour: &str) -> f64 {
    let path = svg.lines().rfind(|line| line.starts_with("<path") && line.contains(colour)).unwrap();
    let data = path.rsplit('"').nth(1).unwrap().trim_start_matches('M');
    let numbers: Vec<f64> = data.split([' ', ',']).map(|number| number.parse().unwrap()).collect();
    let [x0, y0, .., x1, y1] = numbers[..] else { panic!("{path}") };
    (y1 - y0) / (x1 - x0)
}

#[test]
fn a_reference_slope_is_parallel_to_data_that_follow_it() {
    let cases = [
        (Axis::log(""), Axis::log(""), (|x| x.powf(-1.5)) as fn(f64) -> f64),
        (Axis::linear(""), Axis::log(""), |x| (-1.5 * x).exp()),
        (Axis::power("", 0.5), Axis::log10(""), |x| (-1.5 * x.sqrt()).exp().log10()),
        (Axis::linear(""), Axis::linear(""), |x| -1.5 * x),
    ];
    for (x, y, law) in cases {
        let data = Series::line("", (1..50).map(f64::from).map(|x| (x, law(x))));
        let panel = Panel::new("", x, y).series(data).series(Series::slope("", -1.5));
        let svg = Figure::new("").panel(panel).svg().unwrap();
        assert!((gradient(&svg, "#222222") / gradient(&svg, "#0072B2") - 1.0).abs() < 0.01);
    }
}

#[test]
fn the_same_figure_has_the_same_bytes() {
    let figure = || {
        let cloud = (0..2000).map(f64::from).map(|x| (x.cos(), (x * x).sin()));
        alone(Axis::linear("$y_1^2$"), Series::scatter("cloud", cloud)).field(ring("$u$"))
    };
    let svg = figure().svg().unwrap();
    assert!(svg == figure().svg().unwrap() && figure().png().unwrap() == figure().png().unwrap());
    // SVG 1.1 knows no bare `href`.
    assert!(svg.contains(" xlink:href=") && !svg.contains(" href="));
}
