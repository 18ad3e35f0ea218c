package main

import "slices"

// An instruction is a value with registers for its result and its arguments.
type instruction struct {
	*value
	to    int
	from  []int
	spare [2]int // free registers, for operations on pairs
	copy  int    // which of the interleaved vectors it works on
}

func (v *value) hasResult() bool { return v.op != opStore && v.op != opStorePairs && v.op != opTotal }

// prune drops the steps that nothing depends on.
func (f *formula) prune() {
	needed := map[*value]bool{}
	for _, v := range slices.Backward(f.steps) {
		needed[v] = needed[v] || !v.hasResult()
		for _, arg := range v.args {
			needed[arg] = needed[arg] || needed[v]
		}
	}
	f.steps = slices.DeleteFunc(f.steps, func(v *value) bool { return !needed[v] })
}

// mostCopies is how many vectors a loop may work on at once, to hide latency.
const mostCopies = 4

// totals is how many registers, from 0 on, hold the sum if the formula has one.
const totals = 2

// widest returns the most copies of the formula that fit the registers.
func (f *formula) widest(registers int) int {
	for copies := mostCopies; ; copies-- {
		if _, ok := f.schedule(copies, registers); ok {
			return copies
		}
	}
}

// schedule interleaves copies of the formula and gives them registers.
func (f *formula) schedule(copies, registers int) (code []instruction, ok bool) {
	s := &scheduler{busy: make([]bool, registers), home: map[*value][]int{}, last: map[*value]*value{}, copies: copies}
	for _, v := range f.steps {
		for _, arg := range v.args {
			s.last[arg] = v
		}
	}
	if f.sums() {
		for range totals {
			s.take()
		}
	}
	for _, v := range f.steps {
		s.step(v)
	}
	return s.code, !s.full
}

type scheduler struct {
	copies int
	busy   []bool
	full   bool
	home   map[*value][]int  // a register for each copy
	last   map[*value]*value // the last step that reads a value
	code   []instruction
}

func (s *scheduler) take() int {
	r := slices.Index(s.busy, false)
	if r < 0 {
		s.full = true
		return 0
	}
	s.busy[r] = true
	return r
}

// step emits every copy of v. Uniform arguments are loaded anew for each step,
// once for all copies: loads are cheaper than registers.
func (s *scheduler) step(v *value) {
	var borrowed []int
	for _, arg := range v.args {
		if arg.uniform() {
			r := s.take()
			s.code = append(s.code, instruction{value: arg, to: r})
			s.home[arg], borrowed = slices.Repeat([]int{r}, s.copies), append(borrowed, r)
		}
	}
	var spare [2]int
	if v.op == opLoadEven || v.op == opLoadOdd || v.op == opStorePairs {
		spare = [2]int{s.take(), s.take()}
		borrowed = append(borrowed, spare[:]...)
	}
	for c := range s.copies {
		s.code = append(s.code, s.place(instruction{value: v, spare: spare, copy: c}))
	}
	for _, r := range borrowed {
		s.busy[r] = false
	}
}

// place chooses registers. The result overwrites an argument that dies here,
// if there is one, which is what fused multiply-adds need.
func (s *scheduler) place(in instruction) instruction {
	in.to = -1
	for _, arg := range in.args {
		r := s.home[arg][in.copy]
		in.from = append(in.from, r)
		if !arg.uniform() && s.last[arg] == in.value {
			s.busy[r], in.to = false, r
		}
	}
	if in.hasResult() {
		if in.to < 0 {
			in.to = s.take()
		}
		s.busy[in.to] = true
		s.home[in.value] = append(s.home[in.value], in.to)
	}
	return in
}
