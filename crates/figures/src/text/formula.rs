//! Typesets a formula, by a short form of TeX's rules (Knuth, The TeXbook, Appendix G).
//!
//! Lengths are in ems.

use super::symbols::{self, BINARY, RELATIONS};
use super::{Line, advance};

const THIN: f64 = 0.17;
const MEDIUM: f64 = 0.2;
const THICK: f64 = 0.28;
/// The sizes of scripts, and of their own scripts.
const SCRIPT: f64 = 0.75;
const SMALLEST: f64 = 0.6;
const SUPERSCRIPT_RISE: f64 = 0.41;
const SUBSCRIPT_DROP: f64 = 0.21;
/// How much taller a capital is than an x.
const ASCENDER: f64 = 0.2;
/// How far an italic letter leans to the right at its top.
const LEAN: f64 = 0.07;
/// Groups nested deeper than this are set as they were typed, which bounds the recursion.
const DEEPEST: usize = 16;

pub fn typeset(source: &str) -> Line {
    Parser { rest: source }.list(Style { size: 1.0, face: Face::Mathematics, depth: 0 })
}

#[derive(Clone, Copy, PartialEq)]
enum Face {
    Mathematics,
    Roman,
    DoubleStruck,
}

#[derive(Clone, Copy)]
struct Style {
    size: f64,
    face: Face,
    depth: usize,
}

/// What decides the space around an atom.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    Ordinary,
    Operator,
    Binary,
    Relation,
    Open,
    Close,
    Comma,
}

