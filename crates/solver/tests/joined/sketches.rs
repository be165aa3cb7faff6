//! Random problems with the keys that divide a domain, or with singular data. Each has a known solution.
//!
//! A sketch is drawn in coordinates `p`, `q` of size 1. The file scales them, and moves them far from the origin.

use std::f64::consts::{PI, TAU};

use rflab_core::random::Stream;
use rflab_core::roots::bisect;

pub struct Sketch {
    pub stream: Stream,
    pub origin: [f64; 2],
    pub size: f64,
    /// The unit of the diffusion.
    unit: f64,
    pub tolerance: f64,
    tables: String,
    /// The names of the outer shape and the holes.
    pub parts: Vec<String>,
    /// Where the solution is singular.
    pub tips: Vec<[f64; 2]>,
    /// Whether the source is derived from the solution. Otherwise there is none.
    pub has_source: bool,
    /// With a k, each diffusion is multiplied by cosh ku. The solution is then asinh(kw)/k, for that w of the linear problem.
    pub conductor: Option<f64>,
}

impl Sketch {
    pub fn new(mut stream: Stream) -> Self {
        let (size, unit) = (10f64.powf(stream.between(-6.0, 3.0)), 10f64.powf(stream.between(-11.0, 4.0)));
        let far = [0.0, 0.0, 10.0, 1e3][stream.index(4)] * size;
        let origin = [far * stream.normal(), far * stream.normal()];
        let tolerance = 10f64.powf(stream.between(-8.0, -4.0));
        Self {
            stream,
            origin,
            size,
            unit,
            tolerance,
            tables: String::new(),
            parts: Vec::new(),
            tips: Vec::new(),
            has_source: false,
            conductor: None,
        }
    }

    pub fn place(&self, [p, q]: [f64; 2]) -> [f64; 2] {
        [self.origin[0] + self.size * p, self.origin[1] + self.size * q]
    }

    fn pair(&self, point: [f64; 2]) -> String {
        format!("{:?}", self.place(point))
    }

    fn near(&mut self, reach: f64) -> [f64; 2] {
        [self.stream.between(-reach, reach), self.stream.between(-reach, reach)]
    }

    fn contrast(&mut self) -> f64 {
        let decades = [1.0, 3.0, 6.0][self.stream.index(3)];
        10f64.powf(self.stream.between(-decades, decades))
    }

    fn ball(&self, center: [f64; 2], radius: f64) -> String {
        format!("ball = {{ center = {}, radius = {:?} }}", self.pair(center), radius * self.size)
    }

    fn cuboid(&self, min: [f64; 2], max: [f64; 2]) -> String {
        format!("box = {{ min = {}, max = {} }}", self.pair(min), self.pair(max))
    }

    fn polygon(&self, vertices: &[[f64; 2]]) -> String {
        format!("polygon = [{}]", vertices.iter().map(|&own| self.pair(own)).collect::<Vec<_>>().join(", "))
    }

    fn part(&mut self, shape: String) {
        let name = format!("part{}", self.parts.len());
        self.tables += &format!("[[domain]]\nname = '{name}'\nhole = {}\n{shape}\n", !self.parts.is_empty());
        self.parts.push(name);
    }

    fn material(&mut self, shape: String, diffusion: &str) {
        self.tables += &format!("[[material]]\n{shape}\ndiffusion = '{}*{diffusion}'\n", self.law());
    }

    fn law(&self) -> String {
        self.conductor.map_or(format!("{:?}", self.unit), |k| format!("{:?}*cosh({k:?}*u)", self.unit))
    }

