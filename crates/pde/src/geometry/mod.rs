//! Domains and their boundaries.
