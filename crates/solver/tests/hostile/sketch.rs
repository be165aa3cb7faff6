//! A problem on the unit interval or square, and the file that states it in random units.

use rflab_core::random::Stream;
use rflab_problem::geometry::{Point, along, point};

/// 10 to a uniform power.
pub fn decades(stream: &mut Stream, low: f64, high: f64) -> f64 {
    10f64.powf(stream.between(low, high))
}

pub fn pick<T: Copy>(stream: &mut Stream, choices: &[T]) -> T {
    choices[stream.index(choices.len())]
}

/// −(a u′)′ + b u′ + c u = f, or its like in the plane. Formulas are in the coordinates `X` and `Y` of the unit
/// interval or square.
pub struct Sketch {
    pub dim: usize,
    pub diffusion: String,
    /// Along X.
    pub advection: String,
    pub reaction: String,
    /// If there is none, the problem file derives it.
    pub source: Option<String>,
    pub solution: String,
    /// The condition at X = 1. Elsewhere u is given.
    pub far_end: &'static str,
    /// The places and the widths of the narrow features.
    pub features: Vec<(Point, f64)>,
    /// By how much the problem magnifies the rounding of its data, apart from its narrow features.
    pub condition: f64,
    pub tolerance: f64,
    pub origin: f64,
    /// The units of length, of the diffusion and of u.
    pub units: [f64; 3],
}

impl Sketch {
    pub fn new(dim: usize, stream: &mut Stream) -> Self {
        let units = [(); 3].map(|()| if stream.index(3) == 0 { 1.0 } else { decades(stream, -9.0, 9.0) });
        Self {
            dim,
            diffusion: "1".into(),
            advection: "0".into(),
            reaction: "0".into(),
            source: Some("0".into()),
            solution: String::new(),
            far_end: "dirichlet = 'exact'",
            features: Vec::new(),
            condition: 1.0,
            tolerance: decades(stream, if dim == 1 { -9.0 } else { -5.0 }, -2.0),
            origin: units[0] * pick(stream, &[0.0, 0.0, -0.5, -1.0, 7.0]),
            units,
        }
    }

    /// Notes a feature at a random place, and gives the formulas of the offsets from it.
    pub fn feature(&mut self, width: f64, stream: &mut Stream) -> [String; 2] {
        let mut place = || {
            if stream.index(5) == 0 { pick(stream, &[0.25, 0.5, 0.7]) } else { stream.between(0.02, 0.98) }
        };
        let center = [place(), place()];
        self.features.push((point(&center[..self.dim]), width));
        [format!("(X - {})", center[0]), format!("(Y - {})", center[1])]
    }

    pub fn with_any_far_end(self, stream: &mut Stream) -> Self {
        Self { far_end: pick(stream, &[self.far_end, self.far_end, "neumann = 'exact'"]), ..self }
    }

    /// Moves the domain to start at zero, so that its first end has no rounding.
    pub fn at_zero(self) -> Self {
        Self { origin: 0.0, ..self }
    }

    /// The problem file. Its tolerance is one that the rounding of the coordinates and the data leaves in reach.
    pub fn file(&self) -> String {
        let (Self { dim, origin, .. }, [length, diffusion, size]) = (self, self.units);
        let narrowest = self.features.iter().map(|feature| feature.1).fold(1.0, f64::min);
        let reach = 1.0 + (origin / length).abs();
        let tolerance = self.tolerance.max(1e-13 * reach * (self.condition + 1.0 / narrowest)).min(1e-2);
        let formula = |unit: f64, text: &str| {
            let [x, y] = ["x", "y"].map(|x| format!("(({x} - {origin:e})/{length:e})"));
            format!("'{unit:e}*({})'", text.replace('X', &x).replace('Y', &y))
        };
        let rate = diffusion / (length * length);
        let lines = [
            format!(
                "\n[[domain]]\nbox = {{ min = {:?}, max = {:?} }}",
                vec![origin; *dim],
                vec![origin + length; *dim]
            ),
            format!("[equation]\ndiffusion = {}", formula(diffusion, &self.diffusion)),
            format!("advection = [{}{}]", formula(rate * length, &self.advection), ", 0".repeat(dim - 1)),
            format!("reaction = {}", formula(rate, &self.reaction)),
            self.source
                .as_ref()
                .map_or(String::new(), |source| format!("source = {}", formula(rate * size, source))),
            format!("[exact]\nu = {}", formula(size, &self.solution)),
            format!("[[boundary]]\ndirichlet = 'exact'\n[[boundary]]\non = 'domain.x_max'\n{}", self.far_end),
            format!("[method]\ntolerance = {tolerance:e}\n"),
        ];
        lines.join("\n")
    }

    /// Points all over the domain, at its corners, and at all distances from the features.
    pub fn points(&self, stream: &mut Stream) -> Vec<Point> {
        let mut points = vec![[0.0; 3], [1.0; 3]];
        points.extend((0..400).map(|_| [stream.uniform(), stream.uniform(), 0.0]));
        for &(center, width) in &self.features {
            let mut near =
                || along(center, width * decades(stream, -1.5, 2.0), [stream.normal(), stream.normal(), 0.0]);
            points.extend(std::iter::repeat_with(&mut near).take(60).chain([center]));
        }
        let placed =
            |x: Point| point(&x.map(|x| self.origin + self.units[0] * x.clamp(0.0, 1.0))[..self.dim]);
        points.into_iter().map(placed).collect()
    }
}
