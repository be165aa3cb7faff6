//! Random Fourier and tanh features: sampling, ridge approximation and Sobolev norms.
