package runner

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"reqledger/replay/internal/testrun"
)

//go:embed python/reqledger_pytest.py
var pytestPlugin []byte

// A pytestOrder is the ORDER of python/reqledger_pytest.py. An empty id among its Tests selects all.
type pytestOrder struct {
	Tests    []string  `json:"tests"`
	Skip     []string  `json:"skip"`
	Canary   [1]string `json:"canary"`
	Events   [1]string `json:"events"`
	Snapshot [1]string `json:"snapshot"`
	Paths    []string  `json:"paths"`
	Guesses  []string  `json:"guesses"`
}

func (j *job) runPytest(ctx context.Context, tests []Test) error {
	python, err := j.usePython(ctx)
	if err != nil {
		return err
	}
	if !python.HasPytest {
		return fmt.Errorf("%s has no pytest; install it there, or activate the environment that has it",
			python.Executable)
	}
	order := pytestOrder{
		Tests: j.pytestIDs(tests), Skip: j.pytestIDs(j.Skip), Canary: [1]string{pytestCanary},
		Snapshot: [1]string{j.Copy}, Paths: append([]string{}, python.own...),
		Guesses: []string{j.dir() + "/src", j.dir()},
	}
	plugin, orderFile := j.temp+"/reqledger_pytest.py", j.temp+"/order.json"
	j.env = append(j.env, "REQLEDGER_PYTEST="+orderFile)
	args := slices.Concat([]string{python.Executable, plugin}, j.Args, j.pytestArgs(tests))
	for start := range maxStarts {
		events := fmt.Sprintf("events-%d.json", start)
		order.Events[0] = j.temp + "/" + events
		encoded, err := json.Marshal(order)
		err = errors.Join(err, os.WriteFile(orderFile, encoded, 0o600), os.WriteFile(plugin, pytestPlugin, 0o600))
		if err != nil {
			return err
		}
		ended, err := j.execute(ctx, ".", args...)
		if err != nil {
			return err
		}
		found, _ := reportIn(readPytest, j.temp, events)
		if crashed := j.notePytest(found, ended); !crashed {
			return nil
		}
		for _, c := range found.cases {
			order.Skip = append(order.Skip, c.name)
		}
	}
	j.results.cutShort(tooManyCrashes())
	return nil
}

func (j *job) pytestIDs(tests []Test) []string {
	ids := []string{}
	for _, test := range tests {
		ids = append(ids, cmp.Or(j.stableID(test.Name), test.File))
	}
	return ids
}

func (j *job) pytestArgs(tests []Test) []string {
	args := []string{
		"--rootdir=.", "--confcutdir=.", "-o", "cache_dir=" + j.temp + "/pytest",
		"--continue-on-collection-errors", "--maxfail=0", "--tb=short", "--color=no", "-q",
	}
	if j.Config != "" {
		args = append(args, "-c", j.Config)
	}
	if !j.all {
		var places []string
		for _, file := range append(j.files(tests), pytestCanary) {
			places = append(places, "./"+pytestPlace(file))
		}
		args = append(args, slices.Compact(places)...)
	}
	return args
}

// pytestPlace is a file, or the nearest folder above it that pytest can be given: it takes a bracket for a parameter's.
func pytestPlace(file string) string {
	for strings.Contains(file, "[") {
		file = path.Dir(file)
	}
	return file
}

// notePytest records a start, and reports whether a test ended it before the others had run.
func (j *job) notePytest(found report, ended ending) (crashed bool) {
	var canary testrun.Outcome
	for _, c := range found.cases {
		switch {
		case c.class == pytestCanary && c.unfinished:
			continue
		case c.class == pytestCanary:
			canary = c.outcome
			continue
		case c.unfinished && ended.stopped:
			c.outcome, c.text = ended.rest.Outcome, ended.rest.Stdout
		case c.unfinished:
			crashed = true
			c.text = fmt.Sprintf("pytest ended during this test, with code %d.\n%s", ended.Code, ended.Stdout+ended.Stderr)
		}
		j.results.note(Test{c.name, c.class}, c.outcome, j.tidy(c.text))
	}
	// pytest's own codes for a run that went through, whatever its tests did.
	wentThrough := !ended.stopped && (ended.Code == 0 || ended.Code == 1)
	if !crashed && (canary == "" || !wentThrough) {
		j.results.cutShort(ended.rest)
	}
	for _, fault := range found.faults {
		got := result(fault.outcome, j.tidy(fault.text))
		info, err := os.Stat(filepath.Join(j.dir(), fault.class))
		// A folder's fault is that of its conftest.py.
		if err != nil || info.IsDir() && fault.outcome != testrun.Skipped || fault.class == "." {
			j.results.cutShort(got)
		}
		if fault.class != "." {
			j.results.faults[fault.class] = got
		}
	}
	if canary == testrun.Passed {
		clear(j.results.cases)
		j.results.cutShort(result(testrun.Failed, tampered))
		return false
	}
	return crashed
}

// readPytest reads the plugin's events, up to one that is torn. A case's class is its file, and its name its id.
func readPytest(r io.Reader) (all report, _ error) {
	positions := map[string]int{}
	for events := json.NewDecoder(&limited{Reader: r}); ; {
		var e struct{ Action, Test, Text string }
		if events.Decode(&e) != nil {
			break
		}
		file, _, _ := strings.Cut(e.Test, "::")
		var text clipped
		text.add(e.Text)
		at, started := positions[e.Test]
		switch outcome := testrun.Outcome(e.Action); {
		case e.Action == "collection failed":
			all.faults = append(all.faults, fault{cmp.Or(file, "."), text.String(), testrun.DidNotBuild})
		case e.Action == "collection skipped":
			all.faults = append(all.faults, fault{cmp.Or(file, "."), text.String(), testrun.Skipped})
		case e.Action == "start":
			// A plugin that tries a test again starts it anew, with no outcome for the first try.
			if !started || !all.cases[at].unfinished {
				positions[e.Test] = len(all.cases)
				all.cases = append(all.cases, testCase{class: file, name: e.Test, unfinished: true})
			}
		case !started:
		case e.Action == "end":
			all.cases[at].unfinished = false
		case outranks(outcome, all.cases[at].outcome):
			all.cases[at].outcome, all.cases[at].text = outcome, text.String()
		}
	}
	for i, c := range all.cases {
		if c.unfinished {
			all.cases[i].outcome = testrun.Failed
		}
	}
	all.cases = slices.DeleteFunc(all.cases, func(c testCase) bool { return c.outcome == "" })
	return all, nil
}
