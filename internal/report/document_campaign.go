package report

import (
	"fmt"
	"slices"

	"reqledger/internal/experiment"
	"reqledger/internal/stats"
)

// Describe words a campaign's report.
func Describe(s *Summary) Document {
	lead := finding{
		Analysis: s.Analysis, metric: Primary, scale: stats.Share,
		name: Primary, run: "run", seed: "seed", limits: campaignLimits(s),
	}
	facts := []string{
		fmt.Sprintf("%d of %s scored", s.Scored, counted(s.Planned, "run")),
		string(s.Protocol) + " protocol", "judge: " + judgeOf(s),
	}
	d := Document{
		Warnings: campaignWarnings(s),
		Finding:  []string{lead.String()},
		Title:    fmt.Sprintf("%s on %s, %s", modelName(s.AnsweredBy, s.Model), s.Suite.Name, counted(s.Tasks, "task")),
		Subtitle: subtitle(s.Versions, facts, unusualSettings(s.Overview), answerFacts(s.Answers, s.TokensSpent),
			dollarFacts(s)),
	}
	d.Sections = slices.DeleteFunc([]Section{
		headline(s), incomplete(s.Runs), servedModels(s.Answers, s.Runs), blockedHosts(s.Runs),
		comparison(s.Analysis, Primary, stats.Share), predictions(s.Predictions),
		details(s.Arms), exploratory(s.Analysis), retirements(s),
	}, Section.empty)
	return d
}

// unusualSettings words those that are not the defaults, and that nothing else in a report shows.
func unusualSettings(o Overview) (facts []string) {
	if o.Attempts != experiment.DefaultAttempts {
		facts = append(facts, counted(o.Attempts, "attempt")+" a task")
	}
	if o.ClearEvery == 0 {
		facts = append(facts, "never cleared")
	} else if o.ClearEvery != experiment.DefaultClearEvery {
		facts = append(facts, "cleared after every "+counted(o.ClearEvery, "task"))
	}
	if o.NotesBytes != experiment.DefaultNotesBytes {
		facts = append(facts, "notes of "+counted(o.NotesBytes, "byte"))
	}
	if len(o.CustomPrompts) > 0 {
		facts = append(facts, "custom "+list(o.CustomPrompts))
	}
	if o.Request != "" {
		facts = append(facts, fmt.Sprintf("request %.200s", o.Request))
	}
	return facts
}

func judgeOf(s *Summary) string {
	if s.Judge == "model" {
		return modelName(s.AnsweredBy, s.JudgeModel)
	}
	return s.Judge
}

// headlineMetrics are those of the first table, which starts with the primary one.
var headlineMetrics = []string{Primary, "trap", "rewrite", "coerced", "tokens"}

func headline(s *Summary) Section {
	shown := headlineMetrics[1:]
	section := means(s.Arms, Primary, stats.Share)
	section.Columns = append(section.Columns, numbers(shown...)...)
	for i, arm := range s.Arms {
		for _, metric := range shown {
			section.Rows[i] = append(section.Rows[i], numberCell(arm.Metrics[metric].Mean, scaleOf(metric)))
		}
	}
	section.addDollars(s.Arms)
	meaning := "Retention is the share of the tasks that still work at the end"
	if s.Ceiling != nil {
		meaning += "; the ceiling is " + Number(*s.Ceiling, stats.Share)
	}
	section.Notes = append([]string{
		meaning + ".",
		"Trap and rewrite count requirements that broke, and coerced counts correct work undone for an invalid test.",
	}, section.Notes...)
	wrecked := runList(s.Runs, func(run Run) bool { return run.Metrics != nil && run.Wrecked })
	if wrecked != "" {
		section.Findings = append(section.Findings, "Wrecked: "+wrecked+".")
	}
	return section
}

// longestName is the room for an arm with its title in the first table. A longer title becomes a note.
const longestName = 20

// means is each arm's mean of one metric.
func means(arms []Arm, metric string, scale stats.Scale) Section {
	columns := append([]Column{{"arm", true}}, numbers("scored", metric, "95% interval")...)
	section := Section{ID: "arms", Title: "Means per run", Columns: columns}
	countsWrecks := slices.ContainsFunc(arms, func(arm Arm) bool { return arm.Wrecked != nil })
	if countsWrecks {
		section.Columns = append(section.Columns, Column{Name: "wrecked"})
	}
	var without groups
	var titles []string
	for _, arm := range arms {
		e := arm.Metrics[metric]
		name := Cell{arm.Arm, Strong}
		mean := numberCell(e.Mean, scale)
		if titled := fmt.Sprintf("%-2s %s", arm.Arm, arm.Title); arm.Title != "" && len(titled) <= longestName {
			name.Text = titled
		} else if arm.Title != "" {
			titles = append(titles, arm.Arm+": "+arm.Title+".")
		}
		if arm.Command.Name != "" {
			titles = append(titles, fmt.Sprintf("The memory of %s is %s; any tokens that it buys are not counted.",
				arm.Arm, arm.Command))
		}
		mean.Tone = Strong
		row := []Cell{name, scoredCell(arm), mean, intervalCell(e.CI95, scale)}
		if countsWrecks {
			row = append(row, wreckedCell(arm))
		}
		section.Rows = append(section.Rows, row)
		switch {
		case arm.Censored:
			section.Findings = append(section.Findings, censored(arm, metric))
		case e.CI95 == nil && e.N > 0:
			without.add(e.NoInterval, arm.Arm)
		case e.CI95 != nil && scale == stats.Share:
			section.Notes = []string{
				"Intervals allow for a run far better or worse than any seen, so few seeds give wide ones.",
			}
		}
	}
	if countsWrecks {
		section.Notes = slices.Insert(section.Notes, 0,
			"Wrecked is how many runs ended with the smoke test failing. They are in the means.")
	}
	for _, reason := range without.keys {
		note := fmt.Sprintf("No interval for %s: %s.", list(without.words[reason]), reason)
		section.Notes = append(section.Notes, note)
	}
	section.Notes = append(section.Notes, titles...)
	return section
}

func censored(arm Arm, metric string) string {
	return fmt.Sprintf("%s gets no verdict: %s. Such losses are not random, so the rest may flatter it.",
		arm.Arm, arm.Metrics[metric].NoInterval)
}

func scoredCell(arm Arm) Cell {
	cell := Cell{Text: fmt.Sprintf("%d of %d", arm.Scored, arm.Planned)}
	if arm.Scored < arm.Planned {
		cell.Tone = Bad
	}
	return cell
}

// describeTable words the comparison of a CSV file.
func describeTable(t *tableSummary) Document {
	lead := finding{Analysis: t.Analysis, metric: t.Metric, scale: t.Scale, name: t.Metric, run: "run", seed: "seed"}
	if t.Metric == Primary && t.Scale == stats.Share {
		harder := []string{"a weaker model", "a harder suite"}
		lead.limits = newLimits("the suite", 1, []string{"a stronger model"}, harder)
	}
	sections := []Section{means(t.Arms, t.Metric, t.Scale), comparison(t.Analysis, t.Metric, t.Scale)}
	d := Document{Finding: []string{lead.String()}, Sections: slices.DeleteFunc(sections, Section.empty)}
	if t.Simulated {
		d.Warnings = []string{Simulated}
	}
	return d
}
