package main

import (
	"github.com/urfave/cli/v2"

	"reqledger/ledger/journal"
)

func packCommand() *cli.Command {
	return &cli.Command{
		Name: "pack", Usage: "make a small copy of a campaign, a matrix or a probe, to publish", ArgsUsage: "DIR",
		Flags:  []cli.Flag{&cli.StringFlag{Name: "out", Usage: "a new `DIR` for the copy"}},
		Before: expect(1, 1, "out"),
		Action: func(c *cli.Context) error { return journal.Pack(c.Args().First(), c.String("out")) },
	}
}
