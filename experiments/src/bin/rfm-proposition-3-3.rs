//! The experiment `rfm-proposition-3-3`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::approximation::proposition_3_3::EXPERIMENT)
}
