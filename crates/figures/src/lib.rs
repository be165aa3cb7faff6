//! Figures fit for a paper, as SVG and PNG.
