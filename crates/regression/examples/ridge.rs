//! Times ridge regression on 2²⁰ points of the circle: `ridge S` prints the seconds, then 64 fitted values.

use std::f64::consts::TAU;
use std::time::Instant;

use rflab_regression::circle::Circle;
use rflab_regression::ridge::Torus;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let s = std::env::args().nth(1).ok_or("give the kernel's order s")?.parse()?;
    let (torus, count) = (Torus { circle: Circle { k: 0, s }, dim: 1 }, 1 << 20);
    let jittered = |i: f64| TAU * (i + (i * 0.618_033_988_749_895).fract()) / f64::from(count);
    let points = vec![(0..count).map(f64::from).map(jittered).collect::<Vec<_>>()];
    let targets: Vec<[f64; 2]> = points[0].iter().map(|x| [(3.0 * x).sin(), (40.0 * x).cos()]).collect();

    let start = Instant::now();
    let fit = torus.fit(&points, &targets, &[1e-5], 1 << 16)?.concat();
    println!("{}", start.elapsed().as_secs_f64());
    fit.iter().step_by(1 << 10).for_each(|[first, second]| println!("{first} {second}"));
    Ok(())
}
