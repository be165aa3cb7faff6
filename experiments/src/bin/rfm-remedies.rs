//! The experiment `rfm-remedies`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::pde::remedies::EXPERIMENT)
}
