//! RFM Appendices B and C: spectra of kernel operators.
