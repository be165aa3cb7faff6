//! Seeded eigenvalue problems that hide a mode, or are far from normal, and whose spectra have closed forms.
//!
//! Each is drawn in units of its own. `RFLAB_TRIALS` asks for more of them, and `RFLAB_FIRST` for other seeds.

use std::f64::consts::PI;

use rflab_core::random::Stream;
use rflab_solver::{Options, eigen};

use crate::common::file;

/// −u″ + drift u′ + reaction u = λ mass u on an interval, with formulas in `X`.
struct Line {
    ends: [f64; 2],
    drift: String,
    reaction: String,
    /// Robin's α at both ends, or `None` for Dirichlet's condition.
    alpha: Option<f64>,
    /// The lowest eigenvalues, to rounding.
    values: Vec<f64>,
}

fn log_uniform(low: f64, high: f64, stream: &mut Stream) -> f64 {
    stream.between(low.ln(), high.ln()).exp()
}

fn wells(ends: [f64; 2], reaction: String, mut values: Vec<f64>) -> Line {
    values.sort_by(f64::total_cmp);
    Line { ends, drift: "0".into(), reaction, alpha: None, values }
}

/// The levels of −n(n + 1) sech²(x/w)/w², after Pöschl and Teller. Those above −½ reach too far, and are left out.
fn sech_well(place: f64, width: f64, n: f64) -> (String, impl Iterator<Item = f64>) {
    let levels =
        (0..n.ceil() as usize).map(move |k| -((n - k as f64) / width).powi(2)).filter(|level| *level < -0.5);
    (format!(" - {:?}*sech((X - {place:?})/{width:?})^2", n * (n + 1.0) / (width * width)), levels)
}

/// `extent` is the most by which the interval is longer than the features.
fn line(kinds: &[u8], extent: f64, stream: &mut Stream) -> Line {
    let far = |least: f64, stream: &mut Stream| least * log_uniform(1.0, extent, stream);
    let numbers = |from: u32| (from..from + 12).map(f64::from);
    match kinds[stream.index(kinds.len())] {
        0 => wells(
            [-far(12.0, stream), far(12.0, stream)],
            "X^2".into(),
            numbers(0).map(|k| 2.0 * k + 1.0).collect(),
        ),
        1 => {
            // Morse's well.
            let n = stream.between(1.5, 8.0);
            let values = (0..(n - 0.5) as usize).map(|k| -(n - k as f64 - 0.5).powi(2)).collect();
            wells(
                [-stream.between(3.5, 5.0), far(40.0, stream)],
                format!("{:?}*(exp(-2*X) - 2*exp(-X))", n * n),
                values,
            )
        }
        2 => {
            // Wells of any widths, or all alike, and too far apart to feel each other.
            let (count, are_alike, spacing) =
                (1 + stream.index(4), stream.index(3) == 0, stream.between(100.0, 1000.0));
            let (mut reaction, mut values, mut shape) = ("0".to_owned(), Vec::new(), (1.0, 1.0));
            for k in 0..count {
                if k == 0 || !are_alike {
                    shape = (1.0 / far(1.0, stream), stream.between(1.0, 3.5));
                }
                let (term, levels) =
                    sech_well(spacing * (k as f64 + stream.between(0.3, 0.7)), shape.0, shape.1);
                reaction += &term;
                values.extend(levels);
            }
            wells([0.0, spacing * count as f64], reaction, values)
        }
        3 => {
            // A deep well where the oscillator's modes vanish, on a floor that is flat from 12 on.
            let (term, levels) =
                sech_well(stream.sign() * stream.between(14.0, 16.0), 0.05 / far(1.0, stream), 1.0);
            let values = levels.map(|level| level + 144.0).chain(numbers(0).map(|k| 2.0 * k + 1.0)).collect();
            wells([-20.0, 20.0], format!("min(X^2, 144){term}"), values)
        }
        4 => {
            let drift = stream.sign() * far(3.0, stream);
            let alpha = (stream.index(2) == 0).then_some(0.0);
            let values =
                alpha.into_iter().chain(numbers(1).map(|k| drift * drift / 4.0 + (k * PI).powi(2))).collect();
            Line { ends: [0.0, 1.0], drift: format!("{drift:?}"), reaction: "0".into(), alpha, values }
        }
        5 => {
            // Ornstein and Uhlenbeck's process, or its reverse.
            let sign = stream.sign();
            let values = numbers(0).map(|k| k + 2.0 - sign / 2.0).collect();
            Line {
                drift: format!("{sign}*X"),
                ..wells([-far(16.0, stream), far(16.0, stream)], "1.5".into(), values)
            }
        }
        6 => {
            // Each end binds a mode.
            Line { alpha: Some(-1.0), ..wells([0.0, far(40.0, stream)], "0".into(), vec![-1.0; 2]) }
        }
        _ => wells(
            [0.0, far(500.0, stream)],
            "-2/X".into(),
            (1..=6).map(|n| -1.0 / f64::from(n * n)).collect(),
        ),
    }
}

