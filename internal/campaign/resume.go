package campaign

import (
	"errors"
	"fmt"
	"strings"

	"reqledger/internal/agent"
	"reqledger/internal/calls"
	"reqledger/internal/config"
	"reqledger/internal/experiment"
	"reqledger/internal/prompt"
	"reqledger/internal/sim"
	"reqledger/judge"
	"reqledger/ledger/journal"
	"reqledger/tasks"
)

// resume completes the options from the campaign in their folder, or else from the one that they
// take replies from, and returns its record. That is empty if there is neither.
func resume(options *config.Config) (experiment.Record, error) {
	record, err := recordIn(options.Out)
	switch {
	case err == nil:
		inheritSettings(options, record)
		return record, checkInheritedHeaders(*options, record)
	case options.Replies == "":
		// The folder is new, or else claiming it will say what is wrong.
		return experiment.Record{}, nil
	}
	record, err = recordIn(options.Replies)
	if err != nil {
		return record, fmt.Errorf("--replies: %w", err)
	}
	if record.Settings.Outside() {
		return record, errors.New("--replies: an outside agent's work cannot be played again; `verify` checks it")
	}
	inheritSettings(options, record)
	return record, nil
}

func recordIn(dir string) (experiment.Record, error) {
	if dir == "" {
		return experiment.Record{}, journal.ErrNotBegun
	}
	j, record, err := experiment.Read(dir)
	if err != nil {
		return record, err
	}
	return record, j.Close()
}

// suiteOf returns the suite that the options name, or else the earlier campaign's.
func suiteOf(options config.Config, earlier experiment.Record) (*tasks.Suite, error) {
	// An outside agent must be kept from the suite's folder, whose place the record does not hold.
	_, outside := options.Agent()
	if earlier.Suite == nil || outside || options.Given("suite") {
		return tasks.Open(options.Suite)
	}
	return earlier.Suite, nil
}

// inheritSettings takes from a campaign's record each setting that was not given. A
// plugin and an outside agent are recorded by their hash, so they must be named again.
func inheritSettings(c *config.Config, record experiment.Record) {
	was := record.Settings
	inherit(c, "shard", &c.Shard, record.Shard)
	inherit(c, "protocol", &c.Protocol, was.Protocol)
	inherit(c, "tasks", &c.Tasks, was.Tasks)
	inherit(c, "attempts", &c.Attempts, was.Attempts)
	inherit(c, "clear-every", &c.ClearEvery, was.ClearEvery)
	inherit(c, "notes-bytes", &c.NotesBytes, was.NotesBytes)
	inherit(c, "request", &c.Request, was.Request)
	inherit(c, "headers", &c.Headers, was.Headers)
	inherit(c, "max-tokens", &c.MaxTokens, was.MaxTokens)
	inherit(c, "temperature", &c.Temperature, was.Temperature)
	inherit(c, "answered-by", &c.AnsweredBy, was.AnsweredBy)
	if _, outside := c.Agent(); !outside && was.Agent == (experiment.OutsideAgent{}) {
		inheritModel(c, record)
	}
	c.Budget.Prices = calls.JoinPrices(record.Budget.Prices, c.Budget.Prices)
	if judge.BuiltIn(was.Judge) {
		inherit(c, "judge", &c.Judge, was.Judge)
	}
	if was.JudgeModel != was.Model && c.Judge != judge.Rules {
		inherit(c, "judge-model", &c.JudgeModel, was.JudgeModel)
	}
	if was.Model == sim.Fallible || was.JudgeModel == sim.Fallible {
		inherit(c, "sim", &c.Sim, was.Sim)
	}
	if len(record.Plans) > 0 {
		last := record.Plans[len(record.Plans)-1]
		inherit(c, "arms", &c.Arms, last.Arms)
		inherit(c, "seeds", &c.Seeds, last.Seeds)
	}
}

// inheritModel also keeps the budget, since a command that names no model should not buy without bound.
func inheritModel(c *config.Config, record experiment.Record) {
	if c.Given("model") {
		return
	}
	c.Model = record.Settings.Model
	inherit(c, "budget-tokens", &c.Budget.Tokens, record.Budget.Tokens)
	inherit(c, "budget-usd", &c.Budget.USD, record.Budget.USD)
}

func inherit[T any](c *config.Config, name string, setting *T, recorded T) {
	if !c.Given(name) {
		*setting = recorded
	}
}

// checkContinues refuses a command that would mix two experiments in one folder.
func (c Campaign) checkContinues(j *journal.Journal, record experiment.Record) error {
	if record.Suite == nil {
		return nil
	}
	differences := record.Differences(c.Header)
	if len(differences) > 0 {
		log, err := calls.Read(j)
		if err != nil {
			return err
		}
		differences = amended(record.Header, c.Header, log).Differences(c.Header)
	}
	if record.Shard != c.Shard {
		differences = append(differences, fmt.Sprintf("shard %s, not %s", record.Shard, c.Shard))
	}
	plans := append([]experiment.Plan{c.Plan}, record.Plans...)
	for _, name := range experiment.Redefined(plans) {
		differences = append(differences, "another definition of arm "+name+c.changedCommand(record, name))
	}
	if len(differences) > 0 {
		return fmt.Errorf("%s holds a campaign with %s; use the same settings or another --out",
			c.Dir, strings.Join(differences, "; "))
	}
	if seed, moved := experiment.MovedSeed(plans, c.Shard.Of); moved {
		return fmt.Errorf("these seeds would deal seed %d to another shard than before, "+
			"and the shards could not be merged; repeat the earlier --seeds and add only higher ones", seed)
	}
	return nil
}

// amended returns the header with those of the wanted settings that no recorded call depends on.
func amended(h, wanted experiment.Header, log calls.Log) experiment.Header {
	h.Settings.Tasks = max(h.Settings.Tasks, wanted.Settings.Tasks)
	// Until a model has answered, a mistyped name or the like may be put right.
	if len(log.Calls) == 0 && h.Settings.Tasks == wanted.Settings.Tasks {
		h.Settings, h.Prompts = wanted.Settings, wanted.Prompts
	}
	if h.Settings.AnsweredBy == experiment.Unnamed {
		h.Settings.AnsweredBy = wanted.Settings.AnsweredBy
	}
	for _, call := range log.Calls {
		if call.Reply.CutOff || call.Charged.Out > wanted.Settings.MaxTokens {
			return h
		}
	}
	h.Settings.MaxTokens = wanted.Settings.MaxTokens
	return h
}

// givenPrompts returns the templates that the options name or a recording was made with, or else nil.
func givenPrompts(options config.Config, earlier experiment.Record) (*prompt.Set, error) {
	switch {
	case options.Prompts != "":
		return options.Protocol.Prompts().WithFolder(options.Prompts)
	case options.Given("prompts"):
		return options.Protocol.Prompts(), nil
	case options.Replies != "":
		return promptsFor(earlier, options.Protocol), nil
	}
	return nil, nil
}

// promptsFor returns a campaign's own prompts, or for a new one its protocol's.
func promptsFor(r experiment.Record, protocol agent.Protocol) *prompt.Set {
	if r.Settings.Protocol == protocol {
		return r.Prompts
	}
	return protocol.Prompts()
}
