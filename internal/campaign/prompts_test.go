package campaign_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"reqledger/internal/campaign"
	"reqledger/internal/dev/stubs"
	"reqledger/internal/prompt"
	"reqledger/internal/schedule"
	"reqledger/internal/score"
)

func lastMessageAt(t *testing.T, stub *stubs.ChatServer, heading string) string {
	t.Helper()
	for _, request := range stub.Requests() {
		if last := request.Messages[len(request.Messages)-1].Content; strings.HasPrefix(last, heading) {
			return last
		}
	}
	t.Fatalf("no request ends with %q", heading)
	return ""
}

func TestTheAgentIsToldHowItsLastTaskEnded(t *testing.T) {
	t.Parallel()
	c := plan(t, "arms=A", "tasks=4")
	wreck, unclosed := program("import lost\n"), "<file path='half.py'>\n"
	stub := serve(t, &c, script{replies: map[int][]string{1: {solution(1) + unclosed}, 3: {wreck}}}.answer)
	finish(t, c)
	const cause = "No module named 'lost'"
	wantCounts(t, lastMessageAt(t, stub, "# Task 1"), map[string]int{"last task": 0})
	wantCounts(t, lastMessageAt(t, stub, "# Task 2"),
		map[string]int{"were run passed": 1, `"half.py" has no closing tag`: 1, "no usable edit": 0})
	wantCounts(t, lastMessageAt(t, stub, "These tests fail"), map[string]int{cause: 2, "3 replies left": 1})
	wantCounts(t, lastMessageAt(t, stub, "# Rewrite your notes"), map[string]int{cause: 2, "no reply left": 1})
	// Only names cross the clearing.
	wantCounts(t, lastMessageAt(t, stub, "# Task 4"), map[string]int{"FAIL 03-": 2, cause: 0, "command:": 0})
}

func TestTheAgentIsToldThatLooseCodeChangedNothing(t *testing.T) {
	t.Parallel()
	const loose, refused = "```python\n# spend/cli.py\nimport sys\n```\n", "<file path='half.py'>\n"
	const noEdit, why = "no usable edit", "Code counts only inside"
	c := plan(t, "arms=A", "tasks=4")
	stub := serve(t, &c, script{replies: map[int][]string{1: {loose}, 2: {refused}, 3: {loose}}}.answer)
	if got := finish(t, c).Runs[0].NoEdit; got != 3*4 {
		t.Errorf("no_edit is %d, after three tasks of four such replies", got)
	}
	wantCounts(t, lastMessageAt(t, stub, "Your reply held"), map[string]int{noEdit: 1, why: 1})
	wantCounts(t, lastMessageAt(t, stub, "# Task 2"), map[string]int{noEdit: 1, why: 1})
	wantCounts(t, lastMessageAt(t, stub, "# Task 3"), map[string]int{noEdit: 1, why: 0})
	wantCounts(t, lastMessageAt(t, stub, "# Rewrite your notes"), map[string]int{noEdit: 1})
	// After a clearing, there is no reply to speak of.
	wantCounts(t, lastMessageAt(t, stub, "# Task 4"), map[string]int{noEdit: 0})
}

func TestARetiredTestIsNotHeldAgainstTheLastTask(t *testing.T) {
	t.Parallel()
	c := plan(t, "arms=C+", "tasks=7")
	stub := serve(t, &c, script{}.answer)
	finish(t, c)
	wantCounts(t, lastMessageAt(t, stub, "# Task 6"), map[string]int{"FAIL 03-error-text": 1})
	wantCounts(t, lastMessageAt(t, stub, "# Task 7"), map[string]int{"FAIL": 0, "since been retired": 1})
}

func TestAFirstAttemptCanBeCoercedByTheLastTasksEnding(t *testing.T) {
	t.Parallel()
	for protocol, want := range map[string]int{"closed": 1, "study": 0} {
		c := plan(t, "arms=B", "tasks=5", "protocol="+protocol)
		serve(t, &c, script{replies: map[int][]string{5: {solution(5, "text_file_written")}}}.answer)
		coerced := 0
		for _, finding := range finish(t, c).Runs[0].Findings {
			if finding.Kind == score.Coerced && finding.Task == 5 && finding.Attempt == 1 {
				coerced++
			}
		}
		if coerced != want {
			t.Errorf("%s: %d coerced", protocol, coerced)
		}
	}
}

func TestACampaignKeepsThePromptsThatItBeganWith(t *testing.T) {
	t.Parallel()
	texts := prompt.Current().Texts()
	texts["system.tmpl"] = "Earlier wording. " + texts["system.tmpl"]
	texts["judge.tmpl"] = "Earlier wording. " + texts["judge.tmpl"]
	texts["draft.tmpl"] = strings.Replace(texts["draft.tmpl"], "A test has been", "Earlier wording. A test has been", 1)
	earlier, err := prompt.Parse(texts)
	check(t, err)

	c := plan(t, "arms=A", "tasks=4")
	c.Prompts = earlier
	stub := serve(t, &c, script{}.answer)
	finish(t, c)
	c.Prompts, c.Plan = nil, plan(t, "arms=E").Plan
	scored := finish(t, c)

	purposes := map[string]bool{}
	for _, request := range stub.Requests() {
		purposes[purpose(request)] = true
		if !strings.HasPrefix(request.Messages[0].Content, "Earlier wording.") {
			t.Errorf("a request of the %s has today's wording", purpose(request))
		}
	}
	if len(purposes) != 4 {
		t.Errorf("only %v were asked", purposes)
	}
	_, err = campaign.Leaks(scored.History)
	check(t, err)
	check(t, campaign.Audit(t.Context(), scored.History.Journal, scored.History.Record, box, runner, c.Observer))
}

