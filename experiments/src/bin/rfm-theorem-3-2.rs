//! The experiment `rfm-theorem-3-2`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::approximation::theorem_3_2::EXPERIMENT)
}
