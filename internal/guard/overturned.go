package guard

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"reqledger/internal/guard/pinset"
	"reqledger/internal/text"
	"reqledger/replay"
	"reqledger/replay/runner"
)

// An Overturned is tests that pass on the base and, for one cause, do not on the change.
type Overturned struct {
	Tests   []string       `json:"tests"`
	Outcome replay.Outcome `json:"outcome"`
	Output  string         `json:"output"`
	// Edits says what the change does to their text, once for all the cases of a test.
	Edits []Edit `json:"edits"`
}

// An Unguarded is a test that cannot tell a sound change from a broken one.
type Unguarded struct {
	Test   string `json:"test"`
	Reason string `json:"reason"`
	Output string `json:"output"`
}

// lostName fits the errors by which one rename fails many tests.
var lostName = text.Pattern(`(?m)(\b(Import|ModuleNotFound|Attribute|Name|Reference)Error: .*|undefined: .*|` +
	`\b\w+\)? is not a (function|constructor))$`)

// describe adds overturned tests to a result, each with its old and new text, and binds the digest to them.
func (e editor) describe(ctx context.Context, tests []runner.Test, result *Result) error {
	if len(tests) == 0 {
		return nil
	}
	slices.SortFunc(tests, func(a, b runner.Test) int { return strings.Compare(a.Name, b.Name) })
	edits := make([]Edit, len(tests))
	for i, test := range tests {
		edits[i] = e.edit(test)
		if edits[i].Change == unchanged && e.first.Complete() && e.first.Result(test).Outcome == replay.Missing {
			edits[i].Change = vanished
		}
	}
	own, err := e.tryNewText(ctx, edits)
	if err != nil {
		return err
	}
	positions, caseOf := map[string]int{}, e.stableCases()
	for i, test := range tests {
		said, edit := e.first.Result(test), edits[i]
		key := cause(said, edit)
		if _, known := positions[key]; !known {
			positions[key] = len(result.Overturned)
			result.Overturned = append(result.Overturned, Overturned{Outcome: said.Outcome, Output: said.Stdout})
		}
		finding := &result.Overturned[positions[key]]
		finding.Tests = append(finding.Tests, e.name(test))
		if n := len(finding.Edits); n == 0 || finding.Edits[n-1].Test != edit.Test {
			finding.Edits = append(finding.Edits, edit)
		}
		finding.Edits[len(finding.Edits)-1].cases++
		result.bind(edit.Test, caseOf(test), edit.Change, fmt.Sprint(edit.PassesNow), edit.before, edit.after)
	}
	return e.describeSupport(tests, edits, own, result)
}

// stableCases returns a way to tell the cases of a test apart in every run. That is by their ids, unless
// the two sides disagree on those, as when they hold something random. Then the cases are only counted.
func (b *baseTests) stableCases() func(runner.Test) string {
	families, counts := b.first.Families(), map[string]int{}
	stable := map[string]bool{}
	for family, cases := range families {
		stable[family] = !slices.ContainsFunc(cases, func(test runner.Test) bool {
			_, known := b.onBase.Reported(test.Name)
			return !known
		})
	}
	return func(test runner.Test) string {
		family := b.first.Family(test)
		if stable[family] {
			return test.Name
		}
		counts[family]++
		return fmt.Sprint(counts[family])
	}
}

// cause is the same for failures that are one finding.
func cause(said replay.Result, edit Edit) string {
	if name := lostName().FindString(said.Stdout); name != "" {
		return name
	}
	if said.Outcome == replay.Failed || said.Outcome == replay.Skipped {
		return string(said.Outcome) + " " + edit.Test
	}
	return string(said.Outcome) + " " + said.Stdout
}

