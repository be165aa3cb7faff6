//! Seeded mutations of formulas and problem files: no panic, and every refusal has a cause.
//! `RFLAB_FUZZ_ROUNDS` asks for more of them.

use rflab_core::random::Stream;
use rflab_input::formula::{Formula, Variable};
use rflab_input::problem::ProblemFile;
use rflab_pde::Activation;
use rflab_pde::solver::{Options, Plain, eigen, solve};

const PIECES: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ".",
    "\"",
    "=",
    "\n",
    "-",
    "+",
    "*",
    "/",
    "^",
    "**",
    "e",
    "0",
    "1",
    "9",
    "1e308",
    "1e-308",
    "1e30",
    "1e-15",
    "nan",
    "inf",
    "x",
    "y",
    "z",
    "t",
    "nx",
    "pi",
    "π",
    "−",
    "İ",
    "\u{0}",
    "\u{feff}",
    "sign(",
    "log(",
    "sqrt(",
    "max(",
    "exact",
    "hole = true\n",
    "[[domain]]\n",
    "[[boundary]]\n",
    "0x10",
    "true",
    "[]",
];

const FILES: [&str; 4] = [
    "[[domain]]\nname = \"a\"\nbox = { min = [0, 0], max = [2, 1] }\n[[domain]]\nhole = true\nball = { \
     center = [1, 0.5], radius = 0.2 }\n[equation]\ndiffusion = [[\"1 + x^2\", 0], [0, 2]]\nadvection = [0, \
     \"y\"]\n[[boundary]]\nneumann = \"nx\"\n[[boundary]]\non = [\"a.x_min\"]\nrobin = { alpha = 2, value = \
     \"exact\" }\n[exact]\nu = \"x*y\"\n",
    "[[domain]]\npolygon = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]]\n[equation]\nsource = \"abs(x - \
     1)\"\n[[boundary]]\ndirichlet = \"sign(y - 0.5)\"\n",
    "[[domain]]\ncurve = { x = \"2*cos(t)\", y = \"sin(t) + 0.1*sin(2*t)\" }\n[[boundary]]\ndirichlet = \
     1\n[method]\ntolerance = 1e-3\nseed = 1\n",
    "[[domain]]\nbox = { min = [0], max = [1] }\n[equation]\ndiffusion = \"2 + sign(x - 0.5)\"\nreaction = \
     -10\nsource = \"1/(1 + x)\"\n[[boundary]]\nneumann = 0\n",
];

fn mutations(originals: &[&str], usual: u64) -> impl Iterator<Item = String> {
    let count = std::env::var("RFLAB_FUZZ_ROUNDS").map_or(usual, |count| count.parse().unwrap());
    (0..count).map(move |seed| {
        let mut stream = Stream::new(seed, &["mutation"]);
        let mut text: Vec<char> = originals[stream.index(originals.len())].chars().collect();
        for _ in 0..=stream.index(3) {
            // Most changes hit a number, so that many of the results are still problems.
            let digits: Vec<_> = (0..text.len()).filter(|&i| text[i].is_ascii_digit()).collect();
            let at_digit = !digits.is_empty() && stream.index(3) > 0;
            let start =
                if at_digit { digits[stream.index(digits.len())] } else { stream.index(text.len() + 1) };
            let end = (start + if at_digit { 1 } else { stream.index(6) }).min(text.len());
            let pieces = if at_digit && stream.index(4) > 0 { &PIECES[18..25] } else { PIECES };
            text.splice(start..end, pieces[stream.index(pieces.len())].chars());
        }
        text.into_iter().collect()
    })
}

#[test]
fn formulas_are_read_or_refused_with_a_place() {
    let originals = [
        "-x^2 + sin(pi*y)/(1 + z**2)",
        "max(abs(x - 0.5), 1e-3)^-1.5 * atan2(y, x)",
        "exp(-1000*((x - 3/10)^2))",
    ];
    let mut read = 0;
    for text in mutations(&originals, 20_000) {
        match Formula::parse(&text, &Variable::COORDINATES) {
            Ok(formula) => {
                // Brackets must not change a value.
                let bracketed = Formula::parse(&format!("({text})"), &Variable::COORDINATES).unwrap();
                assert_eq!(formula.derivative(Variable::X), bracketed.derivative(Variable::X), "{text}");
                read += usize::from(formula.at([0.3, 0.4, 0.5]).is_finite());
            }
            Err(error) => {
                assert!((1..=text.chars().count() + 1).contains(&error.character), "{text}: {error}")
            }
        }
    }
    assert!(read > 0);
}

#[test]
fn problem_files_are_solved_or_refused_with_a_place() {
    let mut solved = 0;
    for (number, text) in mutations(&FILES, 600).enumerate() {
        let outcome = std::panic::catch_unwind(|| match ProblemFile::parse("mutant.toml", &text) {
            Ok(file) => {
                // The plain method meets the same data, and keeps a hard mutant from taking long.
                let is_quick = file.problem.domain.dim() == 1
                    || std::env::var("RFLAB_FUZZ_ROUNDS").is_ok() && number % 20 == 0;
                let plain =
                    (!is_quick).then_some(Plain { activation: Activation::Tanh, count: 30, band: 1.0 });
                let options = Options { plain, ..Options::with_tolerance(1e-3) };
                let accuracy = match number % 3 {
                    0 => eigen(&file.problem, 2, &options).map(|spectrum| spectrum.accuracy),
                    _ => solve(&file.problem, &options).map(|solution| solution.accuracy),
                };
                accuracy.inspect(|own| assert_eq!(own.shortfall.is_none(), own.estimate <= 1e-3)).is_ok()
            }
            Err(error) => {
                assert!(
                    error.line.is_some_and(|line| line <= text.lines().count() + 1)
                        || error.cause.contains("[[domain]]")
                );
                false
            }
        });
        solved += usize::from(outcome.unwrap_or_else(|_| panic!("mutant {number}:\n{text}")));
    }
    assert!(solved > 0);
}
