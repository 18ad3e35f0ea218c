package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"separate/internal/dump"
	"separate/internal/usage"
	"separate/metric"
)

// The values of --pair.
const (
	pairBySISDR = "si-sdr"
	pairBySIR   = "sir"
	pairInOrder = "order"
)

// evalFlags are the flags of separate eval.
type evalFlags struct {
	truths     []string
	mix, pair  string
	trim, json bool
}

func newEvalCommand() *cobra.Command {
	var e evalFlags
	cmd := &cobra.Command{
		Use:   "eval --truth TRUE STEMS...",
		Short: "Score stems against true stems",
		Long: `Score stems against the true stems, in dB: SI-SDR, its gain over the mix, and
BSS Eval's SDR, SIR and SAR. Higher is better. Give folders or files.`,
		Example: `  separate eval --truth true-stems separated/mix
  separate eval -t violin.wav -t piano.wav stem1.wav stem2.wav`,
		RunE: e.run,
	}
	addGroup(cmd, "Flags", func(f *pflag.FlagSet) {
		f.StringArrayVarP(&e.truths, "truth", "t", nil, "`TRUE`: a true stem, or a folder of them; repeatable")
		f.Var(once(&e.mix), "mix", "`FILE`: what to gain over (default: the true stems' sum)")
		f.Var(choice(&e.pair, pairBySISDR, pairBySIR, pairInOrder), "pair", "`BY`: si-sdr, sir (as mir_eval) or order")
		f.BoolVar(&e.trim, "trim", false, "score only as much as the shortest file holds")
		f.BoolVar(&e.json, "json", false, "print the scores as JSON")
	})
	return cmd
}

func (e *evalFlags) run(cmd *cobra.Command, args []string) error {
	if len(e.truths) == 0 || len(args) == 0 {
		return usage.Errorf("give the true stems with --truth, and then the stems to score")
	}
	c := newConsole(cmd, false)
	files := &evalFiles{console: c}
	defer files.close()
	if err := files.open(cmd.Context(), e.truths, args, e.mix); err != nil {
		return err
	}
	if e.trim {
		files.trim()
	}
	report, err := e.score(cmd.Context(), files)
	if err != nil {
		return err
	}
	if e.json {
		return dump.WriteJSON(cmd.OutOrStdout(), report)
	}
	report.print(cmd.OutOrStdout())
	return nil
}

func (e *evalFlags) score(ctx context.Context, files *evalFiles) (*evalReport, error) {
	report := &evalReport{PairedBy: e.pair}
	var err error
	if report.Silent, err = files.dropSilent(ctx); err != nil {
		return nil, err
	}
	table, err := metric.Compare(ctx, files.truths, files.stems, files.mix)
	if errors.Is(err, metric.ErrLength) {
		return nil, fmt.Errorf("%w; if they start together, add --trim", err)
	} else if err != nil {
		return nil, err
	}
	pairing, err := e.pairing(table, files)
	if err != nil {
		return nil, err
	}
	var all []metric.Scores
	for i, j := range pairing {
		if j < 0 || j >= len(files.stems) {
			report.TruthsLeft = append(report.TruthsLeft, files.truths[i].Name)
			continue
		}
		all = append(all, table[i][j])
		report.Pairs = append(report.Pairs, evalPair{files.truths[i].Name, files.stems[j].Name, newEvalScores(table[i][j])})
	}
	for j, s := range files.stems {
		if !slices.Contains(pairing, j) {
			report.StemsLeft = append(report.StemsLeft, s.Name)
		}
	}
	report.Mean = newEvalScores(metric.Mean(all))
	return report, nil
}

// pairing returns the stem for each true stem.
func (e *evalFlags) pairing(table metric.Table, files *evalFiles) ([]int, error) {
	c, hasSIR := files.console, !math.IsNaN(table[0][0].SIR)
	if !hasSIR {
		text := fmt.Sprintf("SDR, SIR and SAR are computed for at most %d stems × channels", metric.MaxSignals)
		if e.pair == pairBySIR {
			return nil, usage.Errorf("%s: leave out --pair sir", text)
		}
		c.note("separate: warning: %s", text)
	}
	bySIR := func() []int { return table.Pair(func(s metric.Scores) float64 { return s.SIR }) }
	switch e.pair {
	case pairBySIR:
		return bySIR(), nil
	case pairInOrder:
		return files.places, nil
	}
	pairing := table.Pair(func(s metric.Scores) float64 { return s.SISDR })
	if hasSIR && !slices.Equal(pairing, bySIR()) {
		c.note("separate: warning: the best SIR pairs these stems otherwise; --pair sir does that, as mir_eval would")
	}
	return pairing, nil
}
