package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// x86 writes the AVX2 tier or the AVX-512 tier.
type x86 struct {
	tier
	constants map[uint32]operand.Mem
	orders    map[string]operand.Mem
}

func (x *x86) wide() bool { return x.lanes == 16 }

// v returns vector register i, and low its first four lanes.
func (x *x86) v(i int) reg.Physical {
	if x.wide() {
		return reg.Vector.Lookup(reg.Index(i), reg.S512)
	}
	return reg.Vector.Lookup(reg.Index(i), reg.S256)
}

func low(i int) reg.Physical { return reg.Vector.Lookup(reg.Index(i), reg.S128) }

func (x *x86) zero(i int) { asm.VXORPS(low(i), low(i), low(i)) }

func (x *x86) constant(bits uint32) operand.Mem {
	if _, ok := x.constants[bits]; !ok {
		x.constants[bits] = asm.ConstData(fmt.Sprintf("c%08x", bits), operand.U32(bits))
	}
	return x.constants[bits]
}

// order returns a table of lane numbers for a permutation of two vectors.
func (x *x86) order(name string, source func(lane int) int) operand.Mem {
	if _, ok := x.orders[name]; !ok {
		x.orders[name] = asm.GLOBL(name, attr.RODATA|attr.NOPTR)
		for lane := range x.lanes {
			asm.DATA(4*lane, operand.U32(source(lane)))
		}
	}
	return x.orders[name]
}

func integer(name string) reg.Register { return asm.Load(asm.Param(name), asm.GP64()) }
func base(name string) reg.Register    { return asm.Load(asm.Param(name).Base(), asm.GP64()) }

// stride loads a number of floats as bytes.
func stride(name string) reg.Register {
	r := integer(name)
	asm.SHLQ(operand.U8(2), r)
	return r
}

// x86Loop is the state of one kernel's loops.
type x86Loop struct {
	*x86
	*kernel
	arrays  [narrowY + 1]reg.Register
	at      reg.Register // elements done in this column
	scalars operand.Mem
	slots   operand.Mem   // for parked values
	ahead   []operand.Mem // what to prefetch
}

func (x *x86) elementwise(k *kernel) {
	asm.TEXT(x.symbol(k.name), 0, opaque(signatures[k.shape]))
	l := &x86Loop{x86: x, kernel: k, at: asm.GP64()}
	l.findArrays()
	l.makeSlots()
	results, gather := k.results()
	for r := range results {
		x.zero(r)
	}
	result := func(int) gotypes.Component { return asm.ReturnIndex(0) }
	switch k.shape {
	case vectorShape:
		s, _ := asm.Param("s").Resolve()
		l.scalars = s.Addr
		if gather == opMax {
			asm.VBROADCASTSS(s.Addr, x.v(0))
		}
		l.column(integer("n"))
	case tileShape:
		l.columns()
	case narrowShape:
		l.scalars = operand.Mem{Base: integer("terms")}
		l.prefetch(narrowY, stride("ahead"))
		l.column(integer("n"))
		result = asm.ReturnIndex(0).Index
	}
	for r := range max(results, 1) {
		if r < results {
			x.gatherLanes(r, x86Binary[gather])
		} else {
			x.zero(r)
		}
		asm.Store(low(r), result(r))
	}
	asm.VZEROUPPER()
	asm.RET()
}

func (l *x86Loop) findArrays() {
	for i := range l.arrays {
		if l.width(i) == 0 {
			continue
		}
		if name, column := l.array(i); column == 0 {
			l.arrays[i] = base(name)
		} else {
			l.arrays[i] = stride("stride")
			asm.ADDQ(l.arrays[i-1], l.arrays[i])
		}
	}
}

// prefetch makes the loops prefetch what lies that many bytes ahead in an array.
func (l *x86Loop) prefetch(array int, bytes reg.Register) {
	asm.ADDQ(l.arrays[array], bytes)
	l.ahead = append(l.ahead, operand.Mem{Base: bytes, Index: l.at, Scale: 4})
}

// makeSlots finds aligned room on the stack.
func (l *x86Loop) makeSlots() {
	if n := l.count(opPark); n > 0 {
		l.slots.Base = asm.GP64()
		asm.LEAQ(asm.AllocLocal(64+n*copies*4*l.lanes).Offset(63), l.slots.Base)
		asm.ANDQ(operand.I8(-64), l.slots.Base)
	}
}

func (l *x86Loop) columns() {
	l.scalars = operand.Mem{Base: integer("terms")}
	rows, cols, tile, source := integer("rows"), integer("cols"), stride("stride"), stride("strideY")
	l.ahead = append(l.ahead, l.element(data, 0).Offset(4*tileRows))
	asm.Label("column")
	if l.count(opTotal) > 0 {
		// The loss is slow enough to hide the fetching of the tile to the right.
		right := integer("cols")
		asm.IMULQ(source, right)
		l.prefetch(data, right)
	}
	l.column(rows)
	for i, step := range []reg.Register{tile, tile, source} {
		if l.arrays[i] != nil {
			asm.ADDQ(step, l.arrays[i])
		}
	}
	asm.DECQ(cols)
	asm.JNZ(operand.LabelRef("column"))
}

// column covers n elements: several vectors at a time, then one, then one lane.
func (l *x86Loop) column(n reg.Register) {
	asm.XORQ(l.at, l.at)
	l.loop("vectors", n, copies, l.lanes)
	l.loop("vector", n, 1, l.lanes)
	l.loop("lane", n, 1, 1)
}

func (l *x86Loop) loop(label string, n reg.Register, copies, lanes int) {
	last := asm.GP64()
	asm.LEAQ(operand.Mem{Base: n, Disp: -copies * lanes}, last)
	asm.JMP(operand.LabelRef(label + "Test"))
	asm.Label(label)
	for _, ahead := range l.ahead {
		for at := 0; lanes > 1 && at < 4*copies*lanes; at += 64 {
			asm.PREFETCHT1(ahead.Offset(at))
		}
	}
	code, _ := l.schedule(copies, l.registers)
	for _, in := range code {
		l.emit(in, lanes == 1)
	}
	asm.ADDQ(operand.U8(copies*lanes), l.at)
	asm.Label(label + "Test")
	asm.CMPQ(l.at, last)
	asm.JLE(operand.LabelRef(label))
}

func (l *x86Loop) element(array, vector int) operand.Mem {
	size := 4 * l.width(array)
	return operand.Mem{Base: l.arrays[array], Index: l.at, Scale: uint8(size), Disp: vector * l.lanes * size}
}
