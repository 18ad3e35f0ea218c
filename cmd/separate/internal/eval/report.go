package eval

import (
	"io"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"separate/internal/table"
	"separate/metric"
)

// A Report is the scores of one piece.
type Report struct {
	Piece    string `json:"piece,omitempty"` // in a set
	PairedBy string `json:"paired_by"`
	Pairs    []Pair `json:"pairs"`
	Mean     Scores `json:"mean"`

	Silent     []string `json:"silent_truths,omitempty"`
	Mixtures   []string `json:"mixtures,omitempty"`
	TruthsLeft []string `json:"unpaired_truths,omitempty"`
	StemsLeft  []string `json:"unpaired_stems,omitempty"`
}

// A Pair is a true stem and the stem that goes with it.
type Pair struct {
	Truth string `json:"truth"`
	Stem  string `json:"stem"`
	Scores
	label string // of the true stem
}

// Scores are those of package metric.
type Scores struct {
	SISDR   Decibels `json:"si_sdr"`
	Gain    Decibels `json:"si_sdr_gain"`
	SDR     Decibels `json:"sdr"`
	SIR     Decibels `json:"sir"`
	SAR     Decibels `json:"sar"`
	Museval Decibels `json:"museval_sdr"`
}

// Decibels are NaN where a score was not computed.
type Decibels float64

// Text returns the number with so many decimals, or none for NaN.
func (d Decibels) Text(decimals int, none string) string {
	if math.IsNaN(float64(d)) {
		return none
	}
	return strconv.FormatFloat(float64(d), 'f', decimals, 64)
}

// MarshalJSON implements json.Marshaler.
func (d Decibels) MarshalJSON() ([]byte, error) {
	return []byte(Decibels(math.Round(1e4*float64(d))/1e4).Text(-1, "null")), nil
}

func newScores(s metric.Scores) Scores {
	return Scores{SISDR: Decibels(s.SISDR), Gain: Decibels(s.Gain), SDR: Decibels(s.SDR), SIR: Decibels(s.SIR), SAR: Decibels(s.SAR)}
}

// Columns returns the scores in the order of a table.
func (s *Scores) Columns() []*Decibels {
	return []*Decibels{&s.SISDR, &s.Gain, &s.SDR, &s.SIR, &s.SAR, &s.Museval}
}

func mean(scores []float64) float64 { return stat.Mean(scores, nil) }

// summarise returns the mean of each score that was computed, but for museval's, of which it returns typical.
func summarise(all []Scores, typical func([]float64) float64) (summary Scores) {
	for c, column := range summary.Columns() {
		var known []float64
		for _, s := range all {
			known = append(known, float64(*s.Columns()[c]))
		}
		known = slices.DeleteFunc(known, math.IsNaN)
		*column = Decibels(mean(known))
		if column == &summary.Museval {
			*column = Decibels(typical(known))
		}
	}
	return summary
}

// WriteCSV writes a row for each pair of each piece.
func WriteCSV(w io.Writer, pieces ...*Report) error {
	out := table.NewWriter(w)
	out.Text("piece", "truth", "stem", "si_sdr", "si_sdr_gain", "sdr", "sir", "sar", "museval_sdr")
	out.EndRow()
	for _, r := range pieces {
		for _, p := range r.Pairs {
			out.Text(r.Piece, p.label, labelOf(p.Stem, 0, 1))
			for _, score := range p.Columns() {
				out.Text(score.Text(4, ""))
			}
			out.EndRow()
		}
	}
	return out.Flush()
}
