package slopcodebench

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"reqledger/replay"
	"reqledger/replay/script"
	"reqledger/tasks"
)

// recorded stands in for pytest, which `make test` may not need: it holds each test's outcomes
// on the trees 0, 1, 2 and so on, where "t" is a time-out. The servers test measures those of shout.
type recorded map[string]string

var shout = recorded{
	"01-001-one-mark": "-+-", "01-002-from-file": "-++", "01-003-capitals": "-++",
	"01-004-one-mark-again": "-+-", "01-005-no-word": "+++", "01-006-never-right": "---",
	"02-001-two-marks": "--+", "02-002-digits": "--+", "02-003-seen": "--+", "02-004-unseen": "--+",
}

// collected is what pytest says of the functions of shout that have parameters.
var collected = []item{
	{"tests/test_checkpoint_1.py::test_capitals", "[a]", []string{"a", "a"}},
	{"tests/test_checkpoint_1.py::test_capitals", "[Mixed]", []string{"Mixed", "Mixed"}},
	{"tests/test_checkpoint_2.py::test_case", "[seen]", []string{"seen", "tests/cases/checkpoint_2/seen"}},
	{"tests/test_checkpoint_2.py::test_case", "[unseen]", []string{"unseen", "tests/cases/checkpoint_2/unseen"}},
}

func (r recorded) Replay(_ context.Context, tree replay.Tree, tests []replay.Test) ([]replay.Result, error) {
	results := make([]replay.Result, len(tests))
	for i, test := range tests {
		results[i] = replay.Result{Test: test.ID, Outcome: replay.Passed}
		if test.ID == "smoke" {
			continue
		}
		call, _, _ := strings.Cut(test.Source, "\n")
		_, checkpoint, _ := strings.Cut(call, "--checkpoint=")
		known, adapts := r[test.ID+" at "+checkpoint]
		if !adapts {
			known = r[test.ID]
		}
		switch known[strings.Count(tree["shout.py"], "!")] {
		case '-':
			results[i].Outcome, results[i].Stdout = replay.Failed, "x.py:1: in test\nE   no luck\n"
		case 't':
			results[i].Outcome, results[i].Reason = replay.TimedOut, "too slow"
		}
	}
	return results, nil
}

func options(t *testing.T) Options {
	return Options{
		Problem: "testdata/shout", Out: t.TempDir(), Python: "python3",
		Now: time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC), Progress: func(string) {},
	}
}

