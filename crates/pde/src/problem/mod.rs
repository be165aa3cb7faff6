//! An elliptic operator with its data and boundary conditions.
