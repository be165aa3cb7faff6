//! Seeded mutations of tables: none may panic, lose a row, or give a number that its line does not hold.
//!
//! `RFLAB_FUZZ_ROUNDS` sets the length of a run.

use std::io::Read;

use rflab_core::random::Stream;
use rflab_input::table::{Error, Table};

const SAMPLES: [&str; 6] = [
    "x,y\n0.5,-1\n2.25,3e2\n1.234,7\n",
    "\u{feff}Title;;\r\n\r\nX;y;kind\r\n0,5;1;a\r\n;;\r\n1,234;2;b\r\n",
    "x\ty\n1\t2\n3\t4",
    "x\n1\n\n2,5\n",
    ",\"x\",note,y\n0,\"1\",\"two\nlines\",2\n1,3,\"a \"\"b\"\"\",4\n",
    "sep=,\n# x, y,\n1, 2,\n3, 4,\n",
];
const PIECES: [&str; 24] = [
    ",", ";", "\t", "\n", "\r", "\r\n", "\"", " ", ".", "-", "−", "e", "0", "123", "x", "y", "#", "\u{feff}",
    "\u{a0}", "nan", "1e999", "Total", "\0", "İ",
];

fn mutated(stream: &mut Stream) -> Vec<u8> {
    let mut bytes = SAMPLES[stream.index(SAMPLES.len())].as_bytes().to_vec();
    for _ in 0..=stream.index(5) {
        let start = stream.index(bytes.len() + 1);
        let end = (start + stream.index(2) * stream.index(6)).min(bytes.len());
        let piece = match stream.index(12) {
            0 => vec![stream.index(256) as u8],
            1 => bytes[stream.index(start + 1)..start].to_vec(),
            2 => Vec::new(),
            _ => PIECES[stream.index(PIECES.len())].into(),
        };
        bytes.splice(start..end, piece);
    }
    bytes
}

/// The lines and the values of the column x.
fn outcome(bytes: impl Read) -> Result<Vec<(usize, f64)>, Error> {
    let table = Table::parse("t.csv", bytes, &["x"], 100)?;
    for name in table.names() {
        assert!(
            table.text(name).is_err() || table.numbers(name).is_err() || table.optional_numbers(name).is_ok()
        );
    }
    Ok(table.numbers("x")?.iter().enumerate().map(|(row, &value)| (table.line(row), value)).collect())
}

/// A cell as a number with a decimal comma or point, and with the other mark between thousands.
fn readings(cell: &str) -> [Option<f64>; 3] {
    let cell = cell.trim().replace(['\u{a0}', ' ', '\''], "");
    [cell.clone(), cell.replace('.', ""), cell.replace(',', "")]
        .map(|cell| cell.replace(',', ".").parse().ok())
}

fn check(bytes: &[u8]) {
    let (Ok(rows), Ok(text)) = (outcome(bytes), str::from_utf8(bytes)) else { return };
    let unix = text.replace("\r\n", "\n").replace('\r', "\n");
    assert_eq!(outcome(unix.replace('\n', "\r\n").as_bytes()).as_ref(), Ok(&rows), "{text:?}");
    if text.contains('"') {
        return;
    }
    let lines: Vec<String> = unix.split('\n').map(|line| line.replace('−', "-")).collect();
    for &(line, value) in &rows {
        let holds =
            |separator| lines[line - 1].split(separator).any(|cell| readings(cell).contains(&Some(value)));
        assert!([',', ';', '\t', ' '].into_iter().any(holds), "{text:?}: line {line} has no {value}");
    }
    let has_digit = |line: &&String| {
        !line.trim().starts_with('#') && line.contains(|letter: char| letter.is_ascii_digit())
    };
    assert!(lines[rows[0].0 - 1..].iter().filter(has_digit).count() <= rows.len(), "{text:?}");
    // Above the rows stands the header, and above that no table that has the same header.
    let has_cell = |line: &&String| line.split([',', ';', '\t']).any(|cell| !cell.trim().is_empty());
    let above: Vec<&String> = lines[..rows[0].0 - 1].iter().filter(has_cell).collect();
    let is_row =
        |line: &str| line.split([',', ';', '\t']).all(|cell| cell.trim().parse().is_ok_and(f64::is_finite));
    assert!(!above.windows(2).any(|pair| Some(&pair[0]) == above.last() && is_row(pair[1])), "{text:?}");
}

#[test]
fn mutations_give_an_error_or_the_numbers_that_they_hold() {
    let rounds = std::env::var("RFLAB_FUZZ_ROUNDS").map_or(5000, |rounds| rounds.parse().unwrap());
    let mut stream = Stream::new(rounds, &["table"]);
    (0..rounds).for_each(|_| check(&mutated(&mut stream)));
}
