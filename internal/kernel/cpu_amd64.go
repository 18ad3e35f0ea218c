//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// supported returns the tiers that this processor runs, the default first.
func supported() []*tier {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return []*tier{&plain}
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL:
		return []*tier{&avx512, &avx2, &plain}
	}
	return []*tier{&avx2, &plain}
}
