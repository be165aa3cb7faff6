//! The experiment `rfm-widom`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::spectra::widom::EXPERIMENT)
}
