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

func (v *value) hasResult() bool {
	return !slices.Contains([]op{opStore, opStorePairs, opTotal, opPeak, opPark}, v.op)
}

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

// copies is how many vectors a loop works on at once, to hide latency.
const copies = 4

// fit parks values on the stack until the copies fit the registers, each time
// the value that waits longest for its next use.
func (f *formula) fit(registers int) {
	for slot := 0; ; slot++ {
		_, crowded := f.schedule(copies, registers)
		if crowded < 0 {
			return
		}
		var idle *value
		var before, after int // the steps that touch it on either side of the crowded one
		for i, v := range f.steps[:crowded] {
			for j, touched := i, i; j < len(f.steps); j++ {
				if slices.Contains(f.steps[j].args, v) {
					if touched < crowded && crowded < j && j-touched > after-before {
						idle, before, after = v, touched, j
					}
					touched = j
				}
			}
		}
		if idle == nil {
			panic("the formula cannot fit the registers")
		}
		f.park(idle, slot, before, after)
	}
}

func (f *formula) park(v *value, slot, before, after int) {
	fetched := &value{op: opFetch, index: slot}
	for _, step := range f.steps[after:] {
		for i, arg := range step.args {
			if arg == v {
				step.args[i] = fetched
			}
		}
	}
	f.steps = slices.Insert(f.steps, after, fetched)
	f.steps = slices.Insert(f.steps, before+1, &value{op: opPark, index: slot, args: []*value{v}})
}

// schedule interleaves copies of the formula and gives them registers, of
// which the first hold the results. crowded is the step that found none free, or −1.
func (f *formula) schedule(copies, registers int) (code []instruction, crowded int) {
	s := &scheduler{busy: make([]bool, registers), home: map[*value][]int{}, last: map[*value]*value{}, copies: copies}
	for _, v := range f.steps {
		for _, arg := range v.args {
			s.last[arg] = v
		}
	}
	results, _ := f.results()
	for range results {
		s.take()
	}
	for i, v := range f.steps {
		if s.step(v); s.full {
			return nil, i
		}
	}
	return s.code, -1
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
