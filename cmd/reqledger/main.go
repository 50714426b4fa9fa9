// Command reqledger measures how memory policies keep a coding agent true to old requirements.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"reqledger/internal/schedule"
	"reqledger/internal/text"
	"reqledger/judge"
	"reqledger/ledger/journal"
	"reqledger/sandbox"
)

// The exit codes are a contract.
const (
	exitCheckFailed = 1
	exitBadInput    = 2
	exitIncomplete  = 3
)

// An exitError gives an error another exit code than that of bad input.
type exitError struct {
	code int
	error
}

func main() {
	sandbox.Init()
	judge.Init()

	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // or nohup would not keep a campaign going
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	app := newApp()
	if err := app.RunContext(ctx, flagsFirst(app.Commands, os.Args)); err != nil {
		for line := range strings.Lines(journal.Explain(err).Error()) {
			fmt.Fprintln(os.Stderr, text.ForLog("reqledger: "+text.PrintableLine(strings.TrimSuffix(line, "\n"))))
		}
		os.Exit(exitCode(err))
	}
}

func exitCode(err error) int {
	if coded, ok := errors.AsType[exitError](err); ok {
		return coded.code
	}
	_, incomplete := errors.AsType[*schedule.Incomplete](err)
	if incomplete || errors.Is(err, context.Canceled) || journal.DiskFailed(err) {
		return exitIncomplete
	}
	return exitBadInput
}

func newApp() *cli.App {
	app := &cli.App{
		Name:    "reqledger",
		Usage:   "measure how coding agents keep old requirements",
		Version: version(),
		Commands: []*cli.Command{
			runCommand(), promptsCommand(), relayCommand(), reportCommand(), showCommand(), compareCommand(),
			verifyCommand(), mergeCommand(), packCommand(), exportCommand(), suiteCommand(), judgeCommand(),
			decisionCommand(), guardCommand(), probeCommand(), doctorCommand(),
		},
		Action:       needCommand,
		OnUsageError: usageError,
		// main prints every error, and picks its exit code.
		ExitErrHandler: func(*cli.Context, error) {},
	}
	handleUsageErrors(app.Commands)
	return app
}
