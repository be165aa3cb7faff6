//! Every numbered statement of KRR, with what tests it.

use rflab_lab::report::Coverage::{By, Untested};
use rflab_lab::report::Paper;

/// Its appendices each count their lemmas from 1, so "B.1" is Lemma 1 of Appendix B.
pub const KRR: Paper = Paper {
    name: "KRR",
    citation: "Talwai and Simchi-Levi, *Optimal Learning Rates for Kernel Ridge Regression with a Fourier \
               Capacity Condition*",
    statements: &[
        ("Definitions 2.1 to 2.5", Untested("They claim nothing.")),
        ("Assumptions 1, 4 and 8*", By("krr-assumptions")),
        ("Assumptions 2, 3, 5, 6* and 7*", Untested("The model of every experiment is built to meet them.")),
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
        ("Lemma E.1", By("krr-appendices")),
        ("Lemma E.2", By("krr-appendices")),
        ("Lemma E.3", By("krr-appendices")),
        ("Lemma F.1", By("krr-lemma-2")),
    ],
    studies: &[],
};