    /// A box, a disc, an ellipse or a polygon with arcs, which holds the disc of radius 0.6.
    fn outer(&mut self) {
        let [a, b] = self.near(0.2).map(|own| own + 1.0);
        let shape = match self.stream.index(4) {
            0 => self.cuboid([-a, -b], [b, a]),
            1 => self.ball([0.0; 2], a),
            2 => {
                let ([x, y], size) = (self.origin, self.size);
                format!(
                    "curve = {{ x = '{x:?} + {:?}*cos(t)', y = '{y:?} + {:?}*sin(t)' }}",
                    a * size,
                    b * size
                )
            }
            _ => {
                let (count, start) = (4 + self.stream.index(2), self.stream.between(0.0, TAU));
                let mut entries = Vec::new();
                for side in (0..count).map(|side| side as f64) {
                    let at =
                        |radius: f64, turn: f64| polar([0.0; 2], radius, start + TAU * turn / count as f64);
                    entries.push(self.pair(at(1.2, side)));
                    let middle = self.stream.between(0.7, 1.3);
                    entries.extend(
                        (self.stream.uniform() < 0.5)
                            .then(|| format!("{{ through = {} }}", self.pair(at(middle, side + 0.5)))),
                    );
                }
                format!("polygon = [{}]", entries.join(", "))
            }
        };
        self.part(shape);
    }

    /// The condition on a part: Dirichlet's, or Robin's with a Biot number near 1, or Neumann's if `may_float`.
    fn condition(&mut self, part: usize, may_float: bool) {
        let condition = match self.stream.index(if may_float { 4 } else { 3 }) {
            0 | 1 => "dirichlet = 'exact'".into(),
            2 => format!("robin = {{ alpha = {:?}, value = 'exact' }}", 3.0 * self.unit / self.size),
            _ => "neumann = 'exact'".to_owned(),
        };
        self.on(&self.parts[part].clone(), &condition);
    }

    fn on(&mut self, name: &str, condition: &str) {
        self.tables += &format!("[[boundary]]\non = '{name}'\n{condition}\n");
    }

    /// The file, with this diffusion outside the materials, and this solution.
    fn file(&self, diffusion: &str, exact: &str) -> String {
        let (Self { size, tolerance, tables, .. }, [x, y], law) = (self, self.origin, self.law());
        let exact = self.conductor.map_or(exact.into(), |k| format!("asinh({k:?}*({exact}))/{k:?}"));
        let source = if self.has_source { "" } else { "source = 0" };
        format!(
            "[parameters]\np = '(x - {x:?})/{size:?}'\nq = '(y - {y:?})/{size:?}'\n{tables}[equation]\n{source}\n\
             diffusion = '{law}*{diffusion}'\n[exact]\nu = '{exact}'\n[method]\ntolerance = {tolerance:?}\n"
        )
    }

    /// The coordinates about a point, turned by an angle. The point is as the file rounds it.
    fn turned(&self, center: [f64; 2], angle: f64) -> [String; 2] {
        let ([x, y], (sin, cos)) = (self.place(center), angle.sin_cos());
        [(cos, sin), (-sin, cos)]
            .map(|(a, b)| format!("(({a:?}*(x - {x:?}) + {b:?}*(y - {y:?}))/{:?})", self.size))
    }
}

fn polar(center: [f64; 2], radius: f64, angle: f64) -> [f64; 2] {
    [center[0] + radius * angle.cos(), center[1] + radius * angle.sin()]
}

