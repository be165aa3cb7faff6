//! `mercer --kernel` and `spectrum --kernel`, as a user runs them.

mod common;

use common::Scratch;

const LAPLACE: &str = "mercer --kernel laplace --length-scale 0.5";

#[test]
fn a_density_gives_confirmed_digits() {
    let scratch = Scratch::new();
    let outcome = scratch.run(&format!("{LAPLACE} --box 0:1 --density x^2 --count 2 --plot m.svg")).done();
    assert_eq!(outcome.stdout, "i,eigenvalue,digits\n1,6.98274730372e-1,12\n2,1.40972285865e-1,12\n");
    assert!(scratch.read("m.svg").contains("density x^2"));
    let outcome = scratch.run(&format!("{LAPLACE} --box -2/2:0 --density -x*-x --count 1 --digits 3")).done();
    assert_eq!(outcome.stdout, "i,eigenvalue,digits\n1,6.98e-1,3\n");
    scratch.run(&format!("{LAPLACE} --box -1:1 --density 1/sqrt(1-x^2) --count 3")).done();
    // Doubles are too sparse out here to place the jump.
    scratch
        .run(&format!("{LAPLACE} --box 1e6:1000001 --density x>1000000.3 --count 3"))
        .ends(3, &["confirmed digits"]);
}

#[test]
fn spectrum_is_mercer_times_the_volume() {
    let scratch = Scratch::new();
    for kernel in ["gaussian", "laplace", "matern32", "matern52"] {
        for (sides, dim, volume) in [("0:3", 1, 3.0), ("0:3,-1:2", 2, 9.0)] {
            let options = format!("--kernel {kernel} --length-scale 1.3 --count 6 --digits 7");
            let [mercer, spectrum] =
                [format!("mercer --box {sides}"), format!("spectrum --dim {dim} --radius 1.5")].map(
                    |command| scratch.run(&format!("{command} {options}")).done().column::<f64>("eigenvalue"),
                );
            assert_eq!((mercer.len(), spectrum.len()), (6, 6));
            assert!(
                mercer.iter().zip(spectrum).all(|(mu, lambda)| (volume * mu / lambda - 1.0).abs() < 2e-6),
                "{options}"
            );
        }
    }
}

#[test]
fn a_sample_gives_the_kernel_matrix_over_n() {
    let scratch = Scratch::new();
    scratch.write("two.csv", "name,x,y\na,0,0\nb,0.3,0.4\n");
    let outcome = scratch.run(&format!("{LAPLACE} --sample two.csv --columns x,y --count 2")).done();
    // (1 ± 1/e)/2.
    assert_eq!(outcome.stdout, "i,eigenvalue\n1,6.83939720586e-1\n2,3.16060279414e-1\n");
    scratch.run(&format!("{LAPLACE} --sample two.csv --count 2")).ends(2, &["--columns", "name"]);
    scratch.run(&format!("{LAPLACE} --sample two.csv --columns x --count 3")).ends(2, &["from 1 to 2"]);
    for rows in ["0,0\n0.3,0.4\n0.5,0.1\n", "1,2\n3,4\n5,6\n"] {
        scratch.write("bare.csv", rows);
        scratch.run(&format!("{LAPLACE} --sample bare.csv --count 1")).ends(2, &["no names"]);
    }
    scratch.write("same.csv", "x\n1\n1\n");
    let outcome = scratch.run(&format!("{LAPLACE} --sample same.csv --count 2")).ends(3, &["left empty"]);
    assert!(outcome.stdout.ends_with("\n2,\n"));
}

#[test]
fn options_that_do_not_fit_are_named() {
    let scratch = Scratch::new();
    for (options, cause) in [
        ("--box 0..1", "0:1"),
        ("--box 0:1,0:1,0:1", "1 or 2 sides"),
        ("--box 0:1 --density y", "--density"),
        ("--box 0:1 --density cos(4*x)", "negative"),
        ("--box 0:1 --k 1 --s 1", "--k"),
        ("--density x", "--box"),
    ] {
        scratch.run(&format!("{LAPLACE} {options} --count 2")).ends(2, &[cause]);
    }
    scratch.run("spectrum --kernel laplace --count 2").ends(2, &["--length-scale"]);
    scratch.run("spectrum --kernel laplace --length-scale 1 --s 2 --count 2").ends(2, &["--s"]);
    scratch.run("spectrum --count 2").ends(2, &["--measure"]);
}
