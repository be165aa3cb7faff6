//! Spectra of kernel operators to full relative accuracy.
