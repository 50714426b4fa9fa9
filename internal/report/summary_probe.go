package report

import (
	"cmp"
	"slices"
	"strconv"

	"reqledger/internal/calls"
	"reqledger/internal/probe"
	"reqledger/internal/schedule"
	"reqledger/internal/stats"
)

// A ProbeSummary is a whole report of a probe.
type ProbeSummary struct {
	Schema int `json:"schema"`
	probe.Settings
	// Versions are those of reqledger that ran it.
	Versions    []string `json:"versions"`
	Planned     int      `json:"planned"`
	Scored      int      `json:"scored"`
	TokensSpent int      `json:"tokens_spent"`
	Trials      []Trial  `json:"runs"`
	Analysis
	Predictions []Prediction `json:"predictions"`
	Answers
	Words
}

// A Trial is a probe's run. Its seed is its number.
type Trial struct {
	Run
	// Voided lists the tries before the one that counts.
	Voided []probe.Fault `json:"voided,omitempty"`
	// The rest is for a scored trial. Values is by metric.
	Shape           string             `json:"shape,omitempty"`
	Answer          string             `json:"answer,omitempty"`
	Parts           []Part             `json:"parts,omitempty"`
	Values          map[string]float64 `json:"metrics,omitempty"`
	EstimatedTokens bool               `json:"estimated_tokens,omitempty"`
	CutOffReplies   int                `json:"cut_off,omitempty"`
	Reasoning       int                `json:"reasoning_tokens,omitempty"`
}

// A Part is one thing that was asked, and how it was answered.
type Part struct {
	Part     string        `json:"part"`
	Expected string        `json:"expected"`
	Outcome  probe.Outcome `json:"outcome"`
}

// A Spread is the middle and the ends of an arm's trials.
type Spread struct {
	Median float64 `json:"median"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
}

// SummariseProbe summarises a probe. An empty baseline means its last arm, which has the most memory.
func SummariseProbe(r *probe.Results, baseline string) (*ProbeSummary, error) {
	s := &ProbeSummary{
		Schema: Schema, Settings: r.Settings, Planned: len(r.Trials), TokensSpent: r.TokensSpent,
		Predictions: ProbePredictions(r), Answers: answersTo(r.Calls), Versions: append([]string{}, r.Versions...),
	}
	for _, result := range r.Trials {
		s.Trials = append(s.Trials, summariseTrial(r, result))
		if result.Stop == nil {
			s.Scored++
		}
	}
	var arms []Arm
	for _, arm := range r.Arms {
		row := Arm{Arm: arm.Name, Title: arm.Title, Incomplete: map[schedule.Cause]int{}, Spreads: map[string]Spread{}}
		for _, result := range r.Of(arm) {
			row.Planned++
			if result.Stop != nil {
				row.Incomplete[result.Stop.Cause]++
			}
		}
		arms = append(arms, row)
	}
	var err error
	s.Analysis, err = newAnalysis(arms, cmp.Or(baseline, arms[len(arms)-1].Arm))
	if err != nil {
		return nil, err
	}
	for _, metric := range r.Settings.Metrics() {
		samples := trialSamples(r, metric, s.MixedModels)
		s.add(metric.Name, metric.Scale, metric.Primary, samples)
		for i, sample := range samples {
			if values := slices.Sorted(slices.Values(sample.Values())); len(values) > 0 && metric.Scale != stats.Share {
				n := len(values)
				s.Arms[i].Spreads[metric.Name] = Spread{(values[(n-1)/2] + values[n/2]) / 2, values[0], values[n-1]}
			}
		}
	}
	return s, nil
}

func summariseTrial(r *probe.Results, result probe.Result) Trial {
	t := Trial{Run: newRun(result.ID(), result.Stop), Voided: result.Voided}
	made := map[string]calls.Call{}
	for _, turn := range result.Turns {
		made[turn.Call] = r.Calls[turn.Call]
	}
	answers := answersTo(made)
	t.Replies, t.CutOffReplies, t.Reasoning = answers.Replies, answers.CutOffReplies, answers.ReasoningSpent
	if result.Stop != nil {
		return t
	}
	t.Shape, t.Answer = result.World.Shape, result.Answer().Text
	t.EstimatedTokens = result.Usage.Unknown
	t.Values = map[string]float64{}
	for i, key := range result.Keys(r.Settings.Kind) {
		t.Parts = append(t.Parts, Part{key.Part.Name, key.Right, result.Outcomes[i]})
	}
	for _, metric := range r.Settings.Metrics() {
		t.Values[metric.Name] = metric.Value(result)
	}
	return t
}

// trialSamples has one sample for each arm. Trials of one number have worlds of one shape, so they pair up.
func trialSamples(r *probe.Results, metric probe.Metric, mixed bool) []stats.Sample {
	var all []stats.Sample
	for _, arm := range r.Arms {
		sample := stats.Sample{Arm: arm.Name, BySeed: map[string]float64{}, Mixed: mixed}
		for _, result := range r.Of(arm) {
			if result.Stop == nil {
				sample.BySeed[strconv.Itoa(result.Number)] = metric.Value(result)
			} else {
				noteLoss(&sample, result.Stop.Cause)
			}
		}
		all = append(all, sample)
	}
	return all
}

// Runs lists what the trials have in common with a campaign's runs.
func (s *ProbeSummary) Runs() []Run {
	runs := make([]Run, len(s.Trials))
	for i, trial := range s.Trials {
		runs[i] = trial.Run
	}
	return runs
}

// ProbePredictions judges a probe's predictions, in the order in which they were registered.
func ProbePredictions(r *probe.Results) []Prediction {
	mixed := answersTo(r.Calls).MixedModels
	return judgePredictions(r.Predictions, func(name string) stats.Evidence {
		evidence := stats.Evidence{Scale: scaleOf(name), Ceiling: ceilingOf(name, nil)}
		if metric, known := r.Settings.Metrics().Named(name); known {
			evidence.Samples = trialSamples(r, metric, mixed)
		}
		return evidence
	})
}
