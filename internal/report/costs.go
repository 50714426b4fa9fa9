package report

import (
	"fmt"
	"math"
	"slices"

	"reqledger/internal/stats"
)

// costs is what a probe's answers took.
func costs(s *ProbeSummary) Section {
	if s.Scored == 0 {
		return Section{}
	}
	section := Section{
		ID: "costs", Title: "Cost per trial: median (range)", Columns: []Column{{"arm", true}},
		Notes: []string{"A wrong answer can be a cheap one."},
	}
	if !s.Relayed() {
		section.Notes[0] = "Seconds are those spent waiting for the model. " + section.Notes[0]
	}
	for _, metric := range s.Costs() {
		section.Columns = append(section.Columns, Column{Name: metric.Name})
	}
	for _, arm := range s.Arms {
		row := []Cell{{arm.Arm, Strong}}
		for _, metric := range s.Costs() {
			spread, scored := arm.Spreads[metric.Name]
			median, least, most := amount(spread.Median), amount(spread.Min), amount(spread.Max)
			switch {
			case !scored:
				row = append(row, none)
			case least == most:
				row = append(row, Cell{Text: median})
			default:
				row = append(row, Cell{Text: fmt.Sprintf("%s (%s–%s)", median, least, most)})
			}
		}
		section.Rows = append(section.Rows, row)
	}
	return section
}

// amount shows a count as the whole number that it is.
func amount(value float64) string {
	if value == math.Trunc(value) && value < 10_000 {
		return fmt.Sprint(value)
	}
	return Number(value, stats.Size)
}

func costDeltas(s *ProbeSummary) Section {
	a := s.Analysis
	if !slices.ContainsFunc(a.Comparisons, tested) {
		return Section{}
	}
	section := Section{
		ID: "deltas", Title: "Against " + a.Baseline + ": cost, as Cliff's δ (exploratory)",
		Columns: []Column{{"arm", true}},
		Notes: []string{"At +1 each of the arm's trials took more than each of the baseline's, and at -1 less, " +
			"however small the gap. Without a word beside it, a difference cannot be told from noise."},
	}
	for i, metric := range s.Costs() {
		section.Columns = append(section.Columns, Column{Name: metric.Name}, Column{Text: true})
		for j, c := range a.On(metric.Name) {
			var verdict Cell
			if differs(c) {
				verdict = verdictCell(c)
			}
			if i == 0 {
				section.Rows = append(section.Rows, []Cell{{c.Arm, Strong}})
			}
			section.Rows[j] = append(section.Rows[j], signedCell(c.CliffsDelta, stats.Share), verdict)
		}
	}
	return section
}
