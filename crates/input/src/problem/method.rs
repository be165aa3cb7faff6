//! `[method]`.

use rflab_pde::Activation;
use rflab_pde::solver::{Options, Plain};

use super::Error;
use super::document::Value;

pub(super) fn read(table: Value) -> Result<Options, Error> {
    let [tolerance, seed, plain] = table.keys(["tolerance", "seed", "plain"])?;
    let mut options = Options::default();
    if let Some(tolerance) = tolerance {
        options.tolerance = tolerance.number()?;
        options.check().map_err(|error| tolerance.error(error))?;
    }
    if let Some(seed) = seed {
        options.seed = seed.whole_number()?;
    }
    if let Some(plain) = plain {
        let [activation, count, band] = plain.required(["activation", "count", "band"])?;
        let activation = match (activation.is_word("fourier"), activation.is_word("tanh")) {
            (true, _) => Activation::Fourier,
            (_, true) => Activation::Tanh,
            _ => return Err(activation.must_be("\"fourier\" or \"tanh\"")),
        };
        let count = count.whole_number()?.try_into().unwrap_or(usize::MAX);
        options.plain = Some(Plain { activation, count, band: band.number()? });
        options.check().map_err(|error| plain.error(error))?;
    }
    Ok(options)
}
