//! A canvas as PNG. It is drawn at twice the final size and then averaged, which smooths the edges.

use ab_glyph::Font;
use plotters::prelude::{BitMapBackend, Color, DrawingBackend, RGBColor};

use crate::Error;
use crate::canvas::{Anchor, Canvas, Colour, Image, Mark, Pen, Point, Rectangle};
use crate::polyline::{between, distance};
use crate::style::WHITE;
use crate::text::{self, FONT};

/// Pixels drawn to one pixel of the canvas.
const ZOOM: f64 = 4.0;

pub fn png(canvas: &Canvas) -> Result<Vec<u8>, Error> {
    let (columns, rows) = ((canvas.width * ZOOM) as usize, (canvas.height * ZOOM) as usize);
    let mut fine = vec![255; 3 * columns * rows];
    let mut painter = Painter(BitMapBackend::with_buffer(&mut fine, (columns as u32, rows as u32)));
    canvas.marks.iter().try_for_each(|mark| painter.mark(mark))?;
    drop(painter);

    let mut coarse = Vec::with_capacity(fine.len() / 4);
    for pair in fine.chunks_exact(6 * columns) {
        let (upper, lower) = pair.split_at(3 * columns);
        for (a, b) in upper.chunks_exact(6).zip(lower.chunks_exact(6)) {
            let mean =
                |c: usize| ([a[c], a[c + 3], b[c], b[c + 3]].map(u16::from).iter().sum::<u16>() / 4) as u8;
            coarse.extend([0, 1, 2].map(mean));
        }
    }
    encode(&coarse, columns / 2, None)
}

/// A PNG file of pixels that index a palette or, without one, have three bytes each.
pub fn encode(pixels: &[u8], columns: usize, palette: Option<&[Colour]>) -> Result<Vec<u8>, Error> {
    let (kind, depth) =
        if palette.is_some() { (png::ColorType::Indexed, 1) } else { (png::ColorType::Rgb, 3) };
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, columns as u32, (pixels.len() / depth / columns) as u32);
    encoder.set_color(kind);
    if let Some(palette) = palette {
        encoder.set_palette(palette.as_flattened());
        encoder.set_compression(png::Compression::High);
    }
    let mut writer = encoder.write_header().map_err(Error::image)?;
    writer.write_image_data(pixels).and_then(|()| writer.finish()).map_err(Error::image)?;
    Ok(file)
}

struct Painter<'a>(BitMapBackend<'a>);

fn zoomed((x, y): Point) -> (i32, i32) {
    ((x * ZOOM).round() as i32, (y * ZOOM).round() as i32)
}

