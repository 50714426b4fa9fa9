package guard

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"reqledger/internal/guard/pinset"
	"reqledger/ledger"
	"reqledger/ledger/decision"
	"reqledger/replay"
	"reqledger/replay/runner"
)

// A Repinning asks for tests to be pinned anew, as they are now.
type Repinning struct {
	// Tests names requirements, tests or files. With none, and without All, it is the tests that fail.
	Tests []string
	All   bool
	// As is the new id of what Tests names: a test, its class or group, or its file.
	As      string
	Support []string
	Reason  string
	Stamp   decision.Stamp
}

// Repin records the present text of pinned tests, if they pass with it. It finds a test whose file has moved.
func (p Project) Repin(ctx context.Context, r Repinning) (Pinned, error) {
	s, err := p.state()
	if err != nil {
		return Pinned{}, err
	}
	chosen, err := p.choose(ctx, s, r)
	if err != nil || len(chosen) == 0 {
		return Pinned{}, err
	}
	pinner, err := p.pinner(ctx, s.settings)
	if err != nil {
		return Pinned{}, err
	}
	job := repinJob{Repinning: r, pinner: pinner, state: s, entry: newEntry(stepRepin, r.Stamp)}
	job.entry.Reason = r.Reason
	if err := job.locate(chosen); err != nil {
		return Pinned{}, err
	}
	if err := job.refuseGone(len(job.tests)); err != nil {
		return Pinned{}, err
	}
	job.takeSupport()
	tried, err := pinner.try(ctx, job.tests, job.entry.Support)
	if err != nil {
		return Pinned{}, err
	}
	return job.record(ctx, tried)
}

// A repinJob is a Repinning under way.
type repinJob struct {
	Repinning
	pinner *pinner
	state  *state
	entry  Entry
	// chosen are the ledger's tests that are still there, and tests is each as it is now.
	chosen []ledger.Test
	tests  []runner.Test
	gone   []Failure
}

// takeSupport adds what the tests were pinned with on request.
func (j *repinJob) takeSupport() {
	j.entry.Support = j.pinner.paths(j.Support)
	for _, test := range j.chosen {
		for _, place := range j.state.pin(test).entry.Support {
			if _, err := fs.Lstat(j.pinner.tree.FS, place); err == nil && !slices.Contains(j.entry.Support, place) {
				j.entry.Support = append(j.entry.Support, place)
			}
		}
	}
	j.pinner.allow(j.entry.Support...)
}

func (j *repinJob) failure(test ledger.Test, name string, result replay.Result) Failure {
	return Failure{
		Test: name, Requirement: j.state.requirements[test.Requirement], Outcome: result.Outcome, Output: result.Stdout,
	}
}

// refuseGone lets --all pass over the tests that are gone, if any others remain.
func (j *repinJob) refuseGone(remaining int) error {
	if len(j.gone) == 0 || j.All && remaining > 0 {
		return nil
	}
	const cause = "These are gone from the working tree, so there is no new text to pin."
	return &NotPassing{j.gone, []string{cause, ifGone}}
}

func (j *repinJob) record(ctx context.Context, tried *trial) (Pinned, error) {
	passed, failures := j.sortResults(tried.report)
	if len(failures) > 0 {
		advice := ifSandboxed
		if slices.ContainsFunc(failures, func(f Failure) bool { return j.unreported(f.Outcome, tried.report) }) {
			advice = ifGone
		}
		return Pinned{}, &NotPassing{failures, append(tried.notes, advice)}
	}
	if err := errors.Join(j.refuseGone(len(passed)), tried.checkNames(passed)); err != nil {
		return Pinned{}, err
	}
	pinned := Pinned{}
	if j.changes(textDigests(tried.texts)) {
		pinned = tried.pinned()
		for _, test := range passed {
			pinned.Tests = append(pinned.Tests, test.Name)
		}
	}
	var gone []string
	for _, failure := range j.gone {
		gone = append(gone, failure.Test)
	}
	if len(gone) > 0 {
		note := "Gone from the working tree, and so left in their pinned text: " + some(gone) + "."
		pinned.Notes = append(pinned.Notes, note)
	}
	if len(pinned.Tests) == 0 {
		return pinned, nil
	}
	return pinned, j.pinner.record(ctx, j.state, tried.texts, j.entry)
}

