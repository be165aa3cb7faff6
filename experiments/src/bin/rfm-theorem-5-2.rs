//! The experiment `rfm-theorem-5-2`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::conditioning::theorem_5_2::EXPERIMENT)
}
