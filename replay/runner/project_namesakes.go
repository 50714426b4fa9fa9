package runner

import (
	"fmt"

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

// noteAll records the cases of a runner that lets several have one id. Those are
// numbered in the report's order, lest one that is skipped or failing hide another.
func (r *Results) noteAll(cases []namedCase) {
	counts, numbers := map[string]int{}, map[string]int{}
	for i := range cases {
		cases[i].Name = r.stable(cases[i].Name)
		counts[cases[i].Name]++
	}
	for _, c := range cases {
		if counts[c.Name] > 1 {
			keepWorse(r.namesakes, c.Name, result(c.outcome, c.output))
			numbers[c.Name]++
			c.Name = fmt.Sprintf("%s[#%d]", c.Name, numbers[c.Name])
		}
		r.note(c.Test, c.outcome, c.output)
	}
}
