package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"

	"github.com/urfave/cli/v2"

	"reqledger/docket"
	"reqledger/internal/campaign"
	"reqledger/internal/config"
	"reqledger/internal/judgeeval"
	"reqledger/internal/model"
)

func judgeCommand() *cli.Command {
	flags := []cli.Flag{
		&cli.IntFlag{Name: "seed", Base: 10, Value: 1, Usage: "the model's `SEED`"},
		&cli.StringFlag{Name: "format", Value: "text", Usage: "`text` or json"},
	}
	shared := []string{
		"suite", "judge", "model", "base-url", "temperature", "max-tokens", "retries", "jobs",
		"judge-timeout", "sandbox",
	}
	for _, option := range config.Options {
		if slices.Contains(shared, option.Name) {
			flags = append(flags, &cli.StringFlag{Name: option.Name, Usage: option.Usage, DefaultText: option.Default})
		}
	}
	return &cli.Command{Name: "judge", Usage: "work with judges", Subcommands: []*cli.Command{{
		Name: "eval", Usage: "score a judge on cases from a suite's ground truth",
		Flags: flags, Before: expect(0, 0), Action: evaluateJudge,
	}}}
}

func evaluateJudge(c *cli.Context) error {
	format := c.String("format")
	if format != "text" && format != "json" {
		return fmt.Errorf("--format: %q is neither text nor json", format)
	}
	options, err := readConfig(c)
	if err != nil {
		return err
	}
	// No campaign's folder takes part.
	options.Out = ""
	printer := newPrinter("")
	wired, err := campaign.New(options, printer)
	if err != nil {
		return err
	}
	suite, settings := wired.Suite, wired.Settings
	if settings.AnsweredBy != "" {
		return errors.New("--model: the relay answers only campaigns and probes")
	}
	cases, err := judgeeval.Cases(suite)
	if err != nil {
		return err
	}

	printer.Say(fmt.Sprintf("hearing %d cases", len(cases)))
	var asked atomic.Bool
	ask := func(ctx context.Context, messages []model.Message) (call, answer string, err error) {
		asked.Store(true)
		reply, err := wired.JudgeModel.Complete(ctx, model.Request{
			Messages: messages, Seed: c.Int("seed"), MaxTokens: settings.MaxTokens, Temperature: settings.Temperature,
		})
		return "", reply.Text, err
	}
	hear := func(ctx context.Context, heard docket.Case) (docket.Verdict, error) {
		return wired.Judge.Hear(ctx, heard, ask)
	}
	result, err := judgeeval.Evaluate(c.Context, cases, options.Jobs, hear)
	if kind := model.KindOf(err); kind != "" && kind != model.Refused {
		return exitError{exitIncomplete, err}
	} else if err != nil {
		return err
	}

	result.Judge, result.Suite = settings.Judge, suite.Name
	if asked.Load() {
		result.Model, result.Simulated = settings.JudgeModel, settings.Simulated
	}
	if format == "text" {
		_, err = fmt.Print(result)
		return err
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
