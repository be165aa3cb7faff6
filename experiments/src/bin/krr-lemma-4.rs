//! The experiment `krr-lemma-4`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::krr::lemma_4::EXPERIMENT)
}
