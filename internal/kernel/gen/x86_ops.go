package main

import (
	"fmt"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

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
