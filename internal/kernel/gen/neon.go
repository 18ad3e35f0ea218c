package main

import (
	"bytes"
	"fmt"
	"go/types"
	"os"

	"github.com/mmcloughlin/avo/gotypes"
)

// neon writes the ARM tier. Go's assembler lacks most floating-point vector
// instructions, so those are encoded here, with ARM's spelling in a comment.
type neon struct {
	tier
	out  bytes.Buffer
	args *gotypes.Signature // amd64 and arm64 lay arguments out alike
}

func (t tier) writeNEON(path string, kernels []*kernel) error {
	n := &neon{tier: t}
	n.out.WriteString(header + "#include \"textflag.h\"\n")
	for cols := 1; cols <= productCols; cols++ {
		n.product(cols)
	}
	for _, k := range kernels {
		n.elementwise(k)
	}
	return os.WriteFile(path, n.out.Bytes(), 0o644)
}

func (n *neon) line(format string, args ...any) { fmt.Fprintf(&n.out, "\t"+format+"\n", args...) }
func (n *neon) label(name string)               { fmt.Fprintf(&n.out, "\n%s:\n", name) }

func (n *neon) function(name, signature string, frame int) {
	var err error
	if n.args, err = gotypes.ParseSignatureInPackage(types.NewPackage("", "kernel"), opaque(signature)); err != nil {
		panic(err)
	}
	fmt.Fprintf(&n.out, "\nTEXT ·%s(SB), NOSPLIT, $%d-%d\n", n.symbol(name), frame, n.args.Bytes())
}

func address(c gotypes.Component) string {
	b, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return b.Addr.Asm()
}

func (n *neon) param(name string) gotypes.Component { return n.args.Params().Lookup(name) }
func (n *neon) integer(name string, r int)          { n.line("MOVD %s, R%d", address(n.param(name)), r) }
func (n *neon) base(name string, r int)             { n.line("MOVD %s, R%d", address(n.param(name).Base()), r) }

// stride loads a number of floats as bytes.
func (n *neon) stride(name string, r int) {
	n.integer(name, r)
	n.line("LSL $2, R%d", r)
}

// An encoding is an instruction on four float32 lanes, with its registers at 0.
type encoding struct {
	name string
	bits int
}

var (
	fadd     = encoding{"fadd", 0x4e20d400}
	pairwise = map[op]encoding{opAdd: {"faddp", 0x6e20d400}, opMax: {"fmaxp", 0x6e20f400}}

	neonOps = map[op]encoding{
		opAdd: fadd, opSub: {"fsub", 0x4ea0d400}, opMul: {"fmul", 0x6e20dc00}, opDiv: {"fdiv", 0x6e20fc00},
		opMin: {"fmin", 0x4ea0f400}, opMax: {"fmax", 0x4e20f400}, opSubBits: {"sub", 0x6ea08400},
		opSqrt: {"fsqrt", 0x6ea1f800}, opToFloat: {"scvtf", 0x4e21d800},
		opShiftLeft:  {"shl #23", 0x4f005400 | (32+mantissaBits)<<16},
		opShiftRight: {"sshr #23", 0x4f000400 | (64-mantissaBits)<<16},
	}
)

func (n *neon) word(e encoding, to int, from ...int) {
	bits, text := e.bits|to, fmt.Sprintf("%s v%d.4s", e.name, to)
	for i, r := range from {
		bits |= r << []int{5, 16}[i]
		text += fmt.Sprintf(", v%d.4s", r)
	}
	n.line("WORD $%#08x // %s", bits, text)
}

func (n *neon) zero(r int) { n.line("VEOR V%d.B16, V%[1]d.B16, V%[1]d.B16", r) }

// The integer registers of an elementwise kernel. Array i is at R(i).
const (
	rLeft = narrowY + 1 + iota // elements left in this column
	rScalars
	rTemporary
	rCols
	rSkip // bytes from the end of a tile's column to the start of the next
	rSkipY
)

func (n *neon) elementwise(k *kernel) {
	frame := 0
	if slots := k.count(opPark); slots > 0 {
		frame = slot(slots, 0)
	}
	n.function(k.name, signatures[k.shape], frame)
	for i := range narrowY + 1 {
		if k.width(i) == 0 {
			continue
		}
		if name, column := k.array(i); column == 0 {
			n.base(name, i)
		} else {
			n.stride("stride", i)
			n.line("ADD R%d, R%d", i-1, i)
		}
	}
	results, gather := k.results()
	for r := range results {
		n.zero(r)
	}
	switch k.shape {
	case vectorShape:
		if gather == opMax {
			n.broadcast(address(n.param("s")), 0)
		}
		n.column(k, "n")
	case tileShape:
		n.columns(k)
	case narrowShape:
		n.integer("terms", rScalars)
		n.column(k, "n")
	}
	for r := range max(results, 1) {
		if r < results {
			n.word(pairwise[gather], r, r, r)
			n.word(pairwise[gather], r, r, r)
		} else {
			n.zero(r)
		}
		result := n.args.Results().At(0)
		if k.shape == narrowShape {
			result = result.Index(r)
		}
		n.line("FMOVS F%d, %s", r, address(result))
	}
	n.line("RET")
}

func (n *neon) columns(k *kernel) {
	n.integer("terms", rScalars)
	n.integer("cols", rCols)
	n.stride("rows", rTemporary)
	n.stride("stride", rSkip)
	n.stride("strideY", rSkipY)
	n.line("SUB R%d, R%d", rTemporary, rSkip)
	n.line("SUB R%d, R%d", rTemporary, rSkipY)
	n.label("column")
	n.column(k, "rows")
	for i, skip := range []int{rSkip, rSkip, rSkipY} {
		if k.width(i) > 0 {
			n.line("ADD R%d, R%d", skip, i)
		}
	}
	n.line("SUBS $1, R%d", rCols)
	n.line("BNE column")
}

// column covers a column: several vectors at a time, then one, then one lane.
func (n *neon) column(k *kernel, length string) {
	n.integer(length, rLeft)
	n.loop(k, "vectors", copies, n.lanes)
	n.loop(k, "vector", 1, n.lanes)
	n.loop(k, "lane", 1, 1)
}

func (n *neon) loop(k *kernel, label string, copies, lanes int) {
	n.line("B %sTest", label)
	n.label(label)
	code, _ := k.schedule(copies, n.registers)
	for _, in := range code {
		n.emit(k, in, lanes == 1)
	}
	for i := range narrowY + 1 {
		if width := k.width(i); width > 0 {
			n.line("ADD $%d, R%d", 4*width*copies*lanes, i)
		}
	}
	n.line("SUB $%d, R%d", copies*lanes, rLeft)
	n.label(label + "Test")
	n.line("CMP $%d, R%d", copies*lanes, rLeft)
	n.line("BGE %s", label)
}

// neonSpare is the vector register that schedules leave free.
const neonSpare = 31

// slot returns the place of a parked value on the stack, above the link register.
func slot(index, vector int) int { return 16 + 16*(index*copies+vector) }
