//! Least squares on ill-conditioned matrices, for rows that arrive in stages.
