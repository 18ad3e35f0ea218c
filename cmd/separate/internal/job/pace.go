package job

import (
	"slices"
	"sync"

	"separate"
)

// A leg is a stage of the work, with the tenths of a second that it takes on four minutes of stereo.
type leg struct {
	stage string
	cost  float64
}

var (
	fitLegs     = []leg{{"refit", 1.5}, {"activations", 1.2}}
	sortingLegs = append([]leg{{"templates", 1.5}, {"digest", 4}, {"notes", 16}}, fitLegs...)
	scoreLegs   = []leg{{"alignment", 6}, {"score", 15}, {"activations", 1}}
)

// routeOf returns the stages that a recipe is expected to go through.
func routeOf(o separate.Options) []leg {
	switch o.Recipe() {
	case separate.ByName:
		route, named := append([]leg{{"names", 7}}, fitLegs...), len(o.Names)
		if o.Names = nil; o.Score != nil || len(o.Examples) > 0 || o.Stems > named+1 {
			o.Rank = 0
			route = append(route, routeOf(o)...)
		}
		return route
	case separate.ByScore:
		return scoreLegs
	case separate.Textbook, separate.Supervised:
		return []leg{{"fit", 4 + float64(o.Rank)}, {"activations", 1}}
	}
	return sortingLegs
}

// paced turns the progress of each stage into that of the whole job, in thousandths. It never goes back.
func paced(route []leg, stemsOnly bool, report func(separate.Progress)) func(separate.Progress) {
	route = append(slices.Clip(route), leg{"stems", 5})
	if !stemsOnly {
		route = append(route, leg{"analysis", 6})
	}
	var mu sync.Mutex
	var whole, behind, done float64
	for _, l := range route {
		whole += l.cost
	}
	return func(p separate.Progress) {
		mu.Lock()
		defer mu.Unlock()
		if i := slices.IndexFunc(route, func(l leg) bool { return l.stage == p.Stage }); i >= 0 {
			for ; i > 0; i-- {
				behind, route = behind+route[0].cost, route[1:]
			}
			done = max(done, behind+route[0].cost*float64(p.Done)/float64(max(p.Total, p.Done, 1)))
		}
		p.Done, p.Total = int(1000*done/whole+0.5), 1000
		report(p)
	}
}
