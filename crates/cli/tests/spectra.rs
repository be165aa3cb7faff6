//! `prolate`, `spectrum` and `leverage`, as a user runs them.

mod common;

use common::Scratch;

#[test]
fn prolate_prints_true_exponents() {
    let outcome = Scratch::new().run("prolate --c 10 --count 201").done();
    assert!(outcome.stdout.starts_with("n,chi,mu,log10_mu\n0,9.22830429725e0,9.99999955912e-1,"));
    assert!(outcome.stdout.contains("\n200,4.02500080850e4,3.77793032946e-590,-589.42274605"));
}

#[test]
fn prolate_functions_have_the_sign_of_legendre_polynomials() {
    let outcome = Scratch::new().run("prolate --c 3.141592653589793 --count 5 --at -0.5,0,0.5").done();
    let psi: Vec<f64> = outcome.column("psi");
    assert!((psi[14] + 0.711022513361).abs() < 1e-12 && psi[12] == psi[14]);
    assert!(psi[1] > 0.0 && psi[4] == 0.0 && psi[5] > 0.0 && psi[7] < 0.0);
}

#[test]
fn spectrum_prints_the_digits_asked_for() {
    let (scratch, command) = (Scratch::new(), "spectrum --measure exponential --kappa 1 --a 1 --count 100");
    let full = scratch.run(command).done();
    assert_eq!(full.column::<String>("eigenvalue")[99], "3.94674255268e-94");
    assert_eq!(full.stdout, scratch.run(&format!("{command} --threads 1")).done().stdout);
    scratch.run(&format!("{command} --digits 4 --out short.csv --plot short.svg")).done();
    assert!(scratch.read("short.csv").contains("\n100,3.947e-94,-93.4038,"));
    assert!(scratch.read("short.svg").contains("<svg"));
}

#[test]
fn leverage_has_its_parts_and_the_effective_dimension() {
    let outcome = Scratch::new().run("leverage --measure sobolev --s 1 --lambda 0.1 --at -1,0").done();
    assert!(outcome.stdout.starts_with("w,leverage,effective_dimension,leverage_cos,leverage_sin,"));
    assert!(outcome.stdout.contains("\n-1,2.34859370285e0,4.66994947567e0,1.17449687641e0,1.17409682643e0,"));
}

#[test]
fn digits_out_of_reach_are_left_out_with_status_3() {
    let scratch = Scratch::new();
    let tiny =
        scratch.run("spectrum --measure exponential --kappa 1 --a 1 --dim 2 --radius 1e-12 --count 60");
    let values: Vec<String> = tiny.ends(3, &["confirmed digits"]).column("eigenvalue");
    assert_eq!((values[0].as_str(), values[59].as_str()), ("4.00000000000e-24", ""));

    // The closed form gives 1999.9996002.
    let fast = scratch.run("leverage --measure sobolev --s 1 --lambda 1e-3 --at 1e5").ends(3, &[]);
    assert!(fast.column::<String>("leverage")[0].len() < "1.99999960020e3".len());
    assert!((fast.column::<f64>("leverage")[0] - 1999.9996).abs() < 1e-3);
}

#[test]
fn bad_input_is_named() {
    let scratch = Scratch::new();
    for (command, cause) in [
        ("prolate --c 1e10 --count 1", "c must be"),
        ("prolate --c -1 --count 1", "c must be"),
        ("prolate --c 1 --count 0", "count must be"),
        ("prolate --c 1 --count 1000000000", "count must be"),
        ("prolate --c 1 --count 2 --at 0,1.5", "1.5"),
        ("prolate --c 1 --count 2 --digits 13", "--digits"),
        ("spectrum --measure sobolev --s 1 --dim 2 --count 3", "finite mass"),
        ("spectrum --measure sobolev --s 2 --kappa 1 --count 3", "takes none"),
        ("spectrum --measure exponential --kappa 1 --count 3", "--a"),
        ("spectrum --measure exponential --kappa nan --a 1 --count 3", "kappa must be"),
        ("spectrum --measure uniform --band 1 --radius 0 --count 3", "radius must be"),
        ("spectrum --measure sobolev --s 3 --dim 4 --count 3", "product"),
        ("spectrum --measure sobolev --s 3 --count 100000", "limits"),
        ("leverage --measure uniform --band 1 --lambda -1e-3 --at 0", "lambda must be"),
        ("leverage --measure uniform --band 1 --lambda 1 --theta 1 --at 0", "theta must be"),
        ("leverage --measure uniform --band 1 --lambda 1 --at 1:2", "coordinates"),
        ("leverage --measure uniform --band 1 --lambda 1 --at inf", "w must be"),
        ("leverage --measure sobolev --s 1 --lambda 1 --gamma 0.5 --at 0", "to be finite"),
    ] {
        assert!(scratch.run(command).ends(2, &[cause]).stdout.is_empty(), "{command}");
    }
}
