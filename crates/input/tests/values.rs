//! Dates, truth values and missing cells, as people and programs write them.

use rflab_input::table::Table;
use rflab_input::values::{self, Kind};

fn table(cells: &[&str]) -> Table {
    let text = cells.iter().fold("y,x\n".to_owned(), |text, cell| text + &format!("0.5,\"{cell}\"\n"));
    Table::parse("t.csv", text.as_bytes(), &["x"], 100).unwrap()
}

#[test]
fn the_spellings_of_a_moment_agree() {
    // 1708819200 seconds of Unix time.
    const DAY: f64 = 19778.0;
    let dates = [
        "2024-02-25",
        "2024/2/25",
        "25/02/2024",
        "2/25/2024",
        "2/25/24",
        "25.02.2024",
        "25.2.24",
        "25 February 2024",
        "25-Feb-24",
        "FEB 25, 2024",
        "Sunday, February 25, 2024",
        "2024-02-25T00:00:00Z",
        "2/25/2024 12:00 AM",
    ];
    let evenings = [
        "2024-02-25 18:00",
        "2024-02-25T18:00:00.000",
        "25/2/2024 6:00:00 pm",
        "2024-02-25T19:30+01:30",
        "2024-02-25 13:00:00-05",
        "2024-02-26T03:00:00+0900",
        "Sun, 25 Feb 2024 18:00:00 GMT",
    ];
    let months = ["2024-02", "Feb 2024", "02/2024"];
    for (cells, day) in
        [(&dates[..], DAY), (&evenings, DAY + 0.75), (&months, DAY - 24.0), (&["06:00"], 0.25)]
    {
        for cell in cells {
            let table = table(&[cell, "NA"]);
            assert_eq!(values::kind(&table, "x").unwrap(), Kind::Date, "{cell}");
            let days = values::dates(&table, "x", None).unwrap().days;
            assert!(days[0] == day && days[1].is_nan(), "{cell}: {days:?}");
        }
    }
}

#[test]
fn the_order_of_day_and_month_is_never_guessed() {
    let read =
        |cells: &[&str], order| values::dates(&table(cells), "x", order).map_err(|error| error.to_string());
    assert!(
        read(&["1/1/1970", "1/2/1970"], None)
            .is_err_and(|error| error.contains("line 3") && error.contains("--dates"))
    );
    assert_eq!(read(&["1/2/1970"], Some(true)).unwrap().days, [31.0]);
    assert_eq!(read(&["1/2/1970"], Some(false)).unwrap().days, [1.0]);
    assert_eq!(read(&["1/2/1970", "1/13/1970"], Some(true)).unwrap().days, [1.0, 12.0]);
    assert!(
        read(&["13/1/1970", "1/13/1970"], None).is_err_and(|error| error.contains("differ in the order"))
    );
    assert!(
        read(&["2023-02-28", "2023-02-29"], None)
            .is_err_and(|error| error.contains("\"2023-02-29\" is not a date"))
    );
}

#[test]
fn a_column_is_what_most_of_its_cells_are() {
    for (cells, kind) in [
        (&["1", "N/A", "#N/A", "?", "null", ""][..], Kind::Number),
        (&["1", "2", "high"], Kind::Number),
        (&["TRUE", "false", "NA", "1"], Kind::Truth),
        (&["y", "N"], Kind::Truth),
        (&["F", "N"], Kind::Text),
        (&["F", "M"], Kind::Text),
        (&["1.2.3", "1.2.4"], Kind::Text),
        (&["10-19", "20-29"], Kind::Text),
        (&["May", "June", "7"], Kind::Text),
    ] {
        assert_eq!(values::kind(&table(cells), "x").unwrap(), kind, "{cells:?}");
    }
    assert_eq!(*values::numbers(&table(&["Yes", "no"]), "x").unwrap(), [1.0, 0.0]);
    for word in ["high", "inf", "yes"] {
        assert!(values::numbers(&table(&["1", "2", word]), "x").unwrap_err().to_string().contains("line 4"));
    }
}
