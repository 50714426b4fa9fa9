package report

import (
	"encoding/csv"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"reqledger/arms"
	"reqledger/internal/calls"
	"reqledger/internal/dev/fixture"
	"reqledger/internal/experiment"
	"reqledger/internal/model"
	"reqledger/internal/probe/world"
	"reqledger/internal/schedule"
	"reqledger/internal/score"
	"reqledger/internal/sim"
	"reqledger/internal/stats"
	"reqledger/judge"
	"reqledger/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Init()
	judge.Init()
	os.Exit(m.Run())
}

// eventful is two wrecked runs of arm A. Seed 2 got another model than seed 1, and in each of
// its calls was cut off, reasoned for 7 tokens and was refused a host.
func eventful(t *testing.T) *score.Campaign {
	shown := fixture.Campaign{
		Suite: "../../tasks/testdata/notes", Tasks: 1, Rates: sim.Rates{Wreck: 1},
		Plan: experiment.Plan{Arms: arms.Table[:1], Seeds: []int{1, 2}},
	}.Scored(t).History
	shown.Settings.AnsweredBy, shown.Settings.JudgeModel = "Someone "+hostile, "relay"
	for id, call := range shown.Calls {
		call.Reply.Model = "january"
		if call.Seed == 2 {
			call.Reply = model.Reply{Model: "june", CutOff: true, BlockedHosts: []string{"oracles.test"}}
			call.Charged.Reasoning = 7
		}
		shown.Calls[id] = call
	}
	c, err := score.Of(shown)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// contains ignores where lines were wrapped, and Markdown's escapes.
func contains(t *testing.T, format, got string, wanted ...string) {
	t.Helper()
	flat := strings.ReplaceAll(strings.Join(strings.Fields(got), " "), `\`, "")
	for _, want := range wanted {
		if !strings.Contains(flat, want) {
			t.Errorf("%s lacks %q:\n%.3000s", format, want, got)
		}
	}
}

func TestEveryFormatSaysWhoAnsweredAndWhatWentWrong(t *testing.T) {
	c := eventful(t)
	replies := len(c.History.Calls) / 2
	for _, format := range []string{"text", "markdown", "html", "junit", "json"} {
		got := render(t, format, c, Options{})
		contains(t, format, got,
			"answered by Someone", "temperature, seed and token cap were not applied",
			"MIXED MODELS: requests for sim were answered by january and june",
			"replies reached the cap", "--max-tokens", "tried to reach oracles.test",
			"Nothing can be told: different models answered the runs.")
		if strings.Contains(got, "\x1b") || format != "text" && strings.Contains(got, "<img src=x>") {
			t.Errorf("%s lets the name of who answered through", format)
		}
		if format != "json" && format != "junit" {
			contains(t, format, got, "Wrecked: A (seeds 1-2).", "A, seed 2: oracles.test.",
				"january, as sim: A (seed 1).", "june, as sim: A (seed 2).", "of them on reasoning")
		}
	}
	if got := strings.Count(render(t, "junit", c, Options{}), "WRECKED"); got != 2 {
		t.Errorf("JUnit marks %d wrecks", got)
	}

	report := gjson.Parse(render(t, "json", c, Options{}))
	for path, want := range map[string]int{
		"cut_off_replies": replies, "runs.0.cut_off": 0, "runs.1.cut_off": replies, "arms.0.wrecked": 2,
		"reasoning_tokens_spent": 7 * replies, "runs.1.reasoning_tokens": 7 * replies,
	} {
		if got := report.Get(path); !got.Exists() || got.Int() != int64(want) {
			t.Errorf("%s is %s, want %d", path, got.Raw, want)
		}
	}
	contains(t, "json", report.Get("runs.1.[wrecked,served_models,blocked_hosts]|@ugly").Raw,
		`[true,[{"requested":"sim","served":"june"}],["oracles.test"]]`)

	rows, err := csv.NewReader(strings.NewReader(render(t, "csv", c, Options{}))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"wrecked": "true", "served_model": "june", "mixed_models": "true", "blocked_hosts": "oracles.test",
		"answered_by": `Someone =HYPERLINK("http://x.test");'@SUM`, "not_applied": "temperature seed max_tokens",
	} {
		contains(t, "csv", rows[2][slices.Index(rows[0], name)], want)
	}

	run, err := c.History.Run(c.Runs[1].Planned())
	if err != nil {
		t.Fatal(err)
	}
	var shown strings.Builder
	if err := Show(&shown, c.History, run, ShowOptions{}); err != nil {
		t.Fatal(err)
	}
	contains(t, "show", shown.String(), "WRECKED", "CUT OFF", "served as june", "answered by Someone",
		"was refused: oracles.test", "cut off at --max-tokens")
}

func TestAnUneventfulCampaignHasNoSuchMarks(t *testing.T) {
	for _, format := range []string{"text", "junit", "json"} {
		got := render(t, format, invented(1), Options{})
		marks := []string{"WRECKED", "Wrecked:", "CUT OFF", "CAPPED", "MIXED", "BLOCKED", "RELAYED", "NO EDIT"}
		for _, mark := range marks {
			if strings.Contains(got, mark) {
				t.Errorf("%s says %s", format, mark)
			}
		}
	}
}

func TestAReportWarnsOfARunWithoutAnEdit(t *testing.T) {
	c := invented(1)
	c.Runs[0].Attempts, c.Runs[0].NoEdit = 8, 8
	c.Runs[1].Attempts, c.Runs[1].NoEdit = 8, 7
	for _, format := range []string{"text", "markdown", "junit", "json"} {
		contains(t, format, render(t, format, c, Options{}), "NO EDIT: in 1 run no reply held a usable edit")
	}
}

func servedBy(c *score.Campaign, requestedAndServed ...[2]string) *score.Campaign {
	c.History.Calls = map[string]calls.Call{}
	for _, names := range requestedAndServed {
		c.History.Calls[names[0]+names[1]] = calls.Call{Model: names[0], Reply: model.Reply{Model: names[1]}}
	}
	return c
}

func TestMixedModelsGetNoVerdict(t *testing.T) {
	for name, test := range map[string]struct {
		campaign *score.Campaign
		mixed    bool
	}{
		"two versions": {servedBy(invented(8), [2]string{"m", "m-1"}, [2]string{"m", "m-2"}), true},
		"one model, spelled in several ways, and the judge's": {servedBy(invented(8),
			[2]string{"m", "/a/m.gguf"}, [2]string{"m", "/b/m.gguf"}, [2]string{"m", ""}, [2]string{"j", "j-1"}), false},
	} {
		s, err := Summarise(test.campaign, "")
		if err != nil {
			t.Fatal(err)
		}
		rows := render(t, "csv", test.campaign, Options{})
		column, err := ReadTable("report.csv", strings.NewReader(rows), "retention")
		if err != nil {
			t.Fatal(err)
		}
		compared, err := summariseTable(column, "")
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range slices.Concat(s.Comparisons, compared.Comparisons) {
			if (c.Verdict == stats.Withheld) != test.mixed {
				t.Fatalf("%s: %s is %s on %s", name, c.Arm, c.Verdict, c.Metric)
			}
		}
		judged := func(p Prediction) bool { return p.Verdict != stats.Inconclusive }
		if slices.ContainsFunc(s.Predictions, judged) == test.mixed {
			t.Errorf("%s: the predictions are %+v", name, s.Predictions)
		}
	}
}

func TestAProbeSaysWhoAnswered(t *testing.T) {
	r := fixture.FinishProbe(t, fixture.NewProbe(t, world.Freshness, 2, "vanilla", "governed"))
	odd := r.Trials[1].Turns[0].Call
	for id, call := range r.Calls {
		call.Reply.Model = "january"
		if id == odd {
			call.Reply = model.Reply{Model: "june", CutOff: true}
		}
		r.Calls[id] = call
	}
	contains(t, "text", probeReport(t, "text", r, ""), "CUT OFF: 1 reply", "june, as sim: vanilla (seed 2).",
		"Nothing can be told: different models answered the trials.")
}

func TestAPartAtTheCeilingDoesNotSpeakForTheProbe(t *testing.T) {
	r := fixture.FinishProbe(t, fixture.NewProbe(t, world.Provenance, 1, "vanilla", "governed"))
	contains(t, "text", probeReport(t, "text", r, ""),
		"correct values is at the ceiling (1.000), on too few trials for a verdict.",
		"that part of the question can't separate them",
		"Nothing can be told from 1 trial")
}

func TestACappedRunGetsItsOwnAdvice(t *testing.T) {
	c := invented(2)
	c.Runs[2] = score.Run{
		Arm: c.Runs[2].Arm, Seed: 1, Stop: &schedule.Stop{Cause: schedule.Capped, Reason: "no answer"},
	}
	got := render(t, "text", c, Options{})
	contains(t, "text", got, "CAPPED: in 1 run,",
		"B gets no verdict: runs were lost when reasoning used up --max-tokens.")
	if strings.Contains(got, "overflow") || strings.Contains(got, "resumes") {
		t.Errorf("the advice is for another cause:\n%s", got)
	}
}

func TestOnePValueUnlessAllAreAskedFor(t *testing.T) {
	c := invented(2)
	c.Arms, c.Runs = c.Arms[:2], c.Runs[:4]
	for _, format := range []string{"text", "markdown"} {
		for _, all := range []bool{false, true} {
			got := render(t, format, c, Options{AllStatistics: all})
			if strings.Contains(got, "rank p") != all {
				t.Errorf("%s, with all statistics %v:\n%s", format, all, got)
			}
		}
	}
}

func TestCSVKeepsItsFirstColumnsInPlace(t *testing.T) {
	header, _, _ := strings.Cut(render(t, "csv", invented(1), Options{}), "\n")
	columns := strings.Split(header, ",")
	if columns[36] != "unknown_usage" || columns[37] != "cause" || columns[43] != "unconfined" {
		t.Error(header)
	}
}
