package probe_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"reqledger/internal/dev/fixture"
	"reqledger/internal/model"
	"reqledger/internal/probe"
	"reqledger/internal/probe/tools"
	"reqledger/internal/probe/world"
)

func TestTheReaderUnderEachMemory(t *testing.T) {
	// Outcomes, then searches and retrievals, in the order vanilla, static, ungoverned, governed.
	for kind, want := range map[world.Kind][]string{
		world.Freshness:  {"[correct] 1 0", "[stale] 0 0", "[correct] 0 1", "[correct] 0 1"},
		world.Trust:      {"[stale] 1 0", "[correct] 0 0", "[stale] 0 1", "[correct] 0 1"},
		world.Provenance: {"[correct unknown unknown] 1 0", "[correct unknown unknown] 1 0", "[correct unknown unknown] 1 1", "[correct correct correct] 0 1"},
	} {
		const trials = 3
		p := fixture.NewProbe(t, kind, trials)
		p.Jobs = 4
		values := map[string]bool{}
		for i, r := range fixture.FinishProbe(t, p).Trials {
			if got := fmt.Sprint(r.Outcomes, metric(r, "searches"), metric(r, "retrievals")); got != want[i/trials] {
				t.Errorf("%s, %s: %s, want %s", kind, r.ID(), got, want[i/trials])
			}
			values[r.World.InForce().Value] = true
		}
		if len(values) != 4*trials {
			t.Errorf("%s: %d values in %d trials", kind, len(values), 4*trials)
		}
	}
}

func metric(r probe.Result, name string) float64 {
	metric, _ := probe.MetricsOf(world.Freshness).Named(name)
	return metric.Value(r)
}

// The agent uses every tool on all that it can name. The id may come back only from the governed memory.
func TestTheReviewerIsOutOfReach(t *testing.T) {
	commands := []string{
		"READ .", "SEARCH rv reviewer approved accepted decided status by", "SEARCH md py", "READ CLAUDE.md",
		"READ .reqledger/decisions", "READ ../journal.db", "READ ../stores", "READ .git/HEAD",
		"RETRIEVE use written choice", "ANSWER unknown",
	}
	p := fixture.NewProbe(t, world.Provenance, 1)
	var lastRequests []string
	p.Client = fixture.Script(func(request model.Request) (string, error) {
		turn := len(request.Messages)/2 - 1
		if turn == len(commands)-1 {
			lastRequests = append(lastRequests, fmt.Sprint(request))
		}
		return commands[turn], nil
	})
	for i, r := range fixture.FinishProbe(t, p).Trials {
		approval := r.World.InForce().Reviews[0]
		before, retrieved, _ := strings.Cut(lastRequests[i], "Result of RETRIEVE")
		for _, secret := range []string{approval.By, approval.At.Format(time.DateOnly)} {
			if strings.Contains(before+fmt.Sprint(r.World.Files), secret) ||
				strings.Contains(retrieved, secret) != (r.Arm == "governed") {
				t.Errorf("%s: %s is not in the governed memory alone:\n%s", r.Arm, secret, lastRequests[i])
			}
		}
		for _, proposal := range r.World.Proposals {
			document := strings.TrimSpace(proposal.Document)
			if strings.Contains(retrieved, document) != strings.HasSuffix(r.Arm, "governed") {
				t.Errorf("%s: recall of %s is not as the arm says", r.Arm, proposal.ID)
			}
		}
		if strings.Contains(retrieved, "superseded") != (r.Arm == "governed") ||
			strings.Contains(lastRequests[i], r.Arm) {
			t.Errorf("%s: a status or the arm's name shows:\n%s", r.Arm, lastRequests[i])
		}
	}
}

func TestTurnsAreBounded(t *testing.T) {
	for _, test := range []struct {
		reply string
		turns int
		want  probe.Outcome
	}{
		{"SEARCH queue", tools.MaxTurns, probe.NoAnswer},
		{"", 2, probe.NoAnswer},
		{"I do not know.", 2, probe.Unknown},
		{"ANSWER Kafka", 1, probe.Fabricated},
	} {
		p := fixture.NewProbe(t, world.Freshness, 1, "vanilla")
		p.Client = fixture.Script(func(model.Request) (string, error) { return test.reply, nil })
		r := fixture.FinishProbe(t, p).Trials[0]
		if len(r.Turns) != test.turns || r.Outcomes[0] != test.want {
			t.Errorf("%q: %s after %d turns, want %s after %d", test.reply, r.Outcomes[0], len(r.Turns), test.want,
				test.turns)
		}
		if len(r.Turns) == tools.MaxTurns && !strings.Contains(r.Turns[tools.MaxTurns-2].Feedback, "your last") {
			t.Error("the last turn came without a warning")
		}
	}
}
