package guard

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"reqledger/internal/guard/pinset"
	"reqledger/replay"
	"reqledger/replay/runner"
)

// A comparison sorts the tests that did not pass on the change.
type comparison struct {
	overturned, failing, flaky []runner.Test
}

// compare runs on the base only what the first run on the change leaves in doubt.
func (b *baseTests) compare(ctx context.Context) (found comparison, err error) {
	if !b.changesProgram() {
		_, found.failing = b.sort(b.first)
		return found, nil
	}
	scope := b.doubts()
	if len(scope) == 0 {
		return found, nil
	}
	onBase, err := b.run(ctx, b.base, scope)
	if err != nil {
		return found, err
	}
	suspects, failing := b.sort(onBase)
	// A test may fail on the base only because the tests before it did not run.
	failsOtherwise := func(test runner.Test) bool { return !alike(onBase.Result(test), b.first.Result(test)) }
	if !pinset.IsEverything(scope) && slices.ContainsFunc(failing, failsOtherwise) {
		onBase, err = b.run(ctx, b.base, everything)
		if err != nil {
			return found, err
		}
		suspects, failing = b.sort(onBase)
	}
	b.onBase, found.failing = onBase, failing
	found.overturned, found.flaky, err = b.repeat(ctx, suspects, b.narrow)
	if err != nil || b.settings.Runner == runner.Command {
		return found, err
	}
	// What changed when it ran alone is flaky, unless it is steady among all the others.
	inCompany, flaky, err := b.repeat(ctx, found.flaky, func([]runner.Test) []runner.Test { return everything })
	found.overturned, found.flaky = b.first.Outermost(append(found.overturned, inCompany...)), flaky
	return found, err
}

// changesProgram is false if a run on the change is the same as one on the base.
func (b *baseTests) changesProgram() bool {
	servesTests := b.settings.ServesTests(b.set)
	inside := slices.ContainsFunc(b.changed, func(file string) bool { return !servesTests(file) && !inLedger(file) })
	return inside || len(b.rebuilt) > 0 || len(b.changed) < len(b.change.changed)
}

// doubts lists what did not pass on the change, and what the change may have made vanish.
func (b *baseTests) doubts() []runner.Test {
	// A new configuration may leave out any file.
	if !b.first.Complete() || len(b.rebuilt) > 0 {
		return everything
	}
	var files, tests []runner.Test
	reported := map[string][]runner.Test{}
	for _, test := range b.first.Tests() {
		reported[test.File] = append(reported[test.File], test)
		switch outcome := b.first.Result(test).Outcome; {
		case outcome == replay.Passed || b.excused[test.Name]:
		case outcome == replay.Skipped:
			tests = append(tests, b.first.Function(test))
		default:
			files = append(files, runner.Test{File: test.File})
		}
	}
	generated := b.settings.Generated(b.set)
	for _, test := range b.set.Tests {
		if test.File == "" {
			continue
		}
		cases := reported[test.File]
		lacksOne := b.lacksDeclared(test.File, cases)
		switch {
		case lacksOne && len(cases) == 0:
			// If the file were named, the runner would take it even where its configuration leaves it out.
			return everything
		case lacksOne || len(cases) > 0 && generated(test.File):
			files = append(files, test)
		}
	}
	return distinct(slices.Concat(files, b.first.Faults(), tests))
}

// lacksDeclared reports whether a file's text shows a test that the runner did not report.
// A file without any case is one that the configuration leaves out, unless its tests stand under an `if`.
func (b *baseTests) lacksDeclared(file string, cases []runner.Test) bool {
	if b.settings.Runner == "go" {
		return false // its tests cannot be declared on a condition
	}
	titles := map[string]bool{}
	for _, test := range cases {
		titles[pinset.Declared{Name: b.settings.Short(b.first.Function(test))}.Title()] = true
	}
	return slices.ContainsFunc(b.settings.Outline(b.set.Files[file].Data).Tests, func(test pinset.Declared) bool {
		excused := b.excused[runner.TestName(b.settings.Runner, file, test.Name)]
		return !test.Computed && !titles[test.Title()] && !excused && (len(cases) > 0 || test.Conditional)
	})
}

// sort sets a run on the base against the first one on the change.
func (b *baseTests) sort(onBase *pinset.Report) (suspects, failing []runner.Test) {
	before, after := onBase.Families(), b.first.Families()
	for _, test := range onBase.Tests() {
		_, reported := b.first.Reported(test.Name)
		family := onBase.Family(test)
		// An id may hold something random, so a case has vanished only if its family has shrunk.
		vanished := !reported && len(after[family]) < len(before[family]) && !onBase.IsSubtest(test)
		if onBase.Result(test).Passed() && (vanished || reported && !b.first.Result(test).Passed()) {
			suspects = append(suspects, test)
		}
	}
	for _, test := range b.first.Tests() {
		_, known := onBase.Reported(test.Name)
		switch {
		case !failed(b.first.Result(test)) || onBase.Result(test).Passed():
		case !known && b.familyPasses(onBase, before[onBase.Family(test)], onBase):
			suspects = append(suspects, test)
		default:
			failing = append(failing, test)
		}
	}
	for _, file := range b.first.Faults() {
		if failed(b.first.Result(file)) && slices.Contains(onBase.Faults(), file) {
			failing = append(failing, file)
		}
	}
	return b.unexcused(suspects), b.unexcused(failing)
}

func (b *baseTests) unexcused(tests []runner.Test) []runner.Test {
	return slices.DeleteFunc(tests, func(test runner.Test) bool {
		return b.excused[test.Name] || b.excused[b.first.Function(test).Name]
	})
}

func failed(result replay.Result) bool { return !result.Passed() && result.Outcome != replay.Skipped }

// familyPasses stands in for a case whose id differs from run to run. Cases that both sides know speak for themselves.
func (b *baseTests) familyPasses(report *pinset.Report, family []runner.Test, onBase *pinset.Report) bool {
	return len(family) > 0 && !slices.ContainsFunc(family, func(test runner.Test) bool {
		_, before := onBase.Reported(test.Name)
		_, after := b.first.Reported(test.Name)
		return failed(report.Result(test)) && (!before || !after)
	})
}

// narrow is the least that can be asked of the runner to run some tests.
func (b *baseTests) narrow(tests []runner.Test) []runner.Test {
	if b.settings.Runner == runner.Command {
		return everything
	}
	var functions []runner.Test
	for _, test := range tests {
		functions = append(functions, b.first.Function(test))
	}
	return distinct(functions)
}

// alike reports whether two failures differ at most in numbers, such as times and addresses.
func alike(a, b replay.Result) bool {
	words := func(output string) []string {
		return slices.DeleteFunc(strings.Fields(output), func(word string) bool {
			return strings.ContainsFunc(word, unicode.IsDigit)
		})
	}
	return a.Outcome == b.Outcome && slices.Equal(words(a.Stdout), words(b.Stdout))
}

// distinct keeps the first of each.
func distinct[T comparable](all []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(all, func(one T) bool {
		again := seen[one]
		seen[one] = true
		return again
	})
}
