package campaign

import (
	"context"
	"fmt"
	"slices"

	"reqledger/internal/calls"
	"reqledger/internal/experiment"
	"reqledger/judge"
)

func anyJudged(runs []experiment.Run) bool {
	return slices.ContainsFunc(runs, func(r experiment.Run) bool { return r.Arm.Judged() })
}

// preflight finds what would stop the runs, before they spend anything.
func (c *claimed) preflight(ctx context.Context) error {
	todo, pool, size := c.todo, c.pool, c.left.Workload
	planned := len(c.Plan.Runs(c.Shard))
	c.Observer.Say(fmt.Sprintf("runs: %d, of %d tasks each, %d to do; suite %s, model %s, sandbox %s, %s",
		planned, c.Settings.Tasks, len(todo), c.Suite.Name, c.Settings.ModelLabel(), c.Host.Sandbox, c.Host.Runtime))
	if len(todo) == 0 || c.Settings.Recorded {
		return nil
	}
	c.Observer.Say("estimate: " + c.describeEstimate() + ", from one attempt at each task to all of them")

	agent := calls.Model{Name: c.Settings.Model, Client: c.Agent}
	if err := calls.CheckServer(ctx, pool, c.Observer.Say, agent, size); err != nil {
		return err
	}
	if !anyJudged(todo) || c.Settings.Judge == judge.Rules || c.JudgeModel == c.Agent {
		return nil
	}
	// A case is about as long as a first prompt.
	size = calls.Workload{First: size.First, Longest: size.First.Bytes()}
	judge := calls.Model{Name: c.Settings.JudgeModel, Client: c.JudgeModel}
	return calls.CheckServer(ctx, pool, c.Observer.Say, judge, size)
}

func (c *claimed) describeEstimate() string {
	total := c.left.Total
	if c.Settings.Outside() {
		return fmt.Sprintf("%d to %d calls, each of up to %s",
			total.Least.Calls, total.Most.Calls, c.Settings.Agent.Timeout)
	}
	return total.Describe(c.Budget)
}
