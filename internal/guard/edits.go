package guard

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"reqledger/internal/guard/pinset"
	"reqledger/internal/text"
	"reqledger/replay/runner"
)

// What a change does to a test's text. It is empty where that text cannot be told from the rest.
const (
	unchanged = "unchanged"
	edited    = "edited"
	removed   = "removed"
	// A vanished test has its old text, but the runner does not find it with the new program.
	vanished = "vanished"
)

// An Edit is what a change does to one test's own text.
type Edit struct {
	Test   string `json:"test"`
	Change string `json:"change,omitempty"`
	// PassesNow is for an overturned test: it passes as the change has it.
	PassesNow bool   `json:"passes_now,omitempty"`
	Diff      string `json:"diff,omitempty"`

	before, after string
	now           runner.Test
	// computed marks a title that may be another now.
	computed bool
	// cases counts those of the test that its finding has.
	cases int
}

// judgeBy reads how the test fared in a run of the change's own text.
func (e *Edit) judgeBy(report *pinset.Report) {
	cases := report.Found(e.now)
	if len(cases) == 0 && e.now.File == "" {
		e.Change = removed
	}
	if len(cases) == 0 && e.computed {
		cases = report.Found(runner.Test{File: e.now.File})
	}
	passes := func(test runner.Test) bool { return report.Result(test).Passed() }
	fails := func(test runner.Test) bool { return failed(report.Result(test)) }
	e.PassesNow = e.Change != removed && slices.ContainsFunc(cases, passes) && !slices.ContainsFunc(cases, fails)
}

// An editor finds the base's tests in the change.
type editor struct {
	*baseTests
	before, after map[string]pinset.Outline
	// arrivals are the tests that their files did not have on the base, by title and by text without it.
	arrivals map[string]arrival
	// fileEdits keeps what followFile has found, which all the undeclared tests of a file share.
	fileEdits map[string]fileEdit
}

// A fileEdit is what a change does to a file outside its declared tests, and where the file is now.
type fileEdit struct{ change, file string }

type arrival struct {
	file string
	pinset.Declared
}

func (b *baseTests) editor() editor {
	e := editor{
		b, map[string]pinset.Outline{}, map[string]pinset.Outline{}, map[string]arrival{}, map[string]fileEdit{},
	}
	for _, file := range fromFolder(b.now.dir, b.change.changed) {
		if !b.settings.IsTestFile(file) {
			continue
		}
		old := byName(e.outlineOf(e.before, b.base, file))
		for _, test := range e.outlineOf(e.after, b.now, file).Tests {
			if _, had := old[test.Name]; !had {
				e.arrivals[test.Title()], e.arrivals[untitled(test)] = arrival{file, test}, arrival{file, test}
			}
		}
	}
	return e
}

func (e editor) outlineOf(known map[string]pinset.Outline, of side, file string) pinset.Outline {
	if _, done := known[file]; !done {
		known[file] = e.outline(of, file)
	}
	return known[file]
}

func byName(outline pinset.Outline) map[string]pinset.Declared {
	named := make(map[string]pinset.Declared, len(outline.Tests))
	for _, test := range outline.Tests {
		named[test.Name] = test
	}
	return named
}

// untitled is the same for a test that was only renamed, or moved into or out of a group.
func untitled(test pinset.Declared) string {
	return strings.Join(strings.Fields(strings.Replace(test.Text, test.Title(), "", 1)), " ")
}

// edit follows a test into another file or to another name, if it can.
func (e editor) edit(test runner.Test) Edit {
	function := e.first.Function(test)
	edit := Edit{Test: e.name(function), now: function}
	if test.File == "" {
		return edit
	}
	short := e.settings.Short(function)
	was, declared := e.outlineOf(e.before, e.base, test.File).Find(short)
	edit.computed = !declared || was.Computed
	if !declared {
		edit.Change, edit.now = e.followUndeclared(function)
		return edit
	}
	now, found := e.follow(test.File, short, was)
	edit.before, edit.after = was.Text, now.Text
	if now.Name != was.Name {
		short = now.Name
	}
	if found {
		edit.now = e.testIn(now.file, short)
	}
	switch {
	case !found:
		edit.Change = removed
	case was.Text == now.Text:
		edit.Change = unchanged
	default:
		edit.Change = edited
	}
	if edit.Change != unchanged && !e.unshown[test.File] && !e.unshown[now.file] {
		edit.Diff = diffTest(fmt.Sprintf("%s:%d", e.path(test.File), was.Line), was.Text, now.Text)
	}
	return edit
}

func (e editor) testIn(file, short string) runner.Test {
	return runner.Test{Name: runner.TestName(e.settings.Runner, file, short), File: file}
}

