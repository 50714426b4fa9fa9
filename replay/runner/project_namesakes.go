package runner

import (
	"cmp"
	"fmt"
	"slices"

	"reqledger/internal/text"
	"reqledger/replay/internal/testrun"
)

var namesakeNumber = text.Pattern(`\[#\d+\]$`)

// Unnumbered gives the name that a case shares with its namesakes, or else its own.
func Unnumbered(name string) string { return namesakeNumber().ReplaceAllString(name, "") }

// A namedCase is a reported one under its id.
type namedCase struct {
	Test
	outcome testrun.Outcome
	output  string
}

// noteAll records the cases of a runner that lets several have one id. Those are numbered, lest one that is
// skipped or failing hide another's fall. Passes come first, so the numbers do not depend on the order of a run.
func (r *Results) noteAll(cases []namedCase) {
	counts, numbers := map[string]int{}, map[string]int{}
	for i := range cases {
		cases[i].Name = r.stable(cases[i].Name)
		counts[cases[i].Name]++
	}
	rank := map[testrun.Outcome]int{testrun.Passed: -1, testrun.Skipped: 1}
	slices.SortStableFunc(cases, func(a, b namedCase) int { return cmp.Compare(rank[a.outcome], rank[b.outcome]) })
	for _, c := range cases {
		if counts[c.Name] > 1 {
			keepWorse(r.namesakes, c.Name, result(c.outcome, c.output))
			numbers[c.Name]++
			c.Name = fmt.Sprintf("%s[#%d]", c.Name, numbers[c.Name])
		}
		r.note(c.Test, c.outcome, c.output)
	}
}
