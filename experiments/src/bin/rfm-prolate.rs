//! The experiment `rfm-prolate`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::spectra::prolate::EXPERIMENT)
}
