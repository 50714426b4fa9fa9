// Package probe asks an agent one question about a small invented repository,
// under four kinds of memory.
//
// A trial is to a probe what a run is to a campaign: it has a stream in the
// journal, and is bought, scheduled, stopped and resumed by the same code. Its
// loop is in trial.go.
package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"reqledger/internal/calls"
	"reqledger/internal/model"
	"reqledger/internal/probe/tools"
	"reqledger/internal/relay"
	"reqledger/internal/schedule"
	"reqledger/internal/stats"
	"reqledger/ledger/journal"
)

// longestPrompt is about what a trial that uses all its turns sends last, in bytes.
const longestPrompt = tools.MaxTurns * 1500

// A Probe is one command's worth of trials, with the parts to do them.
type Probe struct {
	Dir         string
	Settings    Settings
	Arms        []Arm
	Trials      int
	Predictions []stats.Prediction
	// Version is reqledger's.
	Version string

	// Jobs bounds the trials under way.
	Jobs     int
	Budget   calls.Budget
	Client   model.Client
	Observer schedule.Observer
	// Retries counts the calls that the client has had to try again, so far.
	Retries func() int64
	// Store opens the decision store in a folder; Now is the clock.
	Store func(dir string) Store
	Now   func() time.Time
}

// Run does the trials that the folder's journal still lacks. A
// *schedule.Incomplete means that calling it again goes on.
func (p Probe) Run(ctx context.Context) error {
	f, err := journal.ClaimFolder(p.Dir, journal.ForProbe)
	if err != nil {
		return err
	}
	defer f.Release() //nolint:errcheck // every event is already on disk
	record, err := readRecord(f.Journal)
	if err != nil {
		return err
	}
	begun := record.Settings.Kind != ""
	if begun && record.Settings.String() != p.Settings.String() {
		return fmt.Errorf("%s holds `probe %s`; use the same settings or another --out", p.Dir, record.Settings)
	}
	all := p.plan()
	todo, err := schedule.Pending(f.Journal, all)
	if err != nil {
		return err
	}
	pool, err := calls.NewPool(f.Journal, p.Jobs, p.Budget)
	if err != nil {
		return err
	}

	preflightErr := p.preflight(ctx, pool, len(all), len(todo))
	// A wrong key or name on the first try binds the folder to nothing.
	if !begun && model.KindOf(preflightErr) == model.Refused {
		return preflightErr
	}
	if err := p.register(f.Journal, record, len(todo)); err != nil {
		return &schedule.Incomplete{Scored: len(all) - len(todo), Planned: len(all), First: schedule.StopFor(err)}
	}
	relayed, isRelay := p.Client.(*relay.Relay)
	if isRelay {
		if err := relayed.Open(); err != nil {
			return err
		}
		defer relayed.Close()
	}
	play := func(t task) error {
		if err := cmp.Or(preflightErr, pool.Halted(), ctx.Err()); err != nil {
			return err
		}
		cursor, err := f.Journal.Resume(t.ID().Stream())
		if err != nil {
			return err
		}
		return (&trial{Probe: p, task: t, pool: pool, cursor: cursor}).play(ctx)
	}
	jobs := make([]schedule.Job, len(todo))
	for i, t := range todo {
		jobs[i] = schedule.Job{ID: t.ID(), Journal: f.Journal, Observer: p.Observer}
		jobs[i].Play = func() error { return play(t) }
	}
	p.Observer.Begin(len(jobs), len(jobs), pool.Spent)
	return schedule.Play(jobs, len(all), p.Jobs)
}

// A task is a trial with its arm looked up.
type task struct {
	Trial
	arm Arm
}

// plan takes the arms in turns, and starts each round one further on, so that
// a server that warms up or slows down favours none.
func (p Probe) plan() []task {
	var tasks []task
	for round := range p.Trials {
		for i := range p.Arms {
			arm := p.Arms[(round+i)%len(p.Arms)]
			tasks = append(tasks, task{Trial{arm.Name, round + 1}, arm})
		}
	}
	return tasks
}

func (p Probe) preflight(ctx context.Context, pool *calls.Pool, all, todo int) error {
	name := p.Settings.Model
	if p.Settings.Simulated {
		name += " (simulated)"
	}
	p.Observer.Say(fmt.Sprintf("%d trials of up to %d replies, %d to do; probe %s, model %s",
		all, tools.MaxTurns, todo, p.Settings.Kind, name))
	sample, err := tools.Briefing{Project: "a project", Question: "What is it for?"}.Messages()
	if err != nil || todo == 0 {
		return err
	}
	size := calls.Workload{First: p.Settings.request(1, sample), Longest: longestPrompt}
	return calls.CheckServer(ctx, pool, p.Observer.Say, calls.Model{Name: p.Settings.Model, Client: p.Client}, size)
}

// register records the settings, the predictions and the plan before the first call.
func (p Probe) register(j *journal.Journal, record Record, todo int) error {
	if record.Settings.Kind == "" {
		if _, err := began.Append(j, probeStream, p.Settings); err != nil {
			return err
		}
	}
	if todo > 0 && p.Version != "" && !slices.Contains(record.Versions, p.Version) {
		if _, err := hosted.Append(j, probeStream, p.Version); err != nil {
			return err
		}
	}
	predictions, err := schedule.Register(j, p.Predictions)
	if err != nil {
		return err
	}
	err = schedule.Registered.AppendNew(j, probeStream, &record.Predictions, predictions, schedule.Registration.Same)
	for _, arm := range p.Arms {
		if err == nil && p.Trials > record.trialsOf(arm) {
			_, err = planned.Append(j, probeStream, Trial{arm.Name, p.Trials})
		}
	}
	return err
}
