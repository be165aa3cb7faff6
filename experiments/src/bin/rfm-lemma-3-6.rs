//! The experiment `rfm-lemma-3-6`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::approximation::lemma_3_6::EXPERIMENT)
}