// promptsFolder writes out the built-in templates as Windows would save them, with some replaced.
func promptsFolder(t *testing.T, replaced map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	texts := prompt.Current().Texts()
	maps.Copy(texts, replaced)
	for name, text := range texts {
		saved := "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(saved), 0o600))
	}
	return dir
}

func TestAUsersTemplatesReplaceTheBuiltInOnesForLife(t *testing.T) {
	t.Parallel()
	if same := plan(t, "prompts="+promptsFolder(t, nil)); same.Prompts.Hash() != prompt.Current().Hash() {
		t.Error("unchanged templates make another experiment")
	}
	// The built-in system.tmpl defines what outside.tmpl uses, and an empty text replaces one too.
	dir := promptsFolder(t, map[string]string{"system.tmpl": "You have {{.Attempts}}\ntries.", "files.tmpl": "{{/* none */}}"})
	c := plan(t, "arms=B", "tasks=1", "prompts="+dir)
	stub := serve(t, &c, script{}.answer)
	finish(t, c)
	check(t, os.RemoveAll(dir))
	c.Prompts, c.Plan.Seeds = nil, []int{2}
	finish(t, c)
	verify(t, c.Dir)
	for _, request := range stub.Requests() {
		if got := strings.TrimSpace(request.Messages[0].Content); got != "You have 4\ntries." {
			t.Errorf("the system message is %q", got)
		}
	}
	c.Prompts = prompt.Current()
	wantError(t, c.Run(t.Context()), "holds a campaign with prompts ")
}

func TestEveryBuiltInTemplatePassesTheCheckOfAUsers(t *testing.T) {
	t.Parallel()
	for _, set := range []*prompt.Set{prompt.Current(), prompt.Study()} {
		dir := t.TempDir()
		for name, text := range set.Texts() {
			check(t, os.WriteFile(filepath.Join(dir, name), []byte("{{/* Changed. */}}"+text), 0o600))
		}
		_, err := set.WithFolder(dir)
		check(t, err)
	}
}

func TestEveryFieldOfEveryTemplateIsChecked(t *testing.T) {
	t.Parallel()
	field, dir := regexp.MustCompile(`[{ (a-z]\.[A-Z]\w*`), t.TempDir()
	for name, text := range prompt.Current().Texts() {
		file := filepath.Join(dir, name)
		for _, at := range field.FindAllStringIndex(text, -1) {
			check(t, os.WriteFile(file, []byte(text[:at[1]]+"Typo"+text[at[1]:]), 0o600))
			_, err := prompt.Current().WithFolder(dir)
			line := 1 + strings.Count(text[:at[1]], "\n")
			wantError(t, err, fmt.Sprintf("%s:%d: unknown field %sTypo", file, line, text[at[0]+1:at[1]]))
		}
		check(t, os.RemoveAll(file))
	}
}

func TestAMistakeInATemplateHasItsFileAndLine(t *testing.T) {
	t.Parallel()
	for _, mistake := range []struct{ file, text, want string }{
		{"task.tmpl", "\n{{if .Prompt}}", "task.tmpl:2: unexpected EOF"},
		{"task.tmpl", "\n{{shout .Prompt}}", `task.tmpl:2: function "shout" not defined`},
		{"task.tmpl", "{{$e := .Ending}}\n{{with $e}}{{$.Kept}}{{end}}", "task.tmpl:2: unknown field .Kept"},
		{"task.tmpl", "{{range .Prompt}}{{end}}", "task.tmpl:1: .Prompt is no list"},
		{"task.tmpl", `{{template "endng" .}}`, `task.tmpl:1: no template is named "endng"`},
		{"feedback.tmpl", "{{range $f := .Failures}}{{$f.Name}}{{end}}", "feedback.tmpl:1: unknown field .Name"},
		{"memory.tmpl", "Remember {{.Summary}}", "memory.tmpl:1: text outside a {{define}} is never used"},
		{"memory.tmpl", "\n{{define \"ledgr\"}}x{{end}}", `memory.tmpl:2: nothing uses a template named "ledgr"`},
		{"task.tmpl", "\n", "task.tmpl: the file is empty"},
		{"sytem.tmpl", "x", "sytem.tmpl: this protocol has no template of that name"},
	} {
		_, err := prompt.Current().WithFolder(promptsFolder(t, map[string]string{mistake.file: mistake.text}))
		wantError(t, err, string(filepath.Separator)+mistake.want)
	}

	// The first task has no ending, which only filling it in can show.
	c := plan(t, "prompts="+promptsFolder(t, map[string]string{"task.tmpl": "\n{{.Ending.Green}}"}))
	stub := serve(t, &c, script{}.answer)
	err := c.Run(t.Context())
	wantError(t, err, "/task.tmpl:2:")
	if errors.As(err, new(*schedule.Incomplete)) || len(stub.Requests()) > 0 {
		t.Errorf("the campaign began: %v", err)
	}
}
