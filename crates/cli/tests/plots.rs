//! What the pictures of `solve` show.

mod common;

use common::Scratch;

/// A figure's text, without its tags.
fn text(scratch: &Scratch, name: &str) -> String {
    scratch.read(name).split('<').filter_map(|tag| Some(tag.split_once('>')?.1)).collect()
}

/// A problem on the unit cube whose solution is 7 exp(−r²/width²), with r measured from `centre`.
fn spike(centre: &[f64], width: f64) -> String {
    let squares: Vec<_> =
        centre.iter().zip(["x", "y", "z"]).map(|(at, x)| format!("({x} - {at})^2")).collect();
    let (dim, s) = (centre.len(), format!("(({})/{width}^2)", squares.join(" + ")));
    format!(
        "[[domain]]\nbox = {{ min = {:?}, max = {:?} }}\n[equation]\n\
         source = \"7*({} - 4*{s})*exp(-{s})/{width}^2\"\n[[boundary]]\ndirichlet = 0\n",
        vec![0; dim],
        vec![1; dim],
        2 * dim
    )
}

#[test]
fn a_peak_between_the_nodes_has_its_true_height() {
    let scratch = Scratch::new();
    scratch.write("spike.toml", spike(&[0.3124, 0.6176], 0.002));
    scratch.run("solve spike.toml --tolerance 1e-5 --threads 1 --plot spike.svg").done();
    let text = text(&scratch, "spike.svg");
    assert!(text.contains("circled: 7 at (0.312,0.618)") && !text.contains("not reached"), "{text}");
}

#[test]
fn a_picture_says_that_the_tolerance_was_missed_and_keeps_its_name_as_text() {
    let scratch = Scratch::new();
    let plain = "[method]\nplain = { activation = \"fourier\", count = 4, band = 2 }\n";
    scratch.write("a$b_1$.toml", spike(&[0.5], 0.1) + plain);
    scratch.run("solve a$b_1$.toml --plot u.svg").ends(3, &["not reached"]);
    let text = text(&scratch, "u.svg");
    assert!(text.contains("The tolerance 10−8 was not reached") && text.contains("a$b_1$"), "{text}");
}
