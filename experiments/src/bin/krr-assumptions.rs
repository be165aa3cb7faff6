//! The experiment `krr-assumptions`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::krr::assumptions::EXPERIMENT)
}
