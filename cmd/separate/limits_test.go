package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"separate"
	"separate/internal/mosaic"
	"separate/internal/table"
	"separate/metric"
	"separate/nmf"
	"separate/score"
	"separate/sound"
	"separate/stft"
)

func TestTheDocsGiveTheLimitsOfTheCode(t *testing.T) {
	page, err := os.ReadFile("../../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	for row, limit := range map[string]int{
		"channels": sound.MaxChannels, "sample rate": sound.MaxRate, "length of a recording": sound.MaxHours,
		"rank |": separate.MaxRank, "stems |": separate.MaxStems, "examples,": separate.MaxExamples,
		"frames of a mosaic": nmf.MaxRank, "frames of its": mosaic.MaxFrames, "FFT size |": stft.MaxSize,
		"FFT size ÷": separate.MaxOverlap, "`--lags`": separate.MaxLags, "rank × lags |": nmf.MaxRank,
		"values in W": separate.MaxTemplateSize, "values in H": separate.MaxActivationSize, "rank × lags ×": nmf.MaxFactorSize,
		"`--power`": separate.MaxPower, "`--mask-power`": separate.MaxMaskPower, "`--iterations`": maxIterations,
		"`--restarts`": nmf.MaxRestarts, "α and β": nmf.MaxExponent, "ranks in": maxComparedRanks, "divergences in": maxComparedDivergences,
		"stems in": metric.MaxStems, "stems ×": metric.MaxSignals,
		"a score's file": score.MaxBytes >> 20, "parts of": score.MaxParts, "notes of": score.MaxNotes, "pitches of": nmf.MaxRank,
		"a table's file": table.MaxBytes >> 20, "cells of": table.MaxCells, "columns of": table.MaxColumns,
	} {
		_, line, _ := strings.Cut(string(page), "\n| "+row)
		line, _, _ = strings.Cut(strings.ReplaceAll(line, ",", ""), "\n")
		if !regexp.MustCompile(fmt.Sprintf(`\b%d\b`, limit)).MatchString(line) {
			t.Errorf("the row %q does not give %d", row, limit)
		}
	}
}
