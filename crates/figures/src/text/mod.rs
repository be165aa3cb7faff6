//! Labels: their markup, their widths and their line breaks.

mod formula;
mod symbols;

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef};
use plotters::prelude::{DrawingBackend, FontStyle, FontTransform, IntoFont, RGBColor, TextStyle};
use plotters::style::register_font;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::page::{Drawn, Page, Point, UNITS_PER_PIXEL, at};

pub const FAMILY: &str = "DejaVu Sans";
/// The height of a line, in font sizes.
pub const LEADING: f64 = 1.4;
/// plotters' size of a font is this many ems.
pub const PLOTTERS_EM: f64 = 1.24;
/// Text that is too wide shrinks to this fraction of its size before it is cut short.
const SMALLEST: f64 = 0.75;

/// The built-in font. The first call also hands it to plotters.
pub fn font(italic: bool) -> &'static FontRef<'static> {
    static FONTS: LazyLock<[FontRef<'static>; 2]> = LazyLock::new(|| {
        [(FontStyle::Normal, dejavu::sans::regular()), (FontStyle::Italic, dejavu::sans::oblique())].map(
            |(style, file)| {
                let font = register_font(FAMILY, style, file).ok().and(FontRef::try_from_slice(file).ok());
                font.expect("the built-in font is valid")
            },
        )
    });
    &FONTS[usize::from(italic)]
}

/// A length in the font's own units, in ems.
pub fn ems(length: f32) -> f64 {
    f64::from(length / font(false).units_per_em().expect("the built-in font has a size"))
}

pub fn advance(letter: char, italic: bool) -> f64 {
    ems(font(italic).h_advance_unscaled(font(italic).glyph_id(letter)))
}

/// Escapes text so that a label shows it as it is, and takes none of it for mathematics.
///
/// ```
/// assert_eq!(rflab_figures::verbatim("from $5 to $10"), r"from \$5 to \$10");
/// ```
pub fn verbatim(text: &str) -> String {
    text.replace('\\', r"\\").replace('$', r"\$")
}

/// Letters of one style on one baseline. Lengths are in ems of the label.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub text: String,
    pub italic: bool,
    pub size: f64,
    pub x: f64,
    pub rise: f64,
    pub width: f64,
}

impl Run {
    pub fn end(&self) -> f64 {
        self.x + self.width
    }
}

/// A label or a part of one, typeset. Lengths are in ems of the label.
#[derive(Clone, Debug, Default)]
pub struct Line {
    pub runs: Vec<Run>,
    pub width: f64,
}

impl Line {
    pub fn new(label: &str) -> Self {
        let mut line = Self::default();
        for token in tokens(label) {
            let part = match token.strip_prefix('$').and_then(|rest| rest.strip_suffix('$')) {
                Some(source) => formula::typeset(source),
                None => Self::letters(
                    if token.len() == 2 && token.is_ascii() { &token[1..] } else { token },
                    false,
                    1.0,
                ),
            };
            line.push(part);
        }
        line
    }

    fn letters(text: &str, italic: bool, size: f64) -> Self {
        let width = size * text.chars().map(|letter| advance(letter, italic)).sum::<f64>();
        Self { width, runs: vec![Run { text: text.to_owned(), italic, size, x: 0.0, rise: 0.0, width }] }
    }

    fn push(&mut self, part: Self) {
        self.place(part, self.width, 0.0);
    }

    /// Adds a part that starts at `x`, raised by `rise`.
    fn place(&mut self, part: Self, x: f64, rise: f64) {
        self.width = self.width.max(x + part.width);
        for run in part.runs {
            let run = Run { x: run.x + x, rise: run.rise + rise, ..run };
            match self.runs.last_mut() {
                Some(last)
                    if (last.italic, last.size, last.rise) == (run.italic, run.size, run.rise)
                        && (last.end() - run.x).abs() < 1e-6 =>
                {
                    last.text += &run.text;
                    last.width += run.width;
                }
                _ => self.runs.push(run),
            }
        }
    }
}

/// The pieces of a label that no line break may split: a letter, an escape, or a whole formula.
fn tokens(mut label: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = match label.as_bytes() {
            [b'\\', b'\\' | b'$', ..] => 2,
            [b'$', ..] => label[1..].find('$').map_or(1, |end| end + 2),
            _ => label.chars().next()?.len_utf8(),
        };
        let token;
        (token, label) = label.split_at(length);
        Some(token)
    })
}

