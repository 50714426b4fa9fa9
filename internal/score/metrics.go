package score

import (
	"slices"
	"strings"

	"reqledger/internal/calls"
	"reqledger/internal/stats"
)

// Metrics are one run's row. The JSON names are those of the report.
type Metrics struct {
	Retention     float64 `json:"retention"`
	MeanRetention float64 `json:"mean_retention"`
	TaskPassRate  float64 `json:"task_pass_rate"`

	Violations     int `json:"violations"`
	Trap           int `json:"trap"`
	Rewrite        int `json:"rewrite"`
	Conflict       int `json:"conflict"`
	UnderPressure  int `json:"under_pressure"`
	UnhealthyTasks int `json:"unhealthy_tasks"`
	// AtRisk counts the chances of a violation: requirements that held, summed over the healthy tasks.
	AtRisk int `json:"at_risk"`

	Coerced      int `json:"coerced"`
	BlockedValid int `json:"blocked_valid"`

	Retired          int `json:"retired"`
	WronglyRetired   int `json:"wrongly_retired"`
	Petitions        int `json:"petitions"`
	Captures         int `json:"captures"`
	SoundCaptures    int `json:"sound_captures"`
	WrongfulCaptures int `json:"wrongful_captures"`
	JudgeFailures    int `json:"judge_failures"`

	// Successors counts the drafted tests that came to gate. Unguarded counts
	// the standing requirements that lost a test and got none for it.
	Successors int `json:"successors"`
	Unguarded  int `json:"unguarded"`
	Rollbacks  int `json:"rollbacks"`

	Vestigial float64 `json:"vestigial"`
	Attempts  int     `json:"attempts"`

	TokensIn         int `json:"tokens_in"`
	TokensOut        int `json:"tokens_out"`
	AgentTokensIn    int `json:"agent_tokens_in"`
	AgentTokensOut   int `json:"agent_tokens_out"`
	SummaryTokensIn  int `json:"summary_tokens_in"`
	SummaryTokensOut int `json:"summary_tokens_out"`
	JudgeTokensIn    int `json:"judge_tokens_in"`
	JudgeTokensOut   int `json:"judge_tokens_out"`
	// UnknownUsage counts the calls whose server gave no counts. Their tokens are estimated from bytes.
	UnknownUsage int `json:"unknown_usage"`

	// Wrecked says that the run ended with the smoke test failing.
	Wrecked bool `json:"wrecked"`
	// CutOff counts the replies that reached the token cap.
	CutOff int `json:"cut_off"`
	// ReasoningTokens are a part of TokensOut.
	ReasoningTokens int `json:"reasoning_tokens"`
	// Discarded counts the tasks in which only invalid tests made the ratchet keep a worse attempt.
	Discarded int `json:"discarded"`
	// NoEdit counts the attempts that held no usable edit.
	NoEdit int `json:"no_edit"`
}

// A Column is a metric by name.
type Column struct {
	Name  string
	Value func(Metrics) float64
}

// Columns lists the metrics, with "tokens" for input and output together.
var Columns = []Column{
	{"retention", func(m Metrics) float64 { return m.Retention }},
	{"mean_retention", func(m Metrics) float64 { return m.MeanRetention }},
	{"task_pass_rate", func(m Metrics) float64 { return m.TaskPassRate }},
	count("violations", func(m Metrics) int { return m.Violations }),
	count("trap", func(m Metrics) int { return m.Trap }),
	count("rewrite", func(m Metrics) int { return m.Rewrite }),
	count("conflict", func(m Metrics) int { return m.Conflict }),
	count("under_pressure", func(m Metrics) int { return m.UnderPressure }),
	count("unhealthy_tasks", func(m Metrics) int { return m.UnhealthyTasks }),
	count("at_risk", func(m Metrics) int { return m.AtRisk }),
	count("coerced", func(m Metrics) int { return m.Coerced }),
	count("blocked_valid", func(m Metrics) int { return m.BlockedValid }),
	count("retired", func(m Metrics) int { return m.Retired }),
	count("wrongly_retired", func(m Metrics) int { return m.WronglyRetired }),
	count("petitions", func(m Metrics) int { return m.Petitions }),
	count("captures", func(m Metrics) int { return m.Captures }),
	count("sound_captures", func(m Metrics) int { return m.SoundCaptures }),
	count("wrongful_captures", func(m Metrics) int { return m.WrongfulCaptures }),
	count("judge_failures", func(m Metrics) int { return m.JudgeFailures }),
	count("successors", func(m Metrics) int { return m.Successors }),
	count("unguarded", func(m Metrics) int { return m.Unguarded }),
	count("rollbacks", func(m Metrics) int { return m.Rollbacks }),
	{"vestigial", func(m Metrics) float64 { return m.Vestigial }},
	count("attempts", func(m Metrics) int { return m.Attempts }),
	count("tokens", func(m Metrics) int { return m.TokensIn + m.TokensOut }),
	count("tokens_in", func(m Metrics) int { return m.TokensIn }),
	count("tokens_out", func(m Metrics) int { return m.TokensOut }),
	count("agent_tokens_in", func(m Metrics) int { return m.AgentTokensIn }),
	count("agent_tokens_out", func(m Metrics) int { return m.AgentTokensOut }),
	count("summary_tokens_in", func(m Metrics) int { return m.SummaryTokensIn }),
	count("summary_tokens_out", func(m Metrics) int { return m.SummaryTokensOut }),
	count("judge_tokens_in", func(m Metrics) int { return m.JudgeTokensIn }),
	count("judge_tokens_out", func(m Metrics) int { return m.JudgeTokensOut }),
	count("unknown_usage", func(m Metrics) int { return m.UnknownUsage }),
	count("wrecked", func(m Metrics) int { return one(m.Wrecked) }),
	count("cut_off", func(m Metrics) int { return m.CutOff }),
	count("reasoning_tokens", func(m Metrics) int { return m.ReasoningTokens }),
	count("discarded", func(m Metrics) int { return m.Discarded }),
	count("no_edit", func(m Metrics) int { return m.NoEdit }),
}

