//! Krylov methods for operators that are known only by their action.
