//! The experiment `rfm-appendix-c`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::spectra::appendix_c::EXPERIMENT)
}
