//! The experiment `rfm-dimensions`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::studies::dimensions::EXPERIMENT)
}