/// A uniform field about one or two concentric inclusions, which may reach over the boundary.
pub fn inclusions(sketch: &mut Sketch) -> String {
    sketch.outer();
    let (center, angle) = (sketch.near(0.7), sketch.stream.between(0.0, TAU));
    let [p, q] = sketch.turned(center, angle);
    let mut radii = vec![10f64.powf(sketch.stream.between(-1.5, -0.2))];
    radii.extend((sketch.stream.uniform() < 0.4).then(|| radii[0] * sketch.stream.between(0.3, 0.9)));
    let diffusions: Vec<_> = [1.0].into_iter().chain(radii.iter().map(|_| sketch.contrast())).collect();
    for (&radius, diffusion) in radii.iter().zip(&diffusions[1..]) {
        sketch.material(sketch.ball(center, radius), &format!("{diffusion:?}"));
    }
    // u = (a + b/r²) p in each ring, from the core outwards.
    let (mut a, mut b, mut exact) = (1.0, 0.0, p.clone());
    for (ring, radius) in radii.iter().enumerate().rev() {
        let (value, slope) = (
            a + b / (radius * radius),
            (a - b / (radius * radius)) * diffusions[ring + 1] / diffusions[ring],
        );
        (a, b) = ((value + slope) / 2.0, (value - slope) / 2.0 * radius * radius);
        exact = format!("if({p}^2 + {q}^2 < {radius:?}^2, {exact}, ({a:?} + {b:?}/({p}^2 + {q}^2))*{p})");
    }
    sketch.condition(0, false);
    sketch.file("1", &format!("0.3 + {exact}/{a:?}"))
}

/// Two to four materials at a point, with the solution of the least exponent.
pub fn junction(sketch: &mut Sketch) -> String {
    sketch.outer();
    let (center, start, count) =
        (sketch.near(0.3), sketch.stream.between(0.0, TAU), 2 + sketch.stream.index(3));
    let mut angles: Vec<_> = (0..count).map(|_| sketch.stream.between(0.3, 1.0)).collect();
    let total: f64 = angles.iter().sum();
    angles.iter_mut().for_each(|angle| *angle *= TAU / total);
    let mut diffusions: Vec<_> = (0..count).map(|_| sketch.contrast()).collect();
    // Four wide contrasts make a checkerboard, whose exponent is nearly zero.
    diffusions.iter_mut().for_each(|own| *own = own.powf(if count == 4 { 0.2 } else { 1.0 }));
    diffusions[0] = 1.0;
    // (u, a ∂u/∂θ / α) on one ray, from that on the ray before.
    let step = |alpha: f64, [u, flux]: [f64; 2], sector: usize| {
        let ((sin, cos), a) = ((alpha * angles[sector]).sin_cos(), diffusions[sector]);
        [cos * u + sin * flux / a, cos * flux - sin * u * a]
    };
    let around = |alpha: f64, start: [f64; 2]| (0..count).fold(start, |own, sector| step(alpha, own, sector));
    let is_below = |alpha: f64| around(alpha, [1.0, 0.0])[0] + around(alpha, [0.0, 1.0])[1] < 2.0;
    let above = (1..).map(|step| f64::from(step) * 1e-4).find(|&alpha| !is_below(alpha)).unwrap();
    let [alpha, _] = bisect([above - 1e-4, above], 60, is_below);
    let mut state = [around(alpha, [0.0, 1.0])[0], 1.0 - around(alpha, [1.0, 0.0])[0]];

    let [p, q] = sketch.turned(center, start);
    let (theta, mut from, mut exact) = (format!("(pi + atan2(-{q}, -{p}))"), 0.0, String::new());
    for sector in 0..count {
        let (phase, to) = (format!("{alpha:?}*({theta} - {from:?})"), from + angles[sector]);
        let own = format!("({:?}*cos({phase}) + {:?}*sin({phase}))", state[0], state[1] / diffusions[sector]);
        exact = if sector == 0 { own } else { format!("if({theta} < {from:?}, {exact}, {own})") };
        if sector > 0 {
            let rim =
                (0..=6).map(|step| polar(center, 3.0, start + from + angles[sector] * f64::from(step) / 6.0));
            let vertices: Vec<_> = [center].into_iter().chain(rim).collect();
            sketch.material(sketch.polygon(&vertices), &format!("{:?}", diffusions[sector]));
        }
        (from, state) = (to, step(alpha, state, sector));
    }
    sketch.on("part0", "dirichlet = 'exact'");
    sketch.tips.push(center);
    sketch.file("1", &format!("({p}^2 + {q}^2)^{:?}*{exact}", alpha / 2.0))
}

