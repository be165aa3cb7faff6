//! The feature matrix of RFM Section 5, and its singular values.

pub mod remainders;
pub mod windows;
