//! The verdict rule, and the statistics of curves.

use rflab_lab::Claim;
use rflab_lab::prelude::*;

fn verdict(cases: &[[f64; 2]]) -> Option<Verdict> {
    let measured: Measured = cases.iter().map(|&[low, high]| Estimate { value: low, low, high }).collect();
    Claim::new(Role::Paper, "", "", measured).between(1.0, 2.0).verdict().ok()
}

#[test]
fn the_verdict_rule_has_three_outcomes_and_no_way_round_it() {
    assert_eq!(verdict(&[[1.0, 2.0]]), Some(Verdict::Confirmed));
    assert_eq!([verdict(&[[0.0, 0.9]]), verdict(&[[2.1, 3.0]])], [Some(Verdict::Refuted); 2]);
    assert_eq!([verdict(&[[0.5, 1.0]]), verdict(&[[0.0, 3.0]])], [Some(Verdict::Inconclusive); 2]);
    assert_eq!([verdict(&[[f64::NAN, 1.5]]), verdict(&[])], [None; 2]);
    let one = Estimate::exact(1.0);
    assert!(Claim::new(Role::Paper, "", "", one).verdict().is_err());
    assert!(Claim::new(Role::Control, "", "", one).at_most(2.0).may_be_inconclusive().verdict().is_err());
}

#[test]
fn a_claim_on_every_case_has_the_worst_verdict_of_its_cases() {
    let mut stream = Stream::new(1, &["cases"]);
    for _ in 0..500 {
        let case = |_| {
            let low = stream.between(0.7, 2.2);
            [low, low + stream.between(0.0, 0.2)]
        };
        let cases = (0..3).map(case).collect_vec();
        let each = cases.iter().map(|&case| verdict(&[case])).collect_vec();
        let worst_first = [Verdict::Refuted, Verdict::Inconclusive, Verdict::Confirmed];
        assert_eq!(verdict(&cases), worst_first.into_iter().find(|&worst| each.contains(&Some(worst))));
    }
}

#[test]
fn a_fitted_power_covers_the_true_one_and_a_stand_in_keeps_the_scatter() {
    let covers = |seed: &u64| {
        let mut stream = Stream::new(*seed, &["curve"]);
        let noisy = |(seed, n): (usize, f64)| (seed, n, -2.0 * n.ln() + 0.3 * stream.normal());
        let curve = Curve::new(iproduct!(0..30, [4.0, 8.0, 16.0, 32.0]).map(noisy));
        let (power, rival) = (curve.power(), curve.following(|n| -0.5 * n.ln()).power());
        assert!((rival.value + 0.5).abs() < 1e-12);
        assert!((rival.high - rival.low - (power.high - power.low)).abs() < 1e-12);
        (power.low..power.high).contains(&-2.0)
    };
    assert!((85..100).contains(&(0..100).filter(covers).count()));
}

#[test]
fn numbers_in_sentences_are_short() {
    let texts = [(1234.0, 2), (-0.51234, 2), (3.56e13, 3), (1e-7, 1)].map(|(x, digits)| rounded(x, digits));
    assert_eq!(texts, ["1200", "−0.51", "3.56e13", "1e-7"]);
}
