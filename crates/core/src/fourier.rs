//! The discrete Fourier transform.
