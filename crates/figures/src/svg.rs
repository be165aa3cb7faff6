//! A canvas as SVG. Coordinates are whole tenths of a pixel, and relative, which keeps files small.

use base64::Engine;

use crate::Error;
use crate::canvas::{Anchor, Canvas, Colour, Mark, Point};
use crate::style::INK;
use crate::{raster, text};

pub fn document(canvas: &Canvas, title: &str) -> Result<String, Error> {
    let Canvas { width, height, marks } = canvas;
    let (view, ink) = (format!("0 0 {} {}", tenths(*width), tenths(*height)), hex(INK));
    let head = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"{view}\" \
         font-family=\"DejaVu Sans,Verdana,sans-serif\" fill=\"{ink}\" stroke-linecap=\"round\" \
         stroke-linejoin=\"round\">\n<title>{}</title>\n<rect width=\"100%\" height=\"100%\" \
         fill=\"#fff\"/>\n",
        escaped(&text::printable(title))
    );
    let body = marks.iter().map(element).collect::<Result<String, _>>()?;
    Ok(head + &body + "</svg>\n")
}

fn element(mark: &Mark) -> Result<String, Error> {
    let shape = |data: String, style: String| {
        if data.is_empty() { data } else { format!("<path {style} d=\"{data}\"/>\n") }
    };
    let stroke = |colour, width| {
        format!("fill=\"none\" stroke=\"{}\" stroke-width=\"{}\"", hex(colour), tenths(width))
    };
    Ok(match mark {
        Mark::Lines { lines, pen } => {
            let lengths: Vec<_> = pen.dashes.iter().map(|length| tenths(*length).to_string()).collect();
            let dashes = if lengths.is_empty() {
                String::new()
            } else {
                format!(" stroke-dasharray=\"{}\"", lengths.join(" "))
            };
            shape(path(lines), stroke(pen.colour, pen.width) + &dashes)
        }
        Mark::Polygons { polygons, colour, opacity } => {
            shape(path(polygons), format!("fill=\"{}\" opacity=\"{opacity}\"", hex(*colour)))
        }
        Mark::Mask { area, curves } => {
            shape(path(&[area.outline()]) + &path(curves), "fill=\"#fff\" fill-rule=\"evenodd\"".into())
        }
        // A line of no length with round ends is the shortest way to write a disc.
        Mark::Discs { centres, radius, colour } => {
            let data = centres.iter().map(|(x, y)| format!("M{} {}h0", tenths(*x), tenths(*y))).collect();
            shape(data, stroke(*colour, 2.0 * radius))
        }
        Mark::Text { text, at, size, anchor, colour } => {
            let (x, y) = (tenths(at.0), tenths(at.1));
            let anchor = match anchor {
                Anchor::Start => String::new(),
                Anchor::Middle => " text-anchor=\"middle\"".into(),
                Anchor::End => " text-anchor=\"end\"".into(),
                Anchor::Upright => format!(" text-anchor=\"middle\" transform=\"rotate(-90 {x} {y})\""),
            };
            let fill = if *colour == INK { String::new() } else { format!(" fill=\"{}\"", hex(*colour)) };
            format!(
                "<text x=\"{x}\" y=\"{y}\" font-size=\"{}\"{anchor}{fill}>{}</text>\n",
                tenths(*size),
                escaped(text)
            )
        }
        Mark::Image { image, area } => {
            let [x, y, width, height] = [area.left, area.top, area.width(), area.height()].map(tenths);
            let data = raster::encode(&image.pixels, image.columns, Some(&image.palette))?;
            format!(
                "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" \
                 preserveAspectRatio=\"none\" href=\"data:image/png;base64,{}\"/>\n",
                base64::engine::general_purpose::STANDARD.encode(data)
            )
        }
    })
}

fn path(lines: &[Vec<Point>]) -> String {
    let line = |line: &Vec<Point>| {
        let points: Vec<_> = line.iter().map(|(x, y)| (tenths(*x), tenths(*y))).collect();
        let steps: Vec<_> =
            points.windows(2).map(|p| format!("{} {}", p[1].0 - p[0].0, p[1].1 - p[0].1)).collect();
        format!("M{} {}l{}", points[0].0, points[0].1, steps.join(" ").replace(" -", "-"))
    };
    lines.iter().filter(|line| line.len() > 1).map(line).collect()
}

fn tenths(length: f64) -> i64 {
    i64::from((10.0 * length).round() as i32)
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
