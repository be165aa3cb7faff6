//! The experiment `krr-theorem-5`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::krr::theorem_5::EXPERIMENT)
}
