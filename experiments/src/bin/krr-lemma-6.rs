//! The experiment `krr-lemma-6`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::krr::lemma_6::EXPERIMENT)
}
