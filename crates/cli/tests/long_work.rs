//! `--time-limit` ends long work with digits that are right, and threads change no byte.

mod common;

use common::{Scratch, files_under};

#[test]
fn what_the_time_limit_leaves_is_right() {
    let scratch = Scratch::with("examples", "examples");
    let cut = scratch.run("prolate --c 1 --count 200000 --time-limit 0").ends(3, &["best result so far"]);
    let rows = cut.stdout.lines().count() - 1;
    assert!(
        rows < 200_000 && cut.stdout == scratch.run(&format!("prolate --c 1 --count {rows}")).done().stdout
    );

    let command = "singular-values examples/matrix/interval.toml --activation tanh --band 1 --count 20";
    let cut = scratch.run(&format!("{command} --time-limit 0 --plot s.svg")).ends(3, &["time limit"]);
    assert_eq!(cut.column::<String>("sigma"), [""; 20]);
    scratch.run(&format!("{command} --time-limit 1e30")).done();

    let none = scratch.run("spectrum --measure exponential --kappa 1 --a 1 --count 300 --time-limit 0");
    assert_eq!(none.ends(3, &["no result yet"]).stdout, "");
    scratch.run("reproduce --profile full --time-limit 0").ends(3, &["the same command goes on"]);
    scratch.run("list --time-limit -1").ends(2, &["seconds"]);
}

#[test]
fn every_command_writes_the_same_bytes_on_one_two_and_three_threads() {
    let row = |i: i32| {
        let (x, y) = ((f64::from(i) * 0.618034).fract(), (f64::from(i) * 0.414214).fract());
        format!("{x:.6},{y:.6},{:.6}\n", (5.0 * x).sin() * y + 0.1 * f64::from(i * i).sin())
    };
    let data = format!("a,b,y\n{}", (0..9000).map(row).collect::<String>());
    let outputs = [1, 2, 3].map(|threads| {
        let scratch = Scratch::with("examples", "examples");
        scratch.write("data.csv", &data);
        let tables = [
            "fit data.csv --target y --length-scale 1 --lambda 1e-4 --model large.json",
            "fit examples/data/oscillator.csv --target amplitude --model small.json",
            "predict large.json data.csv",
            "solve examples/plate.toml --tolerance 1e-4 --vtk plate.vtk",
            "eigen examples/l-shape.toml --count 3 --tolerance 1e-4",
            "prolate --c 100 --count 1200",
            "spectrum --measure sobolev --s 2 --dim 2 --count 30 --digits 6",
            "leverage --measure sobolev --s 2 --lambda 1e-6 --at 0,5,50",
            "mercer --k 2 --s 1 --count 100",
            "singular-values examples/matrix/square.toml --activation tanh --band 1 --count 150",
        ];
        let tables = tables
            .map(|command| (command, scratch.run(&format!("{command} --threads {threads}")).done().stdout));
        (tables, files_under(&scratch.path("")))
    });
    for (tables, files) in &outputs[1..] {
        tables.iter().zip(&outputs[0].0).for_each(|(own, first)| assert!(own == first, "{}", own.0));
        files.iter().for_each(|(path, bytes)| assert!(*bytes == outputs[0].1[path], "{}", path.display()));
    }
}
