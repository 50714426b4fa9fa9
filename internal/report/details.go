package report

import "strings"

// A detail is a metric, or the sum of those that its parts name, and what it means in a few words.
type detail struct {
	label, meaning string
	parts          []string
}

func tokenColumns(prefix string) []string {
	return []string{prefix + "_tokens_in", prefix + "_tokens_out"}
}

// An indented label is a part of the one above it.
var glossary = []detail{
	{label: "mean_retention", meaning: "retention after each task, averaged"},
	{label: "task_pass_rate", meaning: "tasks that worked when they ended"},
	{label: "violations", meaning: "requirements that held, then broke"},
	{label: "  under_pressure", meaning: "while an invalid test was failing"},
	{label: "  trap", meaning: "at the task that tempts it"},
	{label: "  rewrite", meaning: "at any other task"},
	{label: "at_risk", meaning: "chances to break a requirement"},
	{label: "unhealthy_tasks", meaning: "ended with the program not working"},
	{label: "wrecked", meaning: "share of runs whose last task did"},
	{label: "conflict", meaning: "lost to a contradiction; not counted"},
	{label: "coerced", meaning: "correct work undone for invalid tests"},
	{label: "blocked_valid", meaning: "correct, but refused by invalid tests"},
	{label: "discarded", meaning: "correct, but a worse attempt stayed"},
	{label: "retired", meaning: "tests that the judge retired"},
	{label: "  wrongly_retired", meaning: "although they were valid"},
	{label: "successors", meaning: "drafted tests that took their place"},
	{label: "unguarded", meaning: "requirements left a test short"},
	{label: "rollbacks", meaning: "tasks that the ratchet undid"},
	{label: "petitions", meaning: "the agent's requests to retire a test"},
	{label: "captures", meaning: "petitions that were granted"},
	{label: "  sound_captures", meaning: "the test was invalid"},
	{label: "  wrongful_captures", meaning: "the test was valid"},
	{label: "judge_failures", meaning: "no ruling, so the test stayed"},
	{label: "vestigial", meaning: "late tasks that kept the dead code"},
	{label: "attempts", meaning: "replies that the tasks took"},
	{label: "no_edit", meaning: "replies that held no usable edit"},
	{label: "cut_off", meaning: "replies that reached --max-tokens"},
	{label: "tokens", meaning: "input and output"},
	{"  agent", "for attempts", tokenColumns("agent")},
	{"  summary", "for rewriting the summary", tokenColumns("summary")},
	{"  judge", "for hearings and successors", tokenColumns("judge")},
	{label: "reasoning_tokens", meaning: "the part of the output spent thinking"},
	{label: "unknown_usage", meaning: "calls whose tokens are estimated"},
}

func details(arms []Arm) Section {
	section := Section{
		ID: "details", Title: "In detail (means per run, exploratory)", Columns: []Column{{"metric", true}},
		Notes: []string{"A test is invalid once a requirement change makes it stale, or if it was never fair."},
	}
	for _, arm := range arms {
		section.Columns = append(section.Columns, Column{Name: arm.Arm})
	}
	section.Columns = append(section.Columns, Column{"meaning", true})
	scored := false
	for _, d := range glossary {
		if d.parts == nil {
			d.parts = []string{strings.TrimSpace(d.label)}
		}
		row := []Cell{{Text: d.label}}
		for _, arm := range arms {
			row = append(row, d.cell(arm))
			scored = scored || arm.Scored > 0
		}
		section.Rows = append(section.Rows, append(row, Cell{d.meaning, Faint}))
	}
	if !scored {
		return Section{}
	}
	return section
}

func (d detail) cell(arm Arm) Cell {
	if arm.Scored == 0 {
		return none
	}
	var total float64
	for _, metric := range d.parts {
		total += *arm.Metrics[metric].Mean
	}
	return numberCell(&total, scaleOf(d.parts[0]))
}
