//! The experiment `rfm-cost`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::studies::cost::EXPERIMENT)
}