/// A uniform field about a crack that insulates or conducts. It may reach over the boundary.
pub fn crack(sketch: &mut Sketch) -> String {
    sketch.outer();
    let (center, half) = (sketch.near(0.4), 10f64.powf(sketch.stream.between(-1.5, -0.25)));
    let angle = if sketch.stream.uniform() < 0.3 { 0.0 } else { sketch.stream.between(0.0, PI) };
    let tips = [-half, half].map(|step| polar(center, step, angle));
    sketch.part(sketch.polygon(&tips));
    // Far from the origin the tips are rounded, and the solution must have its roots at those.
    let [from, to] = tips.map(|tip| sketch.place(tip));
    let angle = (to[1] - from[1]).atan2(to[0] - from[0]);
    let [[p, q], [r, s]] = tips.map(|tip| sketch.turned(tip, angle));
    let root = |wave: &str| {
        format!("(({p}^2 + {q}^2)*({r}^2 + {s}^2))^0.25*{wave}((atan2({q}, {p}) + atan2({q}, {r}))/2)")
    };
    sketch.condition(0, false);
    let (condition, exact) = match sketch.stream.index(2) {
        0 => ("neumann = 0", format!("{} + 0.4*{p}", root("sin"))),
        _ => ("dirichlet = 0", format!("{} + 0.4*{q}", root("cos"))),
    };
    sketch.on("part1", condition);
    sketch.tips.extend(tips);
    sketch.file("1", &exact)
}

/// Holes that cross the boundary and each other, about the poles of a harmonic function.
pub fn bites(sketch: &mut Sketch) -> String {
    sketch.outer();
    sketch.condition(0, false);
    let (mut exact, mut angle) = ("exp(p)*cos(q)".to_owned(), sketch.stream.between(0.0, TAU));
    for hole in 1..2 + sketch.stream.index(3) {
        angle += sketch.stream.between(0.3, 1.5);
        let (center, radius) =
            (polar([0.0; 2], sketch.stream.between(0.5, 0.8), angle), sketch.stream.between(0.2, 0.45));
        let vertices = [0.0, 2.0, 4.2].map(|turn| polar(center, 1.5 * radius, angle * 7.0 + turn));
        let shape = if sketch.stream.uniform() < 0.6 {
            sketch.ball(center, radius)
        } else {
            sketch.polygon(&vertices)
        };
        sketch.part(shape);
        sketch.condition(hole, true);
        let [p, q] = sketch.turned(center, 0.0);
        exact += &format!(" + 0.2*log({p}^2 + {q}^2)");
    }
    sketch.file("1", &exact)
}

/// A wave along a periodic channel of two layers, perhaps with a hole across the periodic sides.
pub fn channel(sketch: &mut Sketch) -> String {
    let (level, contrast, phase) =
        (sketch.stream.between(-0.3, 0.3), sketch.contrast(), sketch.stream.between(0.0, TAU));
    sketch.part(sketch.cuboid([-1.0, -0.5], [1.0, 0.5]));
    sketch.material(sketch.cuboid([-2.0, level], [2.0, 1.0]), &format!("{contrast:?}"));
    sketch.on("part0", "dirichlet = 'exact'");
    if sketch.stream.uniform() < 0.5 {
        let [offset, height] = sketch.near(0.1);
        for (hole, end) in [(1, -1.0), (2, 1.0)] {
            sketch.part(sketch.ball([end + offset, height], 0.25));
            sketch.on(&format!("part{hole}"), "dirichlet = 'exact'");
        }
    }
    sketch.tables += "[[boundary]]\non = ['part0.x_min', 'part0.x_max']\nperiodic = true\n";
    let (depth, least) = (format!("pi*(q - {level:?})"), contrast.min(1.0));
    let slope = format!("if(q < {level:?}, {least:?}, {:?})", least / contrast);
    sketch.file("1", &format!("sin(pi*p + {phase:?})*(cosh({depth}) + {slope}*sinh({depth}))"))
}

