package group

import (
	"os"
	"strconv"
)

func tune(name string, d int) int {
	if v, err := strconv.Atoi(os.Getenv("T_" + name)); err == nil {
		return v
	}
	return d
}
