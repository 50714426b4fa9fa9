package campaign

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"reqledger/internal/agent/external"
	"reqledger/internal/config"
	"reqledger/internal/experiment"
	"reqledger/internal/relay"
	"reqledger/internal/sim"
	"reqledger/judge"
	"reqledger/tasks"
)

// settingsOf checks the options against each other and the suite, and returns
// those that make the experiment what it is.
func settingsOf(c config.Config, suite *tasks.Suite) (experiment.Settings, error) {
	agentModel, outside, err := identifyAgent(c)
	if err != nil {
		return experiment.Settings{}, err
	}
	s := experiment.Settings{
		Model: agentModel, Agent: outside, Protocol: c.Protocol,
		Judge: c.Judge, JudgeModel: cmp.Or(c.JudgeModel, agentModel),
		Tasks: cmp.Or(c.Tasks, len(suite.Tasks)), MaxTokens: c.MaxTokens, Temperature: c.Temperature,
		Attempts: c.Attempts, ClearEvery: c.ClearEvery, NotesBytes: c.NotesBytes,
		Request: c.Request, Headers: c.Headers, Recorded: c.Replies != "",
	}
	if (s.Outside() || s.Model == relay.Name) && (s.Request != "" || len(s.Headers) > 0) {
		return s, errors.New("request and headers are for the agent's server, and --agent and the relay have none")
	}
	if s.Outside() && s.Recorded {
		return s, errors.New("--replies takes the place of a model, and cannot go with --agent")
	}
	if s.Tasks > len(suite.Tasks) {
		return s, fmt.Errorf("--tasks: suite %s has %d tasks, not %d", suite.Name, len(suite.Tasks), s.Tasks)
	}
	if c.Judge == judge.Rules {
		if c.JudgeModel+c.JudgeBaseURL != "" && !c.Varies("judge") {
			return s, errors.New("the rules judge uses no model; leave out the judge's model and URL")
		}
		s.JudgeModel = ""
	}
	if !judge.BuiltIn(c.Judge) {
		plugin, err := os.ReadFile(c.Judge)
		if err != nil {
			return s, fmt.Errorf("--judge is model, rules or a plugin's path: %w", err)
		}
		// Its content is what counts, since each machine keeps it somewhere else.
		s.Judge = fmt.Sprintf("%s (%.6x)", filepath.Base(c.Judge), sha256.Sum256(plugin))
	}
	if s.Model == relay.Name || s.JudgeModel == relay.Name {
		s.AnsweredBy = cmp.Or(c.AnsweredBy, experiment.Unnamed)
	} else if c.Given("answered-by") && !c.Varies("model") {
		return s, errors.New("--answered-by needs --model relay or --judge-model relay")
	}
	for _, name := range []string{s.Model, s.JudgeModel} {
		s.Simulated = s.Simulated || sim.Named(name)
		if name == sim.Fallible {
			s.Sim = c.Sim
		}
		if _, priced := c.Budget.Prices[name]; c.Budget.USD > 0 && name != "" && !priced {
			return s, fmt.Errorf("a budget in dollars needs a price for %q under `prices:` in the config file", name)
		}
	}
	return s, nil
}

// jobsFor returns how many calls may be under way with those settings.
func jobsFor(c config.Config, s experiment.Settings) int {
	relayAlone := s.Model == relay.Name && (s.JudgeModel == relay.Name || s.JudgeModel == "")
	if relayAlone && !c.Given("jobs") {
		return config.RelayJobs
	}
	return c.Jobs
}

// identifyAgent returns the name of what does the tasks, and what else identifies an outside agent.
func identifyAgent(c config.Config) (string, experiment.OutsideAgent, error) {
	var none experiment.OutsideAgent
	options, given := c.Agent()
	tuned := len(options.Env)+len(options.Read)+len(options.Hosts) > 0 || options.Timeout != external.DefaultTimeout
	switch {
	case !given && tuned:
		return "", none, errors.New("--agent-env, --agent-hosts, --agent-read and --agent-timeout need --agent")
	case !given:
		return c.Model, none, nil
	case c.Model == sim.Reference:
		return "", none, fmt.Errorf("with --agent, --model names the agent's own model; "+
			"for a simulated judge give --judge-model %s", c.Model)
	case c.BaseURL != "":
		return "", none, errors.New("an agent takes no --base-url: claude reads ANTHROPIC_BASE_URL, " +
			"codex reads OPENAI_BASE_URL, and the judge has --judge-base-url")
	case c.JudgeBaseURL != "" && c.JudgeModel == "":
		return "", none, errors.New("with --agent, --judge-base-url needs --judge-model")
	}
	name, digest, err := options.Identify()
	return name, experiment.OutsideAgent{Digest: digest, Timeout: options.Timeout.String()}, err
}
