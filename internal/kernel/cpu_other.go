//go:build purego || !amd64

package kernel

func supported() []*tier { return []*tier{&plain} }
