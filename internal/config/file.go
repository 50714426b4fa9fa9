package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"reqledger/arms"
	"reqledger/internal/calls"
	"reqledger/internal/score"
	"reqledger/internal/stats"
	"reqledger/internal/text"
	"reqledger/tasks"
)

// MaxFileBytes bounds a config file.
const MaxFileBytes = 1 << 20

type price struct {
	Input       *float64 `yaml:"input"`
	CachedInput *float64 `yaml:"cached_input"`
	CacheWrite  float64  `yaml:"cache_write"`
	Output      *float64 `yaml:"output"`
}

// A Vocabulary is what one command's file may speak of.
type Vocabulary struct {
	Options           []Option
	Sections, Metrics []string
	ScaleOf           func(metric string) stats.Scale
	// Arms is asked late, since the file may define some.
	Arms func() []string
}

// ReadFile applies a campaign's config file. An error names the file and the line.
func (c *Config) ReadFile(path string) error { return c.Read(path, c.vocabulary()) }

func (c *Config) vocabulary() Vocabulary {
	return Vocabulary{
		Options: Options, Sections: []string{"custom_arms", "prices", "sim", "predictions", "matrix"},
		Metrics: score.Names(), ScaleOf: score.ScaleOf, Arms: func() []string { return arms.Names(c.known) },
	}
}

// Read is ReadFile for another command's file.
func (c *Config) Read(path string, known Vocabulary) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if err != nil {
		return err
	}
	if len(data) > MaxFileBytes {
		return fmt.Errorf("%s: a config file may have %d MB", path, MaxFileBytes>>20)
	}
	source, err := text.Decode(data)
	if err == nil {
		err = c.parse(source, filepath.Dir(path), known)
	}
	if err != nil {
		return text.InFile(path, err)
	}
	return nil
}

func (c *Config) parse(source, dir string, known Vocabulary) error {
	top, err := text.ParseYAML(text.PlainSpaces(source))
	if err != nil {
		return err
	}
	// An empty file is a mistake, and would spend money on the defaults.
	if text.IsNull(top) || top.Kind == yaml.MappingNode && len(top.Content) == 0 {
		return errors.New("the file holds no setting")
	}
	pairs, err := text.Pairs(top)
	if err != nil {
		return err
	}
	// Arms are defined first, wherever they stand, since other keys name them.
	if i := slices.IndexFunc(pairs, func(pair text.Pair) bool { return pair.Key.Value == "custom_arms" }); i > 0 {
		pairs[0], pairs[i] = pairs[i], pairs[0]
	}
	for _, pair := range pairs {
		if err := c.apply(pair, dir, known); err != nil {
			return text.AtLine(pair.Key.Line, err)
		}
	}
	return c.checkSetOnce(pairs)
}

func (c *Config) apply(pair text.Pair, dir string, known Vocabulary) error {
	key := pair.Key.Value
	if i := slices.IndexFunc(known.Options, func(o Option) bool { return o.key() == key }); i >= 0 {
		return c.setOption(known.Options[i], pair.Value, dir)
	}
	if !slices.Contains(known.Sections, key) {
		return errors.New(text.UnknownKey(key, known.keys()))
	}
	switch key {
	case "custom_arms":
		return eachItem(pair, func(custom customArm) error { return c.define(custom, dir) })
	case "sim":
		c.noteGiven(key)
		if err := text.ReadValue(pair, &c.Sim); err != nil {
			return err
		}
		return c.Sim.Validate()
	case "matrix":
		return c.setMatrix(pair, dir)
	case "prices":
		return c.setPrices(pair)
	case "predictions":
		c.Predictions = nil
		return eachItem(pair, func(prediction stats.Prediction) error {
			c.Predictions = append(c.Predictions, prediction)
			return prediction.Validate(known.Metrics, known.Arms(), known.ScaleOf(prediction.Metric))
		})
	}
	return nil
}

// eachItem passes the items of a list to use, and gives its error the item's line.
func eachItem[T any](pair text.Pair, use func(T) error) error {
	var items []T
	if err := text.ReadValue(pair, &items); err != nil {
		return err
	}
	for i, item := range items {
		if err := use(item); err != nil {
			return text.AtLine(pair.Value.Content[i].Line, err)
		}
	}
	return nil
}

func (c *Config) setOption(option Option, value *yaml.Node, dir string) error {
	key := option.key()
	if value.Kind == yaml.MappingNode && (key == "request" || key == "headers") {
		object, err := toJSON(value)
		if err != nil {
			return text.AtLine(value.Line, err)
		}
		value = &yaml.Node{Kind: yaml.ScalarNode, Value: string(object)}
	}
	words := []*yaml.Node{value}
	takesList := slices.Contains([]string{"arms", "seeds", "agent_env", "agent_hosts", "agent_read"}, key)
	if value.Kind == yaml.SequenceNode && takesList {
		words = value.Content
	}
	texts := make([]string, len(words))
	for j, word := range words {
		if word.Kind != yaml.ScalarNode || text.IsNull(word) {
			return fmt.Errorf("%s needs one plain value", key)
		}
		texts[j] = word.Value
	}
	given := strings.Join(texts, ",")
	// The file's own inputs lie beside it, wherever the command is run.
	isPath := key == "suite" && !tasks.IsBuiltIn(given) || key == "judge" && !slices.Contains(builtInJudges, given) ||
		key == "prompts" && !isNone(given) || key == "replies"
	if isPath && given != "" && !filepath.IsAbs(given) {
		given = dir + string(filepath.Separator) + given
	}
	c.dir = dir
	defer func() { c.dir = "" }()
	if err := c.Give(option, given); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

func (o Option) key() string { return strings.ReplaceAll(o.Name, "-", "_") }

func (v Vocabulary) keys() []string {
	keys := slices.Clone(v.Sections)
	for _, option := range v.Options {
		keys = append(keys, option.key())
	}
	return keys
}

func (c *Config) setPrices(pair text.Pair) error {
	var prices map[string]price
	if err := text.ReadValue(pair, &prices); err != nil {
		return err
	}
	invalid := func(x *float64) bool { return x == nil || !isAmount(*x) }
	c.Budget.Prices = map[string]calls.Price{}
	for name, p := range prices {
		if p.CachedInput == nil {
			p.CachedInput = p.Input
		}
		if slices.ContainsFunc([]*float64{p.Input, p.CachedInput, &p.CacheWrite, p.Output}, invalid) {
			return fmt.Errorf("prices: %q needs input and output, in dollars per million tokens", name)
		}
		c.Budget.Prices[name] = calls.Price{
			Input: *p.Input, CachedInput: *p.CachedInput, CacheWrite: p.CacheWrite, Output: *p.Output,
		}
	}
	return nil
}