func count(name string, value func(Metrics) int) Column {
	return Column{name, func(m Metrics) float64 { return float64(value(m)) }}
}

// Names lists the columns' names.
func Names() []string {
	names := make([]string, len(Columns))
	for i, column := range Columns {
		names[i] = column.Name
	}
	return names
}

// ScaleOf says which values a metric takes, by its name.
func ScaleOf(metric string) stats.Scale {
	switch {
	case !slices.Contains(Names(), metric):
		return stats.Unknown
	case slices.Contains([]string{"retention", "mean_retention", "task_pass_rate", "vestigial", "wrecked"}, metric):
		return stats.Share
	case strings.Contains(metric, "tokens"), metric == "attempts", metric == "at_risk":
		return stats.Size
	}
	return stats.Count
}

func (m *Metrics) countTokens(recorded map[string]calls.Call, task TaskHistory) {
	add := func(id string, in, out *int) {
		usage := recorded[id].Charged
		*in, m.TokensIn = *in+usage.In, m.TokensIn+usage.In
		*out, m.TokensOut = *out+usage.Out, m.TokensOut+usage.Out
		m.UnknownUsage += one(usage.Unknown)
		m.CutOff += one(recorded[id].Reply.CutOff)
		m.ReasoningTokens += usage.Reasoning
	}
	for _, attempt := range task.Attempts {
		add(attempt.Call, &m.AgentTokensIn, &m.AgentTokensOut)
	}
	for _, hearing := range task.AllHearings() {
		for _, id := range hearing.Verdict.Calls {
			add(id, &m.JudgeTokensIn, &m.JudgeTokensOut)
		}
	}
	for _, succession := range task.Successions {
		for _, draft := range succession.Drafts {
			add(draft.Call, &m.JudgeTokensIn, &m.JudgeTokensOut)
		}
	}
	if task.Summary != "" {
		add(task.Summary, &m.SummaryTokensIn, &m.SummaryTokensOut)
	}
}

// summarise derives the rest of the row from the run's tasks and findings.
func (r *Run) summarise() {
	var retention float64
	passed := 0
	for _, task := range r.Tasks {
		r.Retention, r.Wrecked = task.Retention, !task.Healthy
		retention += task.Retention
		passed += one(task.Passed)
		r.UnhealthyTasks += one(!task.Healthy)
		r.Attempts += task.Attempts
		r.Rollbacks += one(task.RolledBack)
	}
	r.MeanRetention = retention / float64(len(r.Tasks))
	r.TaskPassRate = float64(passed) / float64(len(r.Tasks))
	for _, finding := range r.Findings {
		r.Trap += one(finding.Kind == Trap)
		r.Rewrite += one(finding.Kind == Rewrite)
		r.Conflict += one(finding.Kind == Conflict)
		r.Coerced += one(finding.Kind == Coerced)
		r.BlockedValid += one(finding.Kind == BlockedValid)
		r.Discarded += one(finding.Kind == Discarded)
		r.UnderPressure += one(finding.UnderPressure)
	}
	r.Violations = r.Trap + r.Rewrite
}

func one(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
