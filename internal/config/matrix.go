package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"reqledger/internal/experiment"
	"reqledger/internal/model"
	"reqledger/internal/text"
)

// together is the key of a matrix whose values are groups of settings, such as a model with its server.
const together = "together"

// fixedKeys say what to run and within which bounds, which is the same for every condition.
var fixedKeys = []string{
	"out", "arms", "seeds", "shard", "jobs", "budget_tokens", "budget_usd", "retries", "no_cache", "sandbox",
	"replies",
	"dry_run", "custom_arms", "prices", "predictions", "matrix",
}

// An axis is one key of the matrix. A condition takes one choice from each.
type axis struct {
	key     string
	choices []choice
}

type choice []assignment

// An assignment is one setting as the file in dir writes it. A flag's has no pair, since it is set already.
type assignment struct {
	experiment.Setting
	pair *text.Pair
	dir  string
}

func (c *Config) setMatrix(pair text.Pair, dir string) error {
	if pair.Value.Kind != yaml.MappingNode || len(pair.Value.Content) == 0 {
		return errors.New("matrix needs settings with lists of values, such as `model: [small, large]`")
	}
	pairs, err := text.Pairs(pair.Value)
	if err != nil {
		return err
	}
	conditions := 1
	for _, pair := range pairs {
		values := pair.Value.Content
		if pair.Value.Kind != yaml.SequenceNode || len(values) == 0 {
			return text.MistakeAt(pair.Key.Line, "matrix: %.80s needs a list of values, such as [a, b]", pair.Key.Value)
		}
		conditions *= len(values)
		if conditions > experiment.MaxConditions {
			return text.MistakeAt(pair.Key.Line, "a matrix may have %d conditions, and with this list it has %d",
				experiment.MaxConditions, conditions)
		}
		if err := c.addAxis(pair, dir); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) addAxis(list text.Pair, dir string) error {
	added := axis{key: list.Key.Value}
	for _, value := range list.Value.Content {
		line := value.Line
		if value.Kind == yaml.AliasNode {
			value = value.Alias
		}
		chosen, err := c.readChoice(text.Pair{Key: list.Key, Value: value}, dir)
		if err != nil {
			return text.AtLine(line, fmt.Errorf("matrix: %w", err))
		}
		if slices.ContainsFunc(added.choices, chosen.same) {
			return text.MistakeAt(line, "matrix: %s is there twice", chosen.condition())
		}
		added.choices = append(added.choices, chosen)
	}
	c.matrix = append(c.matrix, added)
	return nil
}

// readChoice tries each of its values, so that a mistake is found with its line.
func (c *Config) readChoice(item text.Pair, dir string) (chosen choice, err error) {
	pairs := []text.Pair{item}
	if item.Key.Value == together {
		if item.Value.Kind != yaml.MappingNode || len(item.Value.Content) == 0 {
			return nil, fmt.Errorf("each item of %s needs settings, such as {model: small, attempts: 8}", together)
		}
		pairs, err = text.Pairs(item.Value)
		if err != nil {
			return nil, err
		}
	}
	for _, pair := range pairs {
		key := pair.Key.Value
		switch {
		case slices.Contains(fixedKeys, key):
			return nil, fmt.Errorf("%s cannot vary: all conditions share it", key)
		case c.Varies(key):
			return nil, fmt.Errorf("%s is under two of its keys", key)
		}
		trial := c.clone()
		if err := trial.apply(pair, dir, c.vocabulary()); err != nil {
			return nil, err
		}
		shown, err := showValue(key, plainValue(pair.Value))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		chosen = append(chosen, assignment{experiment.Setting{Key: key, Value: shown}, &pair, dir})
	}
	return chosen, nil
}

// checkSetOnce refuses a value at the top of the file that the matrix would override.
func (c *Config) checkSetOnce(top []text.Pair) error {
	for _, pair := range top {
		if key := pair.Key.Value; c.Varies(key) {
			return text.MistakeAt(pair.Key.Line, "%s is also in the matrix; give it in one place", key)
		}
	}
	return nil
}

// plainValue writes a value on one line, the same however its mappings are laid out.
func plainValue(node *yaml.Node) string {
	var parts []string
	for _, child := range node.Content {
		parts = append(parts, plainValue(child))
	}
	switch node.Kind {
	case yaml.AliasNode:
		return plainValue(node.Alias)
	case yaml.SequenceNode:
		return "[" + strings.Join(parts, ", ") + "]"
	case yaml.MappingNode:
		var entries []string
		for entry := range slices.Chunk(parts, 2) {
			entries = append(entries, strings.Join(entry, ": "))
		}
		slices.Sort(entries)
		return "{" + strings.Join(entries, ", ") + "}"
	}
	return strings.TrimSpace(node.Value)
}

// showValue leaves out what may hold a key: a URL's user and query, a command's arguments, and
// headers, where it may have been written in its variable's place.
func showValue(key, value string) (string, error) {
	words := strings.Fields(value)
	switch {
	case strings.HasSuffix(key, "base_url"):
		return model.PublicURL(value)
	case key == "headers" && !isNone(value):
		return fmt.Sprintf("%.4x", sha256.Sum256([]byte(value))), nil
	case key == "agent" && len(words) > 1:
		return fmt.Sprintf("%s (%.4x)", filepath.Base(words[0]), sha256.Sum256([]byte(value))), nil
	}
	return value, nil
}

func (c choice) condition() (condition experiment.Condition) {
	for _, assigned := range c {
		condition = append(condition, assigned.Setting)
	}
	return condition
}

func (c choice) same(other choice) bool { return c.condition().Same(other.condition()) }

func (a axis) varies(key string) bool {
	return slices.ContainsFunc(a.choices, func(c choice) bool { return c.condition().Has(key) })
}

// Varies reports whether the matrix gives values to a key of the config file.
func (c Config) Varies(key string) bool {
	return c.Condition.Has(key) || slices.ContainsFunc(c.matrix, func(a axis) bool { return a.varies(key) })
}

// narrow lets a flag beat the matrix: only the conditions with its value are left.
func (c *Config) narrow(key, value string) error {
	i := slices.IndexFunc(c.matrix, func(a axis) bool { return a.varies(key) })
	if i < 0 {
		return nil
	}
	shown, err := showValue(key, strings.TrimSpace(value))
	if err != nil {
		return err
	}
	flag := assignment{Setting: experiment.Setting{Key: key, Value: shown}}
	if c.matrix[i].key != together {
		c.matrix[i].choices = []choice{{flag}}
		return nil
	}
	c.matrix[i].choices = slices.DeleteFunc(c.matrix[i].choices, func(other choice) bool {
		return !slices.Contains(other.condition(), flag.Setting)
	})
	if len(c.matrix[i].choices) == 0 {
		return fmt.Errorf("the matrix sets it %s with other settings, and never to %q", together, shown)
	}
	return nil
}

func (c Config) clone() Config {
	c.given = maps.Clone(c.given)
	return c
}

// Conditions returns the options of each condition, in the order of the file. Without a matrix there is one.
func (c Config) Conditions() ([]Config, error) {
	axes := c.matrix
	c.matrix = nil
	conditions := []Config{c}
	for _, axis := range axes {
		var crossed []Config
		for _, condition := range conditions {
			for _, chosen := range axis.choices {
				with, err := condition.with(chosen)
				if err != nil {
					return nil, err
				}
				crossed = append(crossed, with)
			}
		}
		conditions = crossed
	}
	return conditions, nil
}

func (c Config) with(chosen choice) (Config, error) {
	c = c.clone()
	for _, assigned := range chosen {
		if assigned.pair == nil {
			continue
		}
		if err := c.apply(*assigned.pair, assigned.dir, c.vocabulary()); err != nil {
			return c, err
		}
	}
	c.Condition = slices.Concat(c.Condition, chosen.condition())
	return c, nil
}
