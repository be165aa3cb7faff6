//! The `--digits` option: only confirmed digits are printed, and a shortfall gives status 3.

use rflab_core::Wide;
use rflab_lab::process::{Status, say};
use rflab_spectra::{Confirmed, MAX_DIGITS};

/// A value, and how many of its digits are right.
#[derive(Clone, Copy)]
pub struct Known(pub Wide, pub usize);

impl From<Confirmed> for Known {
    fn from(number: Confirmed) -> Self {
        Self(number.value, number.digits())
    }
}

#[derive(Clone, Copy, clap::Args)]
pub struct Digits {
    /// Significant digits of each value; fewer are faster
    #[arg(long, value_name = "D", default_value_t = MAX_DIGITS as u8, value_parser = clap::value_parser!(u8).range(1..=MAX_DIGITS as i64))]
    digits: u8,
}

impl Digits {
    pub fn wanted(self) -> usize {
        self.digits.into()
    }

    pub fn of(self, number: impl Into<Known>) -> usize {
        number.into().1.min(self.wanted())
    }

    /// The value; empty if no digit of it is known.
    pub fn value(self, number: impl Into<Known>) -> String {
        let number = number.into();
        if self.of(number) == 0 { String::new() } else { number.0.to_digits(self.of(number)) }
    }

    /// The decimal logarithm, to as many decimals as the value has digits, if a double holds them.
    /// It is empty for zero too.
    pub fn logarithm(self, number: impl Into<Known>) -> String {
        let number = number.into();
        if self.of(number) == 0 || number.0.is_zero() {
            return String::new();
        }
        let logarithm = number.0.log10();
        let decimals = self.of(number).min(14 - (logarithm.abs() + 1.0).log10() as usize);
        let is_zero = logarithm.abs() <= 0.5 * 0.1_f64.powi(decimals as i32);
        format!("{:.decimals$}", if is_zero { 0.0 } else { logarithm })
    }

    /// Says how far these numbers fall short, if they do.
    pub fn status(self, numbers: impl IntoIterator<Item: Into<Known>>) -> Status {
        let short: Vec<usize> = numbers
            .into_iter()
            .map(|number| self.of(number))
            .filter(|&digits| digits < self.wanted())
            .collect();
        let Some(least) = short.iter().min() else { return Status::Done };
        let empty = if *least == 0 { "; a value with none is left empty" } else { "" };
        say(format_args!(
            "warning: {} of the values have fewer than {} confirmed digits, down to {least}. Only those \
             digits are printed{empty}.",
            short.len(),
            self.wanted()
        ));
        Status::Inaccurate
    }
}
