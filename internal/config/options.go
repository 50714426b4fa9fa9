package config

import (
	"strconv"
	"time"

	"reqledger/internal/agent"
	"reqledger/internal/agent/external"
	"reqledger/internal/experiment"
	"reqledger/internal/model"
	"reqledger/internal/sim"
	"reqledger/sandbox"
	"reqledger/tasks"
)

// An Option is a flag of `run`. With underscores for dashes it is a key of the config file.
type Option struct {
	Name, Default, Usage string
	Set                  func(c *Config, value string) error
	// Switch marks a flag that takes no value.
	Switch bool
}

// Limits on what a campaign may ask for.
const (
	maxSeeds = 10000
	// maxSeed is the largest that every server takes.
	maxSeed = 1<<31 - 1
	MaxJobs = 256
)

// RelayJobs is the default where no call goes to a server, which a waiting request could burden.
const RelayJobs = 64

// These values are names. Any other judge is a path.
var builtInJudges = []string{"model", "rules"}

// Options is in the order of the help text.
var Options = []Option{
	NewOption("out", "out", "the campaign's `DIR`; running again with the same one resumes",
		Text, func(c *Config) *string { return &c.Out }),
	NewOption("suite", tasks.Default, "spend, depot, or a suite's `DIR`",
		Text, func(c *Config) *string { return &c.Suite }),
	{Name: "arms", Default: "A,B,C,C+,D", Usage: "the `ARMS` to compare: these, E, E+, or the config file's own",
		Set: setArms},
	NewOption("seeds", "1-3", "a `LIST` of seeds, never a count: 3, 1-12 or 1,4,7",
		parseSeeds, func(c *Config) *[]int { return &c.Seeds }),
	NewOption("tasks", "", "do only the first `N` tasks", Whole(1, 1<<20), func(c *Config) *int { return &c.Tasks }),
	NewOption("shard", "", "do only share `I/N` of the seeds",
		parseShard, func(c *Config) *experiment.Shard { return &c.Shard }),
	NewOption("protocol", string(agent.Closed),
		"`closed` shows failures in full but no source; open shows both; study neither",
		ParseProtocol, func(c *Config) *agent.Protocol { return &c.Protocol }),
	NewOption("attempts", strconv.Itoa(experiment.DefaultAttempts), "allow `N` replies for one task",
		Whole(1, 100), func(c *Config) *int { return &c.Attempts }),
	NewOption("clear-every", strconv.Itoa(experiment.DefaultClearEvery),
		"clear the conversation after every `N` tasks; 0 never does",
		Whole(0, 1<<20), func(c *Config) *int { return &c.ClearEvery }),
	NewOption("notes-bytes", strconv.Itoa(experiment.DefaultNotesBytes), "cut the agent's notes at `N` bytes",
		Whole(1, 1<<24), func(c *Config) *int { return &c.NotesBytes }),
	NewOption("prompts", "", "a `DIR` of templates that replace the built-in ones, or none",
		parsePrompts, func(c *Config) *string { return &c.Prompts }),

	NewOption("model", sim.Fallible, "sim or reference (both simulated), relay, or a server's model `NAME`",
		Text, func(c *Config) *string { return &c.Model }),
	NewOption("answered-by", "", "`WHO` answers through the relay, for the report",
		parseAnswerer, func(c *Config) *string { return &c.AnsweredBy }),
	NewOption("replies", "", "play the replies that the campaign in `DIR` recorded, and call no model",
		Text, func(c *Config) *string { return &c.Replies }),
	NewOption("base-url", "", "the server's `URL` (default: $OPENAI_BASE_URL, else OpenAI)",
		Text, func(c *Config) *string { return &c.BaseURL }),
	NewOption("key-variable", model.KeyVariable, "the `NAME` of the variable that holds the server's key",
		parseKeyVariable, func(c *Config) *string { return &c.KeyVariable }),
	NewOption("judge", builtInJudges[0], "model, rules, or a plugin's `PATH`",
		Text, func(c *Config) *string { return &c.Judge }),
	NewOption("judge-model", "", "the judge's model `NAME` (default: the agent's)",
		Text, func(c *Config) *string { return &c.JudgeModel }),
	NewOption("judge-base-url", "", "the `URL` of the judge's server (default: the agent's)",
		Text, func(c *Config) *string { return &c.JudgeBaseURL }),
	NewOption("temperature", "0.2", "a `NUMBER`, or none to send none",
		parseTemperature, func(c *Config) **float64 { return &c.Temperature }),
	NewOption("max-tokens", "8000", "cap each reply at `N` tokens",
		Whole(1, 1<<24), func(c *Config) *int { return &c.MaxTokens }),
	NewOption("request", "", "`FIELDS` to add to each request, such as '{reasoning_effort: high}'",
		parseRequest, func(c *Config) *model.Fields { return &c.Request }),
	NewOption("headers", "", "headers to send, as `NAME=VARIABLE` with commas between; the variable holds the value",
		parseHeaders, func(c *Config) *map[string]string { return &c.Headers }),
	NewOption("retries", "8", "try a failed call `N` more times",
		Whole(0, 1000), func(c *Config) *int { return &c.Retries }),
	NewOption("jobs", "4", "make `N` model calls at a time; the relay alone has "+strconv.Itoa(RelayJobs)+" by default",
		Whole(1, MaxJobs), func(c *Config) *int { return &c.Jobs }),
	newSwitch("dry-run", "print the runs and what they may cost; buy nothing and write nothing",
		func(c *Config) *bool { return &c.DryRun }),
	NewOption("budget-tokens", "", "stop, resumably, before the campaign has bought `N` tokens",
		Whole(1, 1<<50), func(c *Config) *int { return &c.Budget.Tokens }),
	NewOption("budget-usd", "", "the same in `DOLLARS`, by the config file's prices",
		parseDollars, func(c *Config) *float64 { return &c.Budget.USD }),

	{Name: "agent", Usage: "let claude, codex or another `COMMAND` do the tasks; --model then names its model",
		Set: setAgent},
	NewOption("agent-timeout", external.DefaultTimeout.String(),
		"the `TIME` after which the agent is stopped, and its files are graded",
		parseDuration, func(c *Config) *time.Duration { return &c.agent.Timeout }),
	NewOption("agent-env", "", "the `NAMES` of more variables to pass to the agent",
		parseVariables, func(c *Config) *[]string { return &c.agent.Env }),
	NewOption("agent-hosts", "", "the `HOSTS` that the agent may reach beside its model's server, with commas between",
		external.ParseHosts, func(c *Config) *external.Hosts { return &c.agent.Hosts }),
	{Name: "agent-read", Usage: "more `PATHS` that the agent may read, with commas between", Set: setAgentRead},

	NewOption("judge-timeout", "30s", "the `TIME` after which a silent judge has hung",
		parseDuration, func(c *Config) *time.Duration { return &c.JudgeTimeout }),
	newSwitch("no-cache", "run every test anew, even on a tree that it has seen",
		func(c *Config) *bool { return &c.NoCache }),
	NewOption("sandbox", string(sandbox.Auto), "`auto`, or none to run the model's code unconfined",
		ParseSandbox, func(c *Config) *sandbox.Mode { return &c.Sandbox }),
}

// ParseProtocol reads a protocol's name.
var ParseProtocol = oneOf(agent.Closed, agent.Open, agent.Study)

// ParseSandbox reads a sandbox mode.
var ParseSandbox = oneOf(sandbox.Auto, sandbox.None)

// NewOption makes a row of a table, which parses a value into a field.
func NewOption[T any](name, fallback, usage string, parse func(string) (T, error), field func(*Config) *T) Option {
	return Option{Name: name, Default: fallback, Usage: usage, Set: func(c *Config, value string) (err error) {
		*field(c), err = parse(value)
		return err
	}}
}

func newSwitch(name, usage string, field func(*Config) *bool) Option {
	option := NewOption(name, "", usage, parseSwitch, field)
	option.Switch = true
	return option
}
