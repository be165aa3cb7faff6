//! TeX's names for letters and symbols, and the space that each symbol takes.

const NAMES: &str = "alpha α beta β gamma γ delta δ epsilon ε varepsilon ε zeta ζ eta η theta θ vartheta ϑ \
    iota ι kappa κ lambda λ mu μ nu ν xi ξ pi π rho ρ varrho ϱ sigma σ tau τ upsilon υ phi ϕ varphi φ chi χ \
    psi ψ omega ω Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Phi Φ Psi Ψ Omega Ω ell ℓ \
    infty ∞ partial ∂ nabla ∇ sum ∑ prod ∏ int ∫ prime ′ top ⊤ perp ⊥ dagger † star ⋆ ast ∗ circ ∘ \
    | ‖ Vert ‖ lVert ‖ rVert ‖ vert | lvert | rvert | mid | langle ⟨ rangle ⟩ \
    lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ dots … ldots … cdots ⋯ \
    le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ lt < gt > ll ≪ gg ≫ approx ≈ sim ∼ simeq ≃ asymp ≍ equiv ≡ propto ∝ \
    lesssim ≲ gtrsim ≳ preceq ≼ succeq ≽ in ∈ notin ∉ subset ⊂ subseteq ⊆ to → rightarrow → mapsto ↦ \
    hookrightarrow ↪ pm ± mp ∓ times × cdot ⋅ otimes ⊗ oplus ⊕ cup ∪ cap ∩ setminus ∖ wedge ∧ vee ∨";

pub const RELATIONS: &str = "=<>≤≥≠≪≫≈∼≃≍≡∝≲≳≼≽∈∉⊂⊆→↦↪";
pub const BINARY: &str = "+−±∓×⋅·⊗⊕∪∩∖∧∨∘";

pub fn named(name: &str) -> Option<char> {
    let words = || NAMES.split(' ');
    words().zip(words().skip(1)).step_by(2).find(|pair| pair.0 == name)?.1.chars().next()
}

pub fn double_struck(letter: char) -> char {
    "CENPQRTZ".chars().zip("ℂ𝔼ℕℙℚℝ𝕋ℤ".chars()).find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1)
}

/// Latin letters and small Greek ones are variables, as in TeX.
pub fn is_variable(letter: char) -> bool {
    letter.is_ascii_alphabetic() || ('α'..='ω').contains(&letter) || "ϑϕϱϵ".contains(letter)
}

/// Whether a letter is no taller than an x.
pub fn is_short(letter: char) -> bool {
    "acegmnopqrsuvwxyzαγεηικμνπρστυφχψω".contains(letter)
}
