package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// The size of the guarded repositories.
const (
	guardFiles        = 10_000
	guardPackages     = 20
	guardTestsPerFile = 10
	guardTests        = 1_000
	guardVersions     = 5
)

// A guardedKind is a runner, and how to write a repository for it. Its tests
// do next to nothing, which is the worst case for the guard's share.
type guardedKind struct {
	name string
	// bare is the runner's own command, which says done when all has passed.
	bare []string
	done string
	// all selects every test.
	all   string
	files func(pkg, file int) map[string]string
	// program is a file of the program, and comment a line that may be added to it.
	program, comment string
	// variable is a format for a numbered statement outside any test.
	variable string
	// further gives a test file, a numbered test to add to it, and that test's id.
	further func(n int) (file, text, id string)
}

var guardedKinds = []guardedKind{
	{
		"go test", []string{"go", "test", "-count=1", "-vet=off", "./..."}, "ok", "./...", goFiles,
		"code/p0/p.go", "// A change.\n", "\nvar limit%d = 1\n", furtherGoTest,
	},
	{
		"pytest", []string{"pytest", "-q"}, " passed in", "tests", pythonFiles,
		"src/p0.py", "# A change.\n", "\nLIMIT_%d = 1\n", furtherPythonTest,
	},
}

func furtherGoTest(n int) (file, text, id string) {
	name := fmt.Sprint("TestFurther", n)
	return "code/p0/f0_test.go", "\nfunc " + name + "(t *testing.T) { Double(1) }\n", "./code/p0:" + name
}

func furtherPythonTest(n int) (file, text, id string) {
	name := fmt.Sprint("test_further_", n)
	return "tests/test_p0_f0.py", "\n\ndef " + name + "():\n    assert double(1)\n", "tests/test_p0_f0.py::" + name
}

func goFiles(pkg, file int) map[string]string {
	tests := fmt.Sprintf("package p%d\n\nimport \"testing\"\n", pkg)
	for i := range guardTestsPerFile {
		tests += fmt.Sprintf("\nfunc TestP%dF%dN%d(t *testing.T) {\n\tif Double(%[3]d) != %d {\n\t\tt.Fail()\n\t}\n}\n",
			pkg, file, i, 2*i)
	}
	code := fmt.Sprintf("package p%d\n\nfunc Double(n int) int { return 2 * n }\n", pkg)
	return map[string]string{
		"go.mod":                          "module example.com/guarded\n\ngo 1.22\n",
		fmt.Sprintf("code/p%d/p.go", pkg): code,
		fmt.Sprintf("code/p%d/f%d_test.go", pkg, file): tests,
	}
}

func pythonFiles(pkg, file int) map[string]string {
	tests := fmt.Sprintf("from p%d import double\n", pkg)
	for i := range guardTestsPerFile {
		tests += fmt.Sprintf("\n\ndef test_%d():\n    assert double(%[1]d) == %d\n", i, 2*i)
	}
	return map[string]string{
		"pytest.ini":                   "[pytest]\npythonpath = src\n",
		".gitignore":                   "__pycache__/\n",
		fmt.Sprintf("src/p%d.py", pkg): "def double(n):\n    return 2 * n\n",
		fmt.Sprintf("tests/test_p%d_f%d.py", pkg, file): tests,
	}
}

// benchmarkGuard reports the worse runner's ratios, and the hook's.
func benchmarkGuard(ctx context.Context, watch stopwatch) ([]ratio, error) {
	top, err := os.MkdirTemp("", "reqledger-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(top)
	binary := filepath.Join(top, "reqledger")
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, "reqledger/cmd/reqledger")
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building reqledger: %w: %s", err, out)
	}
	goCache, err := exec.CommandContext(ctx, "go", "env", "GOCACHE").Output()
	if err != nil {
		return nil, err
	}
	env := append(os.Environ(), "LC_ALL=C.UTF-8", "XDG_CACHE_HOME="+top+"/cache",
		"GOCACHE="+strings.TrimSpace(string(goCache)))
	worst := []ratio{
		{name: "guard_no_ledger_vs_runner"}, {name: "guard_vs_runner"},
		{name: "guard_5_versions_vs_runner"}, {name: "guard_5_edited_vs_runner"},
	}
	var repository guardedRepository
	for _, kind := range guardedKinds {
		repository = guardedRepository{ctx, filepath.Join(top, kind.name), binary, env}
		slowdowns, err := repository.race(watch, kind)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", kind.name, err)
		}
		for i, slowdown := range slowdowns {
			worst[i].value = max(worst[i].value, slowdown)
		}
	}
	const event = `{"hook_event_name": "%s", "session_id": "bench"}`
	hook := []string{binary, "guard", "hook", "claude"}
	if err := repository.command("", fmt.Sprintf(event, "SessionStart"), "in force", hook...).run(); err != nil {
		return nil, err
	}
	watch.rounds *= 5
	times, err := watch.race(
		repository.command("git status", "", "nothing to commit", "git", "status"),
		repository.command("stop hook, tree unchanged", fmt.Sprintf(event, "Stop"), "no edits", hook...))
	if err != nil {
		return nil, err
	}
	return append(worst, ratio{"hook_vs_git_status", times[1] / times[0]}), nil
}

