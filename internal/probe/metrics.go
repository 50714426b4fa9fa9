package probe

import (
	"slices"

	"reqledger/internal/probe/tools"
	"reqledger/internal/probe/world"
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

// Metrics are in the order in which reports show them.
type Metrics []Metric

var (
	// work is what an answer took, but for time.
	work = Metrics{
		{"searches", stats.Count, false, uses(tools.Search)},
		{"reads", stats.Count, false, uses(tools.Read)},
		{"retrievals", stats.Count, false, uses(tools.Retrieve)},
		{"tokens", stats.Size, false, func(r Result) float64 { return float64(r.Usage.In + r.Usage.Out) }},
	}
	seconds = Metric{"seconds", stats.Size, false, func(r Result) float64 {
		return r.sum(func(turn Turn) float64 { return turn.Seconds })
	}}
)

// Costs lists the metrics of what an answer took. The relay's time is its answerer's, and is not among them.
func (s Settings) Costs() Metrics {
	if s.Relayed() {
		return work
	}
	return slices.Concat(work, Metrics{seconds})
}

// Metrics lists those that a probe with these settings measures.
func (s Settings) Metrics() Metrics { return append(outcomeMetrics(s.Kind), s.Costs()...) }

// MetricsOf lists all that a probe of this kind can measure.
func MetricsOf(kind world.Kind) Metrics {
	return slices.Concat(outcomeMetrics(kind), work, Metrics{seconds})
}

// outcomeMetrics gives each outcome of each part, as 1 or 0.
func outcomeMetrics(kind world.Kind) (metrics Metrics) {
	for i, part := range Parts(kind) {
		for _, outcome := range Outcomes {
			came := func(r Result) float64 { return one(r.Outcomes[i] == outcome) }
			metrics = append(metrics, Metric{MetricOf(part, outcome), stats.Share, outcome == Correct, came})
		}
	}
	return metrics
}

// Names lists them.
func (m Metrics) Names() (names []string) {
	for _, metric := range m {
		names = append(names, metric.Name)
	}
	return names
}

// Named looks one up.
func (m Metrics) Named(name string) (Metric, bool) {
	for _, metric := range m {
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
