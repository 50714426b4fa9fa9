package report

import (
	"slices"
	"strconv"
	"strings"

	"reqledger/internal/probe"
	"reqledger/internal/probe/world"
	"reqledger/internal/schedule"
	"reqledger/internal/score"
	"reqledger/internal/stats"
)

// Primary is the one metric whose comparisons are not exploratory.
const Primary = "retention"

// scaleOf says which values a metric takes, by its name.
func scaleOf(metric string) stats.Scale {
	// This probe has all the metrics of the others.
	if probed, isProbed := probe.MetricsOf(world.Provenance).Named(metric); isProbed {
		return probed.Scale
	}
	return score.ScaleOf(metric)
}

func ceilingOf(metric string, reference *float64) float64 {
	switch {
	case strings.HasSuffix(metric, Primary) && reference != nil:
		return *reference
	case scaleOf(metric) == stats.Share:
		return 1
	default:
		return 0
	}
}

// RunsOf lists one arm's runs.
func RunsOf(c *score.Campaign, arm string) []score.Run {
	return slices.DeleteFunc(slices.Clone(c.Runs), func(run score.Run) bool { return run.Arm.Name != arm })
}

// samples has one sample for each arm.
func samples(c *score.Campaign, column score.Column, mixed bool) []stats.Sample {
	var all []stats.Sample
	for _, arm := range c.Arms {
		sample := stats.Sample{Arm: arm.Name, BySeed: map[string]float64{}, Mixed: mixed}
		transcripts := map[string]bool{}
		for _, run := range RunsOf(c, arm.Name) {
			if run.Stop != nil {
				noteLoss(&sample, run.Stop.Cause)
				continue
			}
			sample.BySeed[strconv.Itoa(run.Seed)] = column.Value(run.Metrics)
			transcripts[run.Transcript] = true
		}
		sample.Identical = len(transcripts) == 1
		all = append(all, sample)
	}
	return all
}

func noteLoss(sample *stats.Sample, cause schedule.Cause) {
	sample.Censored = sample.Censored || cause.TooLong()
	sample.Capped = sample.Capped || cause == schedule.Capped
}

func armsOf(c *score.Campaign) []Arm {
	var all []Arm
	for _, arm := range c.Arms {
		row := Arm{Arm: arm.Name, Title: arm.Title, Incomplete: map[schedule.Cause]int{}}
		row.Memory, row.Command = arm.Memory, arm.Command
		retention, wrecked := stats.Sample{BySeed: map[string]float64{}}, map[string]bool{}
		for _, run := range RunsOf(c, arm.Name) {
			row.Planned++
			if run.Stop != nil {
				row.Incomplete[run.Stop.Cause]++
				continue
			}
			seed := strconv.Itoa(run.Seed)
			retention.BySeed[seed], wrecked[seed] = run.Retention, run.Wrecked
		}
		row.USD = meanUSD(RunsOf(c, arm.Name))
		row.countWrecks(Primary, retention, wrecked)
		all = append(all, row)
	}
	return all
}
