package job

import (
	"separate"
	"separate/internal/dump"
	"separate/record"
)

// leastShare is the step to which shares are rounded.
const leastShare = 1e-6

// measureShares gives each stem the share that its sound has, and on the first
// run scales those of its components to it. WH alone misleads where the divergence
// hardly weighs the loud bins, as Itakura-Saito does.
func (r *results) measureShares(meters []meter) {
	energy, kept := 0.0, 1.0
	for stem := range r.run.Stems {
		energy += meters[stem].energy
	}
	for _, c := range r.model.Components(separate.Dropped) {
		kept -= r.run.Components[c].Share
	}
	for stem := 0; stem < len(r.run.Stems) && energy > 0; stem++ {
		s, share := &r.run.Stems[stem], max(kept, 0)*meters[stem].energy/energy
		for i := 0; i < len(s.Components) && !r.stored; i++ {
			c := &r.run.Components[s.Components[i]-1]
			c.Share = dump.Round(share*(c.Share+leastShare/2/float64(len(s.Components)))/(s.Share+leastShare/2), 1/leastShare)
		}
		s.Share = dump.Round(share, 1/leastShare)
	}
}

// keepShares gives components the shares that they had. Those that have been cut since divide theirs.
func keepShares(now, before []record.Component) {
	if before == nil {
		return
	}
	whole, sums := make([]int, len(now)), make([]float64, len(before))
	for c := range now {
		if whole[c] = c; c >= len(before) {
			whole[c] = whole[now[c].SplitOff.Component-1]
		}
		now[c].Share += leastShare / 2
		sums[whole[c]] += now[c].Share
	}
	for c := range now {
		now[c].Share = dump.Round(before[whole[c]].Share*now[c].Share/sums[whole[c]], 1/leastShare)
	}
}
