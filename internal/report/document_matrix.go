package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reqledger/internal/calls"
	"reqledger/internal/score"
	"reqledger/internal/stats"
)

// DescribeMatrix words the report on several conditions.
func DescribeMatrix(m *MatrixSummary) Document {
	var keys []string
	for _, setting := range m.Conditions[0].Values {
		keys = append(keys, setting.Key)
	}
	within, across := m.primary()
	family := len(within) + len(across)
	d := Document{
		Warnings: matrixWarnings(m),
		Finding:  matrixFinding(m),
		Title: fmt.Sprintf("%s under %s, by %s",
			counted(len(m.ArmNames()), "arm"), counted(len(m.Conditions), "condition"), list(keys)),
		Subtitle: strings.Join(matrixFacts(m, keys), " · "),
	}
	d.Sections = slices.DeleteFunc([]Section{
		conditionsTable(m, keys), armsByConditions(m),
		m.stack(func(s *Summary) Section { return incomplete(s.Runs) }),
		m.stack(func(s *Summary) Section { return servedModels(s.Answers, s.Runs) }),
		m.stack(func(s *Summary) Section { return blockedHosts(s.Runs) }),
		m.comparison("within", "Arms within each condition", within, family),
		m.comparison("across", "Each arm across conditions", across, family),
		m.stack(func(s *Summary) Section { return predictions(s.Predictions) }),
		m.stack(headline),
	}, Section.empty)
	return d
}

// matrixFacts names the main settings that all conditions share.
func matrixFacts(m *MatrixSummary, varied []string) []string {
	facts := []string{fmt.Sprintf("%d of %s scored", m.Scored, counted(m.Planned, "run"))}
	shared := func(key string, word func(*Summary) string) {
		first := word(m.Conditions[0].Summary)
		other := func(c *Condition) bool { return word(c.Summary) != first }
		if !slices.Contains(varied, key) && !slices.ContainsFunc(m.Conditions, other) {
			facts = append(facts, first)
		}
	}
	shared("model", func(s *Summary) string { return modelName(s.AnsweredBy, s.Model) })
	shared("suite", func(s *Summary) string { return "suite " + s.Suite.Name })
	shared("tasks", func(s *Summary) string { return counted(s.Tasks, "task") })
	shared("protocol", func(s *Summary) string { return string(s.Protocol) + " protocol" })
	shared("judge", func(s *Summary) string { return "judge: " + judgeOf(s) })
	spent := " spent"
	if m.partlySimulated() {
		spent = " spent, in part simulated"
	}
	facts = append(facts, Number(float64(m.TokensSpent), stats.Size)+" tokens"+spent)
	if m.USDSpent != nil {
		facts = append(facts, calls.Dollars(*m.USDSpent)+spent)
	}
	var versions []string
	for _, c := range m.Conditions {
		versions = append(versions, c.Versions...)
	}
	slices.Sort(versions)
	if len(versions) > 0 {
		facts = append(facts, "run by reqledger "+list(slices.Compact(versions)))
	}
	return facts
}

// matrixWarnings gives each of the conditions' warnings once, and names those of which it holds.
func matrixWarnings(m *MatrixSummary) []string {
	var byWarning groups
	for _, c := range m.Conditions {
		losses := lossWarnings(c.Summary.Runs, "run", "campaign")
		for _, warning := range campaignWarnings(c.Summary) {
			if !slices.Contains(losses, warning) {
				byWarning.add(warning, c.Name)
			}
		}
	}
	if i := slices.Index(byWarning.keys, Simulated); i > 0 { // which heads every report
		byWarning.keys = slices.Insert(slices.Delete(byWarning.keys, i, i+1), 0, Simulated)
	}
	var warnings []string
	for _, warning := range byWarning.keys {
		if names := byWarning.words[warning]; len(names) < len(m.Conditions) {
			kind, rest, _ := strings.Cut(warning, ": ")
			warning = fmt.Sprintf("%s: under %s, %s", kind, listConditions(names), rest)
		}
		warnings = append(warnings, warning)
	}
	runs, _ := m.flattened()
	return append(warnings, lossWarnings(runs, "run", "campaign")...)
}

// listConditions cannot use commas, which the names may have.
func listConditions(names []string) string {
	const most = 4
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], "; "), len(names)-most+1)
	}
	if len(names) > 2 {
		return strings.Join(names[:len(names)-1], "; ") + " and " + names[len(names)-1]
	}
	return list(names)
}