func (e editor) follow(file, short string, was pinset.Declared) (arrival, bool) {
	if test, stays := e.outlineOf(e.after, e.now, file).Find(short); stays && test.Name == was.Name {
		return arrival{file, test}, true
	}
	moved, found := e.arrivals[untitled(was)]
	if !found {
		moved, found = e.arrivals[was.Title()]
	}
	// It may have been joined with others that fit the case, and those moved with it.
	if test, fits := e.after[moved.file].Find(short); fits && test.Name == moved.Name {
		moved.Declared = test
	}
	return moved, found
}

// followUndeclared goes by the test's file, as its text is somewhere outside the declared tests.
func (e editor) followUndeclared(test runner.Test) (change string, now runner.Test) {
	found, known := e.fileEdits[test.File]
	if !known {
		found = e.followFile(test.File)
		e.fileEdits[test.File] = found
	}
	if found.file == test.File {
		return found.change, test
	}
	return found.change, e.testIn(found.file, e.settings.Short(test))
}

func (e editor) followFile(file string) fileEdit {
	outside := e.before[file].Outside()
	if e.now.tree.Has(file) {
		if e.outlineOf(e.after, e.now, file).Outside() == outside {
			return fileEdit{unchanged, file}
		}
		return fileEdit{"", file}
	}
	for _, other := range sortedKeys(e.after) {
		if !e.base.tree.Has(other) && e.after[other].Outside() == outside {
			return fileEdit{unchanged, other}
		}
	}
	return fileEdit{removed, file}
}

// editedYetPassing lists the tests that the change removes or edits, though their old text passes.
func (e editor) editedYetPassing() (edits []Edit) {
	touched, listed := map[string]bool{}, map[string]bool{}
	for _, file := range e.changed {
		touched[file] = true
	}
	for _, test := range e.first.Tests() {
		if !touched[test.File] || !e.first.Result(test).Passed() || e.first.IsSubtest(test) {
			continue
		}
		edit := e.edit(test)
		if edit.Change != unchanged && edit.Change != "" && !listed[edit.Test] && !e.hasFailedCase(test) {
			listed[edit.Test], edits = true, append(edits, edit)
		}
	}
	return edits
}

func (b *baseTests) hasFailedCase(test runner.Test) bool {
	function := b.first.Function(test)
	return function != test && slices.ContainsFunc(b.first.Found(function), func(other runner.Test) bool {
		return failed(b.first.Result(other))
	})
}

var (
	// switchesOff fits a line, outside any test, that keeps tests from running.
	switchesOff = text.Pattern(`^\s*(pytestmark\b.*\b(skip|xfail)|pytest\.skip\(|collect_ignore|//go:build|` +
		`@pytest\.mark\.(skip|xfail)|(describe|suite)\.(skip|only)|xdescribe\()|` +
		`--(ignore|deselect)\b|\b(norecursedirs|testpaths|testPathIgnorePatterns|testMatch)\b`)
	// runsAlone fits the first line of a test that keeps the others of its file from running.
	runsAlone = text.Pattern(`^\s*((it|test)(\.\w+)*\.only\b|fit\(|fdescribe\()`)
	// hooksTests fits a line of a configuration that lets code run inside every test.
	hooksTests = text.Pattern(`\b(setupFiles|globalSetup|runner)\b`)
)

// switchedOff points out what would leave tests unguarded once it is merged, though each keeps its text.
func (b *baseTests) switchedOff() (notes []string) {
	configs := []string{"pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml", "package.json"}
	for _, file := range b.changed {
		_, gathered := b.set.Files[file]
		relevant := gathered && pinset.IsCode(file) || slices.Contains(configs, file)
		if !relevant || b.unshown[file] {
			continue
		}
		line := cmp.Or(gainedLine(switchesOff(), b.outline(b.base, file).Rest, b.outline(b.now, file).Rest),
			gainedLine(runsAlone(), string(b.base.tree.Content(file)), string(b.now.tree.Content(file))))
		if line != "" {
			notes = append(notes, fmt.Sprintf("%s gains `%s`, which may keep tests from running.", b.path(file), line))
		}
	}
	return notes
}

// gainedLine is the first that fits, and that the earlier text lacks.
func gainedLine(fits *regexp.Regexp, before, after string) string {
	for line := range strings.Lines(after) {
		if fits.MatchString(line) && !strings.Contains(before, strings.TrimSpace(line)) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

func (b *baseTests) differs(file string) bool {
	return !bytes.Equal(b.base.tree.Content(file), b.now.tree.Content(file))
}

func (b *baseTests) fingerprint(file string) string {
	return digest(b.base.tree.Content(file)) + digest(b.now.tree.Content(file))
}
