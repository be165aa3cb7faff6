//! Formulas in x, y and z.
