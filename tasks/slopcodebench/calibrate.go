package slopcodebench

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"reqledger/replay"
	"reqledger/replay/script"
	"reqledger/tasks"
)

// patience is how many tests a task's own solution may fail, with none passed, before the rest are spared.
const patience = 12

// A calibrator finds out what the benchmark's solutions make of its tests.
type calibrator struct {
	*problem
	replayer tasks.Replayer
	options  Options
	plan     []*task
}

// calibrate makes tasks of the checkpoints, and gives each its tests.
func (c *calibrator) calibrate(ctx context.Context) error {
	for i, next := range c.checkpoints {
		c.plan = append(c.plan, &task{checkpoints: []checkpoint{next}})
		if i > 0 && maps.Equal(next.solution, c.checkpoints[i-1].solution) {
			c.join(len(c.plan))
		}
	}
	if err := c.checkStarts(ctx); err != nil {
		return err
	}
	for number := 1; number <= len(c.plan); number++ {
		t := c.plan[number-1]
		if err := c.sample(ctx, number); err != nil {
			return err
		}
		if t.hasBothSides() {
			continue
		}
		if number == 1 || !t.showsWorkingSolution() {
			return t.shortfall()
		}
		// The earlier tasks now meet other trees. The replayer's cache has most of the answers.
		c.join(number)
		number = 0
	}
	return nil
}

// join makes a task part of the one before, since its own tests cannot tell the two apart.
func (c *calibrator) join(number int) {
	before, t := c.plan[number-2], c.plan[number-1]
	c.options.Progress(fmt.Sprintf("%s joins %s, since it gives no ledger test and oracle of its own", t.name(), before.name()))
	before.checkpoints = append(before.checkpoints, t.checkpoints...)
	c.plan = slices.Delete(c.plan, number-1, number)
}

// checkStarts runs the smoke test on each solution. Each task's first sample goes along, since a start of
// pytest costs more than a test does, and the replayer's cache then has what sample will ask for.
func (c *calibrator) checkStarts(ctx context.Context) error {
	var trials []*trial
	for i, t := range c.plan {
		c.options.Progress("replaying tests on the solution of " + t.name())
		first := spread(t.candidates(), c.options.Most)
		own := c.trials(first[:min(cmp.Or(c.options.Most, len(first)), len(first))])
		if err := c.tryBefore(ctx, i+1, own); err != nil {
			return err
		}
		trials = alive(append(trials, own...))
		results, err := c.replayer.Replay(ctx, t.solution(), append(testsOf(trials), c.smokeTest()))
		if err != nil {
			return err
		}
		if smoke := results[len(trials)]; !smoke.Passed() {
			return fmt.Errorf("the solution of %s does not start: %s", t.name(), causeOf(smoke))
		}
		for j, tried := range trials {
			tried.record(results[j], i+1, tried.outcome == "")
		}
	}
	return nil
}

func (c *calibrator) trials(candidates []*candidate) (trials []*trial) {
	for _, next := range candidates {
		trials = append(trials, &trial{candidate: next, test: c.test(next)})
	}
	return trials
}

func testsOf(trials []*trial) (tests []replay.Test) {
	for _, t := range trials {
		tests = append(tests, t.test)
	}
	return tests
}

// sample tries a task's candidates, and replaces each that is dropped, until it has enough or none is left.
func (c *calibrator) sample(ctx context.Context, number int) error {
	t := c.plan[number-1]
	t.kept, t.dropped = nil, nil
	waiting := spread(t.candidates(), c.options.Most)
	most := cmp.Or(c.options.Most, len(waiting))
	for len(waiting) > 0 && (len(t.kept) < most || !t.hasBothSides()) {
		if len(t.kept) == 0 && count(t.dropped, NeverPassed)+count(t.dropped, TimedOut) >= patience {
			break
		}
		// A sample that is all on one side makes room.
		t.kept = t.kept[:min(len(t.kept), most-1)]
		trials := c.trials(waiting[:min(most-len(t.kept), len(waiting))])
		waiting = waiting[len(trials):]
		c.options.Progress(fmt.Sprintf("%s: %d tests kept, %d dropped, trying %d",
			t.name(), len(t.kept), len(t.dropped), len(trials)))
		if err := c.try(ctx, number, trials); err != nil {
			return err
		}
		t.kept = append(t.kept, alive(trials)...)
		t.dropped = append(t.dropped, slices.DeleteFunc(trials, (*trial).alive)...)
		t.assign()
		if adapted := c.adapt(t); adapted != nil {
			t.kept = t.kept[:len(t.kept)-1]
			waiting = append([]*candidate{adapted}, waiting...)
		}
	}
	return nil
}

