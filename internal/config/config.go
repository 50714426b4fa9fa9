// Package config reads a campaign's options from a file and from flags. Both go
// through one table, so they accept the same values and give the same errors.
package config

import (
	"fmt"
	"time"

	"reqledger/arms"
	"reqledger/internal/agent"
	"reqledger/internal/agent/external"
	"reqledger/internal/calls"
	"reqledger/internal/experiment"
	"reqledger/internal/model"
	"reqledger/internal/sim"
	"reqledger/internal/stats"
	"reqledger/sandbox"
)

// A Config is everything that `run` can be told.
type Config struct {
	Out, Suite string
	Arms       []arms.Arm
	// known is the table, and the arms that the config file defines.
	known []arms.Arm
	// memories holds the memory commands of those arms, by arm.
	memories map[string]external.Options
	Seeds    []int
	// Tasks is 0 for the whole suite.
	Tasks    int
	Shard    experiment.Shard
	Protocol agent.Protocol

	Attempts, ClearEvery, NotesBytes int
	// Prompts is a folder of templates, or "" for the built-in ones.
	Prompts string
	Request model.Fields
	// Headers names, by header, the variable that holds its value.
	Headers map[string]string

	// Replies is a campaign whose recorded replies stand in for its models, or "".
	Replies string

	Model, BaseURL, AnsweredBy      string
	Judge, JudgeModel, JudgeBaseURL string
	JudgeTimeout                    time.Duration
	Temperature                     *float64
	MaxTokens, Retries, Jobs        int
	Budget                          calls.Budget

	agent external.Options

	DryRun, NoCache bool
	Sandbox         sandbox.Mode

	Sim         sim.Rates
	Predictions []stats.Prediction

	// KeyVariable names the variable that holds the server's key.
	KeyVariable string

	matrix []axis
	// Condition is what the matrix has set. Hidden are then the folders that hold the oracles of all conditions.
	Condition experiment.Condition
	Hidden    []string

	// given holds the names of the options that a flag or the file has set.
	given map[string]bool
	// dir is the config file's folder, while one of its keys is being set.
	dir string
}

// Default returns the options of a `run` that is given none.
func Default() Config {
	config := Config{Sim: sim.DefaultRates, known: arms.Table}
	config.SetDefaults(Options)
	return config
}

// Give sets an option to what the user wrote.
func (c *Config) Give(option Option, value string) error {
	c.noteGiven(option.Name)
	if err := option.Set(c, value); err != nil || c.dir != "" {
		return err
	}
	return c.narrow(option.key(), value)
}

// Given reports whether a flag or the file has set an option, or the section of that name.
func (c Config) Given(name string) bool { return c.given[name] }

func (c *Config) noteGiven(name string) {
	if c.given == nil {
		c.given = map[string]bool{}
	}
	c.given[name] = true
}

// SetDefaults gives each option of a table its default.
func (c *Config) SetDefaults(options []Option) {
	for _, option := range options {
		if option.Default == "" {
			continue
		}
		if err := option.Set(c, option.Default); err != nil {
			panic(fmt.Sprintf("the default of --%s: %v", option.Name, err))
		}
	}
}
