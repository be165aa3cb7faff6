//! An elimination whose time is up claims no more than it knows. The limit is the process's, so this test stands alone.

use rflab_core::precise::{Big, Fixed, Precision, singular_values};
use rflab_core::{Threads, progress};

#[test]
fn the_noise_covers_what_the_time_limit_left_out() {
    let precision = Precision::bits(200);
    let entry = |i: usize, j: usize| Big::new(1.0, 256).scaled(-20 * (i + j) as i32) / (i + j + 1) as f64;
    let column = |j| Fixed::column(&(0..3).map(|i| entry(i, j)).collect::<Vec<_>>(), precision);
    let values = || singular_values((0..3).map(column).collect(), precision, Threads::One);
    let whole = values();
    progress::set_time_is_up(true);
    let cut = values();
    assert!(progress::was_cut_short() && (cut.values.len(), whole.values.len()) == (1, 3));
    assert!(whole.values[1] < cut.noise && (whole.values[0] - cut.values[0]).abs() < cut.noise);
    assert!(cut.digits(0) >= 10 && cut.digits(1) == 0);
}
