//! The experiment `rfm-lemma-a-2`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::approximation::lemma_a_2::EXPERIMENT)
}
