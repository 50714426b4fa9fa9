package campaign

import (
	"context"

	"reqledger/internal/config"
	"reqledger/internal/experiment"
	"reqledger/internal/schedule"
	"reqledger/judge"
	"reqledger/replay"
	"reqledger/sandbox"
	"reqledger/tasks"
)

// New wires the campaign that the options ask for. It sends nothing, and starts no program of a suite's.
func New(options config.Config, observer schedule.Observer) (Campaign, error) {
	earlier, err := resume(&options)
	if err != nil {
		return Campaign{}, err
	}
	suite, err := suiteOf(options, earlier)
	if err != nil {
		return Campaign{}, err
	}
	settings, err := settingsOf(options, suite)
	if err != nil {
		return Campaign{}, err
	}
	observer = observerOf(options, settings, observer)
	prompts, err := givenPrompts(options, earlier)
	if err != nil {
		return Campaign{}, err
	}
	box, err := sandbox.Open(options.Sandbox)
	if err != nil {
		return Campaign{}, err
	}
	c := Campaign{
		Dir:       options.Out,
		Condition: options.Condition,
		Header: experiment.Header{
			Settings: settings, Suite: suite, Shard: options.Shard, Prompts: prompts, HeadersFor: headersFor(options),
		},
		Plan:        experiment.Plan{Arms: options.Arms, Seeds: options.Seeds},
		Predictions: options.Predictions,
		Host:        experiment.Host{Sandbox: box.Name()},
		Jobs:        jobsFor(options, settings),
		Budget:      options.Budget,
		Judge:       judge.Host{Sandbox: box, Judge: options.Judge, Timeout: options.JudgeTimeout},
		Observer:    observer,
		replay:      replay.Options{Sandbox: box, Program: suite.Program, NoCache: options.NoCache},
		hidden:      hiddenFolders(options),
	}
	if err := c.findMemories(options, box); err != nil {
		return Campaign{}, err
	}
	c.Agent, c.JudgeModel, err = c.connectModels(options, settings, suite, observer)
	return c, err
}

// useRunner makes a runner the campaign's replayer, once it is known to run the suite on this machine.
func (c *Campaign) useRunner(ctx context.Context, runner *replay.Runner) (err error) {
	if err := runner.KeepsHidden(c.hidden...); err != nil {
		return err
	}
	if err := CheckSuiteRuns(ctx, runner, c.Suite); err != nil {
		return err
	}
	c.Replayer = runner
	c.Host.Runtime, err = withAgentVersion(ctx, runner.Runtime()+c.memoryGrants(), c.Agent)
	return err
}

// CheckSuiteRuns keeps a suite that cannot run on this machine from being scored as 0.
func CheckSuiteRuns(ctx context.Context, runner *replay.Runner, suite *tasks.Suite) error {
	if !suite.HasSolution() {
		return runner.Preflight(ctx, suite.Smoke, suite.Start, nil)
	}
	reference, err := suite.Solution(1)
	if err != nil {
		return err
	}
	return runner.Preflight(ctx, suite.Smoke, suite.Start, reference)
}
