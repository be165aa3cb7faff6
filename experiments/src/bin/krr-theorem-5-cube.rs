//! The experiment `krr-theorem-5-cube`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::krr::theorem_5_cube::EXPERIMENT)
}
