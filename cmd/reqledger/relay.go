package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/urfave/cli/v2"

	"reqledger/internal/relay"
	"reqledger/internal/schedule"
	"reqledger/ledger/journal"
)

func relayCommand() *cli.Command {
	pageBytes := &cli.IntFlag{Name: "page-bytes", Base: 10, Value: relay.DefaultPageBytes,
		Usage: "show at most `N` bytes at a time"}
	page := &cli.IntFlag{Name: "page", Base: 10, Usage: "show page `N`", DefaultText: "the first that is unread"}
	all := switchFlag("all", "show the whole conversation, not only what is new")
	request := &cli.IntFlag{Name: "request", Base: 10,
		Usage: "refuse the reply unless request `N` waits", DefaultText: "any"}
	return &cli.Command{Name: "relay", Usage: "answer the requests of `--model relay`", Subcommands: []*cli.Command{
		{
			Name: "list", Usage: "list the conversations that wait: id, agent or judge, new or started",
			ArgsUsage: "DIR", Before: expect(1, 1), Action: listConversations,
		},
		{
			Name: "next", Usage: "wait for a conversation's next request, and print what is new in it",
			ArgsUsage: "DIR ID", Flags: []cli.Flag{page, pageBytes, all}, Before: expect(2, 2),
			Action: withAnswerer(printRequest),
		},
		{
			Name: "reply", Usage: "answer with standard input, then do as next", ArgsUsage: "DIR ID",
			Flags: []cli.Flag{request, pageBytes}, Before: expect(2, 2), Action: withAnswerer(reply),
		},
	}}
}

func sayHowToAnswer(observer schedule.Observer, dir string) {
	observer.Say("requests will wait for an answer; see them with: reqledger relay list " + shellquote.Join(dir))
}

func listConversations(c *cli.Context) error {
	dir := c.Args().First()
	if !journal.In(dir) {
		return journal.EmptyFolder(dir, journal.ForCampaign)
	}
	if err := needCampaign(dir); err != nil {
		return err
	}
	waiting, err := relay.List(dir)
	if err != nil {
		return err
	}
	for _, conversation := range waiting {
		state := "new"
		if conversation.Started {
			state = "started"
		}
		fmt.Println(conversation.ID, conversation.Role, state)
	}
	switch {
	case !relay.Running(dir):
		fmt.Fprintln(os.Stderr, "nothing with `--model relay` is going on in this folder")
	case len(waiting) == 0:
		fmt.Fprintln(os.Stderr, "no conversation waits just now")
	}
	return nil
}

func withAnswerer(action func(*cli.Context, relay.Answerer) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if c.Int("page-bytes") < relay.LeastPageBytes {
			return fmt.Errorf("--page-bytes: a page has at least %d", relay.LeastPageBytes)
		}
		if c.IsSet("page") && c.Int("page") < 1 {
			return errors.New("--page: pages count from 1")
		}
		answerer, err := relay.Join(c.Args().First(), c.Args().Get(1))
		if err != nil {
			return cmp.Or(needCampaign(c.Args().First()), fmt.Errorf("%w; `reqledger relay list` gives their ids", err))
		}
		return action(c, answerer)
	}
}

func reply(c *cli.Context, answerer relay.Answerer) error {
	if isTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr, "type or paste the reply, then press Ctrl-D on a line of its own")
	}
	err := answerer.Reply(c.Int("request"), os.Stdin)
	if errors.Is(err, relay.ErrUnread) {
		return fmt.Errorf("%w; go on with: %s", err, relayLine(c, "next"))
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "the reply is saved; if this wait is cut short, go on with:", relayLine(c, "next"))
	return printRequest(c, answerer)
}

func printRequest(c *cli.Context, answerer relay.Answerer) error {
	// Only a person is told: a model that answers one conversation must not learn of the others.
	if isTerminal(os.Stderr) {
		const advice = "still waiting; the run may need a judge's answer first, which `relay list` would show"
		hint := time.AfterFunc(10*time.Second, func() { fmt.Fprintln(os.Stderr, advice) })
		defer hint.Stop()
	}
	view := relay.View{Page: c.Int("page"), PageBytes: c.Int("page-bytes"), Whole: c.Bool("all")}
	err := answerer.Next(c.Context, view, func(page relay.Page) error {
		place := fmt.Sprintf("Request %d, page %d of %d", page.Request, page.Number, page.Of)
		then := fmt.Sprintf("Your answer arrives only if you give it on standard input to: %s --request %d",
			relayLine(c, "reply"), page.Request)
		if page.Number < page.Of {
			then = fmt.Sprintf("Read on before you answer: %s --page %d", relayLine(c, "next"), page.Number+1)
		}
		_, err := fmt.Printf("%s\n--- %s. %s\n", strings.TrimSuffix(page.Text, "\n"), place, then)
		return err
	})
	switch {
	case errors.Is(err, relay.ErrEnded):
		fmt.Println("This conversation has ended. Whoever answers the next one must start with no memory of it.")
		return nil
	case errors.Is(err, relay.ErrStopped):
		return exitError{exitIncomplete, err}
	}
	return err
}

// relayLine is the command line for another step in the same conversation.
func relayLine(c *cli.Context, step string) string {
	words := []string{os.Args[0], "relay", step, c.Args().First(), c.Args().Get(1)}
	if c.IsSet("page-bytes") {
		words = append(words, "--page-bytes", c.String("page-bytes"))
	}
	if c.Bool("all") && step == "next" {
		words = append(words, "--all")
	}
	return shellquote.Join(words...)
}
