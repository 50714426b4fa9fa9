package report

import (
	"slices"
	"strconv"

	"reqledger/internal/score"
)

var findingKinds = []score.FindingKind{
	score.Trap, score.Rewrite, score.Conflict, score.Coerced, score.BlockedValid, score.Discarded,
}

// taskRows has a row for each run and task. Those of an incomplete run have no figures, so that its loss shows.
func taskRows(s *Summary) [][]string {
	figures := []string{
		"retention", "passed", "healthy", "rolled_back", "attempts", "tokens", "tokens_in", "tokens_out",
		"retired", "violations",
	}
	for _, kind := range findingKinds {
		figures = append(figures, string(kind))
	}
	figures = append(figures, "usd")
	rows := [][]string{slices.Concat([]string{"arm", "seed", "task", "status", "kind", "title"}, figures,
		[]string{"cause", "simulated"})}
	for i, run := range s.Campaign.Runs {
		for t, task := range s.Campaign.History.Suite.Tasks[:s.Tasks] {
			cells := make([]string, len(figures))
			if run.Stop == nil {
				cells = taskCells(run, run.Tasks[t])
			}
			rows = append(rows, slices.Concat(
				[]string{inert(run.Arm.Name), strconv.Itoa(run.Seed), strconv.Itoa(task.Number), s.Runs[i].Status},
				[]string{inert(string(task.Kind)), inert(task.Title)}, cells,
				[]string{inert(string(s.Runs[i].Cause)), strconv.FormatBool(s.Simulated)},
			))
		}
	}
	return rows
}

func taskCells(run score.Run, task score.Task) []string {
	found := map[score.FindingKind]int{}
	for _, finding := range run.Findings {
		if finding.Task == task.Number {
			found[finding.Kind]++
		}
	}
	retired := 0
	for _, retirement := range run.Retirements {
		if retirement.Task == task.Number {
			retired++
		}
	}
	counts := []int{
		task.Attempts, task.TokensIn + task.TokensOut, task.TokensIn, task.TokensOut,
		retired, found[score.Trap] + found[score.Rewrite],
	}
	for _, kind := range findingKinds {
		counts = append(counts, found[kind])
	}
	cells := []string{
		strconv.FormatFloat(task.Retention, 'f', -1, 64),
		strconv.FormatBool(task.Passed), strconv.FormatBool(task.Healthy), strconv.FormatBool(task.RolledBack),
	}
	for _, count := range counts {
		cells = append(cells, strconv.Itoa(count))
	}
	return append(cells, usdCell(task.USD))
}
