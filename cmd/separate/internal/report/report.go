// Package report writes report.html: a player for the stems, the components to
// see, hear and regroup, and the settings of the run.
//
// The page holds its own script, style and previews, and refers to the stems
// and pictures by relative paths. It therefore opens from disk, with no server
// and no network, wherever its folder is moved.
package report

import (
	"context"
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"path"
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
	Tracks    []string // other audio files
	Pictures  []string
	Command   []string // the words that repeat the run from any directory, unquoted and without -o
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
var scripts = []string{"common.js", "player.js", "cards.js", "command.js", "regroup.js", "groups.js", "main.js"}

var pageTemplate = template.Must(template.ParseFS(files, "page/report.html"))

// page is the data of page/report.html.
type page struct {
	Run
	Style                         template.CSS
	Script                        template.JS
	Summary, HzRange, Palette     string
	Time, Hz                      plot.Span
	Seconds                       float64
	HzTicks, NoteTicks, TimeTicks []tick
	Layers                        []template.URL
	Stems                         []stem
	Dropped                       []card
	CardTicks                     []tick
	Gallery, Others               []link
}

type link struct{ Name, File string }

// IsImage reports whether a picture can stand in the page, as a PDF file cannot.
func (l link) IsImage() bool { return path.Ext(l.Name) != ".pdf" }

type stem struct {
	link
	Color, Share string
	Instrument   string
	Cards        []card
}

// A card shows one component.
type card struct {
	Number               int
	Note, Share          string
	Template, Activation curve
	Preview              template.HTMLAttr
	Ticks                []tick // of the template
}

// Write writes the report.
func Write(ctx context.Context, w io.Writer, o *figures.Overview, run Run) error {
	if len(run.StemFiles) != len(o.Stems) {
		return fmt.Errorf("%d files for %d stems", len(run.StemFiles), len(o.Stems))
	}
	p := newPage(o, run)
	if err := p.addSources(); err != nil {
		return err
	}
	if err := p.addCards(ctx, o); err != nil {
		return err
	}
	var err error
	if p.Layers, err = layers(o); err != nil {
		return err
	}
	return pageTemplate.Execute(w, p)
}

func newPage(o *figures.Overview, run Run) *page {
	p := &page{
		Run: run, Time: o.Time, Hz: o.Hz, Seconds: o.Time.Max - o.Time.Min,
		Summary: summary(o),
		HzRange: fmt.Sprintf("%.0f to %.0f Hz", o.Hz.Min, o.Hz.Max),
		HzTicks: placed(figures.HzTicks(), o.Hz, true), NoteTicks: placed(figures.NoteTicks(), o.Hz, true),
		TimeTicks: placed(figures.TimeTicks(o.Time, 12), o.Time, false),
	}
	p.CardTicks = placed(figures.HzTicks()[:3], o.Hz, true)
	for _, file := range run.Tracks {
		p.Others = append(p.Others, link{file, fileURL(file)})
	}
	for i := range plot.Colors {
		p.Palette = strings.TrimSpace(p.Palette + " " + plot.Hex(plot.Color(i)))
	}
	for i, s := range o.Stems {
		p.Stems = append(p.Stems, stem{link: link{s.Name, fileURL(run.StemFiles[i])}, Color: plot.Hex(s.Color), Share: figures.Percent(s.Share), Instrument: string(s.Instrument)})
	}
	for _, file := range run.Pictures {
		p.Gallery = append(p.Gallery, link{path.Base(file), fileURL(file)})
	}
	return p
}

func summary(o *figures.Overview) string {
	format := o.Mix.Format()
	return fmt.Sprintf("%s from %s · %d Hz · %s",
		figures.Count(len(o.Stems), "stem"), figures.Count(len(o.Components), "component"),
		format.Rate, figures.Count(format.Channels, "channel"))
}

// fileURL returns a relative path as a URL, in which #, ? and % would mean other things.
func fileURL(file string) string { return (&url.URL{Path: file}).String() }

// addSources puts the embedded style and scripts into the page.
func (p *page) addSources() error {
	style, err := files.ReadFile("page/report.css")
	if err != nil {
		return err
	}
	p.Style = template.CSS(style)
	for _, name := range scripts {
		script, err := files.ReadFile("page/" + name)
		if err != nil {
			return err
		}
		p.Script += template.JS(script)
	}
	return nil
}

// addCards gives each stem the cards of its components, by number.
func (p *page) addCards(ctx context.Context, o *figures.Overview) error {
	cards := make([]card, len(o.Components))
	err := parallel.For(len(cards), func(i int) error {
		c := o.Components[i]
		sound, err := preview(ctx, o.Mix, o.Model, c.Number-1)
		cards[c.Number-1] = card{c.Number, c.Note, figures.Percent(c.Share), templateCurve(c), activationCurve(c), sound, p.CardTicks}
		return err
	})
	for c, stem := range o.Model.Stem {
		if stem == separate.Dropped {
			p.Dropped = append(p.Dropped, cards[c])
		} else {
			p.Stems[stem].Cards = append(p.Stems[stem].Cards, cards[c])
		}
	}
	return err
}
