package campaign

import (
	"context"
	"fmt"

	"reqledger/internal/agent/external"
	"reqledger/internal/config"
	"reqledger/internal/model"
	"reqledger/sandbox"
	"reqledger/tasks"
)

// findAgent returns the outside agent, or nil if a model does the tasks.
func findAgent(options config.Config, suite *tasks.Suite) (*external.Agent, error) {
	agent, given := options.Agent()
	if !given {
		return nil, nil
	}
	box, err := sandbox.Open(options.Sandbox)
	if err != nil {
		return nil, err
	}
	return external.New(agent, external.Machine{
		Sandbox: box, Program: suite.Program, Start: suite.Start, Hidden: hiddenFolders(options),
		Budgeted: options.Budget.Tokens > 0 || options.Budget.USD > 0, DryRun: options.DryRun,
	})
}

// hiddenFolders are those that hold a campaign's oracles.
func hiddenFolders(options config.Config) []string {
	if options.Hidden != nil {
		return options.Hidden
	}
	hidden := []string{options.Out}
	if !tasks.IsBuiltIn(options.Suite) {
		hidden = append(hidden, options.Suite)
	}
	if options.Replies != "" {
		hidden = append(hidden, options.Replies)
	}
	return hidden
}

// withAgentVersion adds to a host's runtime the version of an outside agent that tells it, and the hosts
// that the user lets it reach. They are no setting, so that a campaign can go on with a host that it lacked.
func withAgentVersion(ctx context.Context, runtime string, agent model.Client) (string, error) {
	outside, is := agent.(*external.Agent)
	if !is {
		return runtime, nil
	}
	version, err := outside.Version(ctx)
	if version != "" {
		runtime += ", " + version
	}
	if hosts := outside.NamedHosts(); len(hosts) > 0 {
		runtime += fmt.Sprint(", agent hosts ", hosts)
	}
	return runtime, err
}