/// A body of revolution with a sphere on its axis, in a uniform field.
pub fn revolution(sketch: &mut Sketch) -> String {
    sketch.origin[0] = 0.0;
    let [top, bottom, rim] = [[0.0, 1.0], [0.0, -1.0], [1.0, -1.0]].map(|own| sketch.pair(own));
    let bulge = [sketch.stream.between(0.6, 0.9), 0.3];
    sketch.part(format!("polygon = [{top}, {bottom}, {rim}, {{ through = {} }}]", sketch.pair(bulge)));
    let (height, radius, contrast) =
        (sketch.stream.between(-0.8, 0.3), sketch.stream.between(0.1, 0.5), sketch.contrast());
    sketch.material(sketch.ball([0.0, height], radius), &format!("{contrast:?}*p"));
    sketch.on("part0", "dirichlet = 'exact'");
    sketch.on("part0.1", "neumann = 0");
    let (square, dipole) = (format!("(p^2 + (q - {height:?})^2)"), (1.0 - contrast) / (2.0 + contrast));
    let factor = format!("if({square} < {radius:?}^2, 1, {radius:?}^3/{square}^1.5)");
    sketch.file("p", &format!("(q - {height:?})*(1 + {dipole:?}*{factor})"))
}

/// A steep front along a line or a circle, which may leave the domain.
pub fn front(sketch: &mut Sketch) -> String {
    sketch.outer();
    let (center, angle) = (sketch.near(0.5), sketch.stream.between(0.0, TAU));
    let ([p, q], radius) = (sketch.turned(center, angle), sketch.stream.between(0.2, 0.7));
    let (distance, on_front) = match sketch.stream.index(2) {
        0 => (p, center),
        _ => (format!("(sqrt({p}^2 + {q}^2) - {radius:?})"), polar(center, radius, angle)),
    };
    let across = format!("({distance}/{:?})", 10f64.powf(sketch.stream.between(-3.0, -1.5)));
    let profile = ["atan(S)", "tanh(S)", "erf(S)", "exp(-S^2)"][sketch.stream.index(4)].replace('S', &across);
    let height = ["1", "1", "(1 + 0.5*q)"][sketch.stream.index(3)];
    sketch.condition(0, false);
    sketch.tips.push(on_front);
    sketch.has_source = true;
    sketch.file("1", &format!("cos(p + 0.3*q) + {height}*{profile}"))
}

/// A power of the distance from a point, from a line, or from a circle.
pub fn power(sketch: &mut Sketch) -> String {
    sketch.outer();
    let (center, angle) = (sketch.near(0.3), sketch.stream.between(0.0, TAU));
    let angle = if sketch.stream.uniform() < 0.3 { 0.0 } else { angle };
    let ([p, q], exponent) = (sketch.turned(center, angle), sketch.stream.between(1.3, 2.9));
    let singular = match sketch.stream.index(4) {
        0 => format!("({p}^2 + {q}^2)^{:?}", (exponent - 1.0) / 2.0),
        1 => format!("abs({p})^{exponent:?}"),
        2 => format!("if({p} > 0, {p}^{exponent:?}, 0)"),
        _ => {
            sketch.tips.push(polar(center, 0.25, angle));
            format!("max(1 - 16*({p}^2 + {q}^2), 0)^{exponent:?}")
        }
    };
    sketch.condition(0, false);
    sketch.tips.push(center);
    sketch.has_source = true;
    sketch.file("1", &format!("sin(p - q) + exp(0.4*q)*{singular}"))
}

