package probe

import (
	"reqledger/internal/probe/tools"
	"reqledger/internal/stats"
)

// A Metric is a number for each scored trial.
type Metric struct {
	Name  string
	Scale stats.Scale
	// Primary marks those whose comparisons are not exploratory.
	Primary bool
	Value   func(Result) float64
}

// costs are the metrics of what an answer took. Time comes last.
var costs = []Metric{
	{"searches", stats.Count, false, uses(tools.Search)},
	{"reads", stats.Count, false, uses(tools.Read)},
	{"retrievals", stats.Count, false, uses(tools.Retrieve)},
	{"tokens", stats.Size, false, func(r Result) float64 { return float64(r.Usage.In + r.Usage.Out) }},
	{"seconds", stats.Size, false, func(r Result) float64 {
		return r.sum(func(turn Turn) float64 { return turn.Seconds })
	}},
}

// Costs lists the metrics of what an answer took. The relay's time is its answerer's, and is not among them.
func (s Settings) Costs() []Metric {
	if s.Relayed() {
		return costs[:len(costs)-1]
	}
	return costs
}

// Metrics lists a probe's: each outcome of each part, as 1 or 0, and then Costs.
func (s Settings) Metrics() []Metric {
	var metrics []Metric
	for i, part := range Parts(s.Kind) {
		for _, outcome := range Outcomes {
			came := func(r Result) float64 { return one(r.Outcomes[i] == outcome) }
			metrics = append(metrics, Metric{MetricOf(part, outcome), stats.Share, outcome == Correct, came})
		}
	}
	return append(metrics, s.Costs()...)
}

// MetricNames lists the names of a probe's Metrics.
func (s Settings) MetricNames() []string {
	var names []string
	for _, metric := range s.Metrics() {
		names = append(names, metric.Name)
	}
	return names
}

// MetricNamed looks up one of a probe's Metrics.
func (s Settings) MetricNamed(name string) (Metric, bool) {
	for _, metric := range s.Metrics() {
		if metric.Name == name {
			return metric, true
		}
	}
	return Metric{}, false
}

// MetricOf names the metric of a part's outcome. The value's have no prefix.
func MetricOf(part *Part, outcome Outcome) string {
	if part == valuePart {
		return string(outcome)
	}
	return part.Name + "_" + string(outcome)
}

func uses(tool tools.Tool) func(Result) float64 {
	return func(r Result) float64 { return r.sum(func(turn Turn) float64 { return one(turn.Tool == tool) }) }
}

func (r Result) sum(value func(Turn) float64) (total float64) {
	for _, turn := range r.Turns {
		total += value(turn)
	}
	return total
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
