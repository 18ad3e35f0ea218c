package job

import (
	"sync"

	"separate"
)

// The seconds that writing takes for four minutes of stereo, as [separate.Plan.Cost] has those of learning.
const stemsCost, analysisCost = 0.5, 0.6

// paced turns the progress of learning and writing into that of the whole job, in thousandths. It never goes back.
func paced(learningCost float64, stemsOnly bool, report func(separate.Progress)) func(separate.Progress) {
	whole := learningCost + stemsCost
	if !stemsOnly {
		whole += analysisCost
	}
	var mu sync.Mutex
	var done float64
	return func(p separate.Progress) {
		mu.Lock()
		defer mu.Unlock()
		switch share := float64(p.Done) / float64(max(p.Total, 1)); p.Stage {
		case "stems":
			done = max(done, learningCost+share*stemsCost)
		case "analysis":
			done = max(done, learningCost+stemsCost+share*analysisCost)
		default:
			done = max(done, p.Share*learningCost)
		}
		p.Done, p.Total = int(1000*min(done/whole, 1)+0.5), 1000
		report(p)
	}
}
