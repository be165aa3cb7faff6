//! The experiment `krr-theorem-7`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::krr::theorem_7::EXPERIMENT)
}
