package main

import (
	"context"
	"fmt"
	"os"

	"github.com/kballard/go-shellquote"
	"github.com/urfave/cli/v2"

	"reqledger/internal/campaign"
	"reqledger/internal/config"
	"reqledger/internal/report"
	"reqledger/internal/schedule"
	"reqledger/replay"
	"reqledger/sandbox"
	"reqledger/tasks"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "run a campaign, or go on with one",
		Flags: optionFlags(config.Options), Before: expect(0, 0), Action: run,
	}
}

func optionFlags(table []config.Option) []cli.Flag {
	flags := []cli.Flag{&cli.StringFlag{Name: "config", Usage: "read options from a YAML `FILE`; a flag beats it"}}
	for _, option := range table {
		if option.Switch {
			flags = append(flags, switchFlag(option.Name, option.Usage))
		} else {
			flags = append(flags, &cli.StringFlag{Name: option.Name, Usage: option.Usage, DefaultText: option.Default})
		}
	}
	return flags
}

func readConfig(c *cli.Context) (config.Config, error) {
	options := config.Default()
	err := applyOptions(c, &options, config.Options, options.ReadFile)
	return options, err
}

// applyOptions reads the config file, and then the flags.
func applyOptions(c *cli.Context, options *config.Config, table []config.Option, read func(path string) error) error {
	if c.IsSet("config") {
		if err := read(c.String("config")); err != nil {
			return err
		}
	}
	for _, option := range table {
		if c.IsSet(option.Name) {
			if err := options.Give(option, c.String(option.Name)); err != nil {
				return fmt.Errorf("--%s: %w", option.Name, err)
			}
		}
	}
	return nil
}

func run(c *cli.Context) error {
	options, err := readConfig(c)
	if err != nil {
		return err
	}
	printer := newPrinter("scored")
	matrix, err := campaign.NewMatrix(options, printer)
	if err != nil {
		return err
	}
	if options.DryRun {
		return dryRun(c.Context, matrix)
	}
	for i, c := range matrix.Campaigns {
		if c.Settings.AnsweredBy != "" && !c.Settings.Recorded {
			sayHowToAnswer(printer, c.Dir)
		}
		matrix.Campaigns[i].Host.Version = version()
	}
	err = matrix.Run(c.Context)
	if bought := printer.Bought(); bought != "" {
		cost := "bought so far: " + bought + tokensLabel(matrix)
		if options.Replies != "" {
			cost = "the replies were recorded, and nothing was bought"
		}
		printer.Say(cost + "; the results: reqledger report " + shellquote.Join(options.Out))
	}
	if exitCode(err) == exitIncomplete {
		return fmt.Errorf("%w; the same command goes on from here", err)
	}
	return err
}

func dryRun(ctx context.Context, matrix campaign.Matrix) error {
	forecast, err := matrix.Forecast(ctx)
	if err != nil {
		return err
	}
	return report.WriteForecast(os.Stdout, forecast, report.Options{Color: wantsColor(os.Stdout)})
}

// tokensLabel says if a matrix's tokens are not all a server's own count.
func tokensLabel(matrix campaign.Matrix) string {
	simulated, relayed := 0, 0
	for _, c := range matrix.Campaigns {
		if c.Settings.Simulated {
			simulated++
		} else if c.Settings.AnsweredBy != "" {
			relayed++
		}
	}
	switch all := len(matrix.Campaigns); {
	case simulated == all:
		return " (simulated)"
	case relayed == all:
		return " (estimated)"
	case simulated > 0:
		return " (in part simulated)"
	case relayed > 0:
		return " (in part estimated)"
	}
	return ""
}

func newPrinter(done string) *schedule.Printer {
	return &schedule.Printer{Out: os.Stderr, Live: isTerminal(os.Stderr), Color: wantsColor(os.Stderr), Done: done}
}

func newRunner(mode sandbox.Mode, suite *tasks.Suite) (*sandbox.Sandbox, *replay.Runner, error) {
	box, err := sandbox.Open(mode)
	if err != nil {
		return nil, nil, err
	}
	runner, err := replay.New(replay.Options{Sandbox: box, Program: suite.Program})
	return box, runner, err
}

func switchFlag(name, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Usage: usage, DisableDefaultText: true}
}

func sandboxFlag() cli.Flag {
	const usage = "`auto`, or none to run the programs unconfined"
	return &cli.StringFlag{Name: "sandbox", Value: string(sandbox.Auto), Usage: usage}
}

func sandboxMode(c *cli.Context) (sandbox.Mode, error) {
	mode, err := config.ParseSandbox(c.String("sandbox"))
	if err != nil {
		return "", fmt.Errorf("--sandbox: %w", err)
	}
	return mode, nil
}
