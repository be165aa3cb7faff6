//! The experiment `rfm-lemma-3-1`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::spectra::lemma_3_1::EXPERIMENT)
}
