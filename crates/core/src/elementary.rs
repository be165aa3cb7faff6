//! Sine, cosine, exponential and tanh in forms that vectorise.
