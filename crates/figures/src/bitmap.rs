//! PNG by plotters' bitmap back end. It draws at twice the final size, and averaging smooths the edges.

use ab_glyph::Font;
use plotters::prelude::{
    BitMapBackend, Color, DrawingBackend, FontStyle, IntoDrawingArea, IntoFont, RGBAColor,
};
use plotters_backend::{BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingErrorKind};

use crate::Error;
use crate::figure::Layout;
use crate::page::{UNITS_PER_PIXEL, at};
use crate::text::{self, FAMILY, Line, PLOTTERS_EM};

pub fn png(layout: &Layout) -> Result<Vec<u8>, Error> {
    let (columns, rows) = at(layout.size);
    let (columns, rows) = (columns.unsigned_abs(), rows.unsigned_abs());
    let mut fine = vec![255; 3 * columns as usize * rows as usize];
    let mut backend = BitMapBackend::with_buffer(&mut fine, (columns, rows));
    for image in layout.images(UNITS_PER_PIXEL.recip()) {
        let colours: Vec<u8> =
            image.pixels.iter().flat_map(|&shade| image.palette[usize::from(shade)]).collect();
        backend
            .blit_bitmap(at((image.area.left, image.area.top)), image.size(), &colours)
            .map_err(Error::image)?;
    }
    layout.draw(&Bitmap(backend).into_drawing_area()).map_err(Error::image)?;

    let (row, mut coarse) = (3 * columns as usize, Vec::with_capacity(fine.len() / 4));
    for pair in fine.chunks_exact(2 * row) {
        for (a, b) in pair[..row].chunks_exact(6).zip(pair[row..].chunks_exact(6)) {
            let mean =
                |c: usize| ([a[c], a[c + 3], b[c], b[c + 3]].map(u16::from).iter().sum::<u16>() / 4) as u8;
            coarse.extend([0, 1, 2].map(mean));
        }
    }
    encode(&coarse, (columns / 2, rows / 2), None)
}

/// A PNG file of pixels that index a palette or, without one, have three bytes each.
pub fn encode(
    pixels: &[u8],
    (columns, rows): (u32, u32),
    palette: Option<&[[u8; 3]]>,
) -> Result<Vec<u8>, Error> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, columns, rows);
    encoder.set_color(if palette.is_some() { png::ColorType::Indexed } else { png::ColorType::Rgb });
    if let Some(palette) = palette {
        encoder.set_palette(palette.as_flattened());
        encoder.set_compression(png::Compression::High);
    }
    let mut writer = encoder.write_header().map_err(Error::image)?;
    writer.write_image_data(pixels).and_then(|()| writer.finish()).map_err(Error::image)?;
    Ok(file)
}

/// The bitmap back end, with the SVG's round line ends, polygons with holes and typeset labels.
struct Bitmap<'a>(BitMapBackend<'a>);

type Painted = Result<(), DrawingErrorKind<<BitMapBackend<'static> as DrawingBackend>::ErrorType>>;

fn colour(BackendColor { rgb: (red, green, blue), alpha }: BackendColor) -> RGBAColor {
    RGBAColor(red, green, blue, alpha)
}

impl DrawingBackend for Bitmap<'_> {
    type ErrorType = <BitMapBackend<'static> as DrawingBackend>::ErrorType;

    fn get_size(&self) -> (u32, u32) {
        self.0.get_size()
    }

    fn ensure_prepared(&mut self) -> Painted {
        self.0.ensure_prepared()
    }

    fn present(&mut self) -> Painted {
        self.0.present()
    }

    fn draw_pixel(&mut self, point: BackendCoord, colour: BackendColor) -> Painted {
        self.0.draw_pixel(point, colour)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Painted {
        // The back end's shapes include their edges, which adds a unit to the width.
        let width = style.stroke_width().max(3) - 1;
        let pen = Color::stroke_width(&colour(style.color()), width);
        let mut last = None;
        path.into_iter().try_for_each(|point| {
            self.0.draw_line(last.replace(point).unwrap_or(point), point, &pen)?;
            self.0.draw_circle(point, style.stroke_width() / 2, &pen, true)
        })
    }

    /// Fills the pixels whose centres are inside. The back end would show the cuts that lead to holes.
    fn fill_polygon<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        corners: I,
        style: &S,
    ) -> Painted {
        let corners: Vec<_> = corners.into_iter().collect();
        let mut crossings = Vec::new();
        for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            let (a, b) = if a.1 < b.1 { (a, b) } else { (b, a) };
            crossings
                .extend((a.1..b.1).map(|y| (y, a.0 + (b.0 - a.0) * (2 * (y - a.1) + 1) / (2 * (b.1 - a.1)))));
        }
        crossings.sort_unstable();
        let mut pixels =
            crossings.chunks_exact(2).flat_map(|span| (span[0].1..span[1].1).map(|x| (x, span[0].0)));
        pixels.try_for_each(|at| self.0.draw_pixel(at, style.color()))
    }

    fn draw_text<S: BackendTextStyle>(&mut self, label: &str, style: &S, (x, y): BackendCoord) -> Painted {
        let (line, size) = (Line::new(label), style.size() / PLOTTERS_EM);
        let (start, baseline) = text::origin(&line, style.anchor());
        for run in &line.runs {
            let (font, em) = (text::font(run.italic), run.size * size);
            // plotters sizes a font by its full height, and puts the baseline half of that down.
            let half = (em * text::ems(font.height_unscaled()) / 2.0).round();
            let face = (FAMILY, 2.0 * half, if run.italic { FontStyle::Italic } else { FontStyle::Normal });
            let face = face.into_font().transform(style.transform()).color(&colour(style.color()));
            let (mut left, top) = ((start + run.x) * size, (baseline - run.rise) * size - half);
            // It also drops a letter's side bearing, so letters go to it one by one.
            for letter in run.text.chars() {
                let bearing = em * text::ems(font.h_side_bearing_unscaled(font.glyph_id(letter)));
                let (dx, dy) =
                    style.transform().transform((left + bearing).floor() as i32, top.round() as i32);
                self.0.draw_text(&letter.to_string(), &face, (x + dx, y + dy))?;
                left += em * text::advance(letter, run.italic);
            }
        }
        Ok(())
    }
}
