//! A problem within the unit interval, square or cube, and the file that states it in random units.

use rflab_core::random::Stream;
use rflab_problem::geometry::{Point, along, point};

/// 10 to a uniform power.
pub fn decades(stream: &mut Stream, low: f64, high: f64) -> f64 {
    10f64.powf(stream.between(low, high))
}

pub fn pick<T: Copy>(stream: &mut Stream, choices: &[T]) -> T {
    choices[stream.index(choices.len())]
}

/// The shape of the domain.
#[derive(Clone)]
pub enum Outline {
    Box,
    Ball,
    /// A ball with a hole in its middle.
    Ring,
    /// A ring that is a tenth as wide as the ball.
    Hoop,
    /// A square with a hole of this radius in its middle.
    Pierced(f64),
    /// A square that lacks one corner.
    Notched,
    /// A curve with this distance from the middle, as a formula in the angle `t`.
    Star(String),
}

/// −(a u′)′ + b u′ + c u = f, or its like in more dimensions. Formulas are in the coordinates `X`, `Y` and `Z` of
/// the unit interval, square or cube.
pub struct Sketch {
    pub dim: usize,
    pub outline: Outline,
    pub diffusion: String,
    /// Along X.
    pub advection: String,
    pub reaction: String,
    /// If there is none, the problem file derives it.
    pub source: Option<String>,
    pub solution: String,
    /// The Dirichlet values, if they are not derived from the solution.
    pub values: Option<String>,
    /// The condition at X = 1 of a box, or on a hole, if it has one of its own. Elsewhere u is given.
    pub far_end: &'static str,
    /// The end of the time `T`, if the problem evolves.
    pub end: Option<f64>,
    /// The initial state, if it is not derived from the solution.
    pub initial: Option<String>,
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
            outline: Outline::Box,
            diffusion: "1".into(),
            advection: "0".into(),
            reaction: "0".into(),
            source: Some("0".into()),
            solution: String::new(),
            values: None,
            far_end: "dirichlet = 'exact'",
            end: None,
            initial: None,
            features: Vec::new(),
            condition: 1.0,
            tolerance: decades(stream, [-9.0, -7.0, -4.0][dim - 1], -2.0),
            origin: units[0] * pick(stream, &[0.0, 0.0, -0.5, -1.0, 7.0]),
            units,
        }
    }

    /// Notes a feature at a random place, and gives the formulas of the offsets from it.
    pub fn feature(&mut self, width: f64, stream: &mut Stream) -> [String; 3] {
        self.feature_within(0.02, width, stream)
    }

    /// Likewise, at least this far from the sides of the unit box.
    pub fn feature_within(&mut self, margin: f64, width: f64, stream: &mut Stream) -> [String; 3] {
        let mut place = || {
            let round = pick(stream, &[0.25, 0.5, 0.7f64]).clamp(margin, 1.0 - margin);
            if stream.index(5) == 0 { round } else { stream.between(margin, 1.0 - margin) }
        };
        self.feature_at([place(), place(), place()], width)
    }

    /// Likewise, at this place.
    pub fn feature_at(&mut self, center: Point, width: f64) -> [String; 3] {
        self.features.push((point(&center[..self.dim]), width));
        [0, 1, 2].map(|axis| format!("({} - {})", ["X", "Y", "Z"][axis], center[axis]))
    }

    pub fn with_any_far_end(self, stream: &mut Stream) -> Self {
        Self { far_end: pick(stream, &[self.far_end, self.far_end, "neumann = 'exact'"]), ..self }
    }

    pub fn with_any_outline(self, stream: &mut Stream) -> Self {
        let outline = match stream.index(if self.dim == 2 { 8 } else { 4 }) {
            0 | 4 => Outline::Box,
            1..=3 => Outline::Ball,
            5 => Outline::Ring,
            6 => Outline::Notched,
            _ => Outline::Star(format!(
                "0.44 + {}*cos({}*t + 1)",
                stream.between(0.0, 0.05),
                2 + stream.index(3)
            )),
        };
        Self { outline, ..self }.with_any_far_end(stream)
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
        let rate = diffusion / (length * length);
        let formula = |unit: f64, text: &str| {
            let text = text.replace('U', &format!("(u/{size:e})")).replace('T', &format!("(t*{rate:e})"));
            let text = text.replace('P', &format!("(ux*{:e})", length / size));
            let [x, y, z] = ["x", "y", "z"].map(|x| format!("(({x} - {origin:e})/{length:e})"));
            format!("'{unit:e}*({})'", text.replace('X', &x).replace('Y', &y).replace('Z', &z))
        };
        let far_piece = match self.outline {
            _ if self.far_end.is_empty() => None,
            Outline::Box => Some("domain.x_max"),
            Outline::Ring | Outline::Pierced(_) => Some("hole1"),
            _ => None,
        };
        let lines = [
            format!("\n[[domain]]\n{}", self.domain()),
            format!("[equation]\ndiffusion = {}", formula(diffusion, &self.diffusion)),
            format!("advection = [{}{}]", formula(rate * length, &self.advection), ", 0".repeat(dim - 1)),
            format!("reaction = {}", formula(rate, &self.reaction)),
            self.source
                .as_ref()
                .map_or(String::new(), |source| format!("source = {}", formula(rate * size, source))),
            format!("[exact]\nu = {}", formula(size, &self.solution)),
            format!(
                "[[boundary]]\ndirichlet = {}",
                self.values.as_ref().map_or("'exact'".into(), |own| formula(size, own))
            ),
            far_piece
                .map_or(String::new(), |piece| format!("[[boundary]]\non = '{piece}'\n{}", self.far_end)),
            self.end.map_or(String::new(), |end| {
                let u = self.initial.as_ref().map_or("'exact'".into(), |own| formula(size, own));
                format!("[initial]\nu = {u}\n[time]\nend = {:e}", end / rate)
            }),
            format!("[method]\ntolerance = {tolerance:e}\n"),
        ];
        lines.join("\n")
    }

    /// The entries of `[[domain]]`.
    fn domain(&self) -> String {
        let (dim, origin, length) = (self.dim, self.origin, self.units[0]);
        let at = |fraction: f64| vec![origin + fraction * length; dim];
        let ball =
            |radius: f64| format!("ball = {{ center = {:?}, radius = {:e} }}", at(0.5), radius * length);
        let square = format!("box = {{ min = {:?}, max = {:?} }}", at(0.0), at(1.0));
        match &self.outline {
            Outline::Box => square,
            Outline::Pierced(radius) => format!("{square}\n[[domain]]\nhole = true\n{}", ball(*radius)),
            Outline::Ball => ball(0.5),
            Outline::Ring => format!("{}\n[[domain]]\nhole = true\n{}", ball(0.5), ball(0.15)),
            Outline::Hoop => format!("{}\n[[domain]]\nhole = true\n{}", ball(0.5), ball(0.4)),
            Outline::Notched => {
                let vertices = [[0.0, 0.0], [1.0, 0.0], [1.0, 0.6], [0.6, 0.6], [0.6, 1.0], [0.0, 1.0]];
                format!("polygon = {:?}", vertices.map(|vertex| vertex.map(|own| origin + own * length)))
            }
            Outline::Star(radius) => {
                let [x, y] = ["cos", "sin"]
                    .map(|turn| format!("'{origin:e} + {length:e}*(0.5 + ({radius})*{turn}(t))'"));
                format!("curve = {{ x = {x}, y = {y} }}")
            }
        }
    }

    /// Points all over the domain, at its corners, and at all distances from the features.
    pub fn points(&self, stream: &mut Stream) -> Vec<Point> {
        let mut points = vec![[0.0; 3], [1.0; 3]];
        points.extend((0..400).map(|_| [(); 3].map(|()| stream.uniform())));
        for &(center, width) in &self.features {
            let mut near =
                || along(center, width * decades(stream, -1.5, 2.0), [(); 3].map(|()| stream.normal()));
            points.extend(std::iter::repeat_with(&mut near).take(60).chain([center]));
        }
        let placed =
            |x: Point| point(&x.map(|x| self.origin + self.units[0] * x.clamp(0.0, 1.0))[..self.dim]);
        points.into_iter().map(placed).collect()
    }
}
