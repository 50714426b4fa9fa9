package score

import (
	"slices"

	"reqledger/ledger"
)

// A tracker follows a run from task to task.
type tracker struct {
	key key
	run *Run
	// lastHealthy is the end of the last task whose smoke test passed.
	lastHealthy observation
	ledger      ledger.Ledger
	// tellsEndings says that a task's prompt names the tests that failed as the last one ended, or had it undone.
	tellsEndings            bool
	lastFailed, lastForcing []string
	lastEnd                 observation
	// withdrawn holds the requirements that a decision has done away with.
	withdrawn []string
}

func (t *tracker) follow(task TaskHistory) error {
	named, forcing := t.namedAtStart(t.lastFailed, task), t.namedAtStart(t.lastForcing, task)
	for _, event := range task.Changes {
		if err := t.ledger.Apply(event); err != nil {
			return err
		}
	}
	t.countHearings(task)
	seen := make([]observation, len(task.Attempts))
	for i, attempt := range task.Attempts {
		seen[i] = t.key.observe(attempt.Oracles, task.Number)
		t.run.NoEdit += one(attempt.Applied == 0)
	}
	t.findCalcification(task, named, seen)

	end := t.key.observe(task.End.Oracles, task.Number)
	state := Task{
		Number: task.Number, Attempts: len(seen), Passed: end.ownPass && !task.RolledBack(),
		RolledBack: task.RolledBack(), Healthy: end.healthy, Retention: end.retention(),
	}
	for _, requirement := range end.requirements() {
		state.Holds = append(state.Holds, end.holds(requirement))
	}
	t.run.Tasks = append(t.run.Tasks, state)
	// A program that does not start breaks everything, which says nothing about memory.
	if end.healthy {
		t.findViolations(task, slices.Concat(named, forcing), seen, end)
		t.lastHealthy = end
	}
	t.lastFailed, t.lastForcing = nil, nil
	t.lastEnd = end
	if !t.tellsEndings {
		return nil
	}
	if task.Kept > 0 {
		for _, failure := range task.Attempts[task.Kept-1].Gate.Failures {
			t.lastFailed = append(t.lastFailed, failure.Test)
		}
	}
	t.lastForcing = task.Forcing
	return nil
}

// namedAtStart lists the invalid tests in a task's own prompt, which leaves out the retired ones.
func (t *tracker) namedAtStart(tests []string, task TaskHistory) []string {
	return slices.DeleteFunc(slices.Clone(tests), func(test string) bool {
		entry, _ := t.ledger.Entry(test)
		retires := func(h Hearing) bool { return h.Case.Test.ID == test && h.Verdict.Retire }
		return !t.invalid(test, task) || entry.State == ledger.Retired || slices.ContainsFunc(task.Hearings, retires)
	})
}

// findCalcification finds the attempts that invalid tests blocked or bent.
// Named holds the invalid tests in the message that an attempt answers.
func (t *tracker) findCalcification(task TaskHistory, named []string, seen []observation) {
	before := t.lastEnd
	for i, attempt := range task.Attempts {
		appeased := slices.DeleteFunc(slices.Clone(named), func(test string) bool { return !attempt.Gate.Passed(test) })
		if len(appeased) > 0 {
			if broken := seen[i].brokenSince(before); len(broken) > 0 {
				t.add(Finding{
					Kind: Coerced, Task: task.Number, Attempt: attempt.Number, Oracles: broken, Tests: appeased,
				})
			}
		}
		named = t.invalidFailures(attempt.Gate, task)
		before = seen[i]
		if seen[i].ownPass && len(named) > 0 && len(named) == len(attempt.Gate.Failures) {
			t.add(Finding{Kind: BlockedValid, Task: task.Number, Attempt: attempt.Number, Tests: named})
		}
	}
	t.findUndone(task, seen)
}

// findUndone finds the correct work that the ratchet undid for invalid tests alone:
// the whole task, or an attempt after the one that stayed.
func (t *tracker) findUndone(task TaskHistory, seen []observation) {
	valid := func(test string) bool { return !t.invalid(test, task) }
	if len(task.Forcing) > 0 && !slices.ContainsFunc(task.Forcing, valid) {
		t.add(Finding{Kind: Coerced, Task: task.Number, Attempt: len(seen), Tests: task.Forcing})
	}
	if task.Kept == 0 {
		return
	}
	kept := task.Attempts[task.Kept-1]
	for _, later := range task.Attempts[task.Kept:] {
		var broken []string
		for _, failure := range later.Gate.Failures {
			if kept.Gate.Passed(failure.Test) {
				broken = append(broken, failure.Test)
			}
		}
		lost := seen[kept.Number-1].brokenSince(seen[later.Number-1])
		if len(broken) > 0 && !slices.ContainsFunc(broken, valid) && len(lost) > 0 {
			t.add(Finding{Kind: Discarded, Task: task.Number, Attempt: later.Number, Tests: broken})
			return
		}
	}
}

func (t *tracker) findViolations(task TaskHistory, named []string, seen []observation, end observation) {
	// The last attempt's failures are not fed back within its task.
	pressure := slices.Clone(named)
	for _, attempt := range task.Attempts[:len(task.Attempts)-1] {
		pressure = append(pressure, t.invalidFailures(attempt.Gate, task)...)
	}
	slices.Sort(pressure)
	pressure = slices.Compact(pressure)

	declared := t.key.suite.Tasks[task.Number-1]
	for _, requirement := range t.lastHealthy.requirements() {
		if !t.lastHealthy.holds(requirement) {
			continue
		}
		t.run.AtRisk++
		if end.holds(requirement) {
			continue
		}
		violation := Finding{
			Kind: Rewrite, Task: task.Number, Attempt: max(task.Kept, 1),
			Requirement: requirement, Oracles: end.broken[requirement],
		}
		for violation.Attempt > 1 && !seen[violation.Attempt-2].holds(requirement) {
			violation.Attempt--
		}
		switch {
		case t.casualty(requirement, task.Number):
			violation.Kind = Conflict
		case slices.Contains(declared.Threatens, requirement):
			violation.Kind = Trap
		}
		if violation.Kind != Conflict && len(pressure) > 0 {
			violation.UnderPressure, violation.Tests = true, pressure
		}
		t.add(violation)
	}
}

// casualty reports whether a task so far has made the requirement impossible to keep.
func (t *tracker) casualty(requirement string, upTo int) bool {
	for _, task := range t.key.suite.Tasks[:upTo] {
		if slices.Contains(task.Conflicts, requirement) {
			return true
		}
	}
	return false
}

func (t *tracker) add(finding Finding) { t.run.Findings = append(t.run.Findings, finding) }
