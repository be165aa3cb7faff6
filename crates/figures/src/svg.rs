//! SVG by plotters' back end, and one pass over it for what that lacks: typeset labels, images that
//! SVG 1.1 can read, and one path for each run of like lines, which keeps files small.

use base64::Engine;
use plotters::prelude::{IntoDrawingArea, SVGBackend};
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::Error;
use crate::bitmap::encode;
use crate::figure::Layout;
use crate::page::{Image, at, units};
use crate::text::{self, FAMILY, Line};

/// The side of a field's pixels, in the figure's. Finer ones only make the file larger.
const PIXEL: f64 = 1.25;
const ENTITIES: [(&str, &str); 5] =
    [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("'", "&apos;")];

pub fn document(layout: &Layout, title: &str) -> Result<String, Error> {
    let ((width, height), (right, bottom)) = (layout.size, at(layout.size));
    let mut drawn = String::new();
    let backend = SVGBackend::with_string(&mut drawn, (right.unsigned_abs(), bottom.unsigned_abs()));
    layout.draw(&backend.into_drawing_area()).map_err(Error::image)?;

    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" version=\"1.1\" \
         width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {right} {bottom}\" \
         font-family=\"{FAMILY},Verdana,sans-serif\" fill-rule=\"evenodd\" stroke-linecap=\"round\" \
         stroke-linejoin=\"round\">\n"
    );
    if !title.is_empty() {
        let title: String = Line::new(&text::printable(title)).runs.into_iter().map(|run| run.text).collect();
        svg += &format!("<title>{}</title>\n", escaped(&title));
    }
    svg += &format!("<rect width=\"{right}\" height=\"{bottom}\" fill=\"#FFFFFF\"/>\n");
    for image in layout.images(PIXEL) {
        svg += &embedded(&image)?;
    }

    // plotters writes one tag to a line, and a text's content on a line of its own.
    let mut lines = drawn.lines().skip(1).peekable();
    while let Some(tag) = lines.next() {
        if tag.starts_with("<text ") {
            svg += &typeset(tag, lines.next().unwrap_or_default());
            lines.next();
            continue;
        }
        let element = match tag.strip_prefix("<polyline").and_then(|rest| rest.split_once(" points=")) {
            Some((style, _)) => {
                let same = |next: &&str| next.starts_with(&tag[.."<polyline".len() + style.len() + 2]);
                let run = std::iter::once(tag).chain(std::iter::from_fn(|| lines.next_if(same)));
                let data: String = run.flat_map(|line| ["M", attribute(line, "points").trim_end()]).collect();
                format!("<path{style} d=\"{data}\"/>\n")
            }
            None => format!("{tag}\n"),
        };
        svg += &element.replace(" opacity=\"1\"", "");
    }
    Ok(svg)
}

fn attribute<'a>(tag: &'a str, name: &str) -> &'a str {
    tag.split_once(&format!(" {name}=\"")).and_then(|(_, rest)| rest.split('"').next()).unwrap_or_default()
}

/// A text element of plotters, with its label's runs as `tspan`s.
fn typeset(tag: &str, content: &str) -> String {
    let label =
        ENTITIES.iter().rfold(content.to_owned(), |text, (letter, entity)| text.replace(entity, letter));
    let line = Line::new(&label);
    let [x, y, size] =
        ["x", "y", "font-size"].map(|name| attribute(tag, name).parse::<f64>().unwrap_or_default());
    let anchor = attribute(tag, "text-anchor");
    let h_pos = match anchor {
        "middle" => HPos::Center,
        "end" => HPos::Right,
        _ => HPos::Left,
    };
    let v_pos = match attribute(tag, "dy") {
        "0.5ex" => VPos::Center,
        "-0.5ex" => VPos::Bottom,
        _ => VPos::Top,
    };
    let (across, down) = text::origin(&line, Pos::new(h_pos, v_pos));
    let (start, placing, content) = match &line.runs[..] {
        [] => return String::new(),
        [run] if !run.italic && run.size == 1.0 && run.x == 0.0 => {
            (x, format!("text-anchor=\"{anchor}\""), escaped(&run.text))
        }
        // Viewers disagree on the width of shifted spans, so these are anchored at their start.
        _ => (x + across * size, "xml:space=\"preserve\"".to_owned(), spans(&line, size)),
    };
    let turn = Some(attribute(tag, "transform")).filter(|turn| !turn.is_empty());
    format!(
        "<text x=\"{start:.0}\" y=\"{:.0}\" font-size=\"{size:.1}\" fill=\"{}\" {placing}{}>{content}</text>\n",
        y + down * size,
        attribute(tag, "fill"),
        turn.map_or_else(String::new, |turn| format!(" transform=\"{turn}\"")),
    )
}

fn spans(line: &Line, size: f64) -> String {
    let (mut svg, mut pen) = (String::new(), (0.0, 0.0));
    for run in &line.runs {
        svg += "<tspan";
        for (name, shift) in [("dx", run.x - pen.0), ("dy", pen.1 - run.rise)] {
            if shift.abs() > 1e-3 {
                svg += &format!(" {name}=\"{:.1}\"", shift * size);
            }
        }
        if run.size != 1.0 {
            svg += &format!(" font-size=\"{:.1}\"", run.size * size);
        }
        if run.italic {
            svg += " font-style=\"italic\"";
        }
        svg += &format!(">{}</tspan>", escaped(&run.text));
        pen = (run.end(), run.rise);
    }
    svg
}

fn embedded(image: &Image) -> Result<String, Error> {
    let area = image.area;
    let [x, y, width, height] = [area.left, area.top, area.width(), area.height()].map(units);
    let file = encode(&image.pixels, image.size(), Some(&image.palette))?;
    Ok(format!(
        "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" \
         xlink:href=\"data:image/png;base64,{}\"/>\n",
        base64::engine::general_purpose::STANDARD.encode(file)
    ))
}

fn escaped(text: &str) -> String {
    ENTITIES[..3].iter().fold(text.to_owned(), |text, (letter, entity)| text.replace(letter, entity))
}
