package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"reqledger/internal/campaign"
	"reqledger/internal/experiment"
	"reqledger/internal/gate"
	"reqledger/internal/schedule"
	"reqledger/internal/score"
	"reqledger/internal/text"
	"reqledger/ledger/journal"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name: "verify", Usage: "check the record of a campaign, a matrix or a probe, without a model", ArgsUsage: "DIR",
		Flags: []cli.Flag{
			switchFlag("final", "run tests only on the programs that the runs ended with"), sandboxFlag(),
		},
		Before: expect(1, 1),
		Action: func(c *cli.Context) error {
			dir := c.Args().First()
			probed, err := journal.ReadFolder(dir, journal.ForProbe)
			if err == nil {
				defer probed.Close()
				return failedCheck(dir, verifyChain(probed))
			}
			conditions, err := experiment.ReadConditions(dir)
			if err != nil {
				return failedCheck(dir, err)
			}
			for _, condition := range conditions {
				folder := condition.Folder(dir)
				if len(condition) > 0 {
					fmt.Println(text.PrintableLine(folder))
				}
				if err := verifyCampaign(c, folder); err != nil {
					return failedCheck(folder, condition.Explain(dir, err))
				}
			}
			return nil
		},
	}
}

// failedCheck tells a record that is wrong from one that could not be checked.
func failedCheck(dir string, err error) error {
	if journal.Damaged(err) || errors.As(err, new(*journal.Divergence)) || errors.Is(err, campaign.ErrLeak) {
		return exitError{exitCheckFailed, fmt.Errorf("%s: %w", dir, err)}
	}
	return err
}

func verifyChain(j *journal.Journal) error {
	events, err := j.Verify()
	if err == nil {
		fmt.Printf("chain:  %d events are as they were written\n", events)
	}
	return err
}

func verifyCampaign(c *cli.Context, dir string) error {
	history, err := score.OpenHistory(dir)
	if err != nil {
		return err
	}
	defer history.Close()
	mode, err := sandboxMode(c)
	if err != nil {
		return err
	}
	if err := verifyChain(history.Journal); err != nil {
		return err
	}

	requests, err := campaign.Leaks(history)
	if err != nil {
		return err
	}
	fmt.Printf("leaks:  none in %d requests\n", requests)

	box, runner, err := newRunner(mode, history.Suite)
	if err != nil {
		return err
	}
	defer runner.Close()
	replayer, label := gate.Replayer(runner), ""
	if c.Bool("final") {
		label = ", with tests run only on their final programs"
		replayer, err = campaign.OnFinalTrees(history, runner)
		if err != nil {
			return err
		}
	}
	printer := newPrinter("matches")
	if err := campaign.Audit(c.Context, history.Journal, history.Record, box, replayer, printer); err != nil {
		return err
	}
	if history.Settings.Simulated {
		label += " (simulated model)"
	}
	unfinished, err := schedule.Pending(history.Journal, history.Runs())
	if err != nil {
		return err
	}
	fmt.Printf("replay: %d finished runs match their record%s\n", len(history.Runs())-len(unfinished), label)
	for _, run := range unfinished {
		events, _, err := history.Journal.Tail(run.ID().Stream())
		if err != nil {
			return err
		}
		fmt.Printf("        %s is incomplete, or its end was removed; it has %d events, which match\n",
			run.ID(), events)
	}
	return nil
}
