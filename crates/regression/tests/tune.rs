//! What tuning must find, and what it must not mistake for it, on simulations with a known function.

use std::f64::consts::PI;

use rflab_core::Threads;
use rflab_core::random::Stream;
use rflab_regression::learn::{Fitted, Frame, Options, Role, Values, fit_frame};

const NAMES: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

/// Columns of inputs, the function at them, and noisy observations of it.
struct Table {
    columns: Vec<Vec<f64>>,
    truth: Vec<f64>,
    observed: Vec<f64>,
}

impl Table {
    /// `point` turns a row's number and uniform draws into inputs.
    fn draw(
        seed: u64,
        rows: usize,
        width: usize,
        point: impl Fn(usize, &mut [f64]),
        f: impl Fn(&[f64]) -> f64,
        noise: f64,
    ) -> Self {
        let mut stream = Stream::new(seed, &["table"]);
        let mut table = Self { columns: vec![Vec::new(); width], truth: Vec::new(), observed: Vec::new() };
        for row in 0..rows {
            let mut x: Vec<f64> = (0..width).map(|_| stream.uniform()).collect();
            point(row, &mut x);
            table.columns.iter_mut().zip(&x).for_each(|(column, &x)| column.push(x));
            table.truth.push(f(&x));
            table.observed.push(f(&x) + noise * stream.normal());
        }
        table
    }

    fn uniform(seed: u64, rows: usize, width: usize, f: impl Fn(&[f64]) -> f64, noise: f64) -> Self {
        Self::draw(seed, rows, width, |_, _| (), f, noise)
    }

    fn frame(&self) -> Frame<'_> {
        let columns = NAMES.into_iter().zip(self.columns.iter().map(|column| Values::Numbers(column.into())));
        Frame { columns: columns.collect(), target: ("y", &self.observed) }
    }

    /// The tuned fit, once it is checked that its options repeat it.
    fn fit(&self) -> Fitted {
        let fit = |options: &Options| fit_frame(&self.frame(), options, Threads::One, &|_| ()).unwrap();
        let tuned = fit(&Options::default());
        let again = fit(&tuned.options);
        assert!(again.tuning.is_none() && again.model == tuned.model);
        tuned
    }

    /// The error against the function, and the fraction of observations within two standard deviations.
    fn test(&self, fitted: &Fitted) -> (f64, f64) {
        let frame = self.frame();
        let inputs =
            frame.columns.iter().filter(|own| fitted.model.columns.iter().any(|column| column.name == own.0));
        let found =
            fitted.model.evaluate(&inputs.map(|own| &own.1).collect::<Vec<_>>(), true, Threads::One).unwrap();
        let (count, deviations) = (self.truth.len(), found.deviations.unwrap());
        let squares: f64 = (0..count).map(|i| (found.values[i] - self.truth[i]).powi(2)).sum();
        let within = (0..count).filter(|&i| (found.values[i] - self.observed[i]).abs() < 2.0 * deviations[i]);
        ((squares / count as f64).sqrt(), within.count() as f64 / count as f64)
    }
}

fn friedman(x: &[f64]) -> f64 {
    10.0 * (PI * x[0] * x[1]).sin() + 20.0 * (x[2] - 0.5).powi(2) + 10.0 * x[3] + 5.0 * x[4]
}

#[test]
fn columns_that_do_not_matter_get_long_lengths_and_deviations_are_calibrated() {
    for (rows, bound) in [(300, 0.3), (2500, 0.12)] {
        let fitted = Table::uniform(1, rows, 8, friedman, 0.5).fit();
        let lengths = &fitted.options.length_scale;
        assert!(lengths[5..].iter().all(|&length| length > 10.0 * lengths[0]), "{lengths:?}");
        assert_eq!(fitted.omitted_dimension.is_some(), rows > 2000);
        let (error, within) = Table::uniform(2, 2000, 8, friedman, 0.5).test(&fitted);
        assert!(error < bound && (0.92..0.98).contains(&within), "{rows}: {error}, {within}");
        assert!(fitted.tuning.is_some_and(|tuning| tuning.has_skill && tuning.outliers.is_empty()));
    }
}

