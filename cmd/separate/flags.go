package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"separate"
	"separate/audiofile"
	"separate/cmd/separate/internal/job"
	"separate/cmd/separate/internal/plot"
	"separate/internal/lookup"
	"separate/internal/times"
	"separate/internal/usage"
	"separate/nmf"
	"separate/score"
	"separate/stft"
)

// separateFlags are the flags of the root command.
type separateFlags struct {
	mixFlags
	guideFlags
	audio  audioFlags
	solver solverFlags

	components string
	dump       dumpFormat
}

// mixFlags are those that separate and compare have in common.
type mixFlags struct {
	job      job.Settings
	pictures plot.Format
	json     bool
}

func (f *separateFlags) define(cmd *cobra.Command) {
	o, out := &f.job.Options, &f.job.Output
	addGroup(cmd, "Everyday flags", func(set *pflag.FlagSet) {
		set.VarP(each(f.askStems), "stems", "k", "`N` stems, or names, as in voice,guitar")
		f.audio.defineMinus(set)
		f.defineOut(set)
		f.guideFlags.define(set)
		f.definePassage(set)
		defineComponents(set, &f.components)
		set.BoolVar(&out.StemsOnly, "stems-only", false, "write no analysis and no report")
	})
	addGroup(cmd, "Output", func(set *pflag.FlagSet) {
		f.audio.defineFormat(set)
		defineResynthesis(set, &out.Resynthesis)
		set.Var(choice(&f.dump, dumpCSV, dumpNPY), "dump", "`FORMAT`: npy adds Y, W and H for NumPy")
		f.definePictures(set)
		defineBeat(set, &o.Tempo, &o.Metre)
		set.BoolVar(&out.Animate, "animate", false, "write a GIF of the fit")
		set.BoolVar(&f.job.SkipDone, "skip-done", false, "skip a FILE already done with these settings")
		defineJSON(set, &f.json)
	})
	addGroup(cmd, "The model", func(set *pflag.FlagSet) {
		set.Var(count(&o.Rank, separate.MaxRank), "rank", "`R`: components; without -k, each is a stem")
		f.defineSpectrogram(set)
		set.Var(positive(&o.MaskPower), "mask-power", "`P`: the masks' exponent; higher cuts harder")
		set.BoolVar(&o.PlainMasks, "plain-masks", false, "mask both channels alike: no stereo filter")
	})
	addGroup(cmd, "The fit", f.solver.define)
}

func (f *mixFlags) defineOut(set *pflag.FlagSet) {
	set.StringVarP(&f.job.Root, "out", "o", "separated", "results go to `DIR`/NAME/")
}

func (f *mixFlags) definePassage(set *pflag.FlagSet) {
	set.Var(parsedBy(&f.job.Passage.From, times.Parse, ""), "from", "start at `TIME`, such as 75 or 1:15")
	set.Var(parsedBy(&f.job.Passage.To, times.Parse, ""), "to", "end at `TIME`")
}

func (f *mixFlags) definePictures(set *pflag.FlagSet) {
	set.Var(pictureFormat(&f.pictures), "pictures", "`FORMAT`: png, svg or pdf")
}

func (f *mixFlags) defineSpectrogram(set *pflag.FlagSet) {
	o := &f.job.Options
	set.Var(count(&o.STFT.Size, stft.MaxSize), "fft", "`N`: samples in a frame (default about 90 ms)")
	set.Var(count(&o.STFT.Hop, stft.MaxSize), "hop", "`N`: samples between frames (default a quarter)")
	set.Var(choice(&o.STFT.Window, stft.Hann, stft.Hamming, stft.Blackman, stft.Rectangular),
		"window", "`NAME`: or hamming, blackman, rectangular")
	set.Var(positive(&o.Power), "power", "factorise Y = |X|^`P` (default 1)")
	set.BoolVar(&o.Tensor, "tensor", false, "give each component a gain in each channel")
}

func defineComponents(set *pflag.FlagSet, list *string) {
	set.Var(parsedBy(list, func(text string) (string, error) { // given twice, the lists add up
		if strings.EqualFold(*list, "all") || strings.EqualFold(text, "all") {
			return "all", nil
		}
		return strings.TrimPrefix(*list+","+text, ","), nil
	}, ""), "components", "`LIST`: also write each component, or some: =1,4-6")
	set.Lookup("components").NoOptDefVal = "all"
}

func defineResynthesis(set *pflag.FlagSet, on *bool) {
	set.BoolVar(on, "resynthesis", false, "also write WH with the mix's phase, unmasked")
}

func defineBeat(set *pflag.FlagSet, tempo *float64, metre *score.Metre) {
	set.Var(number(tempo, separate.MinTempo, separate.MaxTempo), "tempo", "count the notes' beats at about `BPM`")
	set.Var(parsedBy(metre, score.ParseMetre, ""), "metre", "count their bars in a `METRE` such as 3/4")
}

