//! The experiment `rfm-appendix-e`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::conditioning::appendix_e::EXPERIMENT)
}
