// Package report writes report.html: a player for the stems, the components to
// see, hear and regroup, and the settings of the run.
//
// The page holds its own script, style and previews, and refers to the stems
// and pictures by relative paths. It therefore opens from disk, with no server
// and no network, wherever its folder is moved.
package report

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"path"
	"slices"
	"strings"

	"separate"
	"separate/cmd/separate/internal/figures"
	"separate/cmd/separate/internal/plot"
	"separate/internal/parallel"
)

// A Run is what the report tells beyond the mix and its model. Paths are
// relative to the report, with forward slashes.
type Run struct {
	Title     string   // the input's file name
	StemFiles []string // one for each stem of the model
	StemHolds []string // likewise: what it holds, in words
	Tracks    []string // other audio files
	Transpose int      // the semitones by which those to play along with are moved
	Pictures  []string
	Command   []string // the words that repeat the run, unquoted and without -o
	Regroup   []string // the flags with which separate regroup then gives the same stems, or nil
	Folder    string   // the name that the run gives its folder
	Settings  []Setting
	Warnings  []string
}

// A Setting is one row of the table of settings.
type Setting struct{ Name, Value string }

//go:embed page
var files embed.FS

// Each script is JavaScript to an editor and to the linters. main.js, which uses the others, comes last.
var sources = []string{
	"report.css", "common.js", "memory.js", "keys.js", "model.js", "timeline.js", "gestures.js", "mixer.js", "player.js", "practice.js",
	"spectrogram.js", "roll.js", "view.js", "templates.js", "activations.js", "cards.js", "command.js", "regroup.js", "groups.js",
	"corrections.js", "served.js", "main.js",
}

var pageTemplate = template.Must(template.ParseFS(files, "page/report.html"))

// page is the data of page/report.html.
type page struct {
	Run
	Sources
	Summary, HzRange, Palette string
	Time, Hz                  plot.Span
	HzTicks, NoteTicks        []tick
	Factors                   *factors
	Stems                     []stem
	Dropped                   []card
	CardTicks                 []tick
	Gallery, Others           []link
}

type link struct{ Name, File string }

// Download returns the name under which a browser saves the file.
func (l link) Download() string { return path.Base(l.Name) }

// IsImage reports whether a picture can stand in the page, as a PDF file cannot.
func (l link) IsImage() bool { return path.Ext(l.Name) != ".pdf" }

type stem struct {
	link
	Color, Share      string
	Instrument, Holds string
	Cards             []card
}

// A card shows one component.
type card struct {
	Number      int
	Note, Share string
	Template    curve
	Faint       bool // it is shown only on request
	Preview     template.HTMLAttr
	Ticks       []tick // of the template
}

// Write writes the report.
func Write(ctx context.Context, w io.Writer, o *figures.Overview, run Run) error {
	if len(run.StemFiles) != len(o.Stems) || len(run.StemHolds) != len(o.Stems) {
		return fmt.Errorf("%d files and %d descriptions for %d stems", len(run.StemFiles), len(run.StemHolds), len(o.Stems))
	}
	p := newPage(o, run)
	var err error
	if p.Sources, err = NewSources(files, sources...); err != nil {
		return err
	}
	if err := p.addCards(ctx, o); err != nil {
		return err
	}
	if p.Factors, err = newFactors(o); err != nil {
		return err
	}
	return pageTemplate.Execute(w, p)
}

func newPage(o *figures.Overview, run Run) *page {
	p := &page{
		Run: run, Time: o.Time, Hz: o.Hz,
		Summary: summary(o),
		HzRange: fmt.Sprintf("%.0f to %.0f Hz", o.Hz.Min, o.Hz.Max),
		HzTicks: placed(figures.HzTicks(), o.Hz), NoteTicks: placed(figures.NoteTicks(), o.Hz),
	}
	p.CardTicks = placed(figures.HzTicks()[:3], o.Hz)
	for _, file := range run.Tracks {
		p.Others = append(p.Others, link{file, fileURL(file)})
	}
	for i := range plot.Colors {
		p.Palette = strings.TrimSpace(p.Palette + " " + plot.Hex(plot.Color(i)))
	}
	for i, s := range o.Stems {
		p.Stems = append(p.Stems, stem{
			link: link{s.Name, fileURL(run.StemFiles[i])}, Color: plot.Hex(s.Color), Share: figures.Percent(s.Share),
			Instrument: string(s.Instrument), Holds: run.StemHolds[i],
		})
	}
	for _, file := range run.Pictures {
		p.Gallery = append(p.Gallery, link{path.Base(file), fileURL(file)})
	}
	return p
}

func summary(o *figures.Overview) string {
	format := o.Mix.Format()
	line := fmt.Sprintf("%s from %s · %d Hz · %s",
		figures.Count(len(o.Stems), "stem"), figures.Count(len(o.Components), "component"),
		format.Rate, figures.Count(format.Channels, "channel"))
	if o.Signature != "" {
		line += " · " + o.Signature
	}
	return line
}

// fileURL returns a relative path as a URL, in which #, ? and % would mean other things.
func fileURL(file string) string { return (&url.URL{Path: file}).String() }

// Of more than fewCards in all, each stem shows its strongCards at first.
const fewCards, strongCards = 16, 4

// addCards gives each stem the cards of its components, the strongest first.
func (p *page) addCards(ctx context.Context, o *figures.Overview) error {
	components := slices.Clone(o.Components)
	slices.SortStableFunc(components, func(a, b figures.Component) int { return cmp.Compare(b.Share, a.Share) })
	cards := make([]card, len(components))
	err := parallel.For(len(cards), func(i int) error {
		c := components[i]
		sound, err := preview(ctx, o.Mix, o.Model, c.Number-1)
		cards[i] = card{Number: c.Number, Note: c.Name(), Share: figures.Percent(c.Share), Template: templateCurve(c), Preview: sound, Ticks: p.CardTicks}
		return err
	})
	for i, c := range components {
		group := &p.Dropped
		if c.Stem != separate.Dropped {
			group = &p.Stems[c.Stem].Cards
		}
		cards[i].Faint = len(cards) > fewCards && len(*group) >= strongCards
		*group = append(*group, cards[i])
	}
	return err
}
