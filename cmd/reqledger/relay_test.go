package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"reqledger/internal/agent"
	"reqledger/tasks"
)

// awaitConversations returns the lines of `relay list` once there are that many.
func awaitConversations(t *testing.T, dir string, count int) []string {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		listed, _ := exec.Command("reqledger", "relay", "list", dir).Output()
		if strings.Count(string(listed), "\n") == count {
			return strings.Split(strings.TrimSpace(string(listed)), "\n")
		}
	}
	t.Fatalf("%d conversations never waited", count)
	return nil
}

func start(t *testing.T, arguments ...string) *exec.Cmd {
	t.Helper()
	command := exec.CommandContext(t.Context(), "reqledger", arguments...)
	check(t, command.Start())
	return command
}

// relayStep runs one of the relay's commands, and holds its exit code and output against a pattern.
func relayStep(t *testing.T, stdin string, code int, pattern string, arguments ...string) string {
	t.Helper()
	command := exec.Command("reqledger", append([]string{"relay"}, arguments...)...)
	command.Stdin = strings.NewReader(stdin)
	said, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code || !regexp.MustCompile(pattern).Match(said) {
		t.Fatalf("relay %q: want exit %d and %s, got exit %d and:\n%s", arguments, code, pattern,
			command.ProcessState.ExitCode(), said)
	}
	return string(said)
}

func TestACampaignIsAnsweredThroughTheRelay(t *testing.T) {
	t.Parallel()
	suite, err := tasks.Open(notes)
	check(t, err)
	solution := func(task int) string {
		tree, err := suite.Solution(task)
		check(t, err)
		return agent.FileBlock("notes.py", tree["notes.py"])
	}
	dir := filepath.Join(t.TempDir(), "out")
	const judgeTimeout = 2 * time.Second
	running := start(t, "run", "--model", "relay", "--suite", notes, "--arms", "C", "--seeds", "1", "--tasks", "4",
		"--out", dir)
	first, state, _ := strings.Cut(awaitConversations(t, dir, 1)[0], " ")
	if state != "agent new" {
		t.Errorf("listed as %q", state)
	}

	relayStep(t, "", 2, "has no conversation", "next", dir, "../"+first[3:])
	relayStep(t, solution(1), 2, "not been read to its end", "reply", dir, first)
	relayStep(t, "", 0, `(?s)^=== Your instructions.*page 1 of 2.*--page 2\n$`, "next", dir, first, "--page-bytes",
		"1100")
	relayStep(t, solution(1), 2, "not been read to its end", "reply", dir, first)
	relayStep(t, "", 0, `(?s)# Task 1.*page 2 of 2`, "next", dir, first, "--page-bytes", "1100")
	relayStep(t, " \n", 2, "the reply is empty", "reply", dir, first)
	relayStep(t, solution(1), 0,
		`(?s)# Task 2.*tests that were run passed.*what has changed.*01-stored.*--request 2\n$`, "reply", dir,
		first)
	relayStep(t, solution(1), 2, "request 2 waits, not 1", "reply", dir, first, "--request", "1")
	relayStep(t, "", 0, `(?s)^=== Your instructions ===.*# Task 1.*def load.*# Task 2`, "next", dir, first, "--all")

	// A reply that comes while the campaign is dead is kept, and the conversation goes on after it.
	check(t, running.Process.Kill())
	_ = running.Wait()
	relayStep(t, solution(2), 3, "not running", "reply", dir, first)
	relayStep(t, solution(2), 2, "has its answer already", "reply", dir, first)
	running = start(t, "run", "--answered-by", "a <b>tester</b>", "--judge-timeout", judgeTimeout.String(), "--out",
		dir)
	awaitConversations(t, dir, 1)
	relayStep(t, solution(2), 2, "not been read to its end", "reply", dir, first)
	if news := relayStep(t, "", 0, "# Task 3", "next", dir, first); strings.Contains(news, "# Task 2") {
		t.Errorf("an old message is shown again:\n%s", news)
	}
	relayStep(t, solution(3), 0, "has ended", "reply", dir, first)

	hearing, state, _ := strings.Cut(awaitConversations(t, dir, 1)[0], " ")
	shown := relayStep(t, "", 0, `<case ground="evidence">`, "next", dir, hearing)
	if state != "judge new" || strings.Contains(shown, "def load") {
		t.Errorf("listed as %q, and shown:\n%s", state, shown)
	}
	time.Sleep(judgeTimeout + judgeTimeout/4)
	relayStep(t, "VERDICT: retire\r\nREASON: Stale.\r\n", 0, "has ended", "reply", dir, hearing)

	second, _, _ := strings.Cut(awaitConversations(t, dir, 1)[0], " ")
	relayStep(t, "", 0, `(?s)^=== Your instructions ===.*# Task 4`, "next", dir, second)
	relayStep(t, solution(4), 0, "has ended", "reply", dir, second)
	check(t, running.Wait())

	reported := jsonReport(t, dir)
	for _, want := range []string{`"retention": 1,`, `"retired": 1,`, `"judge_failures": 0,`, `"unknown_usage": 5`, "tester"} {
		if !strings.Contains(reported, want) {
			t.Errorf("the report lacks %s", want)
		}
	}
	check(t, os.RemoveAll(filepath.Join(dir, "relay")))
	output(t, exec.Command("reqledger", "verify", dir))
}

func TestMoreConversationsWaitThanAServerWouldGetCalls(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "out")
	running := start(t, "run", "--model", "relay", "--suite", notes, "--arms", "A,B", "--seeds", "1-12", "--tasks", "1",
		"--out", dir)
	// The arms of a seed ask the same, and so share a conversation.
	awaitConversations(t, dir, 12)
	check(t, running.Process.Signal(os.Interrupt))
	_ = running.Wait()
	if code := running.ProcessState.ExitCode(); code != exitIncomplete {
		t.Errorf("exit code %d", code)
	}
}

func TestAProbeIsAnsweredThroughTheRelayAndIsNotTimed(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "out")
	command := []string{
		"probe", "trust", "--model", "relay", "--answered-by", "a tester", "--arms", "vanilla", "--trials", "2",
		"--out", dir,
	}
	running := start(t, command...)
	first, _, _ := strings.Cut(awaitConversations(t, dir, 1)[0], " ")
	relayStep(t, "", 0, "=== Your instructions", "next", dir, first)
	relayStep(t, "READ README.md", 0, "--request 2", "reply", dir, first)

	check(t, running.Process.Kill())
	_ = running.Wait()
	running = start(t, command...)
	awaitConversations(t, dir, 1)
	relayStep(t, "ANSWER I don't know", 0, "has ended", "reply", dir, first)

	second, _, _ := strings.Cut(awaitConversations(t, dir, 1)[0], " ")
	relayStep(t, "", 0, "=== Your instructions", "next", dir, second)
	relayStep(t, "ANSWER I don't know", 0, "has ended", "reply", dir, second)
	check(t, running.Wait())

	reported := jsonReport(t, dir)
	for _, want := range []string{`"scored": 2,`, `"unknown": 1`, `"answered_by": "a tester"`, "RELAYED"} {
		if !strings.Contains(reported, want) {
			t.Errorf("the report lacks %s", want)
		}
	}
	for _, unwanted := range []string{"seconds", "voided"} {
		if strings.Contains(reported, unwanted) {
			t.Errorf("the report has %s", unwanted)
		}
	}
}
