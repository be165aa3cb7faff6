//! The experiment `rfm-theorem-5-1`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::conditioning::theorem_5_1::EXPERIMENT)
}
