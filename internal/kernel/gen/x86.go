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
	slots   operand.Mem // for parked values
	ahead   operand.Mem // what to prefetch, if it has a base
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
		l.ahead = l.element(data, 0).Offset(4 * tileRows)
		l.columns()
	case narrowShape:
		l.scalars, l.ahead = operand.Mem{Base: integer("terms")}, operand.Mem{Base: stride("ahead"), Index: l.at, Scale: 4}
		asm.ADDQ(l.arrays[narrowY], l.ahead.Base)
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
	asm.Label("column")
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
	if l.ahead.Base != nil && lanes > 1 {
		for at := 0; at < 4*copies*lanes; at += 64 {
			asm.PREFETCHT1(l.ahead.Offset(at))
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

func (l *x86Loop) element(array, copy int) operand.Mem {
	size := 4 * l.width(array)
	return operand.Mem{Base: l.arrays[array], Index: l.at, Scale: uint8(size), Disp: copy * l.lanes * size}
}

var x86Binary = map[op]func(...operand.Op){
	opAdd: asm.VADDPS, opSub: asm.VSUBPS, opMul: asm.VMULPS, opDiv: asm.VDIVPS,
	opMin: asm.VMINPS, opMax: asm.VMAXPS, opSubBits: asm.VPSUBD,
}

// emit writes one instruction. A single element is worked on in every lane, so
// that it gets the same bits wherever it lies in its array.
func (l *x86Loop) emit(in instruction, single bool) {
	switch in.op {
	case opConstant:
		asm.VBROADCASTSS(l.constant(in.bits), l.v(in.to))
	case opScalar:
		asm.VBROADCASTSS(l.scalars.Offset(4*in.index), l.v(in.to))
	case opLoad, opLoadEven, opLoadOdd, opStore, opStorePairs, opTotal:
		if single {
			l.moveLane(in)
		} else {
			l.move(in)
		}
	case opPeak:
		asm.VMAXPS(l.v(in.from[0]), l.v(0), l.v(0))
	case opPark:
		asm.VMOVUPS(l.v(in.from[0]), l.slots.Offset(4*l.lanes*(in.index*copies+in.copy)))
	case opFetch:
		asm.VMOVUPS(l.slots.Offset(4*l.lanes*(in.index*copies+in.copy)), l.v(in.to))
	case opSqrt:
		asm.VSQRTPS(l.v(in.from[0]), l.v(in.to))
	case opToFloat:
		asm.VCVTDQ2PS(l.v(in.from[0]), l.v(in.to))
	case opShiftLeft:
		asm.VPSLLD(operand.U8(mantissaBits), l.v(in.from[0]), l.v(in.to))
	case opShiftRight:
		asm.VPSRAD(operand.U8(mantissaBits), l.v(in.from[0]), l.v(in.to))
	case opMulAdd:
		fusedMulAdd(l.v(in.to), l.v(in.from[0]), l.v(in.from[1]), l.v(in.from[2]))
	default:
		x86Binary[in.op](l.v(in.from[1]), l.v(in.from[0]), l.v(in.to))
	}
}

func fusedMulAdd(to, a, b, c reg.Physical) {
	switch to {
	case a:
		asm.VFMADD213PS(c, b, to)
	case b:
		asm.VFMADD213PS(c, a, to)
	case c:
		asm.VFMADD231PS(a, b, to)
	default:
		asm.VMOVAPS(c, to)
		asm.VFMADD231PS(a, b, to)
	}
}

func (l *x86Loop) move(in instruction) {
	switch in.op {
	case opLoad:
		asm.VMOVUPS(l.element(in.index, in.copy), l.v(in.to))
	case opLoadEven, opLoadOdd:
		l.deinterleave(in, l.element(in.index, in.copy), int(in.op-opLoadEven))
	case opStore:
		asm.VMOVUPS(l.v(in.from[0]), l.element(in.index, in.copy))
	case opStorePairs:
		l.interleave(in, l.element(in.index, in.copy))
	default:
		asm.VADDPS(l.v(in.from[0]), l.v(in.index), l.v(in.index))
	}
}

func (l *x86Loop) moveLane(in instruction) {
	switch in.op {
	case opLoad, opLoadEven:
		asm.VBROADCASTSS(l.element(in.index, 0), l.v(in.to))
	case opLoadOdd:
		asm.VBROADCASTSS(l.element(in.index, 0).Offset(4), l.v(in.to))
	case opStore, opStorePairs:
		for i, r := range in.from {
			asm.VMOVSS(low(r), l.element(in.index, 0).Offset(4*i))
		}
	default:
		const clearOtherLanes = 0b1110
		r := in.from[0]
		asm.VINSERTPS(operand.U8(clearOtherLanes), low(r), low(r), low(r))
		asm.VADDPS(l.v(r), l.v(in.index), l.v(in.index))
	}
}

func (x *x86) deinterleave(in instruction, from operand.Mem, parity int) {
	to, first, second := x.v(in.to), x.v(in.spare[0]), from.Offset(4*x.lanes)
	asm.VMOVUPS(from, first)
	if x.wide() {
		asm.VMOVUPS(x.order(fmt.Sprint("alternate", parity), func(lane int) int { return 2*lane + parity }), to)
		asm.VPERMI2PS(second, first, to)
		return
	}
	asm.VSHUFPS([]operand.U8{0b10_00_10_00, 0b11_01_11_01}[parity], second, first, to)
	asm.VPERMPD(operand.U8(0b11_01_10_00), to, to)
}

func (x *x86) interleave(in instruction, to operand.Mem) {
	even, odd, s, t := x.v(in.from[0]), x.v(in.from[1]), x.v(in.spare[0]), x.v(in.spare[1])
	if x.wide() {
		for half := range 2 {
			asm.VMOVUPS(x.order(fmt.Sprint("zip", half), func(lane int) int { return 8*half + lane/2 + 16*(lane%2) }), s)
			asm.VPERMI2PS(odd, even, s)
			asm.VMOVUPS(s, to.Offset(64*half))
		}
		return
	}
	asm.VUNPCKLPS(odd, even, s)
	asm.VUNPCKHPS(odd, even, t)
	asm.VMOVUPS(low(in.spare[0]), to)
	asm.VMOVUPS(low(in.spare[1]), to.Offset(16))
	asm.VEXTRACTF128(operand.U8(1), s, to.Offset(32))
	asm.VEXTRACTF128(operand.U8(1), t, to.Offset(48))
}

// gatherLanes leaves the sum, or the greatest, of a register's lanes in its first.
func (x *x86) gatherLanes(r int, gather func(...operand.Op)) {
	const spare = 15
	half := func(i int) reg.Physical { return reg.Vector.Lookup(reg.Index(i), reg.S256) }
	if x.wide() {
		asm.VEXTRACTF64X4(operand.U8(1), x.v(r), half(spare))
		gather(half(spare), half(r), half(r))
	}
	asm.VEXTRACTF128(operand.U8(1), half(r), low(spare))
	gather(low(spare), low(r), low(r))
	for _, swap := range []operand.U8{0b01_00_11_10, 0b10_11_00_01} {
		asm.VPERMILPS(swap, low(r), low(spare))
		gather(low(spare), low(r), low(r))
	}
}
