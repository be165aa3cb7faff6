//! What a claim is judged on: an interval for each of the cases that it speaks of.

use rflab_core::statistics::{Estimate, largest, median, smallest};

/// The measurements of a claim that must hold in every one of its cases.
///
/// One [`Estimate`] converts into it, and an iterator of estimates or of plain numbers collects into it.
#[derive(Clone, Debug, Default)]
pub struct Measured(pub(crate) Vec<Estimate>);

impl Measured {
    /// The median of the cases, with an interval that holds all of theirs.
    pub fn hull(&self) -> Estimate {
        Estimate {
            value: median(&self.0.iter().map(|each| each.value).collect::<Vec<_>>()),
            low: smallest(self.0.iter().map(|each| each.low)),
            high: largest(self.0.iter().map(|each| each.high)),
        }
    }

    /// The image of each case under a monotone function.
    #[must_use]
    pub fn map(&self, f: impl Fn(f64) -> f64) -> Self {
        self.0.iter().map(|each| each.map(&f)).collect()
    }

    /// The least and the greatest value to these significant digits, for a sentence: "1.0 to 3.2".
    pub fn span(&self, digits: usize) -> String {
        let values = || self.0.iter().map(|each| each.value);
        let [low, high] = [smallest(values()), largest(values())].map(|end| crate::rounded(end, digits));
        if low == high { low } else { format!("{low} to {high}") }
    }
}

impl From<Estimate> for Measured {
    fn from(estimate: Estimate) -> Self {
        Self(vec![estimate])
    }
}

impl From<&Self> for Measured {
    fn from(measured: &Self) -> Self {
        measured.clone()
    }
}

impl FromIterator<Estimate> for Measured {
    fn from_iter<I: IntoIterator<Item = Estimate>>(cases: I) -> Self {
        Self(cases.into_iter().collect())
    }
}

impl FromIterator<f64> for Measured {
    fn from_iter<I: IntoIterator<Item = f64>>(cases: I) -> Self {
        cases.into_iter().map(Estimate::exact).collect()
    }
}

impl FromIterator<Self> for Measured {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        parts.into_iter().flat_map(|part| part.0).collect()
    }
}
