//! KRR: learning rates of kernel ridge regression.
