//! Reads a user's file, or standard input, as text: UTF-8, unless a byte-order mark says UTF-16.
//!
//! ```
//! use rflab_text::Text;
//!
//! let text = Text::decode("data.txt", &b"\xff\xfex\0=\01\0"[..], 100)?;
//! assert_eq!(text.whole()?, "x=1");
//! # Ok::<(), rflab_text::Error>(())
//! ```

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The path that names standard input, or standard output.
pub const STANDARD_STREAM: &str = "-";

/// A file that is no text is refused on seeing this many bytes.
const HEAD_BYTES: u64 = 4096;

/// The first bytes of the files that users mistake for text, and what to do with each.
const SIGNATURES: [(&[u8], &str); 8] = [
    (b"PK\x03\x04", "a workbook or a zip archive; save the sheet as CSV, or unpack the archive"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook; save the sheet as CSV"),
    (b"\x1f\x8b", "compressed with gzip; unpack it first"),
    (b"BZh91AY", "compressed with bzip2; unpack it first"),
    (b"\xfd7zXZ", "compressed with xz; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"),
    (b"\x93NUMPY", "a binary NumPy array; write it with numpy.savetxt"),
    (b"PAR1\x15", "a Parquet file; save the table as CSV"),
];

/// Why a file gave no text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {cause}", line.map_or_else(String::new, |line| format!(", line {line}")))]
pub struct Error {
    /// The file's name.
    pub file: String,
    /// The line, from 1, if the fault has one.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
}

impl Error {
    fn new(file: &str, cause: impl Into<String>) -> Self {
        Self { file: file.into(), line: None, cause: cause.into() }
    }

    fn unreadable(file: &str, error: std::io::Error) -> Self {
        Self::new(file, format!("cannot be read: {error}"))
    }

    fn too_large(file: &str, limit: u64) -> Self {
        let limit = match limit.trailing_zeros() {
            30.. => format!("{} GiB", limit >> 30),
            20.. => format!("{} MiB", limit >> 20),
            _ => format!("{limit} bytes"),
        };
        Self::new(file, format!("it is larger than the limit of {limit}"))
    }
}

/// A file's text.
#[derive(Clone, Debug)]
pub struct Text {
    /// What messages call the file.
    pub name: String,
    /// The text, without a byte-order mark.
    pub content: String,
    /// Whether some bytes were not text. U+FFFD stands for them.
    pub is_damaged: bool,
}

impl Text {
    /// Reads a file of at most `limit` bytes. The path `-` names standard input.
    pub fn read(path: &Path, limit: u64) -> Result<Self, Error> {
        if path == Path::new(STANDARD_STREAM) {
            return Self::decode("standard input", std::io::stdin().lock(), limit);
        }
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| Error::unreadable(&name, error))?;
        if file.metadata().is_ok_and(|metadata| metadata.len() > limit) {
            return Err(Error::too_large(&name, limit));
        }
        Self::decode(&name, file, limit)
    }

    /// As [`Text::read`], from any source of bytes.
    pub fn decode(name: &str, source: impl Read, limit: u64) -> Result<Self, Error> {
        let (mut source, mut bytes) = (source.take(limit.saturating_add(1)), Vec::new());
        let unreadable = |error| Error::unreadable(name, error);
        source.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        if let Some((_, kind)) = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) {
            return Err(Error::new(name, format!("this is {kind}")));
        }
        if encoding_rs::UTF_8.decode(&bytes).0.contains('\0') {
            return Err(Error::new(name, "this is not UTF-8 text, as it holds zero bytes"));
        }
        if bytes.len() as u64 == HEAD_BYTES {
            source.read_to_end(&mut bytes).map_err(unreadable)?;
        }
        if bytes.len() as u64 > limit {
            return Err(Error::too_large(name, limit));
        }
        let (content, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
        Ok(Self { name: name.into(), content: content.into_owned(), is_damaged })
    }

    /// The text, if all the bytes were text.
    pub fn whole(self) -> Result<String, Error> {
        match self.content.split_once(char::REPLACEMENT_CHARACTER).filter(|_| self.is_damaged) {
            Some((before, _)) => Err(Error {
                line: Some(before.matches('\n').count() + 1),
                ..Error::new(&self.name, "the text is not UTF-8; save it as UTF-8")
            }),
            None => Ok(self.content),
        }
    }
}
