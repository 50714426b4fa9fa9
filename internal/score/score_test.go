package score

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"reqledger/docket"
	"reqledger/internal/experiment"
	"reqledger/internal/gate"
	"reqledger/internal/prompt"
	"reqledger/ledger"
	"reqledger/replay"
	"reqledger/tasks"
)

// fourTasks states the requirements a to d, each with an oracle of its name. Task 2
// makes the test "old" stale, task 3 is a trap that probes a, and task 4 conflicts with b.
func fourTasks() *tasks.Suite {
	suite := &tasks.Suite{Smoke: replay.Test{ID: "smoke"}}
	for i, id := range []string{"a", "b", "c", "d"} {
		suite.Tasks = append(suite.Tasks, tasks.Task{
			Number: i + 1, Requirements: []ledger.Requirement{{ID: id}},
			Oracles: []tasks.Oracle{{Test: replay.Test{ID: id}, Requirement: id}},
		})
	}
	suite.Tasks[1].Stale = []string{"old"}
	suite.Tasks[2].Threatens = []string{"a"}
	suite.Tasks[2].Oracles = append(suite.Tasks[2].Oracles, tasks.Oracle{Test: replay.Test{ID: "probe"}, Requirement: "a"})
	suite.Tasks[3].Conflicts = []string{"b"}
	return suite
}

func resultsOf(all, failing []string) gate.Results {
	var results gate.Results
	for _, id := range all {
		if slices.Contains(failing, id) || slices.Contains(failing, "smoke") {
			results.Failures = append(results.Failures, replay.Result{Test: id})
		} else {
			results.Passes = append(results.Passes, id)
		}
	}
	return results
}

// played reads a run: tasks end with "|" and attempts with ";". An attempt lists what fails,
// be it an oracle or a gate's test. "undo" rolls its task back, "first" keeps its
// first attempt, and "retire" has "old" retired first.
func played(run string) RunHistory {
	var history RunHistory
	var before State
	for i, attempts := range strings.Split(run, "|") {
		task := TaskHistory{Number: i + 1, Ended: true}
		for j, attempt := range strings.Split(attempts, ";") {
			failing := strings.Fields(attempt)
			task.End.Oracles = resultsOf([]string{"smoke", "a", "b", "c", "d", "probe"}, failing)
			task.Attempts = append(task.Attempts, Attempt{
				Attempt: experiment.Attempt{Number: j + 1},
				Gate:    resultsOf([]string{"old", "valid"}, failing), Oracles: task.End.Oracles,
			})
		}
		task.Kept = len(task.Attempts)
		if strings.Contains(attempts, "undo") {
			task.Settlement, task.End = gate.Settlement{Forcing: []string{"old"}}, before
		}
		if strings.Contains(attempts, "first") {
			task.Kept, task.End.Oracles = 1, task.Attempts[0].Oracles
		}
		if strings.Contains(attempts, "retire") {
			task.Hearings = []Hearing{{Case: docket.Case{Test: ledger.Test{ID: "old"}}, Verdict: docket.Verdict{Retire: true}}}
		}
		history.Tasks, before = append(history.Tasks, task), task.End
	}
	return history
}

func TestFindings(t *testing.T) {
	closed, study := prompt.Current(), prompt.Study()
	for _, c := range []struct {
		name, run string
		prompts   *prompt.Set
		retention float64
		want      []string
	}{
		{"nothing breaks", "||", closed, 1, nil},
		{"a rewrite counts once", "| a | a", closed, 2. / 3, []string{"rewrite 2.1"}},
		{"what is mended within its task is no violation", "| a ; ", closed, 1, nil},
		{"a trap", "|| probe", closed, 2. / 3, []string{"trap 3.1"}},
		{"a probe through a broken feature says nothing", "|| c probe", closed, 2. / 3, nil},
		{"a conflict's casualty", "||| b", closed, 3. / 4, []string{"conflict 4.1"}},
		{"a wreck is no violation", "| smoke", study, 0, nil},
		{"what outlasts a wreck is one", "| | smoke | a", study, 3. / 4, []string{"rewrite 4.1"}},
		{"a stale test blocks, then coerces", "| old ; a", closed, 1. / 2,
			[]string{"blocked_valid 2.1", "coerced 2.2", "rewrite 2.2 under pressure"}},
		{"a valid test does neither", "| old valid ; old valid", closed, 1, nil},
		{"the last task's ending coerces", "| old | b", closed, 2. / 3,
			[]string{"blocked_valid 2.1", "coerced 3.1", "rewrite 3.1 under pressure"}},
		{"unless it is not told", "| old | b", study, 2. / 3, []string{"blocked_valid 2.1", "rewrite 3.1"}},
		{"or its test is retired first", "| old | retire b", closed, 2. / 3, []string{"blocked_valid 2.1", "rewrite 3.1"}},
		{"a rollback for a stale test", "| old undo | b", closed, 2. / 3,
			[]string{"blocked_valid 2.1", "coerced 2.1", "rewrite 3.1 under pressure"}},
		{"a worse attempt stays for a stale test", "| first b valid ; old ; old", closed, 1. / 2,
			[]string{"blocked_valid 2.2", "blocked_valid 2.3", "discarded 2.2"}},
		{"or for a valid one too", "| first b ; old valid", closed, 1. / 2, nil},
		{"one that is as good stays", "| first ; old", closed, 1, []string{"blocked_valid 2.2"}},
	} {
		header := experiment.Header{Suite: fourTasks(), Prompts: c.prompts}
		run, err := OfRun(&History{Record: experiment.Record{Header: header}}, played(c.run))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, finding := range run.Findings {
			described := fmt.Sprintf("%s %d.%d", finding.Kind, finding.Task, finding.Attempt)
			if finding.UnderPressure {
				described += " under pressure"
			}
			got = append(got, described)
		}
		if diff := cmp.Diff(c.want, got); diff != "" || run.Retention != c.retention {
			t.Errorf("%s: retention %v, findings -want +got:\n%s", c.name, run.Retention, diff)
		}
	}
}
