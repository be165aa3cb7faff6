//! Tables as people save them give the clean file's numbers, or a message that names the cause.

use rflab_core::random::Stream;
use rflab_input::table::{Cell, Error, MAX_BYTES, MAX_LINE_BYTES, Table};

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
        "# made by savetxt\n# x y\n5.0e-01 -1.0e+00\n2.25e+00 3.0e+02\n# end\n",
        "   x        y\n  0.50000D+00  -0.10000D+01\n  0.22500d+01   0.30000D+03\n",
        "\"x\" \"a note\" \"y\"\n\"7\" 0.5 \"a b\" -1\n\"3\" 2.25 NA 300\n",
        "x\ty\nfirst\t0.5\t-1\nsecond\t2.25\t300\n",
        "\"x\",\"y\"\n\"1\",0.5,-1\n\"2\",2.25,300\n",
        "Plot of x and y\nx,y\n50%,-100 %\n225.0%,\"30,000%\"\n",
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
        ("x,y\n0,5,1\n1,5,2\n", "line 2: \"1\" lies beyond the 2 columns"),
        ("x\ty\n0.5\t1\t7\n1.5\t2\t8\n", "line 2: \"7\" lies beyond the 2 columns"),
        ("x y\n1 2\n3\n", "line 3: the row, which starts with \"3\", has 1 of 2 cells"),
        (
            "x\ty\n1\t981\n2\t1.018\n",
            "line 3 (row 2), column \"y\": the point in \"1.018\" can be read in two",
        ),
        ("x;y\n1;981\n2;1,018\n", "line 3 (row 2), column \"y\": the comma in \"1,018\" can be read in two"),
        ("PK\u{3}\u{4}", "this is a workbook"),
        ("x\0,\0y\0", "not UTF-8 text"),
        ("x,y\n\"1,234\",2\n", "the comma in \"1,234\" can be read in two ways"),
        ("x\ty\n1,234\t2\n", "the comma in \"1,234\" can be read in two ways"),
        ("x;y\n1.234;2\n", "the point in \"1.234\" can be read in two ways"),
        (
            "x;y\n0,5;2\n1.234;2\n",
            "line 3 (row 2), column \"x\": \"1.234\" stands in one column with \"0,5\"",
        ),
    ] {
        let error = xy(text).unwrap_err().to_string();
        assert!(error.contains(message), "{text:?} gave {error}");
    }
}

#[test]
fn bytes_that_are_not_utf8_matter_only_where_they_are_needed() {
    let table = Table::parse("t.csv", &b"Temp\xe9rature\nx,y,\xb0C\n1,\xb5,2\n"[..], &["x"], 9).unwrap();
    assert_eq!(table.numbers("x").unwrap(), [1.0]);
    for (name, line) in [("y", 3), ("°C", 2), (table.names().last().unwrap(), 2)] {
        let error = table.text(name).unwrap_err().to_string();
        assert!(error.contains(&format!("line {line}: this is not UTF-8")), "{error}");
    }
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16: Vec<u8> = "\u{feff}°C\ty\r\n0.5\t2\r\n".encode_utf16().flat_map(bytes).collect();
        assert_eq!(Table::parse("t.txt", &utf16[..], &["°C"], 9).unwrap().numbers("°C").unwrap(), [0.5]);
    }
}

#[test]
fn columns_without_a_header_are_numbered_from_one() {
    for separator in [",", ";", "\t", "  "] {
        let table = parse(&"1,0.25,10\n3,0.5,11\n2,0.75,3\n".replace(',', separator), &["3"]).unwrap();
        assert_eq!(table.number_rows(&["1", "3"]).unwrap(), [1.0, 10.0, 3.0, 11.0, 2.0, 3.0]);
        assert!(table.notes()[0].contains("numbered from 1") && table.rows_in_place().count() == 3);
    }
    assert_eq!(parse("0,1,2\n5,6,7\n", &["2"]).unwrap().numbers("2").unwrap(), [7.0]);
    assert_eq!(parse("Sales\nid,2019,2020\na,6,7\n", &["2020"]).unwrap().numbers("2020").unwrap(), [7.0]);
}

#[test]
fn empty_rows_keep_their_places_and_cells_are_told_apart() {
    let table = parse("T\n\nx,y\n\n1,\"a\nb\"\n,\n\"\"\n2,\n3,1.50\n\n,\n", &["x"]).unwrap();
    assert_eq!(table.rows_in_place().collect::<Vec<_>>(), [None, Some(0), None, None, Some(1), Some(2)]);
    assert_eq!(table.cells("y").unwrap(), [Cell::Text("a\nb"), Cell::Empty, Cell::Number(1.5)]);
    assert_eq!(table.text("y").unwrap()[2], "1.50");
}

/// A statistic of a column, by its name in pandas.
fn statistic(name: &str, column: &[f64]) -> f64 {
    let (n, mut sorted) = (column.len() as f64, column.to_vec());
    sorted.sort_by(f64::total_cmp);
    let quantile = |fraction: f64| {
        let place = fraction * (n - 1.0);
        sorted[place as usize] + place.fract() * (sorted[place.ceil() as usize] - sorted[place as usize])
    };
    let mean = column.iter().sum::<f64>() / n;
    match name {
        "count" => n,
        "sum" => mean * n,
        "mean" => mean,
        "std" => (column.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / (n - 1.0)).sqrt(),
        "min" => quantile(0.0),
        "max" => quantile(1.0),
        fraction => quantile(fraction.parse().unwrap()),
    }
}

