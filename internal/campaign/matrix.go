package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/semaphore"

	"reqledger/internal/calls"
	"reqledger/internal/experiment"
	"reqledger/internal/schedule"
	"reqledger/ledger/journal"
	"reqledger/replay"
)

// A Matrix is one command's campaigns, which share the jobs and the budget. Each has a folder in
// the matrix's, named for its condition. A campaign on its own is the matrix of one empty condition.
type Matrix struct {
	Dir       string
	Campaigns []Campaign
	Observer  schedule.Observer

	// conditions are all that the folder will hold, which may be more than this command runs.
	conditions []experiment.Condition
	// simulated says which of them are.
	simulated []bool
}

// Run does what the journals still lack of the plans. An *Incomplete error means
// that calling it again goes on; any other, that nothing was started.
func (m Matrix) Run(ctx context.Context) error {
	m.Campaigns = slices.Clone(m.Campaigns)
	// The conditions of a suite share its runner, and so its cache.
	runners := map[string]*replay.Runner{}
	for i := range m.Campaigns {
		c := &m.Campaigns[i]
		if c.Replayer != nil {
			continue
		}
		if runners[c.Suite.Hash] == nil {
			runner, err := replay.New(c.replay)
			if err != nil {
				return inCondition(c.Condition, err)
			}
			defer runner.Close()
			runners[c.Suite.Hash] = runner
		}
		if err := c.useRunner(ctx, runners[c.Suite.Hash]); err != nil {
			return inCondition(c.Condition, err)
		}
	}
	if len(m.Campaigns[0].Condition) == 0 {
		return m.play(ctx, func() error { return nil })
	}
	f, err := journal.ClaimFolder(m.Dir, journal.ForMatrix)
	if err != nil {
		return err
	}
	defer f.Release() //nolint:errcheck // every event is already on disk
	record := func() error { return experiment.RecordConditions(f.Journal, m.conditions) }
	// A new folder is marked before it has any other. An old one is extended last, so that a refusal leaves it whole.
	earlier, err := experiment.Conditions(f.Journal)
	if err == nil && len(earlier) == 0 {
		err = record()
	}
	if err != nil {
		return err
	}
	return m.play(ctx, record)
}

// play takes all campaigns through each step before the next, so that a mistake in the last costs nothing.
func (m Matrix) play(ctx context.Context, recordConditions func() error) error {
	account, err := m.openAccount()
	if err != nil {
		return err
	}
	hearings := semaphore.NewWeighted(int64(m.jobs()))
	var all []*claimed
	var plans []experiment.Plan
	planned, left := 0, 0
	for _, c := range m.Campaigns {
		one, err := c.claim(ctx, account, hearings)
		if err != nil {
			return inCondition(c.Condition, err)
		}
		defer one.release()
		all = append(all, one)
		planned += len(c.Plan.Runs(c.Shard))
		left += len(one.todo)
		plans = append(append(plans, c.Plan), one.folder.record.Plans...)
	}
	// A recording has no more seeds to give.
	canAddSeeds := left > 0 && !m.Campaigns[0].Settings.Recorded
	if advice := m.design(plans).TooFewSeeds(); advice != "" && canAddSeeds {
		m.Observer.Say(advice)
	}
	for _, one := range all {
		if err := one.tryServers(ctx); err != nil {
			return inCondition(one.Condition, err)
		}
	}
	var jobs []schedule.Job
	tasks := 0
	for _, one := range all {
		if err := one.begin(ctx); err != nil {
			stop := schedule.StopFor(inCondition(one.Condition, err))
			return &schedule.Incomplete{Scored: planned - left, Planned: planned, First: stop}
		}
		jobs = append(jobs, one.jobs(ctx)...)
		tasks += len(one.todo) * one.Settings.Tasks
	}
	if err := recordConditions(); err != nil {
		return err
	}
	// Seed by seed, so that a matrix that is stopped has pairs to compare across its conditions.
	slices.SortStableFunc(jobs, func(a, b schedule.Job) int { return a.ID.Seed - b.ID.Seed })
	m.Observer.Begin(len(jobs), tasks, account.Spent)
	// More runs are under way than there are jobs, since some are replaying and some wait for a call that they share.
	atOnce := m.jobs()*(len(all[0].Plan.Arms)+1) + runtime.GOMAXPROCS(0)
	return schedule.Play(jobs, planned, atOnce)
}

// design takes the plans of its campaigns, and counts every condition that the folder will hold.
func (m Matrix) design(plans []experiment.Plan) experiment.Design {
	if len(m.conditions) == 0 {
		return experiment.DesignOf([]experiment.Condition{nil}, []bool{false}, plans)
	}
	return experiment.DesignOf(m.conditions, m.simulated, plans)
}

func (m Matrix) jobs() int {
	return slices.MinFunc(m.Campaigns, func(a, b Campaign) int { return a.Jobs - b.Jobs }).Jobs
}

// Budget bounds all conditions together. Where they go on with the budgets of different commands, it is the tightest.
func (m Matrix) Budget() calls.Budget {
	budget := calls.Budget{Prices: map[string]calls.Price{}}
	for _, c := range m.Campaigns {
		budget.Tokens = tighter(budget.Tokens, c.Budget.Tokens)
		budget.USD = tighter(budget.USD, c.Budget.USD)
		maps.Copy(budget.Prices, c.Budget.Prices)
	}
	return budget
}

func tighter[T int | float64](a, b T) T { return cmp.Or(min(a, b), a, b) }

// openAccount charges what the folder's other conditions have bought, at their own prices if this command has none.
func (m Matrix) openAccount() (*calls.Account, error) {
	budget := m.Budget()
	account := calls.NewAccount(m.jobs(), budget)
	for _, condition := range m.conditions {
		if slices.ContainsFunc(m.Campaigns, func(c Campaign) bool { return c.Condition.Same(condition) }) {
			continue
		}
		j, record, err := experiment.Read(condition.Folder(m.Dir))
		if err != nil {
			return nil, err
		}
		log, err := calls.Read(j)
		if err := errors.Join(err, j.Close()); err != nil {
			return nil, err
		}
		account.Charge(log, calls.Budget{Prices: calls.JoinPrices(record.Budget.Prices, budget.Prices)})
	}
	return account, nil
}

// inCondition says which condition an error is about, if there are several.
func inCondition(condition experiment.Condition, err error) error {
	if err == nil || len(condition) == 0 {
		return err
	}
	return fmt.Errorf("%s: %w", condition, err)
}
