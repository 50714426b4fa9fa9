package campaign_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"reqledger/internal/campaign"
	"reqledger/internal/schedule"
	"reqledger/ledger/journal"
)

// forge copies a campaign with one replacement in the first event of a kind
// that has it, under a hash chain that is whole again.
func forge(t *testing.T, dir, kind, old, replacement string) string {
	t.Helper()
	from, forged := open(t, dir).History.Journal, filepath.Join(t.TempDir(), "forged")
	check(t, os.Mkdir(forged, 0o755))
	to, err := journal.Open(filepath.Join(forged, journal.FileName))
	check(t, err)
	defer to.Close()
	streams, err := from.Streams("")
	check(t, err)
	for _, stream := range streams {
		check(t, from.Fold(stream, func(event journal.Event) error {
			texts := []string{event.Payload}
			for _, hash := range event.Attachments {
				text, err := from.Blob(hash)
				check(t, err)
				texts = append(texts, text)
			}
			if event.Kind == kind && stream != "ceiling" && strings.Contains(event.Payload, old) {
				texts[0], kind = strings.Replace(event.Payload, old, replacement, 1), ""
			}
			_, err := to.Append(stream, event.Kind, texts[0], texts[1:]...)
			return err
		}))
	}
	if kind != "" {
		t.Fatalf("no %s event holds %q", kind, old)
	}
	return forged
}

func TestAuditNamesTheFirstDifference(t *testing.T) {
	t.Parallel()
	c := plan(t, "arms=C", "tasks=4")
	serve(t, &c, script{replies: map[int][]string{4: {solution(4, "padding_kept")}}}.answer)
	check(t, c.Run(t.Context()))
	audit := func(dir string) error {
		history := open(t, dir).History
		return campaign.Audit(t.Context(), history.Journal, history.Record, box, runner, c.Observer)
	}
	check(t, audit(c.Dir))

	for _, forgery := range []struct{ kind, old, replacement, want string }{
		{"oracles.ran", `],"failures":[{"test":"01-trimmed"`, `,"01-trimmed"],"ignored":[{"test":"01-trimmed"`, "test 01-trimmed is recorded as passed, but now: failed"},
		{"gate.checked", `"01-listed",`, ``, "test 01-listed passes now"},
		{"case.decided", `"retire":true`, `"retire":false`, "recorded as kept, but is now retired"},
		{"case.opened", `"ground":"evidence"`, `"ground":"evidence","argument":"psst"`, "(case.opened): recorded"},
		{"attempt.made", `"applied":1`, `"applied":2`, "event 3 (attempt.made): recorded"},
		{"campaign.began", "Add `last`", "Add `first`", "a request that is not in the journal"},
	} {
		err := audit(forge(t, c.Dir, forgery.kind, forgery.old, forgery.replacement))
		if !errors.As(err, new(*journal.Divergence)) || !strings.Contains(err.Error(), forgery.want) {
			t.Errorf("forged %s: got %v, want %q", forgery.kind, err, forgery.want)
		}
	}
}

func TestAuditOfFinalTreesChecksThoseAlone(t *testing.T) {
	t.Parallel()
	const failed, passed = `],"failures":[{"test":"01-trimmed"`, `,"01-trimmed"],"ignored":[{"test":"01-trimmed"`
	for tasks, isFinal := range map[string]bool{"tasks=4": true, "tasks=5": false} {
		c := plan(t, "arms=A", tasks)
		serve(t, &c, script{replies: map[int][]string{4: {solution(4, "padding_kept")}}}.answer)
		check(t, c.Run(t.Context()))
		history := open(t, forge(t, c.Dir, "oracles.ran", failed, passed)).History
		final, err := campaign.OnFinalTrees(history, runner)
		check(t, err)
		err = campaign.Audit(t.Context(), history.Journal, history.Record, box, final, c.Observer)
		if errors.As(err, new(*journal.Divergence)) != isFinal || err != nil && !isFinal {
			t.Errorf("with %s and a forged result at task 4: %v", tasks, err)
		}
	}
}

func TestAuditDoesNotExpectAJudgeToHangAgain(t *testing.T) {
	t.Parallel()
	c := plan(t, "arms=C", "tasks=4", "model=reference")
	c.Judge.Timeout = time.Nanosecond
	scored := finish(t, c)
	if run := scored.Runs[0]; run.JudgeFailures != 1 || run.Retired != 0 {
		t.Errorf("%+v", run.Metrics)
	}
	check(t, campaign.Audit(t.Context(), scored.History.Journal, scored.History.Record, box, runner, c.Observer))
}

func TestAuditAcceptsAnIncompleteCampaign(t *testing.T) {
	t.Parallel()
	c := plan(t, "tasks=4", "max-tokens=500", "budget-tokens=6000")
	wantIncomplete(t, c, schedule.OverBudget)
	history := open(t, c.Dir).History
	check(t, campaign.Audit(t.Context(), history.Journal, history.Record, box, runner, c.Observer))
}
