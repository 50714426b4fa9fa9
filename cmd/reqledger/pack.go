package main

import (
	"github.com/urfave/cli/v2"

	"reqledger/internal/experiment"
	"reqledger/ledger/journal"
)

func packCommand() *cli.Command {
	return &cli.Command{
		Name: "pack", Usage: "make a small copy of a campaign, a matrix or a probe, to publish", ArgsUsage: "DIR",
		Flags:  []cli.Flag{&cli.StringFlag{Name: "out", Usage: "a new `DIR` for the copy"}},
		Before: expect(1, 1, "out"),
		Action: pack,
	}
}

func pack(c *cli.Context) error {
	conditions, err := experiment.ReadConditions(c.Args().First())
	if err != nil {
		return err
	}
	var subfolders []string
	if experiment.IsMatrix(conditions) {
		for _, condition := range conditions {
			subfolders = append(subfolders, condition.Folder("."))
		}
	}
	return journal.Pack(c.Args().First(), c.String("out"), subfolders...)
}