func defineJSON(set *pflag.FlagSet, on *bool) {
	set.BoolVar(on, "json", false, "print the summary as JSON")
}

// check refuses what needs no file to be seen as wrong.
func (f *separateFlags) check(cmd *cobra.Command, args []string) error {
	given := cmd.Flags().Changed
	for _, name := range []string{"dump", "pictures", "animate", "tempo", "metre"} {
		if given(name) && f.job.Output.StemsOnly {
			return usage.Errorf("--%s is for the analysis, and --stems-only writes none: leave one out", name)
		}
	}
	switch {
	case len(args) == 0:
		return usage.Errorf("name a recording, as in: separate -k 3 mix.wav")
	case given("transpose") && f.audio.minus == nil:
		return usage.Mark(job.ErrNothingToTranspose)
	case slices.Contains(args, "-") && f.readsStdin():
		return usage.Errorf("standard input cannot be both the mix and an example: save one as a file")
	}
	return cmp.Or(checkComponentsList(f.components, args), f.mixFlags.check(cmd), f.guideFlags.check())
}

// checkComponentsList notices a list after --components without the equals sign.
func checkComponentsList(list string, args []string) error {
	for _, arg := range args {
		_, notList := job.ParseNumbers(arg, separate.MaxRank)
		if _, err := os.Stat(arg); list == "all" && notList == nil && errors.Is(err, os.ErrNotExist) {
			return usage.Errorf("a list of components needs an equals sign: --components=%s", arg)
		}
	}
	return nil
}

func (f *mixFlags) check(cmd *cobra.Command) error {
	switch p := f.job.Passage; {
	case cmd.Flags().Changed("to") && p.To <= p.From:
		return usage.Errorf("--to %s is not after --from %s", times.Format(p.To), times.Format(p.From))
	case f.job.Root == "":
		return usage.Errorf("-o is empty: name a folder, or . for this one")
	}
	return nil
}

// settings reads the files that the flags name, and returns the jobs' settings.
func (f *separateFlags) settings(cmd *cobra.Command, c *console) (_ *job.Settings, err error) {
	s := &f.job
	// With examples, --fix W is about those.
	fixExamples := f.solver.fit.FixW && len(f.examples) > 0
	f.solver.fit.FixW = f.solver.fit.FixW && !fixExamples
	if err := cmp.Or(f.setOutput(cmd.Context()), f.solver.apply(s, c)); err != nil {
		return nil, err
	}
	if len(f.scores) > 0 && f.solver.anyCombs {
		s.Options.ScoreCombs, s.Options.Pitches = true, nil
	}
	if err := f.readGuides(cmd.Context(), s, fixExamples, c); err != nil {
		return nil, err
	}
	if err := cmp.Or(s.AskForMinus(), s.Check()); err != nil {
		return nil, err
	}
	f.warnOfIdleFlags(cmd, c)
	s.Version, s.Command = version(), commandLine(cmd)
	return s, nil
}

// warnOfIdleFlags tells of flags that the others leave little to do.
func (f *separateFlags) warnOfIdleFlags(cmd *cobra.Command, c *console) {
	o := f.job.Options
	textbook := o.Recipe() == separate.Textbook && len(f.examples) == 0
	if cmd.Flags().Changed("seed") && textbook && o.Fit.Init == nmf.NNDSVD && o.Fit.Restarts <= 1 {
		c.note("separate: warning: --seed changes nothing, as the start is not random: add --init random or --restarts")
	}
	if f.job.Output.Animate && o.Score != nil && !o.ScoreCombs {
		c.note("separate: warning: with --score, --animate shows only the finished model")
	}
}

// askStems reads --stems: a number of stems, or names.
func (f *separateFlags) askStems(text string) (err error) {
	o := &f.job.Options
	if !hasName(text) {
		if o.Stems, err = parseWhole(text, 1, separate.MaxRank); err != nil { // so many only with as high a --rank
			return fmt.Errorf("give a whole number from 1 to %d", separate.MaxStems)
		}
		return nil
	}
	o.Names = append(o.Names, lookup.Instruments(text)...)
	return nil
}

func hasName(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func (f *separateFlags) setOutput(ctx context.Context) error {
	encoding, err := audiofile.ParseOutput(f.audio.format, f.audio.bits)
	if err != nil {
		return usage.Mark(err)
	}
	out := &f.job.Output
	out.Encoding, out.Format, out.Bits = encoding, encoding.String(), encoding.Bits()
	out.Minus, out.Transpose = f.audio.minus, f.audio.semitones
	out.NumPy, out.PictureFormat = f.dump == dumpNPY, f.pictures.String()
	if out.AllComponents = strings.EqualFold(f.components, "all"); f.components != "" && !out.AllComponents {
		if out.Components, err = job.ParseNumbers(f.components, cmp.Or(f.job.Options.Rank, separate.MaxRank)); err != nil {
			return usage.Errorf("--components: %w", err)
		}
	}
	return job.CheckFFmpeg(ctx, encoding, out.Transpose)
}
