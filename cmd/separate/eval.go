package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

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
		return printJSON(cmd.OutOrStdout(), report)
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

// An evalReport is what separate eval prints.
type evalReport struct {
	PairedBy string     `json:"paired_by"`
	Pairs    []evalPair `json:"pairs"`
	Mean     evalScores `json:"mean"`

	Silent     []string `json:"silent_truths,omitempty"`
	TruthsLeft []string `json:"unpaired_truths,omitempty"`
	StemsLeft  []string `json:"unpaired_stems,omitempty"`
}

type evalPair struct {
	Truth string `json:"truth"`
	Stem  string `json:"stem"`
	evalScores
}

// evalScores are in dB, and nil where they were not computed.
type evalScores struct {
	SISDR *float64 `json:"si_sdr"`
	Gain  *float64 `json:"si_sdr_gain"`
	SDR   *float64 `json:"sdr"`
	SIR   *float64 `json:"sir"`
	SAR   *float64 `json:"sar"`
}

func newEvalScores(s metric.Scores) evalScores {
	known := func(db float64) *float64 {
		if math.IsNaN(db) {
			return nil
		}
		return new(math.Round(1e4*db) / 1e4)
	}
	return evalScores{known(s.SISDR), known(s.Gain), known(s.SDR), known(s.SIR), known(s.SAR)}
}

func (s evalScores) cells() (cells []string) {
	for _, db := range []*float64{s.SISDR, s.Gain, s.SDR, s.SIR, s.SAR} {
		if db == nil {
			cells = append(cells, "-")
		} else {
			cells = append(cells, fmt.Sprintf("%.2f", *db))
		}
	}
	return cells
}

func (r *evalReport) print(w io.Writer) {
	var truths, stems []string
	for _, p := range r.Pairs {
		truths, stems = append(truths, p.Truth), append(stems, p.Stem)
	}
	truths, stems = nameColumn("true stem", truths, "mean (dB)"), nameColumn("stem", stems, "")
	line := func(i int, cells []string) {
		say(w, "%s  %s %7s %7s %7s %7s %7s", truths[i], stems[i], cells[0], cells[1], cells[2], cells[3], cells[4])
	}
	line(0, []string{"SI-SDR", "gain", "SDR", "SIR", "SAR"})
	for i, p := range r.Pairs {
		line(i+1, p.cells())
	}
	line(len(r.Pairs)+1, r.Mean.cells())
	for i, left := range [][]string{r.Silent, r.TruthsLeft, r.StemsLeft} {
		if len(left) > 0 {
			say(w, "Not scored, %s: %s", [...]string{"as they are silent", "for want of a stem", "for want of a true stem"}[i], strings.Join(left, ", "))
		}
	}
}

// nameColumn returns a column of one width, without the folder if all paths share it.
func nameColumn(head string, paths []string, foot string) []string {
	shared := !slices.ContainsFunc(paths, func(path string) bool { return filepath.Dir(path) != filepath.Dir(paths[0]) })
	cells := []string{head}
	for _, path := range paths {
		if shared {
			path = filepath.Base(path)
		}
		cells = append(cells, printable(path))
	}
	cells = append(cells, foot)
	width := 0
	for _, cell := range cells {
		width = max(width, utf8.RuneCountInString(cell))
	}
	for i, cell := range cells {
		cells[i] = fmt.Sprintf("%-*s", width, cell)
	}
	return cells
}
