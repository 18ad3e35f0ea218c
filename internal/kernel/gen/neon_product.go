package main

// The integer registers of a product. Column j of B is at R(j).
const (
	rC = productCols + iota
	rA
	rRows
	rDepth
	rWalk // through A, and then through C
	rStrideC
	rStrideA
	rDownB
	rAcrossB
)

// product is x86.product for NEON, whose 32 registers hold panels twice as many vectors tall.
func (n *neon) product(cols int) {
	n.function(productName(cols), productSignature, 0)
	n.base("c", rC)
	n.base("a", rA)
	n.integer("rows", rRows)
	n.stride("strideC", rStrideC)
	n.stride("strideA", rStrideA)
	n.stride("downB", rDownB)
	n.stride("acrossB", rAcrossB)
	n.panels("four", 4, cols)
	n.panels("two", 2, cols)
	n.panels("one", 1, cols)
	n.line("RET")
}

func (n *neon) panels(label string, vectors, cols int) {
	n.line("B %sTest", label)
	n.label(label)
	for i := range vectors * cols {
		n.zero(i)
	}
	n.accumulate(label+"Depth", vectors, cols)
	n.line("MOVBU %s, R%d", address(n.param("add")), rDepth)
	n.line("CBZ R%d, %sStore", rDepth, label)
	n.eachOfC(vectors, cols, func(sum, at int) {
		n.line("FMOVQ %d(R%d), F%d", at, rWalk, neonSpare)
		n.word(fadd, sum, sum, neonSpare)
	})
	n.label(label + "Store")
	n.eachOfC(vectors, cols, func(sum, at int) { n.line("FMOVQ F%d, %d(R%d)", sum, at, rWalk) })
	n.line("ADD $%d, R%d", 16*vectors, rA)
	n.line("ADD $%d, R%d", 16*vectors, rC)
	n.line("SUB $%d, R%d", 4*vectors, rRows)
	n.label(label + "Test")
	n.line("CMP $%d, R%d", 4*vectors, rRows)
	n.line("BGE %s", label)
}

func (n *neon) accumulate(label string, vectors, cols int) {
	n.line("MOVD R%d, R%d", rA, rWalk)
	n.integer("depth", rDepth)
	n.base("b", 0)
	for j := 1; j < cols; j++ {
		n.line("ADD R%d, R%d, R%d", rAcrossB, j-1, j)
	}
	n.label(label)
	a := vectors * cols
	for i := range vectors {
		n.line("FMOVQ %d(R%d), F%d", 16*i, rWalk, a+i)
	}
	for j := range cols {
		n.line("VLD1R.P (R%d)(R%d), [V%d.S4]", j, rDownB, neonSpare)
		for i := range vectors {
			n.mulAdd(j*vectors+i, a+i, neonSpare, j*vectors+i)
		}
	}
	n.line("ADD R%d, R%d", rStrideA, rWalk)
	n.line("SUBS $1, R%d", rDepth)
	n.line("BNE %s", label)
}

func (n *neon) eachOfC(vectors, cols int, do func(sum, at int)) {
	n.line("MOVD R%d, R%d", rC, rWalk)
	for j := range cols {
		if j > 0 {
			n.line("ADD R%d, R%d", rStrideC, rWalk)
		}
		for i := range vectors {
			do(j*vectors+i, 16*i)
		}
	}
}
