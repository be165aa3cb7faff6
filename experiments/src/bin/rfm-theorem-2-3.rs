//! The experiment `rfm-theorem-2-3`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::approximation::theorem_2_3::EXPERIMENT)
}
