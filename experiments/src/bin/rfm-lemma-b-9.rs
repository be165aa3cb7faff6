//! The experiment `rfm-lemma-b-9`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::spectra::lemma_b_9::EXPERIMENT)
}
