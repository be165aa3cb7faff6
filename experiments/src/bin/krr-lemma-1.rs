//! The experiment `krr-lemma-1`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::krr::lemma_1::EXPERIMENT)
}