/// A problem file's parts, and its lowest eigenvalues. In the plane the variables separate.
fn problem(dim: usize, stream: &mut Stream) -> ([String; 3], Vec<f64>) {
    let (length, diffusion, mass) =
        (log_uniform(1e-6, 1e6, stream), log_uniform(1e-6, 1e6, stream), log_uniform(0.1, 10.0, stream));
    // In the plane a row of wells makes long trenches, which take many seconds each.
    let (kinds, extent): (&[u8], _) =
        if dim == 1 { (&[0, 1, 2, 3, 4, 5, 6, 7], 3e3) } else { (&[0, 1, 4, 5, 6], 20.0) };
    let mut draw = || line(kinds, extent, stream);
    let lines: Vec<_> = (0..dim).map(|_| draw()).collect();
    let list = |entry: &dyn Fn(&Line, &str) -> String| {
        lines.iter().zip(["x", "y"]).map(|(line, x)| entry(line, x)).collect::<Vec<_>>()
    };
    let scaled = |formula: &str, x: &str, unit: f64| {
        format!("{unit:?}*({})", formula.replace('X', &format!("({x}/{length:?})")))
    };
    let [min, max] = [0, 1].map(|end| list(&|line, _| format!("{:?}", line.ends[end] * length)).join(", "));
    let drift = list(&|line, x| format!("'{}'", scaled(&line.drift, x, diffusion / length))).join(", ");
    let reaction = list(&|line, x| scaled(&line.reaction, x, diffusion / (length * length))).join(" + ");
    let conditions = list(&|line, x| {
        let robin = line
            .alpha
            .map(|alpha| format!("robin = {{ alpha = {:?}, value = 0 }}", alpha * diffusion / length));
        format!("on = ['domain.{x}_min', 'domain.{x}_max'];{}", robin.as_deref().unwrap_or("dirichlet = 0"))
    });

    let mut values = lines.iter().fold(vec![0.0], |sums, line| {
        sums.iter().flat_map(|sum| line.values.iter().map(move |own| sum + own)).collect()
    });
    values.sort_by(f64::total_cmp);
    // Each list is complete only up to its last entry.
    let known =
        lines.iter().map(|line| line.values[line.values.len() - 1] - line.values[0]).fold(f64::MAX, f64::min)
            + values[0];
    values.retain(|value| *value <= known + 1e-13 * known.abs());
    let equation =
        format!("diffusion = {diffusion:?};mass = {mass:?};advection = [{drift}];reaction = '{reaction}'");
    let values = values.iter().map(|value| value * diffusion / (length * length * mass)).collect();
    ([format!("box = {{ min = [{min}], max = [{max}] }}"), equation, conditions.join("|")], values)
}

/// Asserts that no result that passes is wrong, and that nine in ten pass.
fn assert_honest(dim: usize, usual: u64, tolerances: [f64; 2]) {
    let number = |name: &str, usual: u64| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let (first, trials, mut solved) = (number("RFLAB_FIRST", 0), number("RFLAB_TRIALS", usual), 0);
    for seed in first..first + trials {
        let mut stream = Stream::new(seed, &["spectrum", &dim.to_string()]);
        let ([domain, equation, boundary], right) = problem(dim, &mut stream);
        let (count, tolerance) = (
            1 + stream.index(right.len().min(12 / dim)),
            log_uniform(tolerances[0], tolerances[1], &mut stream),
        );
        let name = format!("seed {seed}, {count} to {tolerance:.1e}: {domain};{equation};{boundary}");
        println!("{name}");
        let options = Options { seed, ..Options::with_tolerance(tolerance) };
        let spectrum = eigen(&file(&domain, &equation, &boundary, "").problem, count, &options).expect(&name);
        if let Some(shortfall) = spectrum.accuracy.shortfall {
            println!("not solved: {shortfall}");
            continue;
        }
        for (found, &value) in spectrum.eigenvalues.iter().zip(&right) {
            let unit = if found.value == 0.0 {
                right.iter().find(|own| **own != 0.0).map_or(0.0, |own| own.abs())
            } else {
                value.abs()
            };
            let holds =
                (found.value - value).abs() <= (found.estimate + 1e-13) * unit && found.imaginary == 0.0;
            assert!(holds && found.estimate <= tolerance, "{name}: {found:?} is not {value}");
        }
        solved += 1;
    }
    println!("{solved} of {trials} were solved");
    assert!(10 * solved >= 9 * trials);
}

#[test]
fn on_a_line() {
    assert_honest(1, 40, [1e-9, 1e-3]);
}

#[test]
fn in_the_plane() {
    assert_honest(2, 2, [1e-6, 1e-3]);
}
