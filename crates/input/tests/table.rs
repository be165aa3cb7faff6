//! Tables as people save them give the clean file's numbers, or a message that names the cause.

use rflab_input::table::{Error, MAX_BYTES, Table};

fn parse(text: &str, required: &[&str]) -> Result<Table, Error> {
    Table::parse("t.csv", text.as_bytes(), required, 1000)
}

fn xy(text: &str) -> Result<Vec<f64>, Error> {
    parse(text, &["x", "y"])?.number_rows(&["x", "y"])
}

#[test]
fn every_form_gives_the_clean_result() {
    for text in [
        "x,y\n0.5,-1\n2.25,3e2\n",
        "\u{feff}x,y\r\n0.5,-1\r\n2.25,300",
        "x,y\r0.5,-1\r2.25,300\r",
        "x;y\n0,5;-1\n2,25;3,0E+02\n",
        "sep=;\nx;y\n0.5;-1\n2.25;300\n",
        "x\ty\n0,5\t−1\n2,25\t300\n",
        " Y , X \n-1, 0.5\n\n  \n,\n300 ,2.25\n,,\n",
        "\"x\", \"y\"\n\"0,5\", \"-1\"\n\"2,25\", \"300\"\n",
        "Run 7; x, y and more,,\nRows,2\n\nx,y,\n0.5,-1,\n2.25,300,\n",
        "axes,x,y\nunit,m,m\nx,y\n0.5,-1\n2.25,300\n",
        "# x,y\n0.5,-1\n2.25,300\n",
        ",x,note,y\n0,0.5,\"two\nlines\",-1\n1,2.25,x,300\n",
    ] {
        assert_eq!(xy(text), Ok(vec![0.5, -1.0, 2.25, 300.0]), "{text:?}");
    }
}

#[test]
fn faults_are_named_with_their_place() {
    for (text, message) in [
        ("", "t.csv is empty"),
        ("x,y\n", "line 1: there are no rows"),
        ("1,2\n3,4\n", "needs a header"),
        ("Title\nx,z\n1,2\n", "line 2: there is no column \"y\"; the columns are \"x\", \"z\""),
        ("x,y\n-,-\n1,2\nx,y\n3,4\n", "line 2 (row 1), column \"x\": \"-\" is not"),
        ("x,y\n1,2\n\nx,y,z\n3,4,5\n", "line 4: \"z\" lies beyond"),
        ("X;y;kind\n0, 1;a;\n1,5;2;\n\nX;y;a;b\n1,25;2\n", "line 5: \"b\" lies beyond"),
        ("x\ty\n1;2\nx\ty\n1\t2\n", "line 2: the row has 1 of 2 cells"),
        ("x,y,y\n1,2,3\n", "columns 2 and 3 are both named \"y\""),
        ("x,y\r\n\r\n1,2\r\n3,\r\n", "line 4 (row 2), column \"y\": the cell is empty"),
        ("x,Y\n1,n/a\n", "line 2 (row 1), column \"Y\": \"n/a\" is not a finite number"),
        ("x,y\n1,NaN\n", "\"NaN\" is not a finite number"),
        ("x,y\n1,1e999\n", "\"1e999\" is not a finite number"),
        ("x,y\n0,5,1,5\n", "line 2: \"1\" lies beyond the 2 columns"),
        ("x,y,z\n1,2,3\n4,5\n", "line 3: the row, which starts with \"4\", has 2 of 3 cells"),
        ("x,y,z\n1,2\n4,5,6\n", "line 2: the row has 2 of 3 cells, and none for column \"z\""),
        ("x,y,z\n1,2,\"a\n4,5,b\n", "line 2: a quote opens here"),
        ("x,y\n\"1,234\",2.5\n", "the comma in \"1,234\" can be read in two ways"),
        ("x\ty\n1,234\t2\n", "the comma in \"1,234\" can be read in two ways"),
        ("x;y\n1.234;2,5\n", "the point in \"1.234\" can be read in two ways"),
        ("x;y\n1.234;2\n", "the point in \"1.234\" can be read in two ways"),
        (
            "x;y\n0,5;2\n1.234;2\n",
            "line 3 (row 2), column \"x\": \"1.234\" stands in one column with \"0,5\"",
        ),
        ("id,x,y\na,1,2\nb,3,4\nTotal,4,6\n", "line 4 (row 3): \"Total\" marks a summary"),
    ] {
        let error = xy(text).unwrap_err().to_string();
        assert!(error.contains(message), "{text:?} gave {error}");
    }
    let latin = Table::parse("t.csv", &b"x,y\n1,\xb5\n"[..], &["x"], 9).unwrap_err();
    assert!(latin.to_string().contains("line 2: this is not UTF-8"), "{latin}");
}

