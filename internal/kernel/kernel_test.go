package kernel

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// eachTier runs a test on every tier that this processor has, each under its name.
func eachTier(t *testing.T, test func(t *testing.T)) {
	defer func(was *tier) { active = was }(active)
	for _, active = range supported() {
		t.Run(active.name, test)
	}
}

func TestTiersAreChosenByName(t *testing.T) {
	for _, tier := range supported() {
		t.Log("testing tier", tier.name)
		if got := choose(tier.name); got != tier {
			t.Errorf("asked for %s, got %s", tier.name, got.name)
		}
	}
	if got := choose("unknown"); got != choose("") || got != supported()[0] {
		t.Errorf("the default is %s", got.name)
	}
}

// spread returns n positive numbers over the given number of decades either side of 1.
func spread(source *rand.Rand, n int, decades float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(math.Pow(10, decades*(2*source.Float64()-1)))
	}
	return x
}

func seeded(t *rapid.T) *rand.Rand { return rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)) }

func within(got, want, tolerance float64) bool { return got == want || math.Abs(got-want) <= tolerance }

var elementwise = []struct {
	name string
	run  func(dst, a, b []float32)
	want func(dst, a, b float64) float64
}{
	{"Add", Add, func(_, a, b float64) float64 { return a + b }},
	{"Sub", Sub, func(_, a, b float64) float64 { return a - b }},
	{"Mul", Mul, func(_, a, b float64) float64 { return a * b }},
	{"Div", Div, func(_, a, b float64) float64 { return a / b }},
	{"Max", Max, func(_, a, b float64) float64 { return max(a, b) }},
	{"MulAdd", MulAdd, func(d, a, b float64) float64 { return d + a*b }},
	{"MulAbove", func(d, a, b []float32) { MulAbove(d, a, b, 2) }, func(_, a, b float64) float64 { return max(a*b, 2) }},
	{"Scale", func(d, a, _ []float32) { Scale(d, a, -3) }, func(_, a, _ float64) float64 { return -3 * a }},
	{"AddConst", func(d, a, _ []float32) { AddConst(d, a, 3) }, func(_, a, _ float64) float64 { return a + 3 }},
	{"MaxConst", func(d, a, _ []float32) { MaxConst(d, a, 3) }, func(_, a, _ float64) float64 { return max(a, 3) }},
	{"MinConst", func(d, a, _ []float32) { MinConst(d, a, 3) }, func(_, a, _ float64) float64 { return min(a, 3) }},
	{"Axpy", func(d, a, _ []float32) { Axpy(3, a, d) }, func(d, a, _ float64) float64 { return d + 3*a }},
	{"Fill", func(d, _, _ []float32) { Fill(d, 3) }, func(_, _, _ float64) float64 { return 3 }},
	{"Sqrt", func(d, a, _ []float32) { Sqrt(d, a) }, func(_, a, _ float64) float64 { return math.Sqrt(a) }},
	{"Exp", func(d, a, _ []float32) { Exp(d, a) }, func(_, a, _ float64) float64 { return math.Exp(a) }},
	{"ExpNegative", func(d, a, _ []float32) { Scale(d, a, -1); Exp(d, d) }, func(_, a, _ float64) float64 { return math.Exp(-a) }},
	{"Log", func(d, a, _ []float32) { Log(d, a) }, func(_, a, _ float64) float64 { return math.Log(a) }},
	{"Pow", func(d, a, _ []float32) { Pow(d, a, -0.75) }, func(_, a, _ float64) float64 { return math.Pow(a, -0.75) }},
	{"Square", func(d, a, _ []float32) { Pow(d, a, 2) }, func(_, a, _ float64) float64 { return a * a }},
}

func TestVectorFunctionsAgreeWithFloat64(t *testing.T) {
	eachTier(t, rapid.MakeCheck(func(t *rapid.T) {
		source, n := seeded(t), rapid.IntRange(0, 150).Draw(t, "n")
		before, a, b := spread(source, n+2, 1.9), spread(source, n, 1.9), spread(source, n, 1.9)
		for _, f := range elementwise {
			dst := slices.Clone(before)
			f.run(dst[1:n+1], a, b)
			if dst[0] != before[0] || dst[n+1] != before[n+1] {
				t.Fatalf("%s wrote outside dst", f.name)
			}
			for i := range n {
				want := f.want(float64(before[i+1]), float64(a[i]), float64(b[i]))
				alone := []float32{before[i+1]}
				f.run(alone, a[i:], b[i:])
				if got := dst[i+1]; got != alone[0] || !within(float64(got), want, 6e-7*math.Abs(want)) {
					t.Fatalf("%s(%v, %v) is %v, alone %v, want %v", f.name, a[i], b[i], got, alone[0], want)
				}
			}
		}
	}))
}