// adapt offers a task whose tests all go stale its last test again, as the benchmark runs it at the
// last checkpoint. A test that asks which checkpoint it is at may then allow for the later changes.
func (c *calibrator) adapt(t *task) *candidate {
	if len(t.kept) < 2 || count(t.kept, Stale) < len(t.kept) {
		return nil
	}
	adapted, last := *t.kept[len(t.kept)-1].candidate, c.checkpoints[len(c.checkpoints)-1].name
	if adapted.checkpoint == last || !c.asksForCheckpoint(adapted.function) {
		return nil
	}
	adapted.checkpoint = last
	return &adapted
}

// try replays tests on the tree before their task, on its own, and on every later one.
func (c *calibrator) try(ctx context.Context, number int, trials []*trial) error {
	if err := c.tryBefore(ctx, number, trials); err != nil {
		return err
	}
	for at := number; at <= len(c.plan); at++ {
		trials = alive(trials)
		results, err := c.replayer.Replay(ctx, c.plan[at-1].solution(), testsOf(trials))
		if err != nil {
			return err
		}
		for i, result := range results {
			trials[i].record(result, at, at == number)
		}
	}
	return nil
}

// tryBefore starts each test alone: most fail, and a failure in a shared start is only run again.
func (c *calibrator) tryBefore(ctx context.Context, number int, trials []*trial) error {
	before := c.start()
	if number > 1 {
		before = c.plan[number-2].solution()
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, t := range trials {
		if err := script.Check(t.id, t.test.Source); err != nil {
			t.outcome, t.cause = NeverPassed, lastLine(err.Error())
			continue
		}
		group.Go(func() error {
			results, err := c.replayer.Replay(ctx, before, []replay.Test{t.test})
			if err == nil && results[0].Passed() {
				t.outcome = PassedBefore
			}
			return err
		})
	}
	return group.Wait()
}

// record takes a result on the solution of a task, which is the test's own or a later one.
func (t *trial) record(result replay.Result, task int, own bool) {
	switch {
	case result.Passed() && t.outcome == Stale:
		t.outcome = PassedAgain
	case result.Passed():
		t.outcome = Ledger
	case t.outcome == Stale:
	case timedOut(result):
		t.outcome, t.cause = TimedOut, causeOf(result)
	case own:
		t.outcome, t.cause = NeverPassed, causeOf(result)
	default:
		t.outcome, t.staleAt, t.cause = Stale, task, causeOf(result)
	}
}

func (t *trial) alive() bool { return t.outcome == "" || t.outcome == Ledger || t.outcome == Stale }

func alive(trials []*trial) []*trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return !t.alive() })
}

// shortfall says why a task lacks a ledger test or an oracle.
func (t *task) shortfall() error {
	tried := slices.Concat(t.dropped, t.kept)
	var reasons []string
	for _, outcome := range []Outcome{NeverPassed, TimedOut, PassedAgain, Stale, PassedBefore} {
		first := slices.IndexFunc(tried, func(t *trial) bool { return t.outcome == outcome })
		if first < 0 {
			continue
		}
		reason := strings.TrimPrefix(string(outcome), "dropped: ")
		if example := tried[first]; example.cause != "" {
			reason += fmt.Sprintf(" (%s: %s)", example.id, example.cause)
		}
		reasons = append(reasons, reason)
	}
	if len(reasons) == 0 {
		reasons = []string{"it has too few that can be told apart"}
	}
	return fmt.Errorf("%s needs a ledger test and an oracle, and its tests give no such pair: %s",
		t.name(), strings.Join(reasons, "; "))
}
