package probe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"reqledger/internal/config"
	"reqledger/internal/probe/world"
	"reqledger/internal/relay"
	"reqledger/internal/sim"
	"reqledger/internal/stats"
)

// maxTrials bounds a probe's trials of each arm.
const maxTrials = 1000

// Options are everything that `probe` can be told. Of Config it uses what a probe shares with a campaign.
type Options struct {
	config.Config
	Kind   world.Kind
	Arms   []Arm
	Trials int
}

// DefaultOptions returns the options of a probe that is given none.
func DefaultOptions(kind world.Kind) *Options {
	p := &Options{Kind: kind}
	p.SetDefaults(p.Table())
	return p
}

// Table is the probe's table of flags and keys, which set p.
func (p *Options) Table() []config.Option {
	options := []config.Option{
		config.NewOption("out", "", "the probe's `DIR`; running again with the same one resumes",
			config.Text, func(c *config.Config) *string { return &c.Out }),
		config.NewOption("arms", strings.Join(ArmNames(Arms), ","), "the `ARMS` to compare",
			func(list string) ([]Arm, error) { return ArmsNamed(strings.Split(list, ",")) },
			func(*config.Config) *[]Arm { return &p.Arms }),
		config.NewOption("trials", "5", "ask each arm `N` times",
			config.Whole(1, maxTrials), func(*config.Config) *int { return &p.Trials }),
		config.NewOption("model", sim.Fallible, "sim (a simulated reader), relay, or a server's model `NAME`",
			config.Text, func(c *config.Config) *string { return &c.Model }),
		config.NewOption("jobs", "1", "do `N` trials at a time; they then share the server, which shows in their times",
			config.Whole(1, config.MaxJobs), func(c *config.Config) *int { return &c.Jobs }),
	}
	names := []string{
		"answered-by", "base-url", "temperature", "max-tokens", "retries", "budget-tokens", "budget-usd",
	}
	for _, shared := range config.Options {
		if slices.Contains(names, shared.Name) {
			shared.Usage = strings.ReplaceAll(shared.Usage, "campaign", "probe")
			options = append(options, shared)
		}
	}
	return options
}

// ReadFile applies a probe's config file. An error names the file and the line.
func (p *Options) ReadFile(path string) error {
	all := MetricsOf(p.Kind)
	return p.Read(path, config.Vocabulary{
		Options: p.Table(), Sections: []string{"prices", "predictions"},
		ScaleOf: func(name string) stats.Scale {
			metric, _ := all.Named(name)
			return metric.Scale
		},
		Metrics: all.Names(), Arms: func() []string { return ArmNames(Arms) },
	})
}

// Settings checks the options against each other, and returns those that make the probe what it is.
func (p *Options) Settings() (Settings, error) {
	s := Settings{
		Kind: p.Kind, Model: p.Model, Simulated: sim.Named(p.Model), MaxTokens: p.MaxTokens, Temperature: p.Temperature,
		AnsweredBy: p.AnsweredBy,
	}
	switch _, priced := p.Budget.Prices[p.Model]; {
	case p.Out == "":
		return s, errors.New("a probe needs --out DIR, the folder for its journal")
	case p.Model == sim.Reference:
		return s, errors.New("--model: a probe has no reference solution; its simulated reader is sim")
	case (p.Model == relay.Name) != s.Relayed():
		return s, errors.New("--model relay and --answered-by, which names who answers, go together")
	case (s.Simulated || s.Relayed()) && p.BaseURL != "":
		return s, errors.New("a server's URL is given, but the model is a simulated one or the relay; " +
			"name the server's with --model")
	case p.Budget.USD > 0 && !priced:
		return s, fmt.Errorf("a budget in dollars needs a price for %q under `prices:` in the config file", p.Model)
	}
	return s, nil
}
