//go:build !purego

package kernel

// Every 64-bit ARM processor has NEON.
func supported() []*tier { return []*tier{&neon, &plain} }
