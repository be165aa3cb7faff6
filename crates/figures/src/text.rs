//! The built-in font: widths, and line breaks.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef};

pub static FONT: LazyLock<FontRef<'static>> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is valid"));

/// The height of a line, in font sizes.
pub const LEADING: f64 = 1.3;

/// The length of one unit of the font's outlines, at a font size.
pub fn unit(size: f64) -> f64 {
    size / f64::from(FONT.units_per_em().expect("the built-in font has a size"))
}

pub fn advance(letter: char, size: f64) -> f64 {
    f64::from(FONT.h_advance_unscaled(FONT.glyph_id(letter))) * unit(size)
}

pub fn width(text: &str, size: f64) -> f64 {
    text.chars().map(|letter| advance(letter, size)).sum()
}

/// Puts a space for each character that XML forbids or that breaks a line.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ")
}

/// The text, cut short with an ellipsis if it is wider than `room`.
pub fn shortened(text: &str, size: f64, room: f64) -> String {
    if width(text, size) <= room {
        return text.to_owned();
    }
    let mut used = advance('…', size);
    let fits = |letter: &char| {
        used += advance(*letter, size);
        used <= room
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// The text in at most three lines, none wider than `room`.
pub fn wrapped(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        let full = lines.len() == 3;
        match lines.last_mut() {
            Some(line) if full || width(line, size) + advance(' ', size) + width(word, size) <= room => {
                line.extend([" ", word]);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| shortened(line, size, room)).collect()
}
