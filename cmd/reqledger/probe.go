package main

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/urfave/cli/v2"

	"reqledger/internal/campaign"
	"reqledger/internal/model"
	"reqledger/internal/probe"
	"reqledger/internal/probe/reader"
	"reqledger/internal/probe/world"
	"reqledger/internal/relay"
	"reqledger/internal/report"
	"reqledger/internal/schedule"
)

func probeCommand() *cli.Command {
	command := &cli.Command{Name: "probe", Usage: "ask an agent one question, under four kinds of memory"}
	for _, kind := range world.Kinds {
		command.Subcommands = append(command.Subcommands, oneProbeCommand(kind))
	}
	return command
}

func oneProbeCommand(kind world.Kind) *cli.Command {
	options := probe.DefaultOptions(kind)
	return &cli.Command{
		Name: string(kind), Usage: world.Purposes[kind], Flags: optionFlags(options.Table()), Before: expect(0, 0),
		Action: func(c *cli.Context) error {
			if err := applyOptions(c, &options.Config, options.Table(), options.ReadFile); err != nil {
				return err
			}
			return runProbe(c, options)
		},
	}
}

func runProbe(c *cli.Context, options *probe.Options) error {
	settings, err := options.Settings()
	if err != nil {
		return err
	}
	printer := newPrinter("scored")
	var retries atomic.Int64
	var client model.Client
	switch {
	case settings.Simulated:
		client = reader.Model{}
	case settings.Relayed():
		client = relay.New(options.Out)
		sayHowToAnswer(printer, options.Out)
	default:
		server := campaign.ServerOf(options.Config, printer)
		say := server.OnRetry
		server.OnRetry = func(reason string, wait time.Duration) {
			retries.Add(1)
			say(reason, wait)
		}
		client, err = model.Connect(server)
		if err != nil {
			return err
		}
	}

	err = probe.Probe{
		Dir: options.Out, Settings: settings, Arms: options.Arms, Trials: options.Trials,
		Predictions: options.Predictions, Jobs: options.Jobs, Budget: options.Budget, Client: client,
		Observer: printer, Retries: retries.Load, Store: probe.OnDisk, Now: time.Now, Version: version(),
	}.Run(c.Context)
	if _, incomplete := errors.AsType[*schedule.Incomplete](err); incomplete {
		err = fmt.Errorf("%w; the same command goes on from here", err)
	} else if err != nil {
		return err
	}
	results, unreported := probe.Read(options.Out)
	if unreported == nil {
		unreported = report.WriteProbe(os.Stdout, "text", results, reportOptions(c))
	}
	return errors.Join(err, unreported)
}