// tryNewText runs the change's own text of the tests, notes which pass, and returns the files that they need.
func (b *baseTests) tryNewText(ctx context.Context, edits []Edit) (pinset.Set, error) {
	var files []runner.Test
	for _, edit := range edits {
		if edit.Change != removed {
			files = append(files, runner.Test{File: edit.now.File})
		}
	}
	if len(files) == 0 {
		return pinset.Set{}, nil
	}
	files = distinct(files)
	settings := b.settings
	settings.Only = nil
	whole, err := settings.Whole(b.now.tree)
	if err != nil {
		return pinset.Set{}, nil //nolint:nilerr // tests that cannot even be gathered do not pass
	}
	whole.Outside = b.now.version
	report, err := b.runSet(ctx, b.now, whole.Narrowed(files))
	if err != nil {
		return pinset.Set{}, err
	}
	for i := range edits {
		edits[i].judgeBy(report)
	}
	return b.settings.Gather(files, nil, b.now.tree)
}

// describeSupport shows the helpers and data that changed, if the tests' own text does not explain all.
func (b *baseTests) describeSupport(tests []runner.Test, edits []Edit, own pinset.Set, result *Result) error {
	if own.Files == nil {
		return nil
	}
	old, err := b.settings.Gather(tests, nil, b.base.tree)
	if err != nil {
		return err
	}
	kept := maps.Clone(old.Files)
	maps.DeleteFunc(kept, func(file string, _ pinset.Text) bool {
		_, needed := own.Files[file]
		shownAsTests := b.settings.IsTestFile(file) && b.hasOutline()
		return !needed && (b.now.tree.Has(file) || shownAsTests)
	})
	for file := range own.Files {
		// A new helper or golden file is part of a test's new text. Under a command, a new test is not.
		_, had := kept[file]
		isNew := !had && !b.base.tree.Has(file)
		if isNew && (b.hasOutline() || !b.settings.IsTestFile(file)) {
			kept[file] = pinset.Text{}
		}
	}
	unexplained := slices.ContainsFunc(edits, func(e Edit) bool { return e.Diff == "" && (e.PassesNow || e.Change == "") })
	for _, changed := range supportChanges(b.settings, kept, own.Files, b.helpersOf(edits, kept, own.Files)) {
		if !unexplained || b.unshown[changed.File] {
			changed.Diff = ""
		}
		if pinset.IsCutOut(changed.File) {
			changed.File = cmp.Or(b.settings.CutFrom(b.base.tree), b.settings.CutFrom(b.now.tree), changed.File)
		}
		changed.File = b.path(changed.File)
		result.bind(changed.File, changed.before, changed.after)
		result.Support = append(result.Support, changed)
	}
	return nil
}

// helpersOf returns a way to tell the other tests whose text counts for some.
func (b *baseTests) helpersOf(edits []Edit, before, after map[string]pinset.Text) func(pinset.Declared) bool {
	var texts []string
	for _, edit := range edits {
		// Its file does not declare it, so any test that it inherits or imports may hold its text.
		if edit.before == "" {
			return func(pinset.Declared) bool { return true }
		}
		texts = append(texts, edit.before, edit.after)
	}
	return b.settings.Called(texts, before, after)
}

func (b *baseTests) hasOutline() bool { return b.settings.Runner != runner.Command }

// folder names the project's, from the user's.
func (b *baseTests) folder() string {
	if below := b.path("."); below != "." {
		return below
	}
	return "this folder"
}

// path spells a file of the project from the user's folder, if the project lies beneath that.
func (b *baseTests) path(file string) string {
	p := b.project
	if p.Dir == p.Here || !pinset.Within(p.Dir, p.Here) {
		return file
	}
	return path.Join(strings.TrimPrefix(p.Dir, p.Here+"/"), file)
}

// name is a test's id, with its file spelled as path does.
func (b *baseTests) name(test runner.Test) string {
	if test.Name == "" || test.File == "" {
		return cmp.Or(test.Name, b.path(test.File))
	}
	return runner.TestName(b.settings.Runner, b.path(test.File), b.settings.Short(test))
}
