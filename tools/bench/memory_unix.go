//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

func peakMegabytes(p *os.ProcessState) float64 {
	peak := float64(p.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" { // which counts bytes, where the others count kibibytes
		return peak / 1e6
	}
	return peak * 1024 / 1e6
}