#[test]
fn a_short_scale_in_one_of_several_columns_is_found() {
    let f = |x: &[f64]| (300.0 * x[0]).sin() + 2.0 * x[1];
    let error = Table::uniform(4, 500, 4, f, 0.0).test(&Table::uniform(3, 800, 4, f, 0.1).fit()).0;
    assert!(error < 0.15, "{error}");
}

#[test]
fn a_short_scale_in_a_pair_of_columns_is_found() {
    let f = |x: &[f64]| (25.0 * x[0]).sin() * (25.0 * x[1]).sin() + 2.0 * x[2];
    let error = Table::uniform(6, 500, 6, f, 0.0).test(&Table::uniform(5, 800, 6, f, 0.1).fit()).0;
    assert!(error < 0.15, "{error}");
}

#[test]
fn outliers_and_sentinels_are_set_aside() {
    let f = |x: &[f64]| (4.0 * PI * x[0]).sin();
    for seed in 0..4 {
        let mut table = Table::uniform(seed, 200, 1, f, 0.2);
        for (row, value) in [(5, 9.0), (60, -4.0), (61, 1e9), (150, 30.0), (170, -999.0)] {
            table.observed[row] = value;
        }
        table.columns[0][20] = 99999.0;
        let fitted = table.fit();
        assert!(fitted.options.missing.contains(&("a".into(), 99999.0)));
        let kept = fitted.options.rows(&table.frame());
        assert!(kept.len() >= 193 && [5, 60, 61, 150, 170].iter().all(|row| !kept.contains(row)));
        let error = Table::uniform(9, 500, 1, f, 0.0).test(&fitted).0;
        assert!(error < 0.09, "seed {seed}: {error}");
    }
}

#[test]
fn a_narrow_peak_a_step_and_rare_events_are_no_outliers() {
    let peak = |x: &[f64]| x[0] + 5.0 * (-((x[0] - 0.4) / 0.015).powi(2)).exp();
    let step = |x: &[f64]| x[0] + 3.0 * f64::from(x[0] > 0.9);
    for (seed, f) in (0..6).zip([peak, step].into_iter().cycle()) {
        let table = Table::uniform(seed, 300, 1, f, 0.05);
        let error = table.test(&table.fit()).0;
        assert!(error < 0.1, "seed {seed}: {error}");
    }
    let mut claims = Table::uniform(7, 200, 2, |_| 0.0, 0.0);
    (0..200).step_by(12).for_each(|row| claims.observed[row] = 100.0 + row as f64);
    assert!(claims.fit().options.skipped_rows.is_empty());
}

#[test]
fn a_long_tail_whose_noise_grows_is_fitted_by_its_root_and_covered_at_both_ends() {
    let root = |x: &[f64]| 1.0 + (3.0 * x[0] * x[1]).exp();
    let squared = |seed, rows, point: fn(usize, &mut [f64])| {
        let mut table = Table::draw(seed, rows, 2, point, root, 0.4);
        table.observed.iter_mut().for_each(|y| *y *= *y);
        table.truth.iter_mut().for_each(|y| *y = *y * *y + 0.16);
        table
    };
    let fitted = squared(1, 400, |_, _| ()).fit();
    assert!(fitted.model.root.is_some_and(|root| (0.13..0.21).contains(&root.variance)));
    let low = squared(2, 2000, |_, x| x[0] *= 0.1).test(&fitted);
    let high = squared(3, 2000, |_, x| x.iter_mut().for_each(|x| *x = 0.7 + 0.2 * *x)).test(&fitted);
    assert!(low.0 < 0.5 && high.0 < 3.0, "{low:?}, {high:?}");
    assert!([low.1, high.1].iter().all(|within| (0.92..0.99).contains(within)), "{low:?}, {high:?}");

    // With the same noise everywhere, a linear function of a skewed input is better fitted as it stands.
    let linear = Table::draw(4, 200, 2, |_, x| x[0] = x[0].powi(6), |x| 0.1 + 10.0 * x[0], 0.01);
    assert!(linear.fit().model.root.is_none());
}

