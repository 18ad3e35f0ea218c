package parallel_test

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"separate/internal/parallel"
)

func TestNestedLoopsVisitEverythingOnceOnNoMoreThanTheCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	var visits [20][30]int
	var running atomic.Int32
	parallel.Each(len(visits), func(i int) {
		parallel.Each(len(visits[i]), func(j int) {
			if n := running.Add(1); n > 3 {
				t.Errorf("%d bodies run at once", n)
			}
			runtime.Gosched()
			visits[i][j]++
			running.Add(-1)
		})
	})
	for i, row := range visits {
		for j, n := range row {
			if n != 1 {
				t.Fatalf("(%d, %d) was visited %d times", i, j, n)
			}
		}
	}
}

func TestBodiesRunTogetherAndTheLowestErrorWins(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	var started sync.WaitGroup
	started.Add(3)
	err := parallel.For(100, func(i int) error {
		started.Done() // panics on a fourth call
		started.Wait()
		return fmt.Errorf("body %d", i)
	})
	if err == nil || err.Error() != "body 0" {
		t.Errorf("got %v", err)
	}
}

func TestRunsCoverEverythingOnce(t *testing.T) {
	for n := range 12 {
		visits := make([]int, n)
		err := parallel.Runs(n, 4, func(from, to int) error {
			if from%4 != 0 || to != min(from+4, n) {
				return fmt.Errorf("a run from %d to %d", from, to)
			}
			for i := from; i < to; i++ {
				visits[i]++
			}
			return nil
		})
		if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("of %d: %v, %v", n, visits, err)
		}
	}
}
