//! The experiment `krr-lemma-3`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::krr::lemma_3::EXPERIMENT)
}
