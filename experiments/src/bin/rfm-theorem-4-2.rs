//! The experiment `rfm-theorem-4-2`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::pde::theorem_4_2::EXPERIMENT)
}
