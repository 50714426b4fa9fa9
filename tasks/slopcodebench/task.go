package slopcodebench

import (
	"cmp"
	"slices"
	"strings"

	"reqledger/replay"
)

// A task is a checkpoint, with those after it that have too few usable tests to be tasks themselves.
type task struct {
	checkpoints []checkpoint
	// kept are its ledger tests and oracles.
	kept, dropped []*trial
}

// A trial is what the solutions made of a candidate.
type trial struct {
	*candidate
	test    replay.Test
	outcome Outcome
	// staleAt is the task from which on it fails.
	staleAt int
	// cause says why it is dropped, if a failure is why.
	cause string
}

// An Outcome is what became of one of the benchmark's tests.
type Outcome string

// The outcomes.
const (
	Ledger       Outcome = "ledger tests that hold to the end"
	Stale        Outcome = "ledger tests that go stale at a change"
	Oracle       Outcome = "oracles"
	PassedBefore Outcome = "dropped: they pass before their checkpoint"
	NeverPassed  Outcome = "dropped: their own checkpoint's solution fails them here"
	PassedAgain  Outcome = "dropped: a later solution fails them, and a still later one passes"
	TimedOut     Outcome = "dropped: they ran out of time on this machine"
)

var outcomes = []Outcome{Ledger, Stale, Oracle, PassedBefore, NeverPassed, PassedAgain, TimedOut}

func (t *task) name() string { return t.checkpoints[0].name }

func (t *task) solution() replay.Tree { return t.checkpoints[len(t.checkpoints)-1].solution }

func (t *task) changes() bool {
	return slices.ContainsFunc(t.checkpoints, func(c checkpoint) bool { return c.changes })
}

func (t *task) spec() string {
	var specs []string
	for _, c := range t.checkpoints {
		specs = append(specs, c.spec)
	}
	return strings.Join(specs, "\n")
}

func (t *task) candidates() (all []*candidate) {
	for _, c := range t.checkpoints {
		all = append(all, c.candidates...)
	}
	return all
}

func (t *task) staleAt(number int) (ids []string) {
	for _, kept := range t.kept {
		if kept.staleAt == number {
			ids = append(ids, kept.test.ID)
		}
	}
	return ids
}

// assign is the fixed rule. A test that goes stale is for the ledger, since an oracle must hold. The
// others go, in order, to the side that has fewer, unless their data is on one side already.
func (t *task) assign() {
	slices.SortFunc(t.kept, func(a, b *trial) int { return cmp.Compare(a.id, b.id) })
	sides, count := map[string]Outcome{}, map[Outcome]int{}
	place := func(kept *trial, side Outcome) {
		count[side]++
		for _, file := range kept.data {
			sides[file] = cmp.Or(sides[file], side)
		}
	}
	for _, kept := range t.kept {
		if kept.outcome == Stale {
			place(kept, Ledger)
		}
	}
	for _, kept := range t.kept {
		if kept.outcome == Stale {
			continue
		}
		kept.outcome = Ledger
		if count[Oracle] < count[Ledger] {
			kept.outcome = Oracle
		}
		for _, file := range kept.data {
			kept.outcome = cmp.Or(sides[file], kept.outcome)
		}
		place(kept, kept.outcome)
	}
}

// hasBothSides is for after assign.
func (t *task) hasBothSides() bool {
	oracles := count(t.kept, Oracle)
	return 0 < oracles && oracles < len(t.kept)
}

// showsWorkingSolution is false if all its tests fail, as when this machine lacks something that they need.
func (t *task) showsWorkingSolution() bool {
	return len(t.kept)+count(t.dropped, PassedBefore)+count(t.dropped, PassedAgain) > 0
}

func count(trials []*trial, outcome Outcome) (n int) {
	for _, t := range trials {
		if t.outcome == outcome {
			n++
		}
	}
	return n
}