#[test]
fn few_rows_with_heavy_tails_are_covered_on_average() {
    let noisy = |seed: u64, rows| {
        let (mut table, mut stream) =
            (Table::uniform(seed, rows, 5, friedman, 0.0), Stream::new(seed, &["noise"]));
        table.observed.iter_mut().for_each(|y| *y += 2.0 * stream.sign() * stream.uniform().ln());
        table
    };
    let test = noisy(100, 1000);
    let within: f64 = (0..20).map(|seed| test.test(&noisy(seed, 60).fit()).1 / 20.0).sum();
    assert!((0.92..0.98).contains(&within), "{within}");
}

#[test]
fn noise_has_no_skill() {
    for seed in 0..4 {
        assert!(!Table::uniform(seed, 150, 4, |_| 1.0, 1.0).fit().tuning.unwrap().has_skill, "seed {seed}");
    }
}

#[test]
fn a_counter_is_used_as_far_as_it_helps() {
    let role = |fitted: &Fitted| fitted.tuning.as_ref().unwrap().counters.as_ref().unwrap().role;
    let counted = |seed, first: usize, rows, f: &dyn Fn(&[f64]) -> f64| {
        Table::draw(seed, rows, 2, |row, x| x[0] = (first + row) as f64, f, 0.05)
    };
    let plain = |x: &[f64]| (6.0 * x[1]).sin();
    let useless = counted(1, 0, 200, &plain).fit();
    assert!(role(&useless) == Role::Useless && useless.model.columns.len() == 1);

    let trend = |x: &[f64]| plain(x) + 0.02 * x[0];
    let fitted = counted(2, 0, 200, &trend).fit();
    assert!(role(&fitted) == Role::Trend && counted(3, 200, 20, &trend).test(&fitted).0 < 0.1);

    // Each batch of rows has an offset of its own, which says nothing of the next.
    let batches = |x: &[f64]| plain(x) + 0.3 * ((x[0] / 10.0).floor().powi(2) * 1.7).sin();
    let fitted = counted(4, 0, 200, &batches).fit();
    assert_eq!(role(&fitted), Role::Local);
    assert!(counted(5, 0, 200, &batches).test(&fitted).0 < 0.15);
    assert!(counted(6, 200, 100, &plain).test(&fitted).0 < 0.08);

    let mut sorted = counted(7, 0, 200, &plain);
    let mut order: Vec<usize> = (0..200).collect();
    order.sort_by(|&a, &b| sorted.observed[a].total_cmp(&sorted.observed[b]));
    order.into_iter().enumerate().for_each(|(rank, row)| sorted.columns[0][row] = rank as f64);
    assert_eq!(role(&sorted.fit()), Role::Rank);
}

#[test]
fn text_is_a_one_hot_encoding() {
    let table = Table::uniform(8, 40, 1, |x| x[0], 0.3);
    let cells: Vec<&str> = (0..40).map(|row| ["red", "Green", "", "RED", "green"][row % 5]).collect();
    let options = Options { length_scale: vec![0.7], lambda: Some(1e-3), raw: true, ..Options::default() };
    let predictions = |more: Vec<(&str, Values)>| {
        let frame = Frame { columns: [table.frame().columns, more].concat(), ..table.frame() };
        let model = fit_frame(&frame, &options, Threads::One, &|_| ()).unwrap().model;
        model
            .evaluate(&frame.columns.iter().map(|own| &own.1).collect::<Vec<_>>(), false, Threads::One)
            .unwrap()
            .values
    };
    let flag = |level: &str| {
        cells.iter().map(|cell| f64::from(cell.eq_ignore_ascii_case(level)) / 2f64.sqrt()).collect()
    };
    let flags = ["red", "green", ""].map(|level| (level, Values::Numbers(flag(level))));
    let (text, flags) =
        (predictions(vec![("colour", Values::Text(cells.clone()))]), predictions(flags.to_vec()));
    assert!(text.iter().zip(flags).all(|(text, flags)| (text - flags).abs() < 1e-10));
}
