//! Every numbered statement of KRR, with what tests it.

use rflab_lab::report::Coverage::{By, Untested};
use rflab_lab::report::Paper;

/// Its appendices each count their lemmas from 1, so "B.1" is Lemma 1 of Appendix B.
pub const KRR: Paper = Paper {
    name: "KRR",
    citation: "Talwai and Simchi-Levi, *Optimal Learning Rates for Kernel Ridge Regression with a Fourier \
               Capacity Condition*",
    statements: &[
        ("Definitions 2.1 to 2.5 and F.1", Untested("They claim nothing.")),
        ("Assumption 1", By("krr-assumptions")),
        ("Assumption 2", Untested("Every φ and ψ is chosen to meet it, but for those of the controls.")),
        ("Assumption 3", Untested("Every target is built to meet it, but for those of the controls.")),
        ("Assumption 4", By("krr-assumptions")),
        ("Assumption 5", Untested("Gaussian noise meets it.")),
        (
            "Assumption 6*",
            Untested("The cubes meet it. The circle and the torus do not, which Remark 3 allows."),
        ),
        ("Assumption 7*", Untested("The kernels are chosen to meet it, but for Lemma 4, which drops it.")),
        ("Assumption 8*", By("krr-assumptions")),
        ("Lemma 1", By("krr-lemma-1")),
        ("Lemma 2", By("krr-lemma-2")),
        ("Corollary 2.1", By("krr-assumptions")),
        ("Lemma 3", By("krr-lemma-3")),
        ("Lemma 4", By("krr-lemma-4")),
        ("Corollary 4.1", By("krr-lemma-4")),
        ("Theorem 5", By("krr-theorem-5")),
        ("Lemma 6", By("krr-lemma-6")),
        ("Theorem 7", By("krr-theorem-7")),
        ("Lemma A.1", By("krr-lemma-1")),
        ("Lemma B.1", By("krr-appendices")),
        ("Lemma B.2", By("krr-appendices")),
        ("Lemma B.3", By("krr-appendices")),
        ("Lemma C.1", By("krr-appendices")),
        ("Lemma C.2", By("krr-appendices")),
        ("Step (61)", By("krr-appendices")),
        ("Lemma E.1", By("krr-appendices")),
        ("Lemma E.2", By("krr-appendices")),
        ("Lemma E.3", By("krr-appendices")),
        ("Lemma F.1", By("krr-lemma-2")),
    ],
    studies: &["krr-theorem-5-cube"],
};
