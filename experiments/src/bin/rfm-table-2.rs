//! The experiment `rfm-table-2`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::spectra::table_2::EXPERIMENT)
}
