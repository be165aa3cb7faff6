//! The `--plot` option.
