//! Finds a place for a reference slope: near its data, and clear of every curve.

use crate::page::Point;
use crate::polyline::{between, distance, off_chord, spaced};

/// The most of the frame's width and height that the line takes.
const EXTENT: f64 = 0.36;
/// The distance that it keeps from curves, and from the frame.
const CLEARANCE: f64 = 11.0;
const INSET: f64 = 6.0;
/// Curves are sampled, and places tried, at about this spacing.
const STEP: f64 = 5.0;

/// Points along a line, close enough to stand for it.
pub fn sampled(line: &[Point]) -> impl Iterator<Item = Point> {
    line.windows(2).flat_map(|pair| {
        let count = (distance(pair[0], pair[1]) / STEP).ceil().max(1.0);
        (0..=count as usize).map(move |i| between(pair[0], pair[1], i as f64 / count))
    })
}

/// The ends of a line of the given gradient, in a frame of the given size.
pub fn place(gradient: f64, (width, height): Point, data: &[Point], obstacles: &[Point]) -> [Point; 2] {
    let [data, obstacles] = [data, obstacles].map(|points| spaced(points.iter().copied(), STEP));
    let run = (EXTENT * width).min(EXTENT * height / gradient.abs());
    let rise = run * gradient;
    let starts = |room: f64, step: f64| {
        (0..=((room - 2.0 * INSET) / step) as usize).map(move |i| INSET + i as f64 * step)
    };
    let lines = starts(width - run, 3.0 * STEP).flat_map(|x| {
        starts(height - rise.abs(), STEP / 2.0)
            .map(move |y| y - rise.min(0.0))
            .map(move |y| [(x, y), (x + run, y + rise)])
    });
    let nearest = |(x, y): Point| {
        data.iter().map(|own| (own.0 - x).powi(2) + (own.1 - y).powi(2)).fold(width * width, f64::min).sqrt()
    };
    let mut best = None::<(f64, [Point; 2])>;
    for [a, b] in lines {
        // Rates are asymptotic, so ties go to the right.
        let apart = (nearest(a) + nearest(between(a, b, 0.5)) + nearest(b)) / 3.0 - 0.04 * a.0;
        if best.is_none_or(|own| apart < own.0) {
            let clearance = obstacles.iter().map(|point| off_chord(*point, a, b)).fold(CLEARANCE, f64::min);
            // Touching a curve costs more than any distance.
            let cost = apart + width / 4.0 * (CLEARANCE - clearance);
            best = best.filter(|own| own.0 <= cost).or(Some((cost, [a, b])));
        }
    }
    best.expect("each range of starts has its first").1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_lies_beside_its_data_and_off_other_curves() {
        let (a, b) = ((0.0, 200.0), (300.0, 20.0));
        let data: Vec<_> = sampled(&[a, b]).collect();
        let obstacles: Vec<_> = data.iter().flat_map(|&(x, y)| [(x, y), (x, y + 14.0)]).collect();
        for (x, y) in place(-0.6, (300.0, 240.0), &data, &obstacles) {
            assert!(y < 200.0 - 0.6 * x && (10.0..15.0).contains(&off_chord((x, y), a, b)), "{x} {y}");
        }
    }
}
