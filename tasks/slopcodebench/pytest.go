package slopcodebench

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"reqledger/internal/text"
	"reqledger/replay"
	"reqledger/replay/runner"
)

// leastSeconds leaves room for pytest's own start beside the benchmark's limit.
const leastSeconds = 60

// configuration is what pytest needs beside any of the tests.
func (p *problem) configuration() replay.Tree {
	files := replay.Tree{"pytest.ini": "[pytest]\n"}
	maps.Copy(files, p.helpers)
	return files
}

func (p *problem) runner(python string, shared replay.Tree) *runner.Spec {
	files := p.configuration()
	maps.Copy(files, shared)
	// Some tests start the program without a PATH.
	interpreter := "python3"
	if path.IsAbs(python) {
		interpreter = quote(python)
	}
	return &runner.Spec{
		Command: []string{
			python, "-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "--junitxml={report}",
			"--entrypoint=" + interpreter + " {program}/" + p.entry,
			"--checkpoint=" + p.checkpoints[0].name, "{tests}",
		},
		Format: runner.JUnit, Files: asSuiteFiles(files), Seconds: max(p.seconds, leastSeconds),
	}
}

var needsNoQuotes = text.Pattern(`^[\w/.:\[\]-]+$`)

// quote makes one word, for a shell or for the test language.
func quote(word string) string {
	if needsNoQuotes().MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
}

// test gives a candidate only its own data, so that an oracle's is never laid out beside a ledger test.
func (p *problem) test(c *candidate) replay.Test {
	module := "tests/test_" + strings.ReplaceAll(c.id, "-", "_") + ".py"
	data := replay.Tree{}
	for _, file := range c.data {
		data[file] = p.data[file]
	}
	for _, other := range p.checkpoints {
		if strings.Contains(c.function.Source, "from test_"+other.name+" import ") {
			data[modulePath(other.name)] = other.helpers
		}
	}
	data = asSuiteFiles(data)
	call := quote(module + "::" + c.function.Name + c.parameters)
	// Only tests with the same arguments can share a start of pytest.
	if c.checkpoint != p.checkpoints[0].name && p.asksForCheckpoint(c.function) {
		call += " --checkpoint=" + c.checkpoint
	}
	archive := txtar.Archive{Comment: fmt.Appendf(nil, "runner %s\n\n", call)}
	for _, file := range data.Paths() {
		archive.Files = append(archive.Files, txtar.File{Name: file, Data: []byte(data[file])})
	}
	archive.Files = append(archive.Files, txtar.File{Name: module, Data: []byte(c.function.Source)})
	return replay.Test{ID: c.id, Source: string(txtar.Format(&archive))}
}

// asksForCheckpoint looks for a use of the option, or of the fixture that reads it, beyond their definitions.
func (p *problem) asksForCheckpoint(function slice) bool {
	const fixture, option = "checkpoint_name", "--checkpoint"
	helpers := strings.Join(slices.Collect(maps.Values(p.helpers)), "\n")
	fixtures := strings.Count(helpers, "def "+fixture+"(")
	return strings.Contains(function.Source, fixture) || strings.Contains(function.Source, option) ||
		strings.Count(helpers, fixture) > fixtures || strings.Count(helpers, option) > 1+fixtures
}

func (p *problem) smokeTest() replay.Test {
	return p.test(&candidate{id: "smoke", checkpoint: p.checkpoints[0].name, function: smoke})
}

var smoke = slice{Name: "test_starts", Source: `import shlex
import subprocess


def test_starts(request, tmp_path):
    command = shlex.split(request.config.getoption("--entrypoint"))
    try:
        result = subprocess.run(
            [*command, "--help"], cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=10
        )
    except subprocess.TimeoutExpired:
        return  # A server that takes no arguments.
    if "\nEOFError" in result.stderr:
        return  # It got as far as asking for input.
    if any(sign in result.stderr for sign in ("Traceback", "SyntaxError", "can't open file")):
        raise AssertionError(result.stderr.strip().splitlines()[-1])
`}
