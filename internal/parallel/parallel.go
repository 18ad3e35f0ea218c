// Package parallel runs loops on every core.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// helpers counts the goroutines that all running loops have started, so that
// nested loops share the cores and do not multiply their working memory.
var helpers atomic.Int64

// For calls body(0) … body(n-1), in any order, on up to GOMAXPROCS goroutines
// of which the caller's is one. Loops may nest. After an error no further call
// begins, and For returns the error of the lowest i, as a serial loop would.
func For(n int, body func(i int) error) error {
	if n == 1 {
		return body(0)
	}
	l := &loop{n: n, body: body, spare: int64(runtime.GOMAXPROCS(0) - 1)}
	l.work()
	l.running.Wait()
	return l.err
}

// Each is For with a body that cannot fail.
func Each(n int, body func(i int)) {
	_ = For(n, func(i int) error { body(i); return nil })
}

// Runs is For over runs of 0 … n-1, each of some size but the last. A run can reuse its working memory.
func Runs(n, size int, body func(from, to int) error) error {
	return For((n+size-1)/size, func(i int) error { return body(i*size, min((i+1)*size, n)) })
}

type loop struct {
	n       int
	body    func(int) error
	spare   int64 // cores beside the caller's
	next    atomic.Int64
	running sync.WaitGroup

	mu     sync.Mutex
	err    error
	failed int // the i that gave err
}

func (l *loop) work() {
	for {
		i := int(l.next.Add(1)) - 1
		if i >= l.n {
			return
		}
		if i+1 < l.n {
			l.recruit()
		}
		if err := l.body(i); err != nil {
			l.fail(i, err)
		}
	}
}

// recruit starts one more worker if a core is free.
func (l *loop) recruit() {
	if busy := helpers.Load(); busy < l.spare && helpers.CompareAndSwap(busy, busy+1) {
		l.running.Go(func() {
			defer helpers.Add(-1)
			l.work()
		})
	}
}

func (l *loop) fail(i int, err error) {
	l.next.Store(int64(l.n))
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil || i < l.failed {
		l.err, l.failed = err, i
	}
}
