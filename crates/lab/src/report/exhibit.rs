//! A table for reading, in Markdown and in LaTeX.

/// One cell, in both notations.
#[derive(Clone, Debug)]
pub struct Cell {
    markdown: String,
    latex: String,
}

impl Cell {
    /// A formula, in plain characters and in LaTeX's mathematics.
    pub fn math(plain: &str, latex: &str) -> Self {
        Self { markdown: plain.into(), latex: format!("${latex}$") }
    }

    /// This cell with another after it.
    pub fn then(self, next: impl Into<Self>) -> Self {
        let next = next.into();
        Self { markdown: self.markdown + &next.markdown, latex: self.latex + &next.latex }
    }
}

/// Plain ASCII text.
impl<T: AsRef<str>> From<T> for Cell {
    fn from(text: T) -> Self {
        let escape =
            |letter: char| if "%&#_$".contains(letter) { format!("\\{letter}") } else { letter.into() };
        Self { markdown: text.as_ref().into(), latex: text.as_ref().chars().map(escape).collect() }
    }
}

/// A table with its title and caption.
#[derive(Clone, Debug)]
pub struct Exhibit {
    /// A few words.
    pub title: String,
    /// How to read it.
    pub caption: Cell,
    /// The heads of the columns.
    pub header: Vec<Cell>,
    /// The cells, row by row.
    pub rows: Vec<Vec<Cell>>,
}

impl Exhibit {
    pub(crate) fn markdown(&self) -> String {
        let plain = |row: &Vec<Cell>| row.iter().map(|cell| cell.markdown.clone()).collect();
        format!(
            "{}\n\n{}",
            self.caption.markdown,
            markdown_table(plain(&self.header), self.rows.iter().map(plain))
        )
    }

    /// A `table` environment that needs no package, at its natural size.
    pub(crate) fn latex(&self) -> String {
        let line =
            |row: &Vec<Cell>| row.iter().map(|cell| &*cell.latex).collect::<Vec<_>>().join(" & ") + " \\\\\n";
        format!(
            "\\begin{{table}}\n\\centering\n\\caption{{{}. {}}}\n\\smallskip\n\\small\n\\renewcommand{{\\arraystretch}}{{1.2}}\n\
             \\begin{{tabular}}{{{}}}\n\\hline\n{}\
             \\hline\n{}\\hline\n\\end{{tabular}}\n\\end{{table}}\n",
            self.title,
            self.caption.latex,
            "l".repeat(self.header.len()),
            line(&self.header),
            self.rows.iter().map(line).collect::<String>(),
        )
    }
}

pub(super) fn markdown_table(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| {
        format!("|{} |\n", cells.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>().join(" |"))
    };
    let rule = vec!["---".into(); header.len()];
    [header, rule].into_iter().chain(rows).map(line).collect()
}
