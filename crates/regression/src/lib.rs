//! Kernel ridge regression, Mercer spectra and Hilbert scales.