#[test]
fn a_row_with_a_bad_cell_does_not_pass_for_a_title() {
    let error = parse("x\ty\n11e999\t2\nx\ty\n1\t", &["x"]).unwrap().numbers("x").unwrap_err();
    assert!(error.to_string().contains("line 2 (row 1)"), "{error}");
}

#[test]
fn other_cells_settle_what_a_mark_means() {
    assert_eq!(xy("x,y\n\"1,234.5\",\"-12,345,678.125\"\n"), Ok(vec![1234.5, -12_345_678.125]));
    assert_eq!(xy("x;y\n1.234,5;1\u{a0}234\n"), Ok(vec![1234.5, 1234.0]));
    assert!(xy("x;y\n1.23,5;1\n").is_err() && xy("x;y\n1.234,5;1\n1.234;2\n").is_err());
    assert_eq!(xy("x;y\n1,234;2\n"), Ok(vec![1.234, 2.0]));
    assert_eq!(xy("x;y\n1.234;0.5\n"), Ok(vec![1.234, 0.5]));
    assert_eq!(xy("x\ty\n1,234\t0,5\n"), Ok(vec![1.234, 0.5]));
    assert_eq!(xy("x,y\n1.234,2\n"), Ok(vec![1.234, 2.0]));
}

#[test]
fn a_single_column_may_have_a_title_and_decimal_commas() {
    for text in ["x\n0.5\n2\n", "My points, sorted\n\nX\n0,5\n2\n", "x,\n0.5,\n2,\n"] {
        assert_eq!(parse(text, &["x"]).unwrap().numbers("x").unwrap(), [0.5, 2.0], "{text:?}");
    }
}

#[test]
fn columns_may_be_optional_or_text() {
    for text in ["k1,bias\n1,\n2,\n", "k1,bias\n1\n2\n"] {
        assert_eq!(parse(text, &["k1"]).unwrap().optional_numbers("bias"), Ok(vec![None, None]));
    }
    let table = parse("a,A,Kind\n1,,\"in\nside\"\n\n2,0.5, edge \n", &["kind"]).unwrap();
    assert_eq!(table.optional_numbers("A"), Ok(vec![None, Some(0.5)]));
    assert_eq!(table.text("kind").unwrap(), ["in\nside", "edge"]);
    assert!(table.optional_numbers("kind").is_err());
    assert_eq!((table.line(0), table.line(1), table.has("KIND"), table.has("b")), (2, 5, true, false));
}

#[test]
fn limits_are_kept_to_the_row() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("Run 1\nx1\n{}", "1\n\n".repeat(50))).unwrap();
    assert_eq!(Table::read(file.path(), &["x1"], 50).unwrap().rows(), 50);
    for limit in [49, 3] {
        let error = Table::read(file.path(), &["x1"], limit).unwrap_err().to_string();
        assert!(error.contains(&format!("more than {limit} rows")), "{error}");
    }
    file.as_file().set_len(MAX_BYTES + 1).unwrap();
    assert!(Table::read(file.path(), &["x1"], 50).unwrap_err().to_string().contains("1 GiB"));
}
