// Package stereo uses where each stem sits between two channels to separate
// the stems better than masks can.
//
// In one bin of one frame, the mix x = (L, R) has a direction, a point on the
// unit sphere that does not depend on its level:
//
//	d = (|L|² − |R|², 2 Re LR*, 2 Im LR*) / (|L|² + |R|²)
//
// Hard left is (1, 0, 0), the centre (0, 1, 0), and a delay between the
// channels turns d about the first axis. A stem's [Position] r is its mean
// direction: on the sphere for a dry sound, further inside for a diffuse one.
// It is the stem's 2 × 2 spatial covariance in other coordinates:
//
//	R = ⎡ 1 + r₁     r₂ + i r₃ ⎤
//	    ⎣ r₂ − i r₃  1 − r₁    ⎦
//
// If stem s is Gaussian with the covariance vₛRₛ, where the shares vₛ add up to
// one, the mix has the position ρ = Σ vₛrₛ and the covariance Σ = Σ vₛRₛ, and
//
//	p(d) ∝ (1 − ρ·ρ) / (1 − ρ·d)²    is the likelihood of its direction,
//	xₛ = vₛRₛ Σ⁻¹ x                  is the multichannel Wiener filter.
//
// The xₛ add up to x. Stems in the same position get xₛ = vₛx, a plain mask.
// [Locate] finds the positions, and a [Filter] applies them.
package stereo
