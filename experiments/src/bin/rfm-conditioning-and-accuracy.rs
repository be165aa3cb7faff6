//! The experiment `rfm-conditioning-and-accuracy`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::conditioning::accuracy::EXPERIMENT)
}
