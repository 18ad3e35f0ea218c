package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"separate/cmd/separate/internal/batch"
	"separate/cmd/separate/internal/eval"
	"separate/internal/dump"
	"separate/internal/usage"
)

// evalFlags are the flags of separate eval.
type evalFlags struct {
	eval.Settings
	truths []string
	csv    string
	json   bool
}

func newEvalCommand() *cobra.Command {
	var e evalFlags
	cmd := &cobra.Command{
		Use:   "eval --truth TRUE STEMS...",
		Short: "Score stems against true stems, for a piece or a whole set",
		Long: `Score stems against the true stems, in dB: SI-SDR, its gain over the mix, BSS
Eval's SDR, SIR and SAR, and museval's SDR. Higher is better. Give folders or
files, or a set with a folder or a .stem.mp4 file for each piece.`,
		Example: `  separate eval --truth true-stems separated/mix
  separate eval -t violin.wav -t piano.wav stem1.wav stem2.wav
  separate eval --truth musdb/test --csv scores.csv separated`,
		RunE: e.run,
	}
	addGroup(cmd, "Flags", func(f *pflag.FlagSet) {
		f.StringArrayVarP(&e.truths, "truth", "t", nil, "`TRUE`: a true stem, a folder of them, or a set; repeatable")
		f.Var(once(&e.Mix), "mix", "`FILE`: what to gain over (default: the true stems' sum)")
		f.Var(choice(&e.Pair, eval.ByName, eval.BySISDR, eval.BySIR, eval.InOrder), "pair", "`BY`: name, si-sdr, sir (as mir_eval) or order")
		f.BoolVar(&e.Trim, "trim", false, "score only as much as the shortest file holds")
		f.Var(once(&e.csv), "csv", "also write the scores to `FILE`")
		f.BoolVar(&e.json, "json", false, "print the scores as JSON")
	})
	return cmd
}

func (e *evalFlags) run(cmd *cobra.Command, args []string) error {
	truths, stems := batch.Expand(e.truths), batch.Expand(args)
	isSet := len(truths) == 1 && eval.IsSet(truths[0])
	if err := e.check(stems, isSet); err != nil {
		return err
	}
	c := newConsole(cmd, false)
	e.Warn = func(text string) { c.note("separate: warning: %s", text) }
	if !isSet {
		r, err := e.Piece(cmd.Context(), truths, stems)
		if err != nil {
			return err
		}
		return e.tell(cmd.OutOrStdout(), r, func(w io.Writer) { printPiece(w, r) }, r)
	}
	r, err := e.Set(cmd.Context(), truths[0], stems, c.show)
	c.clear()
	if err != nil {
		return err
	}
	return e.tell(cmd.OutOrStdout(), r, func(w io.Writer) { printSet(w, r) }, r.Pieces...)
}

func (e *evalFlags) check(stems []string, isSet bool) error {
	switch _, err := os.Stat(filepath.Dir(e.csv)); {
	case e.csv != "" && !strings.EqualFold(filepath.Ext(e.csv), ".csv"):
		return usage.Errorf("--csv takes the file to write, such as scores.csv, and not %s", e.csv)
	case len(e.truths) == 0 || len(stems) == 0:
		return usage.Errorf("give the true stems with --truth, and then the stems to score")
	case isSet && e.Mix != "":
		return usage.Errorf("--mix is for one piece, and %s is a set: leave it out", e.truths[0])
	case err != nil:
		return fmt.Errorf("--csv: %w", err)
	}
	return nil
}

// tell prints a report, and then writes the scores of its pieces if they were asked for.
func (e *evalFlags) tell(w io.Writer, report any, printTable func(io.Writer), pieces ...*eval.Report) error {
	if !e.json {
		printTable(w)
	} else if err := dump.WriteJSON(w, report); err != nil {
		return err
	}
	var text bytes.Buffer
	if err := eval.WriteCSV(&text, pieces...); err != nil || e.csv == "" {
		return err
	}
	return os.WriteFile(e.csv, text.Bytes(), 0o666)
}
