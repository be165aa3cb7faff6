//! The experiment `rfm-embeddings`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::approximation::embeddings::EXPERIMENT)
}
