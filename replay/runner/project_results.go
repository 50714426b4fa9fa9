package runner

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"reqledger/replay/internal/testrun"
)

// maxOutput bounds what is kept of one test's output, in bytes.
const maxOutput = 4000

// Results are what one Run of a Project said.
type Results struct {
	// stable takes out of an id what is of this machine or this run.
	stable func(name string) string
	cases  map[string]reported
	// namesakes holds the worst of the cases that share an id, which a pin may name.
	namesakes map[string]testrun.Result
	// standIns answer for a test whose id has changed all the same.
	standIns standIns
	// A test that has no case is explained by the fault of its file or folder, or by
	// what unreported says of its file, or else by rest.
	faults, unreported map[string]testrun.Result
	rest               testrun.Result
	incomplete         bool
}

type reported struct {
	file   string
	result testrun.Result
}

func newResults(stable func(string) string) *Results {
	return &Results{
		stable: stable, cases: map[string]reported{}, namesakes: map[string]testrun.Result{},
		faults: map[string]testrun.Result{}, unreported: map[string]testrun.Result{},
		rest: result(testrun.Missing, "The runner ran no test with this id."),
	}
}

// note records a case. Of two with one name, the worse counts.
func (r *Results) note(test Test, outcome testrun.Outcome, output string) {
	name := r.stable(test.Name)
	if outranks(outcome, r.cases[name].result.Outcome) {
		r.cases[name] = reported{test.File, result(outcome, output)}
	}
}

// cutShort records that the run did not reach its end, and why.
func (r *Results) cutShort(why testrun.Result) { r.incomplete, r.rest = true, why }

func result(outcome testrun.Outcome, output string) testrun.Result {
	if outcome == testrun.Passed {
		return testrun.Result{Outcome: outcome}
	}
	output = strings.Trim(output, "\n")
	if len(output) > maxOutput {
		output = output[:maxOutput/2] + "\n[…]\n" + output[len(output)-maxOutput/2:]
	}
	return testrun.Result{Outcome: outcome, Stdout: strings.ToValidUTF8(output, "")}
}

// Result says what became of a test. One that the runner did not mention has not passed.
func (r *Results) Result(test Test) testrun.Result {
	found := r.ofCase(test)
	for place := test.File; found.Outcome == "" && place != "." && place != "/"; place = path.Dir(place) {
		found = r.faults[place]
	}
	found = cmp.Or(found, r.unreported[test.File], r.rest)
	found.Test = test.Name
	return found
}

// ofCase is zero if neither the test's own case nor a stand-in was reported.
func (r *Results) ofCase(test Test) testrun.Result {
	test.Name = r.stable(test.Name)
	if c, has := r.cases[test.Name]; has || test.Name == "" {
		return c.result
	}
	if worst, has := r.namesakes[test.Name]; has {
		return worst
	}
	return r.standIns.find(test)
}

// Tests lists every case, by name.
func (r *Results) Tests() []Test {
	tests := make([]Test, 0, len(r.cases))
	for _, name := range slices.Sorted(maps.Keys(r.cases)) {
		tests = append(tests, Test{name, r.cases[name].file})
	}
	return tests
}

// Reported finds the case that has this name.
func (r *Results) Reported(name string) (Test, bool) {
	name = r.stable(name)
	c, has := r.cases[name]
	return Test{name, c.file}, has
}

// Faults lists, without names, the files that failed or were skipped as a whole. For
// pytest one may be a folder, whose conftest.py did that. Result says how.
func (r *Results) Faults() []Test {
	var files []Test
	for _, file := range slices.Sorted(maps.Keys(r.faults)) {
		files = append(files, Test{File: file})
	}
	return files
}

// Complete reports whether the run reached its normal end, if need be in a further start. Then a test
// that has neither a case nor a fault does not exist. If not, the Result of the zero Test says why.
func (r *Results) Complete() bool { return !r.incomplete }

// setbacks lists all that is neither a pass nor a skip.
func (r *Results) setbacks() []testrun.Result {
	all := slices.Collect(maps.Values(r.faults))
	for _, c := range r.cases {
		all = append(all, c.result)
	}
	if r.incomplete {
		all = append(all, r.rest)
	}
	return slices.DeleteFunc(all, func(r testrun.Result) bool { return r.Passed() || r.Outcome == testrun.Skipped })
}
