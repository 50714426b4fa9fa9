package pinset

import (
	"slices"
	"strings"

	"reqledger/internal/text"
	"reqledger/replay"
	"reqledger/replay/runner"
)

// A Report is what one run said.
type Report struct {
	*runner.Results
	settings Settings
}

// Found lists the cases that a selected test stands for: itself, or all that it includes.
func (r *Report) Found(asked runner.Test) []runner.Test { return r.FoundAmong(r.Tests(), asked) }

// FoundAmong is Found for a caller that has the cases of the test's file at hand.
func (r *Report) FoundAmong(cases []runner.Test, asked runner.Test) (found []runner.Test) {
	if exact, has := r.Reported(asked.Name); has {
		return []runner.Test{exact}
	}
	for _, test := range cases {
		if test.File == asked.File && !r.IsSubtest(test) && r.settings.Names(asked.Name, test.Name) {
			found = append(found, test)
		}
	}
	return found
}

// SeemsComplete is Complete, but takes a command that reported any case and was not stopped to have run them all.
func (r *Report) SeemsComplete() bool {
	return r.Complete() || r.settings.Runner == runner.Command && r.Result(Everything).Outcome == replay.Missing &&
		len(r.Tests()) > 0
}

// Names lists every case.
func (r *Report) Names() (names []string) {
	for _, test := range r.Tests() {
		names = append(names, test.Name)
	}
	return names
}

// Function is the least that the runner can be asked for to run a case: a
// case without its parameters, subtest or number among its namesakes.
func (r *Report) Function(test runner.Test) runner.Test {
	short := r.settings.Short(test)
	function := runner.Unnumbered(short)
	switch r.settings.Runner {
	case "go":
		function, _, _ = strings.Cut(short, "/")
	case "pytest":
		function, _, _ = strings.Cut(short, "[")
	}
	test.Name = strings.TrimSuffix(test.Name, short[len(function):])
	return test
}

// IsSubtest reports whether a case is a part of another.
func (r *Report) IsSubtest(test runner.Test) bool {
	return r.settings.Runner == "go" && r.Function(test) != test
}

// Outermost drops the subtests of tests that are listed too.
func (r *Report) Outermost(tests []runner.Test) []runner.Test {
	listed := map[runner.Test]bool{}
	for _, test := range tests {
		listed[test] = true
	}
	return slices.DeleteFunc(tests, func(test runner.Test) bool { return r.IsSubtest(test) && listed[r.Function(test)] })
}

var varying = text.Pattern(`\[.*|\b\w*\d\w*\b`)

// Family is the same for the cases that one piece of text may have generated.
func (r *Report) Family(test runner.Test) string {
	switch r.settings.Runner {
	case "jest", "vitest":
		return test.File
	case runner.Command:
		return varying().ReplaceAllString(test.Name, "")
	}
	return r.Function(test).Name
}

// Families groups the cases.
func (r *Report) Families() map[string][]runner.Test {
	families := map[string][]runner.Test{}
	for _, test := range r.Tests() {
		families[r.Family(test)] = append(families[r.Family(test)], test)
	}
	return families
}
