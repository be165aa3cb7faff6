//! The `--plot` option: a command's figure goes to an SVG or a PNG file.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PathBufValueParser, TypedValueParser};
use rflab_figures::Figure;
use rflab_lab::files;

#[derive(clap::Args)]
pub struct Plot {
    /// Draw the result in this file, whose name ends in .svg or .png; - gives SVG on standard output
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(Target::new))]
    plot: Option<Target>,
}

#[derive(Clone)]
enum Target {
    Svg(PathBuf),
    Png(PathBuf),
}

impl Target {
    fn new(path: PathBuf) -> Result<Self, &'static str> {
        match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("svg") => Ok(Self::Svg(path)),
            Some(extension) if extension.eq_ignore_ascii_case("png") => Ok(Self::Png(path)),
            _ if files::is_standard_stream(&path) => Ok(Self::Svg(path)),
            _ => Err("the name must end in .svg or .png"),
        }
    }
}

impl Plot {
    /// Makes the figure and writes it, if one was asked for.
    pub fn write(&self, figure: impl FnOnce() -> Result<Figure>) -> Result<()> {
        match &self.plot {
            Some(Target::Svg(path)) => files::replace(path, figure()?.svg()?.as_bytes()),
            Some(Target::Png(path)) => files::replace(path, &figure()?.png()?),
            None => Ok(()),
        }
    }
}
