package guard

import (
	"context"
	"errors"
	"slices"

	"reqledger/internal/gate"
	"reqledger/internal/guard/pinset"
	"reqledger/ledger"
	"reqledger/ledger/textlog"
)

// checkOwnLedger trusts the working tree's ledger, and counts its failures toward the docket.
func (c *check) checkOwnLedger(ctx context.Context, p Project) error {
	s, err := p.state()
	if err != nil {
		return err
	}
	var tests *baseTests
	if c.base != nil {
		tests, err = c.ledgersBaseTests(ctx, p, s.settings, p.Dir)
	}
	if err == nil && tests != nil && len(s.entries) > 0 {
		err = tests.excuseByLedger(c.earlierState(ctx, p, s), s, true)
	}
	if err != nil {
		return err
	}
	known := len(c.result.Failures)
	if err := c.replayWith(ctx, s, tests); err != nil {
		return err
	}
	own := Result{Failures: slices.Clone(c.result.Failures[known:])}
	if !c.InProgress {
		err = p.noteFailures(s.gate.Docket, &own)
		c.result.Notes = append(c.result.Notes, own.Notes...)
	}
	if err == nil && c.turn != nil {
		own.Failures, err = c.excuseEarlier(ctx, p, own.Failures)
		c.result.Failures = append(c.result.Failures[:known], own.Failures...)
	}
	return err
}

// earlierState is the ledger on the base, or nil if it was absent or unreadable there.
func (c *check) earlierState(ctx context.Context, p Project, now *state) *state {
	if !slices.ContainsFunc(c.changed, inLedger) && c.base.Has(p.settingsFile()) {
		return now
	}
	before, _ := p.stateIn(ctx, c.repo, c.commit)
	return before
}

// ledgersBaseTests gathers the base's tests of a project that has a ledger, and names the runners that it leaves out.
func (c *check) ledgersBaseTests(ctx context.Context, p Project, settings pinset.Settings, was string,
) (*baseTests, error) {
	settings = c.apply(p, settings)
	if err := settings.Check(); err != nil {
		return nil, err
	}
	tests, err := c.baseTests(ctx, p, settings, was)
	if err != nil || !tests.hasOutline() || len(settings.Only) > 0 {
		return tests, err
	}
	for _, other := range pinset.Find(tests.base.tree) {
		if other.Runner != settings.Runner {
			c.result.note("The tests of %s in %s did not run, since this ledger's runner is %s. "+
				"To guard them, run `reqledger guard check --runner %[1]s`, or `init` in their folder.",
				other.Runner, tests.path(other.Dir), settings.Runner)
		}
	}
	return tests, nil
}

// replayWith replays a ledger's tests in force, and with them the base's tests, if there are any.
func (c *check) replayWith(ctx context.Context, s *state, tests *baseTests) error {
	if n := len(s.reinstated); n > 0 && c.Base == "" {
		c.result.note("Back in force, as no decision stands behind the retirement: %s. "+
			"`reqledger guard review` records that in %s.", count(n, "test"), textlog.Dir)
	}
	if tests != nil && tests.none() {
		tests = nil
	}
	s.replayer.version, s.replayer.beside = c.now, tests
	if err := s.replayAll(ctx, &c.result); err != nil || tests == nil {
		return err
	}
	for _, failure := range c.result.Failures {
		tests.excused[failure.Test] = true
	}
	err := tests.check(ctx, &c.result)
	if _, idle := errors.AsType[nonePasses](err); !idle {
		return err
	}
	if len(c.result.Failures) == 0 {
		c.result.note("%v", err)
	}
	return nil
}

// excuseByLedger leaves to the ledger the tests that it has repinned or retired. Unless
// the later ledger is trusted, only what the earlier one has pinned can be retired.
func (b *baseTests) excuseByLedger(before, now *state, trusted bool) error {
	texts := map[string]map[string]pinset.Text{}
	for _, entry := range now.ledger.Entries() {
		var was ledger.Entry
		if before != nil {
			was, _ = before.ledger.Entry(entry.ID)
		}
		pin := now.pin(entry.Test)
		switch {
		case was.State == ledger.Active && entry.State == ledger.Retired:
			b.retire(before.pin(was.Test).Test)
		case was.State == ledger.Active && was.Source != entry.Source:
			b.excused[before.pin(was.Test).Name] = true
		case entry.State == ledger.Retired && (trusted || was.State == ledger.Retired):
			if texts[pin.Set] == nil {
				read, err := pin.Texts()
				if err != nil {
					return err
				}
				texts[pin.Set] = read
			}
			// Once its text is another, it is a successor under the old name.
			if b.stillHas(pin, texts[pin.Set]) {
				b.retire(pin.Test)
			}
		}
	}
	return nil
}

func (b *baseTests) stillHas(pin Pin, texts map[string]pinset.Text) bool {
	short := b.settings.Short(pin.Test)
	if pinned, declared := b.settings.Outline(texts[pin.File].Data).Find(short); declared {
		onBase, _ := b.outline(b.base, pin.File).Find(short)
		return onBase.Text == pinned.Text
	}
	return len(supportChanges(b.settings, texts, b.set.Files, b.settings.Called(nil, texts))) == 0
}

// replayAll has the gate check the tests in force, and adds what it finds to a result.
func (s *state) replayAll(ctx context.Context, result *Result) error {
	results, err := s.gate.Check(ctx, nil, nil)
	s.addResults(results, result)
	return err
}

// replay is replayAll for some of the tests.
func (s *state) replay(ctx context.Context, tests []ledger.Test, result *Result) error {
	results, err := s.gate.Replay(ctx, gate.Checked, nil, tests)
	s.addResults(results, result)
	return err
}

func (s *state) addResults(results gate.Results, result *Result) {
	result.Passed += len(results.Passes)
	for _, failure := range results.Failures {
		entry, _ := s.ledger.Entry(failure.Test)
		result.Failures = append(result.Failures, Failure{
			Test: s.pin(entry.Test).Name, Requirement: s.requirements[entry.Requirement],
			Outcome: failure.Outcome, Output: failure.Stdout, key: entry.ID,
		})
	}
}