fn space(before: Class, after: Class) -> f64 {
    use Class::{Binary, Close, Comma, Open, Operator, Ordinary, Relation};
    match (before, after) {
        (Open, _) | (Relation, Relation) => 0.0,
        (Relation, _) | (_, Relation) | (Comma, _) => THICK,
        (Binary, _) | (_, Binary) => MEDIUM,
        (Operator, Ordinary | Operator) | (Ordinary | Close, Operator) => THIN,
        _ => 0.0,
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn eat(&mut self, letter: char) -> bool {
        self.rest.strip_prefix(letter).map(|rest| self.rest = rest).is_some()
    }

    /// Atoms with their scripts, up to the end of the group.
    fn list(&mut self, style: Style) -> Line {
        let (mut line, mut before) = (Line::default(), Class::Open);
        loop {
            if style.face != Face::Roman {
                self.rest = self.rest.trim_start();
            }
            if self.rest.is_empty() || (style.depth > 0 && self.eat('}')) {
                return line;
            }
            let (atom, mut class) = if self.rest.starts_with(['^', '_']) {
                (Line::default(), Class::Ordinary)
            } else {
                self.atom(style, true)
            };
            if class == Class::Binary && !matches!(before, Class::Ordinary | Class::Close) {
                // A sign clings to what follows it.
                line.width += if style.size == 1.0 { space(before, Class::Ordinary) } else { 0.0 };
                (before, class) = (Class::Open, Class::Open);
            }
            let gap = space(before, class);
            line.width += if style.size == 1.0 || gap == THIN { gap * style.size } else { 0.0 };
            line.push(self.with_scripts(atom, style));
            before = class;
        }
    }

    fn with_scripts(&mut self, mut base: Line, style: Style) -> Line {
        let small = Style { size: (style.size * SCRIPT).max(SMALLEST), ..style };
        let (mut upper, mut lower) = (None, None);
        loop {
            if style.face != Face::Roman {
                self.rest = self.rest.trim_start();
            }
            if self.eat('^') {
                upper = Some(self.argument(small));
            } else if self.eat('_') {
                lower = Some(self.argument(small));
            } else {
                break;
            }
        }
        let (end, lean) = (base.width, lean(&base) * style.size);
        // Two scripts move apart, and a subscript makes way for its own superscript.
        let apart = if upper.is_some() && lower.is_some() { 0.06 } else { 0.0 };
        if let Some(lower) = lower {
            let tall = if lower.runs.iter().any(|run| run.rise > 0.0) { 0.08 } else { 0.0 };
            base.place(lower, end, -(SUBSCRIPT_DROP + apart + tall) * style.size);
        }
        if let Some(upper) = upper {
            base.place(upper, end + lean, (SUPERSCRIPT_RISE + apart) * style.size);
        }
        base
    }

    fn argument(&mut self, style: Style) -> Line {
        self.rest = self.rest.trim_start();
        self.atom(style, false).0
    }

    /// One letter, command or group; or, if `numbers`, a whole number.
    fn atom(&mut self, style: Style, numbers: bool) -> (Line, Class) {
        let style = Style { depth: style.depth + 1, ..style };
        let Some(letter) = self.rest.chars().next() else { return (Line::default(), Class::Ordinary) };
        if numbers && letter.is_ascii_digit() {
            return (self.number(style), Class::Ordinary);
        }
        self.take(letter.len_utf8());
        match letter {
            '{' if style.depth < DEEPEST => (self.list(style), Class::Ordinary),
            '\\' if style.depth < DEEPEST => self.command(style),
            _ => symbol(letter, style),
        }
    }

    fn number(&mut self, style: Style) -> Line {
        let digits =
            |text: &str| text.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count();
        let mantissa = self.take(digits(self.rest));
        let sign = ["e-", "e"]
            .into_iter()
            .find(|sign| self.rest.strip_prefix(sign).is_some_and(|rest| digits(rest) > 0));
        let Some(sign) = sign else { return Line::letters(mantissa, false, style.size) };
        let exponent = &self.take(sign.len() + digits(&self.rest[sign.len()..]))[1..];
        let factor = if mantissa == "1" { String::new() } else { format!("{mantissa}{{×}}") };
        let power = if exponent == "0" { mantissa.to_owned() } else { format!("{factor}10^{{{exponent}}}") };
        Parser { rest: &power }.list(style)
    }

    fn command(&mut self, style: Style) -> (Line, Class) {
        let letters = self.rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        let name = self.take(letters.max(self.rest.chars().next().map_or(0, char::len_utf8)));
        let gap = |width: f64| (Line { runs: Vec::new(), width: width * style.size }, Class::Open);
        let line = match name {
            "," => return gap(THIN),
            ";" | ":" | " " => return gap(THICK),
            "quad" => return gap(1.0),
            "!" => return gap(0.0),
            "left" | "right" | "big" | "Big" | "bigl" | "bigr" => return self.atom(style, false),
            "mathrm" | "text" | "textrm" => self.argument(Style { face: Face::Roman, ..style }),
            "operatorname" => return (self.argument(Style { face: Face::Roman, ..style }), Class::Operator),
            "mathbb" => self.argument(Style { face: Face::DoubleStruck, ..style }),
            "mathcal" | "mathbf" | "mathit" | "boldsymbol" => self.argument(style),
            "hat" | "widehat" => accented(self.argument(style), 'ˆ', style.size),
            "tilde" | "widetilde" => accented(self.argument(style), '˜', style.size),
            "bar" | "overline" => accented(self.argument(style), '¯', style.size),
            "sqrt" => root(self.argument(style), style.size),
            "frac" | "tfrac" => {
                let mut line = self.factor(style);
                line.push(Line::letters("/", false, style.size));
                line.push(self.factor(style));
                line
            }
            _ => {
                return match symbols::named(name).or(name.parse().ok().filter(|_| letters == 0)) {
                    Some(letter) => symbol(letter, style),
                    None => (Line::letters(name, false, style.size), Class::Operator),
                };
            }
        };
        (line, Class::Ordinary)
    }

    /// One side of a fraction, in brackets unless it is one letter or one number.
    fn factor(&mut self, style: Style) -> Line {
        let inner = self.argument(style);
        let level: String = inner.runs.iter().filter(|run| run.rise == 0.0).map(|run| &*run.text).collect();
        if level.chars().count() == 1 || level.parse::<f64>().is_ok() {
            return inner;
        }
        let mut line = Line::letters("(", false, style.size);
        line.push(inner);
        line.push(Line::letters(")", false, style.size));
        line
    }
}

fn symbol(letter: char, style: Style) -> (Line, Class) {
    let letter = match (letter, style.face) {
        ('~', _) => ' ',
        (_, Face::Roman) => letter,
        (_, Face::DoubleStruck) => symbols::double_struck(letter),
        ('-', _) => '−',
        ('*', _) => '∗',
        ('\'', _) => '′',
        _ => letter,
    };
    let class = match letter {
        _ if style.face == Face::Roman => Class::Ordinary,
        _ if RELATIONS.contains(letter) => Class::Relation,
        _ if BINARY.contains(letter) => Class::Binary,
        '(' | '[' | '{' | '⟨' | '⌊' | '⌈' | '/' => Class::Open,
        ')' | ']' | '}' | '⟩' | '⌋' | '⌉' | '|' | '‖' => Class::Close,
        ',' | ';' | ':' => Class::Comma,
        '∑' | '∏' | '∫' => Class::Operator,
        _ => Class::Ordinary,
    };
    let italic = style.face == Face::Mathematics && symbols::is_variable(letter);
    (Line::letters(&letter.to_string(), italic, style.size), class)
}

fn is_short(line: &Line) -> bool {
    line.runs.iter().all(|run| run.text.chars().all(symbols::is_short))
}

fn lean(line: &Line) -> f64 {
    if line.runs.last().is_some_and(|run| run.italic) { LEAN } else { 0.0 }
}

/// The accent is a letter of its own, as the font cannot place a combining one over Greek capitals.
fn accented(mut base: Line, accent: char, size: f64) -> Line {
    let (rise, leans) = if is_short(&base) { (0.0, 1.0) } else { (ASCENDER, 1.6) };
    let x = base.width / 2.0 + size * (leans * lean(&base) - advance(accent, false) / 2.0);
    let width = base.width;
    base.place(Line::letters(&accent.to_string(), false, size), x, rise * size);
    Line { width, ..base }
}

fn root(radicand: Line, size: f64) -> Line {
    /// The overline's stroke lies this far under the tip of the radical sign.
    const BAR_RISE: f64 = 0.055;
    let lift = if is_short(&radicand) { 0.0 } else { ASCENDER / 2.0 * size };
    let mut line = Line::default();
    line.place(Line::letters("√", false, size), 0.0, lift);
    let (start, length, dash) = (line.width, radicand.width + LEAN * size, size * advance('‾', false));
    line.push(radicand);
    // Whole overlines from the left, and one that overlaps them to end on the right.
    let whole = "‾".repeat((length / dash) as usize);
    line.place(Line::letters(&whole, false, size), start, BAR_RISE * size + lift);
    line.place(Line::letters("‾", false, size), start + (length - dash).max(0.0), BAR_RISE * size + lift);
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each run, with `*` before an italic one, and `^` or `_` before a raised or lowered one.
    fn runs(source: &str) -> String {
        let describe = |run: &crate::text::Run| {
            let level = if run.rise == 0.0 {
                ""
            } else if run.rise > 0.0 {
                "^"
            } else {
                "_"
            };
            format!("{level}{}{}", if run.italic { "*" } else { "" }, run.text)
        };
        typeset(source).runs.iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn variables_are_italic_and_all_else_is_upright() {
        assert_eq!(runs(r"\exp(-2m \ln m)"), "exp(−2 *m ln *m )");
        assert_eq!(runs(r"\lambda \le Σ"), "*λ ≤ Σ");
        assert_eq!(runs(r"N_\mathrm{eff}"), "*N _eff");
        assert_eq!(runs("x^23"), "*x ^2 3");
    }

    #[test]
    fn scripts_nest_and_stack() {
        let norm = typeset(r"\|u\|_{L^2}").runs;
        let [.., space, exponent] = &norm[..] else { panic!("{norm:?}") };
        assert!(space.rise < 0.0 && exponent.rise > space.rise && exponent.size < space.size);
        let [_, lower, upper] = &typeset("Σ_i^2").runs[..] else { panic!() };
        assert!(lower.x == upper.x && lower.rise < 0.0 && upper.rise > 0.0);
    }

    #[test]
    fn a_number_with_an_exponent_is_a_power_of_ten() {
        assert_eq!(runs("1e-6"), "10 ^−6");
        assert_eq!(runs("2.5e10"), "2.5×10 ^10");
        assert_eq!(runs("2e^x"), "2 *e ^*x");
    }

    #[test]
    fn broken_formulas_are_still_set() {
        for source in ["x^", "}{", "\\", r"\hat", "_", r"\frac{", &"{".repeat(100_000), &r"\hat".repeat(9999)]
        {
            assert!(typeset(source).width.is_finite());
        }
    }
}