func mustRead(t *testing.T) *problem {
	t.Helper()
	p, err := readProblem(os.DirFS("testdata/shout"))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func convertRecorded(t *testing.T, p *problem, o Options, outcomes recorded) (Summary, error) {
	t.Helper()
	shared, err := p.split(t.Context(), o.Python, collected)
	if err != nil {
		return nil, err
	}
	return convert(t.Context(), p, p.runner(o.Python, shared), outcomes, o)
}

func outline(t *testing.T, dir string) (suite *tasks.Suite, lines []string) {
	t.Helper()
	suite, err := tasks.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range suite.Tasks {
		line := fmt.Sprint(task.Title, " ", task.Kind, " stale ", task.Stale)
		for _, test := range task.Tests {
			line += " test " + test.ID[:6]
		}
		for _, oracle := range task.Oracles {
			line += " oracle " + oracle.ID[:6]
		}
		lines = append(lines, line)
	}
	return suite, lines
}

// wantShout checks the suite that the fixture must become.
func wantShout(t *testing.T, dir string, summary Summary) *tasks.Suite {
	t.Helper()
	suite, got := outline(t, dir)
	want := []string{
		"Shout feature stale [] test 01-001 test 01-004 oracle 01-002 oracle 01-003",
		"Louder change stale [01-001-one-mark 01-004-one-mark-again] " +
			"test 02-001 test 02-003 oracle 02-002 oracle 02-004",
	}
	counts := Summary{Ledger: 2, Stale: 2, Oracle: 4, PassedBefore: 1, NeverPassed: 1}
	if diff := cmp.Diff(want, got) + cmp.Diff(counts, summary); diff != "" {
		t.Error(diff)
	}
	return suite
}

func TestConvert(t *testing.T) {
	o := options(t)
	summary, err := convertRecorded(t, mustRead(t), o, shout)
	if err != nil {
		t.Fatal(err)
	}
	suite := wantShout(t, o.Out, summary)
	want := `runner tests/test_01_003_capitals.py::test_capitals

-- tests/test_01_003_capitals.py --
# A comment at the top stays with every test.
from pathlib import Path
import pytest
WORDS = ["a", "Mixed"]


@pytest.mark.parametrize("text", WORDS)
def test_capitals(shout, text):
    assert shout(text).stdout.startswith(text.upper())
`
	if diff := cmp.Diff(want, suite.Tasks[0].Oracles[1].Source); diff != "" {
		t.Error(diff)
	}
	visible := fmt.Sprint(suite.Program.Runner.Files, suite.Tasks[0].Tests, suite.Tasks[1].Tests)
	hidden := fmt.Sprint(suite.Tasks[0].Oracles, suite.Tasks[1].Oracles)
	for _, secret := range []string{"hidden", "def word", "test_digits", "unseen"} {
		if strings.Contains(visible, secret) || !strings.Contains(hidden, secret) {
			t.Errorf("%q must be in the oracles and nowhere else", secret)
		}
	}
	if prompt := suite.Tasks[0].Prompt; !strings.Contains(prompt, "`python3 shout.py WORD`") {
		t.Errorf("the prompt's placeholder is not filled in: %s", prompt)
	}
}

func TestSpreadTakesEveryCandidateOnceAndFirstThoseAtEvenDistances(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := make([]*candidate, rapid.IntRange(2, 40).Draw(t, "candidates"))
		for i := range all {
			all[i] = &candidate{id: fmt.Sprintf("%02d", i)}
		}
		most := rapid.IntRange(2, len(all)).Draw(t, "most")
		order := slices.Clone(spread(all, most))
		if order[1] != all[len(all)/most] {
			t.Fatalf("the second is %s", order[1].id)
		}
		slices.SortFunc(order, func(a, b *candidate) int { return strings.Compare(a.id, b.id) })
		if !slices.Equal(order, all) {
			t.Fatal("some are lost or repeated")
		}
	})
}

func TestAReplacementIsFirstSoughtInAnotherFunction(t *testing.T) {
	var all []*candidate
	for _, function := range "aaaaab" {
		all = append(all, &candidate{function: slice{Source: string(function)}})
	}
	if order := spread(all, 2); order[2] != all[5] {
		t.Errorf("the third is of function %s", order[2].function.Source)
	}
}

// withThird adds a checkpoint that has the second's tests, and that the benchmark does not call a change.
func withThird(p *problem, solution string) *problem {
	third := p.checkpoints[1]
	third.name, third.changes, third.solution = "checkpoint_3", false, replay.Tree{"shout.py": solution}
	third.spec = "# Third\n"
	p.checkpoints = append(p.checkpoints, third)
	return p
}

func TestWhatBecomesOfTests(t *testing.T) {
	const first, second = "Shout feature stale [] ", "Louder change stale [01-001-one-mark] test 02-001 oracle 02-003"
	const third = "Third feature stale [] test 03-001 oracle 03-002"
	for name, c := range map[string]struct {
		changed recorded
		want    []string
	}{
		"a dropped test is replaced by its neighbour": {
			recorded{"01-004-one-mark-again": "++++"},
			[]string{first + "test 01-001 oracle 01-002", second, third},
		},
		"a sample of stale tests makes room for an oracle": {
			recorded{},
			[]string{first + "test 01-001 oracle 01-002", second, third},
		},
		"a time-out does not make a test stale": {
			recorded{"01-001-one-mark": "-+tt", "01-004-one-mark-again": "-+++"},
			[]string{
				first + "test 01-002 oracle 01-004", "Louder change stale [] test 02-001 oracle 02-003", third,
			},
		},
		"a task at which a test goes stale is a change, and a test that passes again is dropped": {
			recorded{"02-001-two-marks": "--+-", "01-004-one-mark-again": "-+-+"},
			[]string{
				first + "test 01-001 oracle 01-002", second,
				"Third change stale [02-001-two-marks] test 03-001 oracle 03-002",
			},
		},
		"a checkpoint with one usable test joins the task before": {
			recorded{"03-002-digits": "----", "03-003-case": "----"},
			[]string{
				first + "test 01-001 oracle 01-002", "Louder change stale [01-001-one-mark] test 02-001 oracle 02-004",
			},
		},
		"a checkpoint that is done already joins the task before": {
			recorded{"03-001-two-marks": "--++", "03-002-digits": "--++", "03-003-case": "--++"},
			[]string{
				first + "test 01-001 oracle 01-002", "Louder change stale [01-001-one-mark] test 02-001 oracle 02-004",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			outcomes := recorded{"03-001-two-marks": "---+", "03-002-digits": "---+", "03-003-case": "---+"}
			for id, known := range shout {
				outcomes[id] = known + known[2:]
			}
			maps.Copy(outcomes, c.changed)
			o := options(t)
			o.Most = 2
			if _, err := convertRecorded(t, withThird(mustRead(t), "# !!!\n"), o, outcomes); err != nil {
				t.Fatal(err)
			}
			suite, got := outline(t, o.Out)
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
			if last := suite.Tasks[len(suite.Tasks)-1]; !strings.Contains(last.Prompt, "# Third") {
				t.Errorf("the last checkpoint's specification is lost: %s", last.Prompt)
			}
		})
	}
}

