package main

import "fmt"

func (n *neon) emit(k *kernel, in instruction, single bool) {
	switch in.op {
	case opConstant:
		n.line("MOVW $%#08x, R%d", in.bits, rTemporary)
		n.line("VDUP R%d, V%d.S4", rTemporary, in.to)
	case opScalar:
		from := fmt.Sprintf("%d(R%d)", 4*in.index, rScalars)
		if k.shape == vectorShape {
			from = address(n.param("s"))
		}
		n.broadcast(from, in.to)
	case opLoad, opLoadEven, opLoadOdd, opStore, opStorePairs, opTotal:
		if single {
			n.moveLane(in)
		} else {
			n.move(in, 16*in.copy*k.width(in.index))
		}
	case opMulAdd:
		n.mulAdd(in.to, in.from[0], in.from[1], in.from[2])
	case opPeak:
		n.word(neonOps[opMax], 0, 0, in.from[0])
	case opPark:
		n.line("FMOVQ F%d, %d(RSP)", in.from[0], slot(in.index, in.copy))
	case opFetch:
		n.line("FMOVQ %d(RSP), F%d", slot(in.index, in.copy), in.to)
	default:
		n.word(neonOps[in.op], in.to, in.from...)
	}
}

func (n *neon) broadcast(from string, to int) {
	n.line("FMOVS %s, F%d", from, to)
	n.line("VDUP V%d.S[0], V%[1]d.S4", to)
}

// mulAdd works round FMLA, which can only overwrite the addend.
func (n *neon) mulAdd(to, a, b, c int) {
	sum := to
	if to != c {
		sum = neonSpare
		n.line("VMOV V%d.B16, V%d.B16", c, sum)
	}
	n.line("VFMLA V%d.S4, V%d.S4, V%d.S4", b, a, sum)
	if to != c {
		n.line("VMOV V%d.B16, V%d.B16", sum, to)
	}
}

func (n *neon) move(in instruction, at int) {
	s, t := in.spare[0], in.spare[1]
	switch in.op {
	case opLoad:
		n.line("FMOVQ %d(R%d), F%d", at, in.index, in.to)
	case opLoadEven, opLoadOdd:
		n.line("FLDPQ %d(R%d), (F%d, F%d)", at, in.index, s, t)
		n.line("VUZP%d V%d.S4, V%d.S4, V%d.S4", 1+in.op-opLoadEven, t, s, in.to)
	case opStore:
		n.line("FMOVQ F%d, %d(R%d)", in.from[0], at, in.index)
	case opStorePairs:
		n.line("VZIP1 V%d.S4, V%d.S4, V%d.S4", in.from[1], in.from[0], s)
		n.line("VZIP2 V%d.S4, V%d.S4, V%d.S4", in.from[1], in.from[0], t)
		n.line("FSTPQ (F%d, F%d), %d(R%d)", s, t, at, in.index)
	default:
		n.word(fadd, in.index, in.index, in.from[0])
	}
}

func (n *neon) moveLane(in instruction) {
	switch in.op {
	case opLoad, opLoadEven:
		n.broadcast(fmt.Sprintf("(R%d)", in.index), in.to)
	case opLoadOdd:
		n.broadcast(fmt.Sprintf("4(R%d)", in.index), in.to)
	case opStore, opStorePairs:
		for i, r := range in.from {
			n.line("FMOVS F%d, %d(R%d)", r, 4*i, in.index)
		}
	default:
		n.line("FMOVS F%d, F%d", in.from[0], neonSpare) // clears the other lanes
		n.word(fadd, in.index, in.index, neonSpare)
	}
}
