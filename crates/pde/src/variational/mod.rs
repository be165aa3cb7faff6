//! The discretisations of RFM Section 4, on exact quadratures.
