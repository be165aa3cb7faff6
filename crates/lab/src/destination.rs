//! Where a path leads, through links and the names of open streams.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Linux follows as many links in one path.
const MOST_LINKS: usize = 40;

/// Whether this is `-`, which names standard input for what is read, and standard output for what is written.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == rflab_text::STANDARD_STREAM
}

/// How to write to a path.
pub(crate) enum Destination {
    /// It leads to standard output.
    Output,
    /// It leads to standard error.
    Messages,
    /// A device, a pipe or another open stream, which a rename would take away.
    Stream,
    /// A file that may be replaced or made, by its path without links.
    File(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Self> {
        if is_standard_stream(path) {
            return Ok(Self::Output);
        }
        let existing = fs::metadata(path).ok();
        match existing.as_ref().and_then(Identity::of_file) {
            own @ Some(_) if own == Identity::of_stream(io::stdout()) => return Ok(Self::Output),
            own @ Some(_) if own == Identity::of_stream(io::stderr()) => return Ok(Self::Messages),
            _ => {}
        }
        if existing.as_ref().is_some_and(Metadata::is_dir)
            || path.to_string_lossy().ends_with(std::path::is_separator)
        {
            return Err(io::Error::other("it names a folder"));
        }
        match (follow_links(path)?, existing) {
            (Some(target), None) => Ok(Self::File(target)),
            (Some(target), Some(file)) if file.is_file() => {
                // A rename asks only the folder's permission, so the file's is asked here.
                if file.permissions().readonly() {
                    return Err(io::Error::other("it is write-protected"));
                }
                File::options().append(true).open(&target).map(|_| Self::File(target))
            }
            (None, None) => Err(io::Error::other("no such stream is open")),
            _ => Ok(Self::Stream),
        }
    }
}

/// The path of the file itself, which need not exist; `None` if it is an open descriptor, as /dev/fd/3 is.
fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(ErrorKind::NotFound)?;
        let folder = folder.canonicalize().map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::other(format!("there is no folder {}", folder.display())),
            _ => error,
        })?;
        if folder == Path::new("/dev/fd") || folder.starts_with("/proc") && folder.ends_with("fd") {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(link) => path = folder.join(link),
            Err(_) => return Ok(Some(folder.join(name))),
        }
    }
    Err(io::Error::other("its links lead in a circle"))
}

/// What two paths share if they lead to one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identity {
    /// The device and the inode of a file that exists, on Unix.
    Inode(u64, u64),
    /// Otherwise the path without links.
    Path(PathBuf),
}

impl Identity {
    /// That of a file, which need not exist. A device or a pipe has none.
    pub fn of(path: &Path) -> Option<Self> {
        let by_path = || path.canonicalize().ok().or_else(|| follow_links(path).ok()?).map(Self::Path);
        match fs::metadata(path) {
            Ok(existing) if !existing.is_file() => None,
            existing => existing.ok().as_ref().and_then(Self::of_file).or_else(by_path),
        }
    }

    /// That of the file behind standard input.
    pub fn of_input() -> Option<Self> {
        Self::of_stream(io::stdin())
    }
}

#[cfg(unix)]
impl Identity {
    pub(crate) fn of_file(file: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self::Inode(file.dev(), file.ino()))
    }

    fn of_stream(stream: impl std::os::fd::AsFd) -> Option<Self> {
        Self::of_file(&File::from(stream.as_fd().try_clone_to_owned().ok()?).metadata().ok()?)
    }
}

#[cfg(not(unix))]
impl Identity {
    pub(crate) fn of_file(_: &Metadata) -> Option<Self> {
        None
    }

    fn of_stream<Stream>(_: Stream) -> Option<Self> {
        None
    }
}
