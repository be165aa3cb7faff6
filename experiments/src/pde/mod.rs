//! RFM Section 4: boundary value and eigenvalue problems.
