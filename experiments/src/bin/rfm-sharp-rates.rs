//! The experiment `rfm-sharp-rates`.

fn main() -> std::process::ExitCode {
    rflab_experiments::main(&rflab_experiments::studies::sharp_rates::EXPERIMENT)
}
