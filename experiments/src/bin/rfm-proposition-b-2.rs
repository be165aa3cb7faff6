//! The experiment `rfm-proposition-b-2`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::spectra::proposition_b_2::EXPERIMENT)
}
