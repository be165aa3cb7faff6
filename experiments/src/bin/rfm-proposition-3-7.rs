//! The experiment `rfm-proposition-3-7`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::approximation::proposition_3_7::EXPERIMENT)
}