type guardedRepository struct {
	ctx         context.Context
	dir, binary string
	env         []string
}

// command fails unless the program succeeds and says what is wanted.
func (r guardedRepository) command(name, input, want string, args ...string) contender {
	return contender{name, func() error {
		cmd := exec.CommandContext(r.ctx, args[0], args[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdin = r.dir, r.env, strings.NewReader(input)
		out, err := cmd.CombinedOutput()
		if err != nil || !strings.Contains(string(out), want) {
			return errors.Join(err, fmt.Errorf("%s did not say %q: %.2000s", args[0], want, out))
		}
		return nil
	}}
}

func (r guardedRepository) write(kind guardedKind) error {
	files := map[string]string{}
	for n := range guardTests / guardTestsPerFile {
		for name, text := range kind.files(n%guardPackages, n/guardPackages) {
			files[name] = text
		}
	}
	for n := 0; len(files) < guardFiles; n++ {
		files[fmt.Sprintf("docs/%d/%d.md", n/20, n)] = strings.Repeat(fmt.Sprintln("Line of page", n), 100)
	}
	for name, text := range files {
		name = filepath.Join(r.dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (r guardedRepository) addTo(name, text string) contender {
	return contender{"", func() error {
		old, err := os.ReadFile(filepath.Join(r.dir, name))
		return errors.Join(err, os.WriteFile(filepath.Join(r.dir, name), append(old, text...), 0o666))
	}}
}

func (r guardedRepository) commit() []contender {
	return []contender{
		r.command("", "", "", "git", "add", "-A"),
		r.command("", "", "", "git", "-c", "user.name=bench", "-c", "user.email=bench@example.com",
			"-c", "gc.auto=0", "-c", "commit.gpgsign=false", "commit", "-qm", "work"),
	}
}

// race times a green check of a one-line change four times: with no ledger; with all tests pinned; once one
// test file has gained four tests, each pinned in turn; and the same, with a variable beside each test.
func (r guardedRepository) race(watch stopwatch, kind guardedKind) (slowdowns []float64, err error) {
	if err := r.write(kind); err != nil {
		return nil, err
	}
	pin := func(id string) contender {
		return r.command("", "", "pinned ", r.binary, "guard", "add", "--test", id, "Numbers double")
	}
	var gained []contender
	// The gained versions' two commits are taken back.
	edited := []contender{r.command("", "", "", "git", "reset", "-q", "--hard", "HEAD~2")}
	for n := range guardVersions - 1 {
		file, text, id := kind.further(n)
		gained = append(gained, r.addTo(file, "\n"+kind.comment+text), pin(id))
		edited = append(edited, r.addTo(file, fmt.Sprintf(kind.variable, n)+text), pin(id))
	}
	bare := r.command(kind.name, "", kind.done, kind.bare...)
	for _, stage := range []struct {
		name, says string
		steps      []contender
	}{
		{"no ledger", fmt.Sprint("ok: ", guardTests, " tests of"), []contender{r.command("", "", "", "git", "init", "-q")}},
		{"all pinned", fmt.Sprint("ok: ", guardTests, " pinned"), []contender{pin(kind.all)}},
		{"five versions", fmt.Sprint("ok: ", guardTests+guardVersions-1, " pinned"), gained},
		{"five edited versions", fmt.Sprint("ok: ", guardTests+guardVersions-1, " pinned"), edited},
	} {
		check := r.command("guard check, "+stage.name, "", stage.says, r.binary, "guard", "check", "--base", "HEAD~")
		change := []contender{r.addTo(kind.program, kind.comment)}
		for _, step := range slices.Concat(stage.steps, r.commit(), change, r.commit(), []contender{bare}) {
			if err := step.run(); err != nil {
				return nil, err
			}
		}
		start := time.Now()
		if err := check.run(); err != nil {
			return nil, err
		}
		watch.printf("%-36s %10.2f ms\n", "first check, which fills its cache", 1000*time.Since(start).Seconds())
		times, err := watch.race(bare, check)
		if err != nil {
			return nil, err
		}
		watch.printf("the check takes %.2f times as long\n", times[1]/times[0])
		slowdowns = append(slowdowns, times[1]/times[0])
	}
	return slowdowns, nil
}
