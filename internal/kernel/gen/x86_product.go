package main

import (
	"github.com/mmcloughlin/avo/attr"
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// x86Product writes C = AB or C += AB for a few columns of C. A panel of C stays
// in registers while A streams past and the elements of B are broadcast.
type x86Product struct {
	*x86
	cols             int
	c, a             reg.Register
	strideC, strideA reg.Register
	downB, acrossB   reg.Register
	across3, across5 reg.Register // multiples of acrossB that no addressing mode makes
}

func (x *x86) product(cols int) {
	asm.TEXT(x.symbol(productName(cols)), attr.NOSPLIT, productSignature)
	p := &x86Product{
		x86: x, cols: cols, c: base("c"), a: base("a"),
		strideC: stride("strideC"), strideA: stride("strideA"), downB: stride("downB"), acrossB: stride("acrossB"),
		across3: asm.GP64(), across5: asm.GP64(),
	}
	asm.LEAQ(operand.Mem{Base: p.acrossB, Index: p.acrossB, Scale: 2}, p.across3)
	asm.LEAQ(operand.Mem{Base: p.acrossB, Index: p.acrossB, Scale: 4}, p.across5)
	rows := integer("rows")
	if x.wide() { // with twice the registers; 96 rows are two panels of three vectors
		asm.TESTQ(operand.U32(63), rows)
		asm.JNZ(operand.LabelRef("threeTest"))
		p.panels("four", rows, 4)
		p.panels("three", rows, 3)
	} else if cols <= 3 {
		p.panels("four", rows, 4)
	}
	p.panels("two", rows, 2)
	p.panels("one", rows, 1)
	asm.VZEROUPPER()
	asm.RET()
}

// panels covers rows in panels of the given number of vectors, while they fit.
func (p *x86Product) panels(label string, rows reg.Register, vectors int) {
	asm.JMP(operand.LabelRef(label + "Test"))
	asm.Label(label)
	for i := range vectors * p.cols {
		p.zero(i)
	}
	p.accumulate(label+"Depth", vectors)
	add := asm.Load(asm.Param("add"), asm.GP8())
	asm.TESTB(add, add)
	asm.JZ(operand.LabelRef(label + "Store"))
	p.eachOfC(vectors, func(sum reg.Physical, c operand.Mem) { asm.VADDPS(c, sum, sum) })
	asm.Label(label + "Store")
	p.eachOfC(vectors, func(sum reg.Physical, c operand.Mem) { asm.VMOVUPS(sum, c) })
	asm.ADDQ(operand.U32(4*vectors*p.lanes), p.a)
	asm.ADDQ(operand.U32(4*vectors*p.lanes), p.c)
	asm.SUBQ(operand.U8(vectors*p.lanes), rows)
	asm.Label(label + "Test")
	asm.CMPQ(rows, operand.U8(vectors*p.lanes))
	asm.JGE(operand.LabelRef(label))
}

func (p *x86Product) accumulate(label string, vectors int) {
	a, b, depth := asm.GP64(), base("b"), integer("depth")
	asm.MOVQ(p.a, a)
	columns := []operand.Mem{
		{Base: b}, {Base: b, Index: p.acrossB, Scale: 1}, {Base: b, Index: p.acrossB, Scale: 2},
		{Base: b, Index: p.across3, Scale: 1}, {Base: b, Index: p.acrossB, Scale: 4}, {Base: b, Index: p.across5, Scale: 1},
	}[:p.cols]
	vectorOfA := func(i int, to reg.Physical) { asm.VMOVUPS(operand.Mem{Base: a, Disp: 4 * i * p.lanes}, to) }
	elementOfB := func(j int, to reg.Physical) { asm.VBROADCASTSS(columns[j], to) }
	asm.Label(label)
	// The shorter side is held in registers, and the longer passes through one.
	free := vectors * p.cols
	if vectors <= p.cols {
		p.outer(free, vectors, vectorOfA, p.cols, elementOfB, func(i, j int) int { return j*vectors + i })
	} else {
		p.outer(free, p.cols, elementOfB, vectors, vectorOfA, func(j, i int) int { return j*vectors + i })
	}
	asm.ADDQ(p.strideA, a)
	asm.ADDQ(p.downB, b)
	asm.DECQ(depth)
	asm.JNZ(operand.LabelRef(label))
}

type loader func(i int, to reg.Physical)

// outer adds an outer product to the sums, using the registers from free on.
func (p *x86Product) outer(free, held int, hold loader, passing int, pass loader, sum func(held, passing int) int) {
	for i := range held {
		hold(i, p.v(free+i))
	}
	for j := range passing {
		pass(j, p.v(free+held))
		for i := range held {
			asm.VFMADD231PS(p.v(free+i), p.v(free+held), p.v(sum(i, j)))
		}
	}
}

func (p *x86Product) eachOfC(vectors int, do func(sum reg.Physical, c operand.Mem)) {
	c := asm.GP64()
	asm.MOVQ(p.c, c)
	for j := range p.cols {
		if j > 0 {
			asm.ADDQ(p.strideC, c)
		}
		for i := range vectors {
			do(p.v(j*vectors+i), operand.Mem{Base: c, Disp: 4 * i * p.lanes})
		}
	}
}