#[test]
fn summary_rows_are_known_by_their_numbers() {
    let mut stream = Stream::new(1, &["summaries"]);
    let describe = ["count", "mean", "std", "min", "0.25", "0.5", "0.75", "max"];
    for names in
        [&["sum"][..], &["mean"], &["sum", "count"], &["mean", "std"], &["min", "max", "mean"], &describe]
    {
        for (rows, label, is_cumulative) in [(15, "Summe", false), (60, "", false), (300, "合計", true)] {
            let mut columns = [1.0, 30.0, 5.0]
                .map(|size| Vec::from_iter((0..rows).map(|_| size * (3.0 + stream.normal()))));
            for name in names {
                for column in &mut columns {
                    column.push(statistic(name, &column[..if is_cumulative { column.len() } else { rows }]));
                }
            }
            let line = |i: usize| {
                let [x, y, z] = columns.each_ref().map(|column| column[i]);
                format!("{},{x:.4},{y:.3},{z:.4}\n", if i < rows { format!("run {i}") } else { label.into() })
            };
            let text: String = (0..rows + names.len()).map(line).collect();
            let table = parse(&format!("id,x,y,z\n{text}"), &["x"]).unwrap();
            assert_eq!(table.rows(), rows, "{names:?}");
            assert!(table.notes()[0].contains(&format!(" {} ", rows + 2)), "{:?}", table.notes());
        }
    }
    let bare = parse("x,y\n1.5,20\n2.25,31\n0.75,17\n3.1,45\n1.9,28\n9.5,141\n", &["x"]).unwrap();
    assert!(bare.without_summary().unwrap_err().to_string().contains("line 7 sums up"));
}

#[test]
fn designs_and_random_rows_are_no_summaries() {
    let keeps = |rows: Vec<Vec<f64>>| {
        [false, true].iter().all(|&has_ids| {
            let line = |(i, row): (usize, &Vec<f64>)| {
                let cells: Vec<String> = row.iter().map(f64::to_string).collect();
                format!("{},{}\n", if has_ids { format!("p{i}") } else { String::new() }, cells.join(","))
            };
            let text: String = rows.iter().enumerate().map(line).collect();
            let table = parse(&format!("id,x,y,z\n{text}"), &["x"]).unwrap();
            table.rows() == rows.len()
        })
    };
    let grid = || (0..900).map(|i| vec![f64::from(i % 30) / 29.0, f64::from(i / 30) / 29.0]);
    assert!(keeps(grid().collect()) && keeps(grid().chain([vec![0.5, 0.5]]).collect()));
    assert!(keeps((0..500).map(|i| vec![f64::from(i); 3]).collect()));
    assert!(keeps((0..20).map(|i| vec![2f64.powi(i), 2f64.powi(i + 3), 0.25f64.powi(i)]).collect()));
    let mut stream = Stream::new(2, &["observations"]);
    for case in 0..1500 {
        let (rows, width, scale) =
            (3 + stream.index(60), 1 + stream.index(3), [1.0, 10.0, 1e3][stream.index(3)]);
        let mut row = |i: usize| {
            let cell =
                |j| if j + case % 2 == 0 { i as f64 } else { (stream.normal() * scale).round() / scale };
            (0..width).map(cell).collect()
        };
        assert!(keeps((0..rows).map(&mut row).collect()), "case {case}");
    }
}

#[test]
fn the_ends_of_an_interval_after_its_interior_are_no_summary() {
    let mut stream = Stream::new(3, &["points"]);
    for count in [10, 400, 900] {
        let inside: String = (0..count).map(|_| format!("{},interior\n", stream.normal().tanh())).collect();
        let table = parse(&format!("x,kind\n{inside}-1,boundary\n1,boundary\n"), &["x"]).unwrap();
        assert_eq!(table.rows(), count + 2);
    }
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
    assert!(xy("x;y\n1.23,5;1\n").is_err());
    assert_eq!(xy("x;y\n1.234,5;1\n1.234;2\n"), Ok(vec![1234.5, 1.0, 1234.0, 2.0]));
    assert_eq!(xy("x,y\n\"1,234,567\",1\n\"2,500\",2\n"), Ok(vec![1_234_567.0, 1.0, 2500.0, 2.0]));
    assert_eq!(xy("x,y\n\"1,234\",2.5\n"), Ok(vec![1234.0, 2.5]));
    assert_eq!(xy("x\ty\n981\t0,5\n1.018\t2\n"), Ok(vec![981.0, 0.5, 1018.0, 2.0]));
    assert_eq!(xy("x,y\n2,1\n1.125,2\n"), Ok(vec![2.0, 1.0, 1.125, 2.0]));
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
    assert!(
        xy(&format!("x,y\n{}", ",".repeat(MAX_LINE_BYTES + 1))).unwrap_err().to_string().contains("line 2")
    );
    file.as_file().set_len(MAX_BYTES + 1).unwrap();
    assert!(Table::read(file.path(), &["x1"], 50).unwrap_err().to_string().contains("1 GiB"));
}
