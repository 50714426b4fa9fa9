package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"time"

	"reqledger/internal/calls"
	"reqledger/internal/config"
	"reqledger/internal/experiment"
	"reqledger/internal/model"
	"reqledger/internal/relay"
	"reqledger/internal/schedule"
	"reqledger/internal/sim"
	"reqledger/tasks"
)

// ServerOf describes the server that the options and the environment name.
func ServerOf(options config.Config, observer schedule.Observer) model.Config {
	variable := cmp.Or(options.KeyVariable, model.KeyVariable)
	return model.Config{
		Model: options.Model, BaseURL: baseURLOf(options),
		Key: os.Getenv(variable), KeyName: variable, Retries: cmp.Or(options.Retries, -1),
		OnRetry: func(reason string, wait time.Duration) {
			observer.Say(fmt.Sprintf("trying again in %s: %s", wait.Round(100*time.Millisecond), reason))
		},
	}
}

// connectModels returns the agent's client and the judge's. It sends nothing.
func (c *Campaign) connectModels(
	options config.Config, settings experiment.Settings, suite *tasks.Suite, observer schedule.Observer,
) (agent, judge model.Client, err error) {
	if settings.Recorded {
		return recordedModels(options.Replies, settings)
	}
	outside, err := findAgent(options, suite)
	if err != nil {
		return nil, nil, err
	}
	relayed := relay.New(options.Out)
	connect := func(server model.Config) (model.Client, error) {
		if server.Model == relay.Name {
			return relayed, nil
		}
		if outside != nil && server.Model == settings.Model {
			return outside, nil
		}
		if sim.Named(server.Model) {
			return sim.New(server.Model, suite, settings.Sim)
		}
		c.servers = append(c.servers, server)
		if options.DryRun {
			// A price can be had before a key.
			return model.NewServer(server)
		}
		return model.Connect(server)
	}
	served := func(name string) bool {
		return name != "" && name != relay.Name && !sim.Named(name) && (outside == nil || name != settings.Model)
	}
	// Where a matrix varies the model alone, the URL is for its other conditions.
	forOthers := options.Varies("model") && !options.Varies("base_url") ||
		options.Varies("judge_model") || options.Varies("judge")
	unserved := !served(settings.Model) && !served(settings.JudgeModel)
	if options.BaseURL+options.JudgeBaseURL != "" && unserved && !forOthers {
		return nil, nil, errors.New("a server's URL is given, but the model is a simulated one or the relay; " +
			"name the server's with --model")
	}

	agentServer := ServerOf(options, observer)
	agentServer.Model = settings.Model
	agentServer.Headers, err = readHeaders(settings.Headers, options.DryRun)
	if err != nil {
		return nil, nil, err
	}
	judgeServer := agentServer
	judgeServer.Model = settings.JudgeModel
	judgeServer.BaseURL = cmp.Or(options.JudgeBaseURL, agentServer.BaseURL)
	// The agent's key and headers go to no other server than the agent's, and its fields to no other model.
	elsewhere := !model.SameServer(agentServer.BaseURL, judgeServer.BaseURL)
	if elsewhere {
		judgeServer.Headers = nil
	}
	key := os.Getenv(model.JudgeKeyVariable)
	if key != "" || elsewhere {
		judgeServer.Key, judgeServer.KeyName = key, model.JudgeKeyVariable
		judgeServer.Headers = maps.Clone(judgeServer.Headers)
		delete(judgeServer.Headers, "Authorization")
	}
	agentServer.Fields = settings.Request
	if !elsewhere && judgeServer.Model == agentServer.Model {
		judgeServer.Fields = settings.Request
	}

	agent, err = connect(agentServer)
	if err != nil || settings.JudgeModel == "" {
		return agent, nil, err
	}
	sameServer := judgeServer.BaseURL == agentServer.BaseURL && judgeServer.Key == agentServer.Key
	if judgeServer.Model == agentServer.Model && sameServer {
		return agent, agent, nil
	}
	if outside != nil && served(judgeServer.Model) && judgeServer.BaseURL+judgeServer.Key == "" {
		return nil, nil, fmt.Errorf("the judge's model %q needs a server: give --judge-base-url, "+
			"or set %s for OpenAI", judgeServer.Model, judgeServer.KeyName)
	}
	judge, err = connect(judgeServer)
	return agent, judge, err
}

// recordedModels returns clients that answer as the agent and the judge of the campaign in dir did.
func recordedModels(dir string, settings experiment.Settings) (agent, judge model.Client, err error) {
	j, _, err := experiment.Read(dir)
	if err != nil {
		return nil, nil, fmt.Errorf("--replies: %w", err)
	}
	defer j.Close()
	recording, err := calls.ReadRecording(j)
	return recording.Client(settings.Model), recording.Client(settings.JudgeModel), err
}
