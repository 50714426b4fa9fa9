package probe

import (
	"fmt"
	"strconv"

	"reqledger/internal/model"
	"reqledger/internal/probe/tools"
	"reqledger/internal/probe/world"
	"reqledger/internal/schedule"
	"reqledger/ledger/journal"
)

const probeStream = string(journal.ForProbe)

// The events of the probe's own stream, beside schedule.Registered.
const (
	began   journal.Kind[Settings] = "probe.began"
	planned journal.Kind[Trial]    = "probe.planned"
	// hosted holds a version of reqledger that ran some trials.
	hosted journal.Kind[string] = "probe.hosted"
)

// The events of a trial's stream, which ends with schedule.RunFinished. Each
// try is a world, an opening and its turns; a fault in one of those voids it.
const (
	invented journal.Kind[world.World] = "trial.invented"
	opened   journal.Kind[opening]     = "trial.opened"
	turned   journal.Kind[Turn]        = "trial.turned"
)

// Settings are what must be the same for trials to be compared.
type Settings struct {
	Kind      world.Kind `json:"probe"`
	Model     string     `json:"model"`
	Simulated bool       `json:"simulated"`
	MaxTokens int        `json:"max_tokens"`
	// AnsweredBy names who answers through the relay, if it takes part.
	AnsweredBy string `json:"answered_by,omitempty"`
	// Temperature is nil when none is sent.
	Temperature *float64 `json:"temperature"`
}

func (s Settings) String() string {
	temperature := "none"
	if s.Temperature != nil {
		temperature = strconv.FormatFloat(*s.Temperature, 'g', -1, 64)
	}
	words := fmt.Sprintf("%s --model %s --max-tokens %d --temperature %s", s.Kind, s.Model, s.MaxTokens, temperature)
	if s.Relayed() {
		words += fmt.Sprintf(" --answered-by %q", s.AnsweredBy)
	}
	return words
}

// Relayed reports whether the answers come through the relay.
func (s Settings) Relayed() bool { return s.AnsweredBy != "" }

func (s Settings) request(seed int, messages []model.Message) model.Request {
	return model.Request{Messages: messages, Seed: seed, MaxTokens: s.MaxTokens, Temperature: s.Temperature}
}

// A Trial is one question to one arm. Its number is also its seed.
type Trial struct {
	Arm    string `json:"arm"`
	Number int    `json:"number"`
}

// ID names the trial as a run.
func (t Trial) ID() schedule.RunID { return schedule.RunID{Arm: t.Arm, Seed: t.Number} }

// An opening is the first prompt, made once the store served the current value.
type opening struct {
	Messages []model.Message `json:"messages,omitempty"`
	Notes    string          `json:"notes,omitempty"`
	Fault    Fault           `json:"fault,omitzero"`
}

// A Turn is one reply, and what the agent was told in return.
type Turn struct {
	Call  string `json:"call,omitempty"`
	Reply string `json:"reply"`
	// CutOff says that the reply reached its cap, and may lack the end of what it says.
	CutOff bool `json:"cut_off,omitempty"`
	tools.Command
	// Final marks the turn that ends a trial. Any other has Feedback.
	Final    bool    `json:"final,omitempty"`
	Feedback string  `json:"feedback,omitempty"`
	Seconds  float64 `json:"seconds"`
	Fault    Fault   `json:"fault,omitzero"`
}

// A Fault is why a try is not scored.
type Fault struct {
	Cause  string `json:"cause"`
	Reason string `json:"reason"`
}

// The causes of faults.
const (
	UnhealthyStore  = "unhealthy store"
	UnhealthyServer = "unhealthy server"
	Slept           = "sleep"
	Untimed         = "lost timing"
)

// A Record is what a journal says of the probe as a whole.
type Record struct {
	// Settings.Kind is empty if the probe has not begun.
	Settings Settings
	// plans holds the last trial that was asked of an arm, each time that it grew.
	plans       []Trial
	Predictions []schedule.Registration
	Versions    []string
}

func readRecord(j *journal.Journal) (r Record, err error) {
	err = j.Fold(probeStream,
		began.Handle(func(settings Settings) { r.Settings = settings }),
		hosted.Handle(func(version string) { r.Versions = append(r.Versions, version) }),
		planned.Handle(func(last Trial) { r.plans = append(r.plans, last) }),
		schedule.Registered.Handle(func(p schedule.Registration) { r.Predictions = append(r.Predictions, p) }))
	return r, err
}

// trialsOf counts the trials that were ever asked of an arm.
func (r Record) trialsOf(arm Arm) (trials int) {
	for _, last := range r.plans {
		if last.Arm == arm.Name {
			trials = max(trials, last.Number)
		}
	}
	return trials
}