// conditionsTable spells out the settings of conditions whose names do not.
func conditionsTable(m *MatrixSummary, keys []string) Section {
	section := Section{ID: "conditions", Title: "Conditions", Columns: []Column{{"condition", true}}}
	if !m.abridged {
		keys = nil
	}
	for _, key := range keys {
		section.Columns = append(section.Columns, Column{key, true})
	}
	section.Columns = append(section.Columns, numbers("scored", "ceiling", "tokens spent")...)
	priced := slices.ContainsFunc(m.Conditions, func(c *Condition) bool { return c.USDSpent != nil })
	if priced {
		section.Columns = append(section.Columns, Column{Name: "dollars spent"})
	}
	for _, c := range m.Conditions {
		row := []Cell{{c.Name, Strong}}
		for _, setting := range c.Values[:len(keys)] {
			row = append(row, Cell{Text: cmp.Or(setting.Value, none.Text)})
		}
		row = append(row, scoredCell(Arm{Scored: c.Scored, Planned: c.Planned}), numberCell(c.Ceiling, stats.Share),
			numberCell(new(float64(c.TokensSpent)), stats.Size))
		if c.USDSpent != nil {
			row = append(row, Cell{Text: calls.Dollars(*c.USDSpent)})
		} else if priced {
			row = append(row, none)
		}
		section.Rows = append(section.Rows, row)
		if slices.ContainsFunc(c.Served, func(s score.Served) bool { return s.Model != s.Requested }) {
			section.Notes = append(section.Notes, fmt.Sprintf("Under %s: %s.", c.Name, list(servedAs(c.Served))))
		}
	}
	section.Notes = append(section.Notes,
		"Each condition is a campaign, whose own folder gives its report in full, with every run.")
	return section
}

func armsByConditions(m *MatrixSummary) Section {
	names := m.ArmNames()
	section := Section{
		ID: "grid", Title: "Mean retention: arms by conditions",
		Columns: append([]Column{{"condition", true}}, numbers(names...)...),
	}
	for _, c := range m.Conditions {
		row := append([]Cell{{c.Name, Strong}}, slices.Repeat([]Cell{none}, len(names))...)
		for _, arm := range c.Summary.Arms {
			cell := numberCell(arm.Metrics[Primary].Mean, stats.Share)
			if arm.Scored < arm.Planned {
				cell = Cell{fmt.Sprintf("%s (%s)", cell.Text, scoredCell(arm).Text), Bad}
			}
			row[1+slices.Index(names, arm.Arm)] = cell
		}
		section.Rows = append(section.Rows, row)
	}
	return section
}

func (m *MatrixSummary) comparison(id, title string, placed []placedComparison, family int) Section {
	if !slices.ContainsFunc(placed, func(c placedComparison) bool { return tested(c.Comparison) }) {
		return Section{}
	}
	section := Section{
		ID: id, Title: title + ": retention (the primary metric)", Grouped: true,
		Columns: slices.Concat([]Column{{"condition", true}, {"arm", true}, {"against", true}, {"verdict", true}},
			numbers("difference", "95% interval", "p")),
		Notes: []string{
			"A verdict takes a p of at most 0.05. Unclear does not mean equal.",
			fmt.Sprintf("p is from a test that pairs the runs by seed, corrected for the %s on retention "+
				"in this report. The intervals are not corrected, and decide nothing.", counted(family, "comparison")),
		},
	}
	var named []Comparison
	var unpaired []string
	for _, c := range placed {
		against := c.Baseline
		if c.in != c.against && m.abridged {
			against = c.against.Name
		} else if c.in != c.against {
			against = c.against.apartFrom(c.in).String()
		}
		section.Rows = append(section.Rows, []Cell{
			{Text: c.in.Name}, {c.Arm, Strong}, {Text: against}, verdictCell(c.Comparison),
			signedCell(c.MeanDiff, stats.Share), intervalCell(c.CI95, stats.Share), pCell(c.PDeciding),
		})
		if tested(c.Comparison) && c.PPaired == nil {
			unpaired = append(unpaired, c.Arm+" under "+c.in.Name)
		}
		c.Arm = fmt.Sprintf("%s under %s, against %s", c.Arm, c.in.Name, against)
		named = append(named, c.Comparison)
	}
	section.More = otherStatistics(named)
	if len(unpaired) > 0 {
		section.Notes = append(section.Notes,
			"The seeds do not pair up for "+listConditions(unpaired)+", so there p is Mann–Whitney's.")
	}
	return section
}

// stack joins the conditions' own sections of one kind. A note that not all of them have says whose it is.
func (m *MatrixSummary) stack(sectionOf func(*Summary) Section) Section {
	whole := Section{Columns: []Column{{"condition", true}}, Grouped: true}
	var notes groups
	parts := 0
	for _, c := range m.Conditions {
		part := sectionOf(c.Summary)
		if part.empty() {
			continue
		}
		parts++
		whole.ID, whole.Title = "all-"+part.ID, part.Title
		whole.addRows(c.Name, part)
		for _, finding := range part.Findings {
			whole.Findings = append(whole.Findings, fmt.Sprintf("Under %s: %s", c.Name, finding))
		}
		for _, note := range part.Notes {
			notes.add(note, c.Name)
		}
	}
	for _, note := range notes.keys {
		if names := notes.words[note]; len(names) < parts {
			note = fmt.Sprintf("Under %s: %s", listConditions(names), note)
		}
		whole.Notes = append(whole.Notes, note)
	}
	return whole
}

// addRows matches the columns by name, since one condition may have prices and another none.
func (s *Section) addRows(condition string, part Section) {
	for _, column := range part.Columns {
		if !slices.Contains(s.Columns, column) {
			s.Columns = append(s.Columns, column)
			for i := range s.Rows {
				s.Rows[i] = append(s.Rows[i], none)
			}
		}
	}
	for _, cells := range part.Rows {
		row := slices.Repeat([]Cell{none}, len(s.Columns))
		row[0] = Cell{Text: condition}
		for i, cell := range cells {
			row[slices.Index(s.Columns, part.Columns[i])] = cell
		}
		s.Rows = append(s.Rows, row)
	}
}