impl Painter<'_> {
    fn mark(&mut self, mark: &Mark) -> Result<(), Error> {
        match mark {
            Mark::Lines { lines, pen } => lines.iter().try_for_each(|line| self.line(line, *pen)),
            Mark::Polygons { polygons, colour, opacity } => {
                polygons.iter().try_for_each(|polygon| self.fill(&[polygon], *colour, *opacity))
            }
            Mark::Mask { area, curves } => {
                let outline = area.outline();
                self.fill(&curves.iter().chain([&outline]).map(Vec::as_slice).collect::<Vec<_>>(), WHITE, 1.0)
            }
            Mark::Discs { centres, radius, colour } => {
                centres.iter().try_for_each(|centre| self.disc(*centre, *radius, *colour))
            }
            Mark::Text { text, at, size, anchor, colour } => self.text(text, *at, *size, *anchor, *colour),
            Mark::Image { image, area } => self.image(image, *area),
        }
    }

    fn pixel(&mut self, at: (i32, i32), [red, green, blue]: Colour, opacity: f64) -> Result<(), Error> {
        self.0
            .draw_pixel(at, RGBColor(red, green, blue).mix(opacity).to_backend_color())
            .map_err(Error::image)
    }

    /// Paints the pixels whose centres are inside closed curves, by the even-odd rule. The backend's
    /// own polygons have whole corners and include their edges, so thin lines would vary in width.
    fn fill(&mut self, curves: &[&[Point]], colour: Colour, opacity: f64) -> Result<(), Error> {
        let mut crossings = Vec::new();
        for curve in curves {
            for (&a, &b) in curve.iter().zip(curve.iter().cycle().skip(1)) {
                let (from, to) = (zoomed(a).1, zoomed(b).1);
                for row in from.min(to)..from.max(to) {
                    let t = ((f64::from(row) + 0.5) / ZOOM - a.1) / (b.1 - a.1);
                    crossings.push((row, zoomed(between(a, b, t)).0));
                }
            }
        }
        crossings.sort_unstable();
        let mut pixels =
            crossings.chunks_exact(2).flat_map(|span| (span[0].1..span[1].1).map(|x| (x, span[0].0)));
        pixels.try_for_each(|at| self.pixel(at, colour, opacity))
    }

    fn disc(&mut self, (x, y): Point, radius: f64, colour: Colour) -> Result<(), Error> {
        let corners: [Point; 20] = std::array::from_fn(|i| {
            let (sin, cos) = (i as f64 * std::f64::consts::TAU / 20.0).sin_cos();
            (x + radius * cos, y + radius * sin)
        });
        self.fill(&[&corners], colour, 1.0)
    }

    fn line(&mut self, points: &[Point], pen: Pen) -> Result<(), Error> {
        let mut pattern = pen.dashes.iter().copied().cycle();
        let (mut remaining, mut drawing) = (pattern.next().unwrap_or(f64::INFINITY), true);
        for pair in points.windows(2) {
            let (mut from, to) = (pair[0], pair[1]);
            while distance(from, to) > 1e-6 {
                let step = remaining.min(distance(from, to));
                let next = between(from, to, step / distance(from, to));
                if drawing {
                    self.segment(from, next, pen)?;
                }
                (from, remaining) = (next, remaining - step);
                if remaining < 1e-6 {
                    (remaining, drawing) = (pattern.next().unwrap_or(f64::INFINITY), !drawing);
                }
            }
        }
        Ok(())
    }

    fn segment(&mut self, a: Point, b: Point, pen: Pen) -> Result<(), Error> {
        let reach = pen.width / 2.0 / distance(a, b);
        let (dx, dy) = ((a.1 - b.1) * reach, (b.0 - a.0) * reach);
        let corners =
            [(a.0 + dx, a.1 + dy), (b.0 + dx, b.1 + dy), (b.0 - dx, b.1 - dy), (a.0 - dx, a.1 - dy)];
        self.fill(&[&corners], pen.colour, 1.0)?;
        [a, b].into_iter().try_for_each(|end| self.disc(end, pen.width / 2.0, pen.colour))
    }

    fn text(
        &mut self,
        words: &str,
        at: Point,
        size: f64,
        anchor: Anchor,
        colour: Colour,
    ) -> Result<(), Error> {
        let (size, (x, y)) = (size * ZOOM, zoomed(at));
        let mut cursor = match anchor {
            Anchor::Start => 0.0,
            Anchor::Middle | Anchor::Upright => -text::width(words, size) / 2.0,
            Anchor::End => -text::width(words, size),
        };
        let scale = FONT.height_unscaled() * text::unit(size) as f32;
        let mut covered = Vec::new();
        for letter in words.chars() {
            let glyph = FONT.glyph_id(letter).with_scale_and_position(scale, (cursor as f32, 0.0));
            if let Some(outline) = FONT.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                outline.draw(|i, j, share| {
                    covered.push((corner.x as i32 + i as i32, corner.y as i32 + j as i32, share))
                });
            }
            cursor += text::advance(letter, size);
        }
        covered.into_iter().try_for_each(|(along, down, share)| {
            let at =
                if matches!(anchor, Anchor::Upright) { (x + down, y - along) } else { (x + along, y + down) };
            self.pixel(at, colour, f64::from(share))
        })
    }

    fn image(&mut self, image: &Image, area: Rectangle) -> Result<(), Error> {
        let (corner, (right, bottom)) = (zoomed((area.left, area.top)), zoomed((area.right, area.bottom)));
        let (width, height) = ((right - corner.0) as usize, (bottom - corner.1) as usize);
        let rows = image.pixels.len() / image.columns;
        let index = |i: usize| i / width * rows / height * image.columns + i % width * image.columns / width;
        let bytes: Vec<u8> =
            (0..width * height).flat_map(|i| image.palette[usize::from(image.pixels[index(i)])]).collect();
        self.0.blit_bitmap(corner, (width as u32, height as u32), &bytes).map_err(Error::image)
    }
}
