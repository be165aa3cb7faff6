//! The experiment `krr-appendices`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::krr::appendices::EXPERIMENT)
}