func TestEdgesOfTheRange(t *testing.T) {
	eachTier(t, func(t *testing.T) {
		infinity := float32(math.Inf(1))
		for _, c := range []struct {
			name    string
			run     func(x []float32)
			x, want float32
		}{
			{"exp", func(x []float32) { Exp(x, x) }, -infinity, 0},
			{"exp", func(x []float32) { Exp(x, x) }, 0, 1},
			{"exp", func(x []float32) { Exp(x, x) }, infinity, 1.6516363e38},
			{"log", func(x []float32) { Log(x, x) }, 0, -87.336545},
			{"log", func(x []float32) { Log(x, x) }, 1, 0},
			{"log", func(x []float32) { Log(x, x) }, math.MaxFloat32, 88.72284},
			{"pow", func(x []float32) { Pow(x, x, 0.1) }, 0, 0},
			{"pow", func(x []float32) { Pow(x, x, -1) }, 0, 0},
			{"mulAbove", func(x []float32) { MulAbove(x, x, x, 1e-15) }, 0, 0},
			{"mulAbove", func(x []float32) { MulAbove(x, x, x, 1e-15) }, 1e-44, 1e-15},
		} {
			x := []float32{c.x}
			if c.run(x); !within(float64(x[0]), float64(c.want), 1e-6*math.Abs(float64(c.want))) {
				t.Errorf("%s(%v) is %v, want %v", c.name, c.x, x[0], c.want)
			}
		}
	})
}

func TestSums(t *testing.T) {
	eachTier(t, rapid.MakeCheck(func(t *rapid.T) {
		source, n := seeded(t), rapid.IntRange(1, 9000).Draw(t, "n")
		a, b := spread(source, n, 1), spread(source, n, 1)
		var sum, dot float64
		for i := range a {
			sum, dot = sum+float64(a[i]), dot+float64(a[i])*float64(b[i])
		}
		if !within(float64(Sum(a)), sum, 1e-6*sum) || !within(float64(Dot(a, b)), dot, 1e-6*dot) {
			t.Fatalf("sum and dot are %v and %v, want %v and %v", Sum(a), Dot(a, b), sum, dot)
		}
		below := make([]float32, min(n, 100))
		if Scale(below, a, -1); Largest(a) != slices.Max(a) || Largest(below) != slices.Max(below) {
			t.Fatal("Largest is wrong")
		}
		b[source.IntN(n)] = -1e-30
		if AnyNegative(a) || !AnyNegative(b) {
			t.Fatal("AnyNegative is wrong")
		}
	}))
}

func TestPairs(t *testing.T) {
	eachTier(t, rapid.MakeCheck(func(t *rapid.T) {
		source, n := seeded(t), rapid.IntRange(0, 150).Draw(t, "n")
		re, im, g := spread(source, n, 2), spread(source, n, 2), spread(source, n, 2)
		x, gained := make([]complex64, n), make([]complex64, n)
		even, odd, size := make([]float32, n), make([]float32, n), make([]float32, n)
		Join(Floats(x), re, im)
		Split(even, odd, Floats(x))
		Magnitude(size, x)
		Gain(gained, x, g)
		for i := range n {
			want := cmplx.Abs(complex128(x[i]))
			if x[i] != complex(re[i], im[i]) || even[i] != re[i] || odd[i] != im[i] ||
				gained[i] != complex(re[i]*g[i], im[i]*g[i]) || !within(float64(size[i]), want, 2e-7*want) {
				t.Fatalf("element %d, (%v, %v): joined %v, split (%v, %v), gained %v, size %v", i, re[i], im[i], x[i], even[i], odd[i], gained[i], size[i])
			}
		}
	}))
}

func TestProductAgreesWithThreeLoops(t *testing.T) {
	eachTier(t, rapid.MakeCheck(func(t *rapid.T) {
		source, size := seeded(t), rapid.IntRange(1, 20)
		rows, depth, cols := Pad(rapid.IntRange(1, 120).Draw(t, "rows")), size.Draw(t, "depth"), size.Draw(t, "cols")
		a, b := Columns(spread(source, (rows+1)*depth, 1), rows+1), Columns(spread(source, depth*cols, 1), depth)
		if rapid.Bool().Draw(t, "transposed") {
			b = Columns(b.Data, cols).T()
		}
		add, before := rapid.Bool().Draw(t, "add"), spread(source, (rows+3)*cols, 1)
		c := Columns(slices.Clone(before), rows+3)
		Product(c, a, b, rows, depth, cols, add)
		for at, got := range c.Data {
			i, j, want := at%c.Across, at/c.Across, 0.0
			if add || i >= rows {
				want = float64(before[at])
			}
			for k := 0; k < depth && i < rows; k++ {
				want += float64(a.From(i, k).Data[0]) * float64(b.From(k, j).Data[0])
			}
			if !within(float64(got), want, 1e-6*want) {
				t.Fatalf("c[%d, %d] is %v, want %v", i, j, got, want)
			}
		}
	}))
}

