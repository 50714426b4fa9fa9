package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"reqledger/internal/agent"
	"reqledger/internal/model"
	"reqledger/internal/prompt"
	"reqledger/internal/sim"
	"reqledger/tasks"
)

// Settings are what must be the same for runs to be compared. A server's
// address is not among them: a server may move, or be given a larger context.
type Settings struct {
	Model string `json:"model"`
	// Agent is zero unless an outside agent does the tasks, which Model then names.
	Agent OutsideAgent `json:"agent,omitzero"`
	// AnsweredBy names who answers through the relay, if it takes part.
	AnsweredBy string `json:"answered_by,omitempty"`
	// Recorded says that the replies were not asked for, but taken from another campaign.
	Recorded bool `json:"recorded,omitempty"`
	// Simulated says that the agent or the judge is not a real model.
	Simulated bool           `json:"simulated"`
	Protocol  agent.Protocol `json:"protocol"`
	// Judge is a built-in judge's name, or a plugin's file name and hash.
	Judge      string `json:"judge"`
	JudgeModel string `json:"judge_model"`
	// Tasks is how many of the suite's tasks a run does.
	Tasks int `json:"tasks"`
	// Attempts is how many replies a task may have.
	Attempts int `json:"attempts"`
	// ClearEvery is how many tasks a conversation has; 0 never clears.
	ClearEvery int `json:"clear_every"`
	NotesBytes int `json:"notes_bytes"`
	MaxTokens  int `json:"max_tokens"`
	// Temperature is nil when none is sent.
	Temperature *float64 `json:"temperature"`
	// Request is added to the body of each request to the agent's model.
	Request model.Fields `json:"request,omitempty"`
	// Headers names, by header, the variable that holds its value.
	Headers map[string]string `json:"headers,omitempty"`
	// Sim holds the simulated model's rates, if it takes part.
	Sim sim.Rates `json:"sim,omitzero"`
}

// The defaults, which are also the settings of a journal that records none.
const (
	DefaultAttempts   = 4
	DefaultClearEvery = 3
	DefaultNotesBytes = 6000
)

// ClearsAfter reports whether the conversation ends with that task.
func (s Settings) ClearsAfter(task int) bool { return s.ClearEvery > 0 && task%s.ClearEvery == 0 }

// Unnamed is who answers through the relay until --answered-by names them.
const Unnamed = "someone unnamed"

// An OutsideAgent is a coding agent that runs as a program of its own.
type OutsideAgent struct {
	// Digest stands for its arguments and scripts, which may hold a key.
	Digest  string `json:"digest"`
	Timeout string `json:"timeout"`
}

// Outside reports whether an outside agent does the tasks.
func (s Settings) Outside() bool { return s.Agent != OutsideAgent{} }

func (s Settings) request(seed int, messages []model.Message) model.Request {
	return model.Request{Messages: messages, Seed: seed, MaxTokens: s.MaxTokens, Temperature: s.Temperature}
}

// ModelLabel is the model's name, marked if it is simulated or recorded.
func (s Settings) ModelLabel() string {
	if sim.Named(s.Model) {
		return s.Model + " (simulated)"
	}
	if s.Recorded {
		return s.Model + " (recorded)"
	}
	return s.Model
}

// A Header is a campaign's first event; another may replace it until the first call, or to add tasks.
// With the suite and the prompts in it, the journal alone is enough to score and to verify.
type Header struct {
	Settings Settings     `json:"settings"`
	Suite    *tasks.Suite `json:"suite"`
	Shard    Shard        `json:"shard,omitzero"`
	// Prompts are the user's, or the protocol's as the campaign began. Run fills in the latter if they are nil.
	Prompts *prompt.Set `json:"prompts"`
	// HeadersFor stands for the server that Settings.Headers were last given for.
	HeadersFor string `json:"headers_for,omitempty"`
}

// Differences names what keeps other from being the same experiment as h.
func (h Header) Differences(other Header) []string {
	var differences []string
	theirs := other.facts()
	for i, mine := range h.facts() {
		// Another protocol has other prompts, which goes without saying.
		if mine.name == "prompts" && h.Settings.Protocol != other.Settings.Protocol {
			continue
		}
		if mine != theirs[i] {
			differences = append(differences, fmt.Sprintf("%s %s, not %s", mine.name, mine.value, theirs[i].value))
		}
	}
	return differences
}

type fact struct{ name, value string }

func (h Header) facts() []fact {
	s, temperature := h.Settings, "none"
	if s.Temperature != nil {
		temperature = strconv.FormatFloat(*s.Temperature, 'g', -1, 64)
	}
	replies := "new"
	if s.Recorded {
		replies = "recorded"
	}
	return []fact{
		{"suite", fmt.Sprintf("%s (%.12s)", h.Suite.Name, h.Suite.Hash)},
		{"model", s.Model},
		{"agent's arguments and scripts", cmp.Or(s.Agent.Digest, "none")},
		{"agent-timeout", cmp.Or(s.Agent.Timeout, "none")},
		{"protocol", string(s.Protocol)},
		{"prompts", h.Prompts.Hash()},
		{"answered-by", cmp.Or(s.AnsweredBy, "none")},
		{"replies", replies},
		{"judge", s.Judge},
		{"judge-model", s.JudgeModel},
		{"tasks", strconv.Itoa(s.Tasks)},
		{"attempts", strconv.Itoa(s.Attempts)},
		{"clear-every", strconv.Itoa(s.ClearEvery)},
		{"notes-bytes", strconv.Itoa(s.NotesBytes)},
		{"max-tokens", strconv.Itoa(s.MaxTokens)},
		{"temperature", temperature},
		{"request", cmp.Or(string(s.Request), "none")},
		{"headers", cmp.Or(s.listHeaders(), "none")},
		{"sim rates", s.Sim.String()},
	}
}

func (s Settings) listHeaders() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		pairs = append(pairs, name+"="+s.Headers[name])
	}
	return strings.Join(pairs, ",")
}
