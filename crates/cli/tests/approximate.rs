//! `rflab approximate`, as a user runs it.

mod common;

use common::Scratch;

#[test]
fn a_file_of_features_gives_the_reference() {
    let scratch = Scratch::with("crates/approximation/tests/data", "data");
    let outcome =
        scratch.run("approximate abs(x-0.25) --activation tanh --features data/kink.features.csv --exact");
    let table = outcome.done().stdout;
    assert!(table.starts_with("features,seed,error_l2,error_h1,error_max,coefficient_norm,condition\n"));
    assert!(table.contains("\n48,,1.620760e-3,1.541574e-1,") && table.contains(",1.028943e24,"), "{table}");
}

#[test]
fn the_law_is_named_only_where_the_range_tells() {
    let scratch = Scratch::new();
    let run = |rest: &str| scratch.run(&format!("approximate {rest} --measure uniform --band 4 --seeds 5"));
    run("-1/(1+25*x^2) --counts 4,8,12,16,24 --exact --plot a.svg").ends(0, &["law: exponential"]);
    assert!(scratch.read("a.svg").contains("exponential law"));
    run("sin(10*x) --counts 4,8,12,16,24 --exact").ends(0, &["law: super-exponential"]);
    run("exp(x) --counts 4,8,12,16,24 --exact").ends(0, &["law: super-exponential"]);
    let kink = "approximate abs(x) --measure sobolev --s 2 --sampling leverage --counts 4,8,16,32,64";
    scratch.run(kink).ends(0, &["law: algebraic", "share of the features that doubles keep"]);
    run("abs(x) --counts 4,8,12,16,24 --exact").ends(0, &["law: algebraic"]);
    let rounded = run("1/(2+x) --counts 4,8,12,16,24").ends(0, &["cannot tell", "--exact keeps all"]);
    assert_eq!(rounded.column::<u32>("seed"), [1, 2, 3, 4, 5].repeat(5));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    for (arguments, cause) in [
        ("1/(x-0.5) --counts 4", "not finite at or near (0.5)"),
        ("x*y --counts 4", "--dim 1"),
        ("x --counts 4 --dim 4", "1, 2 or 3"),
        ("x --counts 0", "from 1 to 4000"),
        ("x --counts 2001", "2000 Fourier features"),
        ("x --features f.csv", "cannot be used with"),
    ] {
        scratch.run(&format!("approximate {arguments} --measure uniform --band 2")).ends(2, &[cause]);
    }
}