/// A thin, slanted hole about a crack's field: a rectangle or an ellipse.
pub fn thin_hole(sketch: &mut Sketch) -> String {
    sketch.outer();
    let (center, half, angle) =
        (sketch.near(0.15), sketch.stream.between(0.1, 0.35), sketch.stream.between(0.0, PI));
    let (width, tips) = (
        half * 10f64.powf(sketch.stream.between(-2.5, -1.2)),
        [-half, half].map(|step| polar(center, step, angle)),
    );
    let shape = if sketch.stream.uniform() < 0.5 {
        let vertex = |[along, across]: [f64; 2]| {
            polar(polar(center, along * (half + width), angle), across * width, angle + PI / 2.0)
        };
        sketch.polygon(&[[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(vertex))
    } else {
        let ([x, y], (sin, cos)) = (sketch.place(center), angle.sin_cos());
        let [a, b] = [half.hypot(width), width].map(|own| own * sketch.size);
        format!(
            "curve = {{ x = '{x:?} + {:?}*cos(t) - {:?}*sin(t)', y = '{y:?} + {:?}*cos(t) + {:?}*sin(t)' }}",
            a * cos,
            b * sin,
            a * sin,
            b * cos
        )
    };
    sketch.part(shape);
    sketch.condition(0, false);
    sketch.condition(1, true);
    let [[p, q], [r, s]] = tips.map(|tip| sketch.turned(tip, angle));
    sketch.tips.extend(tips);
    sketch.file(
        "1",
        &format!("(({p}^2 + {q}^2)*({r}^2 + {s}^2))^0.25*sin((atan2({q}, {p}) + atan2({s}, {r}))/2)"),
    )
}

/// An extruded shape, perhaps of two layers.
pub fn prism(sketch: &mut Sketch) -> String {
    sketch.outer();
    let (size, level) = (sketch.size, sketch.stream.between(0.3, 0.7));
    sketch.tables += &format!("z = [0, {size:?}]\n");
    let contrast = if sketch.stream.uniform() < 0.5 { sketch.contrast() } else { 1.0 };
    if contrast != 1.0 {
        let layer =
            format!("{}\nz = [{:?}, {:?}]", sketch.cuboid([-2.0; 2], [2.0; 2]), level * size, 2.0 * size);
        sketch.material(layer, &format!("{contrast:?}"));
    }
    sketch.on("part0", "dirichlet = 'exact'");
    sketch.tolerance = sketch.tolerance.sqrt() / 10.0;
    let (depth, least) = (format!("(z/{size:?} - {level:?})"), contrast.min(1.0));
    sketch.file(
        "1",
        &format!("exp(0.5*p)*cos(0.5*q)*(1 + {depth}*if({depth} < 0, {least:?}, {:?}))", least / contrast),
    )
}

/// A slanted strip of materials that all have one impedance, with its lowest eigenvalues. Waves pass as on one string.
pub fn string(sketch: &mut Sketch) -> (String, Vec<f64>) {
    let (angle, count) = (sketch.stream.between(0.0, TAU), 2 + sketch.stream.index(3));
    let strip = |sketch: &Sketch, [from, to]: [f64; 2], half: f64| {
        let vertex = |(along, across)| polar(polar([0.0; 2], along, angle), across, angle + PI / 2.0);
        sketch.polygon(&[(from, -half), (to, -half), (to, half), (from, half)].map(vertex))
    };
    sketch.part(strip(sketch, [0.0, 2.0], 0.05));
    let (length, mut time) = (2.0 / count as f64, 0.0);
    for layer in (0..count).map(|layer| layer as f64) {
        let speed = 2f64.powf(sketch.stream.between(-1.0, 1.0));
        sketch.material(strip(sketch, [layer * length, 3.0], 0.2), &format!("{speed:?}"));
        sketch.tables += &format!("mass = {:?}\n", 1.0 / speed);
        time += length * sketch.size / speed;
    }
    sketch.on("part0", "neumann = 0");
    ["part0.2", "part0.4"].into_iter().for_each(|end| sketch.on(end, "dirichlet = 0"));
    (sketch.file("1", "0"), [1.0, 2.0, 3.0].map(|k| sketch.unit * (k * PI / time).powi(2)).to_vec())
}