// sortResults gives the entry the tests that passed.
func (j *repinJob) sortResults(report *pinset.Report) (passed []runner.Test, failures []Failure) {
	for i, test := range j.tests {
		if j.As != "" {
			if found := report.Found(test); len(found) == 1 {
				test = found[0]
			}
		}
		result := report.Result(test)
		switch {
		case result.Passed():
			passed = append(passed, test)
			j.entry.Tests = append(j.entry.Tests, entryTest{Key: j.chosen[i].ID, Name: test.Name, File: test.File})
		case j.unreported(result.Outcome, report) && !j.pinner.settings.Shows(j.pinner.tree, test):
			j.gone = append(j.gone, j.failure(j.chosen[i], test.Name, result))
		default:
			failures = append(failures, j.failure(j.chosen[i], test.Name, result))
		}
	}
	return passed, failures
}

// unreported reports whether a run that reached its end had no test under the id that was pinned.
func (j *repinJob) unreported(outcome replay.Outcome, report *pinset.Report) bool {
	return outcome == replay.Missing && j.As == "" && report.SeemsComplete()
}

// changes reports whether the entry would give any test another name or other files.
func (j *repinJob) changes(digests map[string]string) bool {
	same := map[string]bool{}
	return slices.ContainsFunc(j.entry.Tests, func(test entryTest) bool {
		standing, _ := j.state.ledger.Entry(test.Key)
		old := j.state.pin(standing.Test)
		if !same[old.Set] {
			was, _ := old.store.digests(old.entry) // what is lost needs a repin too
			same[old.Set] = maps.Equal(digests, was)
		}
		return old.Name != test.Name || !same[old.Set]
	})
}

func (p Project) choose(ctx context.Context, s *state, r Repinning) ([]ledger.Test, error) {
	wanted := map[string]bool{}
	for _, words := range r.Tests {
		named, err := p.named(s, words, ledger.Active)
		if err != nil {
			return nil, err
		}
		for _, test := range named {
			wanted[test.ID] = true
		}
	}
	if len(r.Tests) == 0 && !r.All {
		var result Result
		if err := s.replayAll(ctx, &result); err != nil {
			return nil, err
		}
		for _, failure := range result.Failures {
			wanted[failure.key] = true
		}
	}
	return s.tests(func(test ledger.Test) bool { return r.All || wanted[test.ID] }), nil
}

// locate finds each test in the working tree. Its file counts as named, so a move need not be staged first.
func (j *repinJob) locate(chosen []ledger.Test) (err error) {
	settings, tree, here := j.pinner.settings, j.pinner.tree, j.pinner.here()
	var targets []runner.Test
	if j.As != "" {
		targets, err = settings.Select(j.As, here, tree)
	}
	if err != nil {
		return err
	}
	if len(targets) > 1 {
		return errors.New("--as names one test, or one file")
	}
	locate := settings.Locator(tree)
	for _, test := range chosen {
		was := j.state.pin(test).Test
		now, found := locate(was)
		if targets != nil {
			now, found = settings.Rename(was, j.Tests[0], here, targets[0]), true
		}
		if !found {
			missing := replay.Result{Outcome: replay.Missing, Stdout: "No file declares it now, or several do."}
			j.gone = append(j.gone, j.failure(test, was.Name, missing))
			continue
		}
		j.chosen, j.tests = append(j.chosen, test), append(j.tests, now)
		j.pinner.allow(now.File)
	}
	var names []string
	for _, test := range j.tests {
		names = append(names, test.Name)
	}
	j.pinner.allow(settings.FilesNamed(strings.Join(names, " "), tree)...)
	return nil
}
