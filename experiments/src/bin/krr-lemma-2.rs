//! The experiment `krr-lemma-2`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::krr::lemma_2::EXPERIMENT)
}
