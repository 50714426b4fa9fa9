//go:build servers && linux

package servers_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"reqledger/internal/dev/stubs"
	"reqledger/internal/model"
)

const (
	maxTokens = 200
)

// reqledger runs the program, checks its exit code, and returns what it printed.
func reqledger(t *testing.T, wantExit int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	command := exec.CommandContext(t.Context(), stubs.Binary(), args...)
	command.Env = append(os.Environ(), "OPENAI_API_KEY=", "REQLEDGER_JUDGE_API_KEY=", "XDG_CACHE_HOME="+t.TempDir())
	command.Stdout, command.Stderr = &out, &errs
	if err := command.Run(); command.ProcessState.ExitCode() != wantExit {
		t.Fatalf("reqledger %s: %v, want exit status %d\n%s", strings.Join(args, " "), err, wantExit, &errs)
	}
	return out.String(), errs.String()
}

func run(t *testing.T, wantExit int, baseURL, dir string) (stderr string) {
	t.Helper()
	// Two attempts keep the conversation well within the tiny model's largest context.
	_, stderr = reqledger(t, wantExit, "run", "--suite", suite, "--tasks", "2", "--arms", "B", "--seeds", "1", "--out",
		dir, "--model", stubs.Model, "--base-url", baseURL, "--max-tokens", strconv.Itoa(maxTokens), "--attempts", "2")
	return stderr
}

type report struct {
	Planned, Scored int
	Simulated       bool
	Runs            []struct {
		Status, Reason string
		TokensIn       int `json:"tokens_in"`
		TokensOut      int `json:"tokens_out"`
	}
}

func readReport(t *testing.T, dir string) (r report) {
	t.Helper()
	text, _ := reqledger(t, 0, "report", "--format", "json", dir)
	err := json.Unmarshal([]byte(text), &r)
	if err != nil || len(r.Runs) != 1 {
		t.Fatalf("want a report of one run: %v\n%s", err, text)
	}
	return r
}

// firstPromptTokens measures the campaign's first prompt, at the tiny model's token a byte.
func firstPromptTokens(t *testing.T) int {
	t.Helper()
	stub := stubs.NewChatServer(func(model.Request) (model.Reply, error) { return model.Reply{Text: "no"}, nil })
	defer stub.Close()
	run(t, 0, stub.URL, t.TempDir())
	return stub.Requests()[0].Bytes()
}

func TestARunOnOllama(t *testing.T) {
	ollama, unbrokenDir := stubs.StartOllama(t, stubs.MaxContext), t.TempDir()
	run(t, 0, stubs.URL, unbrokenDir)
	unbroken := readReport(t, unbrokenDir)
	if unbroken.Scored != 1 || unbroken.Simulated || unbroken.Runs[0].TokensOut < 2*maxTokens {
		t.Fatalf("with a large context: %+v", unbroken)
	}

	goesOnOnceRaised := func(t *testing.T, dir string) {
		ollama.SetContext(stubs.MaxContext)
		run(t, 0, stubs.URL, dir)
		if diff := cmp.Diff(unbroken, readReport(t, dir)); diff != "" {
			t.Errorf("the report differs from an unbroken run's:\n%s", diff)
		}
	}
	firstPrompt := firstPromptTokens(t)

	t.Run("the first prompt does not fit", func(t *testing.T) {
		dir := t.TempDir()
		ollama.SetContext(firstPrompt / 2)
		if stderr := run(t, 3, stubs.URL, dir); !strings.Contains(stderr, "raise the server's context size") {
			t.Errorf("the message does not say what to do:\n%s", stderr)
		}
		goesOnOnceRaised(t, dir)
	})

	t.Run("a later prompt does not fit", func(t *testing.T) {
		dir := t.TempDir()
		ollama.SetContext(firstPrompt + maxTokens + 100)
		run(t, 3, stubs.URL, dir)
		got := readReport(t, dir)
		if got.Scored != 0 || got.Runs[0].Status != "incomplete" || !strings.Contains(got.Runs[0].Reason, "truncated") {
			t.Errorf("want the run incomplete for truncation: %+v", got)
		}
		goesOnOnceRaised(t, dir)
	})
}
