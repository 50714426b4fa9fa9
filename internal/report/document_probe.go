package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"reqledger/internal/probe"
	"reqledger/internal/probe/world"
	"reqledger/internal/stats"
)

// DescribeProbe words a probe's report. No sentence depends on which arm is which.
func DescribeProbe(s *ProbeSummary) Document {
	scored := fmt.Sprintf("%d of %s scored", s.Scored, counted(s.Planned, "trial"))
	d := Document{
		Warnings: probeWarnings(s),
		Finding:  probeFindings(s),
		Title:    fmt.Sprintf("%s on the %s probe: %s", modelName(s.AnsweredBy, s.Model), s.Kind, world.Purposes[s.Kind]),
		Subtitle: subtitle(s.Versions, []string{scored}, answerFacts(s.Answers, s.TokensSpent)),
	}
	var comparisons []Section
	for _, part := range probe.Parts(s.Kind) {
		d.Sections = append(d.Sections, outcomes(s.Arms, part))
		against := comparison(s.Analysis, probe.MetricOf(part, probe.Correct), stats.Share)
		against.ID += "-" + part.Name
		comparisons = append(comparisons, against)
	}
	last := &d.Sections[len(d.Sections)-1]
	last.Notes = []string{"Stale is true of a decision that is not in force. " +
		"Unknown admits ignorance, or picks none. Fabricated is any other claim."}
	if slices.ContainsFunc(s.Comparisons, tested) {
		last.Notes = append(last.Notes, "In the comparisons below, a trial's number is its seed.")
	}
	// The method is the same for every part.
	for i := range comparisons[1:] {
		repeated := func(note string) bool { return slices.Contains(comparisons[i+1].Notes, note) }
		comparisons[i].Notes = slices.DeleteFunc(comparisons[i].Notes, repeated)
	}
	d.Sections = slices.DeleteFunc(slices.Concat(d.Sections,
		[]Section{incomplete(s.Runs()), servedModels(s.Answers, s.Runs()), voided(s.Trials)},
		[]Section{costs(s), costDeltas(s)}, comparisons, []Section{predictions(s.Predictions)},
	), Section.empty)
	return d
}

// probeFindings has one for each part of the question, and says once what holds for several.
func probeFindings(s *ProbeSummary) []string {
	var findings []string
	parts := probe.Parts(s.Kind)
	for _, part := range parts {
		lead := finding{
			Analysis: s.Analysis, metric: probe.MetricOf(part, probe.Correct), scale: stats.Share,
			name: "share of correct answers", run: "trial", seed: "trial",
			limits: newLimits("the probe", 1, []string{"a stronger model"}, []string{"a weaker model"}),
		}
		if len(parts) > 1 {
			// Another part may well separate the arms.
			lead.name, lead.limits.of = "share of correct "+part.Name+"s", "that part of the question"
		}
		if text := lead.String(); !slices.Contains(findings, text) {
			findings = append(findings, text)
		}
	}
	return findings
}

// OutcomeName is an outcome in words.
func OutcomeName(outcome probe.Outcome) string { return strings.ReplaceAll(string(outcome), "_", " ") }

func trialsWith(arm Arm, metric string) int {
	if mean := arm.Metrics[metric].Mean; mean != nil {
		return int(math.Round(*mean * float64(arm.Scored)))
	}
	return 0
}

func outcomes(arms []Arm, part *probe.Part) Section {
	section := Section{
		ID: "outcomes-" + part.Name, Title: "Answers: the " + part.Name,
		Columns:  []Column{{"arm", true}, {"memory", true}, {Name: "scored"}},
		Findings: ranking(arms, probe.MetricOf(part, probe.Correct)),
	}
	for _, outcome := range probe.Outcomes {
		section.Columns = append(section.Columns, Column{Name: OutcomeName(outcome)})
	}
	tones := map[probe.Outcome]Tone{probe.Correct: Good, probe.Stale: Bad, probe.Fabricated: Bad}
	for _, arm := range arms {
		row := []Cell{{arm.Arm, Strong}, {arm.Title, Faint}, scoredCell(arm)}
		for _, outcome := range probe.Outcomes {
			switch n := trialsWith(arm, probe.MetricOf(part, outcome)); {
			case arm.Scored == 0:
				row = append(row, none)
			case n == 0:
				row = append(row, Cell{"0", Faint})
			default:
				row = append(row, Cell{fmt.Sprint(n), tones[outcome]})
			}
		}
		section.Rows = append(section.Rows, row)
		if arm.Censored {
			section.Findings = append(section.Findings, censored(arm, probe.MetricOf(part, probe.Correct)))
		}
	}
	return section
}

// ranking orders the arms by their share of correct answers.
func ranking(arms []Arm, metric string) []string {
	arms = slices.DeleteFunc(slices.Clone(arms), hasNoFairMean)
	if len(arms) < 2 {
		return nil
	}
	ahead := func(a, b Arm) int { return trialsWith(b, metric)*a.Scored - trialsWith(a, metric)*b.Scored }
	slices.SortStableFunc(arms, ahead)
	var first, rest []string
	for _, arm := range arms {
		entry := fmt.Sprintf("%s (%d of %d)", arm.Arm, trialsWith(arm, metric), arm.Scored)
		if ahead(arms[0], arm) == 0 {
			first = append(first, entry)
		} else {
			rest = append(rest, entry)
		}
	}
	if len(rest) == 0 {
		return []string{"No arm was correct more often than another."}
	}
	return []string{fmt.Sprintf("Most often correct: %s. Behind: %s.", list(first), list(rest))}
}

func voided(trials []Trial) Section {
	var byCause groups
	for _, trial := range trials {
		for _, fault := range trial.Voided {
			byCause.add(fault.Cause, trial.Arm)
		}
	}
	section := Section{ID: "voided", Title: "Void tries, which were run again and count only in the tokens spent"}
	for _, cause := range byCause.keys {
		var counts []string
		arms := byCause.words[cause]
		for _, arm := range slices.Compact(slices.Clone(arms)) {
			own := slices.DeleteFunc(slices.Clone(arms), func(other string) bool { return other != arm })
			counts = append(counts, fmt.Sprintf("%d in %s", len(own), arm))
		}
		section.Findings = append(section.Findings, fmt.Sprintf("%s: %s.", cause, list(counts)))
	}
	return section
}
