//! The experiment `rfm-figure-1`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::spectra::figure_1::EXPERIMENT)
}
