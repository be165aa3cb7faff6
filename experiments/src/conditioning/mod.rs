//! RFM Section 5: singular values and condition numbers.