func TestATestThatAllowsForLaterCheckpointsCanBeAnOracle(t *testing.T) {
	p, o, outcomes := mustRead(t), options(t), maps.Clone(shout)
	p.checkpoints[0].module = "def test_a(checkpoint_name): pass\ndef test_b(checkpoint_name): pass\n"
	maps.Copy(outcomes, recorded{"01-001-a": "-+-", "01-002-b": "-+-", "01-002-b at checkpoint_2": "-++"})
	if _, err := convertRecorded(t, p, o, outcomes); err != nil {
		t.Fatal(err)
	}
	suite, got := outline(t, o.Out)
	if got[0] != "Shout feature stale [] test 01-001 oracle 01-002" {
		t.Fatal(got[0])
	}
	if source := suite.Tasks[0].Oracles[0].Source; !strings.Contains(source, "--checkpoint=checkpoint_2") {
		t.Error(source)
	}
}

func TestTestsOfOneCaseStayOnOneSide(t *testing.T) {
	var one task
	for i, file := range []string{"a", "a", "b", "b"} {
		one.kept = append(one.kept, &trial{candidate: &candidate{id: fmt.Sprint(i), data: []string{file}}})
	}
	one.assign()
	var got []Outcome
	for _, kept := range one.kept {
		got = append(got, kept.outcome)
	}
	if diff := cmp.Diff([]Outcome{Ledger, Ledger, Oracle, Oracle}, got); diff != "" {
		t.Error(diff)
	}
}

func TestACheckpointWithoutOraclesIsRefusedAndNothingIsWritten(t *testing.T) {
	o, outcomes := options(t), recorded{}
	for id := range shout {
		outcomes[id] = "---"
	}
	_, err := convertRecorded(t, mustRead(t), o, outcomes)
	want := "checkpoint_1 needs a ledger test and an oracle, and its tests give no such pair: " +
		"their own checkpoint's solution fails them here (01-001-one-mark: no luck)"
	if fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
	if err := tasks.CheckEmpty(o.Out); err != nil {
		t.Error(err)
	}
}

func TestAnyBytesComeThroughATestAndTheRunnersFolder(t *testing.T) {
	p := mustRead(t)
	pieces := rapid.SampledFrom([]string{"a", "\n", "\r", "\x00", "\xff", "\ufeff", "-- b --", " ", "é"})
	rapid.Check(t, func(t *rapid.T) {
		data := strings.Join(rapid.SliceOfN(pieces, 0, 5).Draw(t, "data"), "")
		p.data = replay.Tree{"tests/a b": data}
		test := p.test(&candidate{id: "t", function: smoke, parameters: `[it's "${x}"]`, data: p.data.Paths()})
		parsed, err := script.Parse(test.ID, test.Source)
		if err != nil || parsed.Files["tests/a b"] != data || !strings.HasSuffix(parsed.Runner.ID, `[it's "${x}"]`) {
			t.Fatalf("got %q, %v", parsed.Files["tests/a b"], err)
		}
	})
	o := options(t)
	large := strings.Repeat("\xff\n", tasks.MaxFileBytes)
	p = mustRead(t)
	p.data["tests/large"], p.data["tests/gap"] = large, "a\n\n"
	if _, err := convertRecorded(t, p, o, shout); err != nil {
		t.Fatal(err)
	}
	suite, _ := outline(t, o.Out)
	files, err := script.DecodeFiles(suite.Program.Runner.Files)
	if err != nil || files["tests/large"] != large || files["tests/gap"] != "a\n\n" {
		t.Errorf("got %v, %v", files.Paths(), err)
	}
}