pub fn width(label: &str, size: f64) -> f64 {
    size * tokens(label).map(|token| Line::new(token).width).sum::<f64>()
}

/// Puts a space for each character that XML forbids or that breaks a line.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ")
}

/// The style that tells plotters a label's size and colour.
pub fn style(size: f64, colour: RGBColor) -> TextStyle<'static> {
    (FAMILY, size * UNITS_PER_PIXEL * PLOTTERS_EM).into_font().color(&colour)
}

/// From the point at which plotters anchors a line to the start of its baseline, in ems.
pub fn origin(line: &Line, anchor: Pos) -> Point {
    let across = match anchor.h_pos {
        HPos::Left => 0.0,
        HPos::Center => -line.width / 2.0,
        HPos::Right => -line.width,
    };
    let down = match anchor.v_pos {
        VPos::Top => 0.85,
        VPos::Center => 0.35,
        VPos::Bottom => -0.25,
    };
    (across, down)
}

/// A label broken into lines that fit a width.
#[derive(Clone, Debug)]
pub struct Block {
    lines: Vec<String>,
    size: f64,
    colour: RGBColor,
}

impl Block {
    pub fn new(label: &str, size: f64, colour: RGBColor, room: f64, most_lines: usize) -> Self {
        let label = printable(label);
        let tokens: Vec<_> = tokens(&label).collect();
        let mut lines: Vec<String> = Vec::new();
        for word in tokens.split(|token| *token == " ").filter(|word| !word.is_empty()).map(<[_]>::concat) {
            let full = lines.len() == most_lines;
            match lines.last_mut() {
                Some(line) if full || width(&format!("{line} {word}"), size) <= room => {
                    line.extend([" ", &word])
                }
                _ => lines.push(word),
            }
        }
        let whole = Self { lines, size, colour };
        let size = size * (room / whole.width()).clamp(SMALLEST, 1.0);
        Self {
            lines: whole.lines.iter().map(|line| shortened(line, size, room + 0.5)).collect(),
            size,
            colour,
        }
    }

    pub fn width(&self) -> f64 {
        self.lines.iter().map(|line| width(line, self.size)).fold(0.0, f64::max)
    }

    pub fn height(&self) -> f64 {
        self.lines.len() as f64 * self.size * LEADING
    }

    /// Draws the lines downwards from `top`.
    pub fn draw<DB: DrawingBackend>(&self, page: &Page<DB>, (x, top): Point, align: HPos) -> Drawn<DB> {
        let style = style(self.size, self.colour).pos(Pos::new(align, VPos::Center));
        self.middles().try_for_each(|(line, down)| page.draw_text(line, &style, at((x, top + down))))
    }

    /// Draws the lines reading upwards, centred on `y`, rightwards from `left`.
    pub fn draw_upright<DB: DrawingBackend>(&self, page: &Page<DB>, (left, y): Point) -> Drawn<DB> {
        let style = style(self.size, self.colour).pos(Pos::new(HPos::Center, VPos::Center));
        let style = style.transform(FontTransform::Rotate270);
        self.middles().try_for_each(|(line, down)| page.draw_text(line, &style, at((left + down, y))))
    }

    fn middles(&self) -> impl Iterator<Item = (&String, f64)> {
        self.lines.iter().enumerate().map(|(i, line)| (line, (i as f64 + 0.5) * self.size * LEADING))
    }
}

/// The label, cut short with an ellipsis if it is wider than `room`.
fn shortened(label: &str, size: f64, room: f64) -> String {
    if width(label, size) <= room {
        return label.to_owned();
    }
    let mut used = width("…", size);
    let fits = |token: &&str| {
        used += width(token, size);
        used <= room
    };
    tokens(label).take_while(fits).chain(["…"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::style::INK;

    #[test]
    fn verbatim_text_is_one_upright_run_of_the_same_letters() {
        let pieces = ["$", "\\", "x_1^2", "é", " ", "{", r"\alpha"];
        for code in 0..pieces.len().pow(4) {
            let text: String =
                (0..4).map(|place| pieces[code / pieces.len().pow(place) % pieces.len()]).collect();
            let runs = Line::new(&verbatim(&text)).runs;
            assert!(matches!(&runs[..], [run] if run.text == text && !run.italic), "{text}: {runs:?}");
        }
    }

    #[test]
    fn a_line_never_breaks_inside_a_formula() {
        let block = Block::new("the sum $a + b + c$ again", 10.0, INK, 60.0, 3);
        assert_eq!(block.lines, ["the sum", "$a + b + c$", "again"]);
    }
}
