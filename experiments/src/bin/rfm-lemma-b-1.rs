//! The experiment `rfm-lemma-b-1`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::spectra::lemma_b_1::EXPERIMENT)
}
