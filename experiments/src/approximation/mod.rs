//! RFM Sections 2 and 3: approximation by random features.