func TestTilesAgreeWithTheGoTwin(t *testing.T) {
	eachTier(t, rapid.MakeCheck(func(t *rapid.T) {
		source, exponent := seeded(t), rapid.SampledFrom([]float64{-1, -0.5, -1e-4, 0, 0.05, 0.5, 1, 2})
		rows, cols := rapid.IntRange(1, 100).Draw(t, "rows"), rapid.IntRange(1, 4).Draw(t, "cols")
		terms := NewTerms(exponent.Draw(t, "alpha"), exponent.Draw(t, "beta"), 0.5, 1e-3)
		y, model := spread(source, (rows+1)*cols, 2), spread(source, (rows+2)*cols, 2)
		for rule := KL; rule <= Logarithm; rule++ {
			for _, loss := range []bool{false, true} {
				got, want := slices.Concat(model, model), slices.Concat(model, model) // over, then under
				gotLoss := rule.Weigh(Columns(got, rows+2), got[len(model):], Columns(y, rows+1), rows, cols, terms, loss)
				wantLoss := float64(plain.tile(rule, loss)(rows, cols, want, want[len(model):], y, rows+2, rows+1, terms))
				if !within(gotLoss, wantLoss, 1e-4*wantLoss+1e-7) {
					t.Fatalf("rule %d: the loss is %v, want %v", rule, gotLoss, wantLoss)
				}
				for i := range got {
					if !within(float64(got[i]), float64(want[i]), 2e-4*math.Abs(float64(want[i]))) {
						t.Fatalf("rule %d: weight %d is %v, want %v", rule, i, got[i], want[i])
					}
				}
			}
		}
	}))
}

func TestShortArraysPanicBeforeAnyKernelRuns(t *testing.T) {
	long, short := make([]float32, 64), make([]float32, 15, 64)
	for name, call := range map[string]func(){
		"Add":     func() { Add(long, long, short) },
		"Dot":     func() { Dot(long, short) },
		"Gain":    func() { Gain(make([]complex64, 16), make([]complex64, 16), short) },
		"Split":   func() { Split(long[:8], long[8:16], short) },
		"Product": func() { Product(Columns(long, 16), Columns(short, 16), Columns(long, 1), 16, 1, 1, false) },
		"Weigh":   func() { KL.Weigh(Columns(long, 8), long, Columns(short, 8), 8, 2, &Terms{}, false) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

func TestNarrowAgreesWithProductAndWeigh(t *testing.T) {
	eachTier(t, rapid.MakeCheck(func(t *rapid.T) {
		source, terms, loss := seeded(t), NewTerms(1, 0, 0.5, 1e-3), rapid.Bool().Draw(t, "loss")
		rows, rank := rapid.IntRange(1, 150).Draw(t, "rows"), rapid.IntRange(1, MostNarrow).Draw(t, "rank")
		const cols, tall = 3, 160
		w, h, y := Columns(spread(source, tall*rank, 1), tall), Columns(spread(source, rank*cols, 1), rank), Columns(spread(source, rows*cols, 1), rows)
		ratio := Columns(make([]float32, tall*cols), tall)
		Product(ratio, w, h, tall, rank, cols, false)
		wantLoss := KL.Weigh(ratio, ratio.Data, y, rows, cols, terms, loss)
		wantW, wantH := slices.Clone(w.Data), slices.Clone(h.Data)
		for j := range cols {
			for k := range rank {
				Axpy(h.Data[k+j*rank], ratio.From(0, j).Data, wantW[k*tall:][:rows])
				wantH[k+j*rank] += Dot(w.From(0, k).Data[:rows], ratio.From(0, j).Data)
			}
		}
		n, gotW, gotH := NewNarrow(rank, terms), slices.Clone(w.Data), slices.Clone(h.Data)
		n.ForH(Columns(gotH, rank), w, h, y, rows, cols)
		if got := n.ForW(gotW, w, h, y, rows, cols, loss); !within(got, wantLoss, 1e-4*wantLoss) {
			t.Fatalf("the loss is %v, want %v", got, wantLoss)
		}
		same := func(a, b float32) bool { return within(float64(a), float64(b), 1e-5*float64(b)) }
		if !slices.EqualFunc(gotW, wantW, same) || !slices.EqualFunc(gotH, wantH, same) {
			t.Fatalf("the sums are %v and %v, want %v and %v", gotW, gotH, wantW, wantH)
		}
	}))
}