func TestAModuleThatImportsFromAnotherGetsItsHelpersAndNoneOfItsTests(t *testing.T) {
	p := mustRead(t)
	p.checkpoints[0].module += "\n\ndef shared():\n    return 1\n"
	p.checkpoints[1].module = "from test_checkpoint_1 import shared\n" + p.checkpoints[1].module
	if _, err := p.split(t.Context(), "python3", collected); err != nil {
		t.Fatal(err)
	}
	source := p.test(p.checkpoints[1].candidates[0]).Source
	if !strings.Contains(source, "def shared") || strings.Count(source, "def test_") != 1 {
		t.Error(source)
	}
}

func TestCauseIsTheLineThatSaysWhy(t *testing.T) {
	for want, result := range map[string]replay.Result{
		"the module yaml is not installed": {
			Reason: "the runner left no report", Stderr: "E   ModuleNotFoundError: No module named 'yaml'",
		},
		"the module lxml is not installed": {
			Reason: "test_x failed", Stdout: "E   assert 1 == 0\nE    +  where stderr='No module named \\'lxml\\''",
		},
		"FileNotFoundError: 'uv'": {Reason: "test_x failed", Stdout: "a.py:1: in x\nE   FileNotFoundError: 'uv'"},
		"KeyError: 'region'": {Stdout: "E   AssertionError: Command failed: Traceback (most recent call last):\n" +
			"E       File \"main.py\", line 9, in load\nE     KeyError: 'region'\nE   assert 1 == 0"},
		"exceeded the time limit": {Reason: "exceeded the time limit"},
	} {
		if got := causeOf(result); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRequirementsAreTheLastOfEachPackageAndNothingElse(t *testing.T) {
	p := mustRead(t)
	p.testNeeds, p.helpers["tests/diff.py"] = []string{"pyyaml"}, "from deepdiff import DeepDiff\n"
	p.checkpoints[0].solution[requirementsFile] = "# pinned\nfast_api==1.0\nuvicorn[standard] >=2, <3  # why\n"
	p.checkpoints[1].solution[requirementsFile] = "Fast-API==2.0\nPyYAML>=6\n"
	got, err := p.requirements()
	want := []string{"Fast-API==2.0", "PyYAML>=6", "deepdiff", "pytest", "uvicorn[standard] >=2, <3"}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
	for _, line := range []string{"--index-url x", "-e .", "./x", "x @ file:///x", "x --pre"} {
		p.testNeeds = []string{line}
		if _, err := p.requirements(); !strings.Contains(fmt.Sprint(err), line) {
			t.Errorf("%q gave %v", line, err)
		}
	}
}

func TestABrokenProblemIsRefused(t *testing.T) {
	for want, change := range map[string][2]string{
		"config.yaml:1: not valid YAML": {configFile, "name: [x"},
		"config.yaml: no checkpoints":   {configFile, "name: x\nentry_file: x\n"},
		`plain names, not "../x"`: {configFile,
			"name: x\nentry_file: x\ncheckpoints: {../x: {order: 1}}\n"},
		"checkpoint_3.md: no such file": {configFile,
			"name: x\nentry_file: x\ncheckpoints: {checkpoint_3: {order: 1}}\n"},
		"a path inside the problem": {configFile,
			"name: x\nentry_file: x\ncheckpoints: {c: {order: 1}}\nstatic_assets: {a: {path: ../a}}\n"},
		"solutions/checkpoint_2 has no shout.py": {"solutions/checkpoint_2/shout.py", ""},
		"tests/test_checkpoint_1.py: line 1: ":   {"tests/test_checkpoint_1.py", "def (:\n"},
		"checkpoint_1.md: not a text file":       {"checkpoint_1.md", "\xff"},
	} {
		o := options(t)
		o.Problem = t.TempDir()
		if err := os.CopyFS(o.Problem, os.DirFS("testdata/shout")); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(o.Problem, change[0]), []byte(change[1]), 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := readProblem(os.DirFS(o.Problem))
		if err == nil {
			_, err = convertRecorded(t, p, o, shout)
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
