package guard

import (
	"context"
	"fmt"
	"path"
	"slices"

	"reqledger/internal/guard/pinset"
	"reqledger/replay"
	"reqledger/replay/runner"
)

// baseTests are all the tests that one project has on the base, in the base's text.
type baseTests struct {
	project   Project
	settings  pinset.Settings
	change    *change
	base, now side
	// changed is from the project's folder.
	changed []string
	// set is for the base's program, and onChange for the change's. They differ in the files that are rebuilt.
	set, onChange pinset.Set
	rebuilt       []string
	// unshown marks the changed files that git stores through a filter, which may be what encrypts them.
	unshown map[string]bool
	// excused names the tests that the ledger accounts for: those retired, repinned or failing as pinned.
	excused map[string]bool
	// first is their first run on the change, and onBase the run that it is set against, if it needed one.
	first, onBase *pinset.Report
}

// baseTests gathers them. The project was in the folder was on the base.
func (c *change) baseTests(ctx context.Context, p Project, settings pinset.Settings, was string) (*baseTests, error) {
	b := &baseTests{
		project: p, settings: settings, change: c, base: sideOf(c.base, was), now: sideOf(c.now, p.Dir),
		changed: fromFolder(was, c.changed), excused: map[string]bool{},
	}
	if err := b.gather(); err != nil {
		return nil, err
	}
	further, err := b.unusualTestFiles(ctx)
	if err == nil && len(further) > 0 {
		err = b.gather(further...)
	}
	return b, err
}

func (b *baseTests) gather(further ...string) (err error) {
	b.set, err = b.settings.Whole(b.base.tree, further...)
	b.set.Outside = b.base.version
	if err != nil {
		return fmt.Errorf("on %s: %w", b.change.name, err)
	}
	isInside := func(file string) bool { return pinset.Within(file, b.now.dir) }
	outside := slices.DeleteFunc(slices.Clone(b.change.changed), isInside)
	b.set.ProgramOutside = b.settings.ProgramOutside(b.set, b.now.tree, outside)
	b.onChange, b.rebuilt = b.settings.Rebuilt(b.set, b.now.tree, b.changed)
	return nil
}

func (b *baseTests) findFiltered(ctx context.Context) error {
	servesTests := b.settings.ServesTests(b.set)
	files := slices.DeleteFunc(slices.Clone(b.changed), func(file string) bool { return !servesTests(file) })
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = path.Join(b.base.dir, file)
	}
	conversions, err := b.project.Repo.Conversions(ctx, names)
	b.unshown = map[string]bool{}
	for i, file := range files {
		b.unshown[file] = conversions[names[i]].Filter != ""
	}
	return err
}

// unusualTestFiles finds the changed files that are tests only by the project's own configuration.
// Nothing but a run on the base tells them from a program that has a function named like a test.
func (b *baseTests) unusualTestFiles(ctx context.Context) ([]string, error) {
	if len(b.settings.Only) > 0 || b.settings.Runner == "go" {
		return nil, nil
	}
	likely := slices.DeleteFunc(slices.Clone(b.changed), func(file string) bool {
		_, gathered := b.set.Files[file]
		return gathered || !pinset.IsCode(file) || len(b.outline(b.base, file).Tests) == 0
	})
	if len(likely) == 0 {
		return nil, nil
	}
	onBase, err := b.run(ctx, b.base, everything)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(likely, func(file string) bool {
		outline := b.outline(b.base, file)
		return !slices.ContainsFunc(onBase.Tests(), func(test runner.Test) bool {
			_, declared := outline.Find(b.settings.Short(test))
			return test.File == file && declared
		})
	}), nil
}

var everything = []runner.Test{pinset.Everything}

// run replays some of them on one side's program.
func (b *baseTests) run(ctx context.Context, on side, tests []runner.Test) (*pinset.Report, error) {
	set := b.onChange
	if on.version == b.base.version {
		set = b.set
	}
	return b.runSet(ctx, on, set.Narrowed(tests))
}

func (b *baseTests) runSet(ctx context.Context, on side, set pinset.Set) (*pinset.Report, error) {
	p := b.project
	p.Dir = on.dir
	reports, err := p.run(ctx, b.settings, on.version, set)
	if err != nil {
		return nil, err
	}
	return reports[0], nil
}

func (b *baseTests) outline(of side, file string) pinset.Outline {
	return b.settings.Outline(of.tree.Content(file))
}

// retire keeps a test from being run at all, since its crash could take others along.
func (b *baseTests) retire(test runner.Test) {
	b.excused[test.Name] = true
	b.set.Skip = append(b.set.Skip, test)
	b.onChange.Skip = b.set.Skip
}

// check adds to a result what the change does to the tests.
func (b *baseTests) check(ctx context.Context, result *Result) (err error) {
	if b.first == nil {
		b.first, err = b.run(ctx, b.now, everything)
	}
	if err != nil {
		return err
	}
	found, err := b.compare(ctx)
	if err == nil {
		err = b.findFiltered(ctx)
	}
	if err != nil {
		return err
	}
	for _, test := range b.first.Tests() {
		if b.first.Result(test).Passed() && !b.first.IsSubtest(test) {
			result.BasePassed++
		}
	}
	result.Unguarded = slices.Concat(result.Unguarded,
		b.unguarded(found.failing, b.fateOnBase), b.unguarded(found.flaky, func(runner.Test) string { return "is flaky" }))
	b.askAboutSupport(result)
	editor := b.editor()
	result.Edited = append(result.Edited, editor.editedYetPassing()...)
	result.Notes = append(result.Notes, b.switchedOff()...)
	if err := editor.describe(ctx, found.overturned, result); err != nil || len(found.overturned) > 0 {
		return err
	}
	return b.needPass()
}

// none reports whether the base has nothing that a runner could take for a test.
func (b *baseTests) none() bool {
	switch b.settings.Runner {
	case "go":
		return !slices.ContainsFunc(b.set.Tests, func(test runner.Test) bool { return test.File != "" })
	case runner.Command:
		return len(b.set.Files) == 0
	case "pytest":
		return !slices.ContainsFunc(b.base.tree.Files, pinset.IsCode)
	}
	return !slices.ContainsFunc(sortedKeys(b.set.Files), func(file string) bool {
		return pinset.IsCode(file) && !pinset.IsCutOut(file)
	})
}

// fateOnBase is for a test that fails on the change, and does not pass on the base.
func (b *baseTests) fateOnBase(test runner.Test) string {
	if b.onBase != nil && b.onBase.Result(test).Outcome == replay.Skipped {
		return "fails, and is skipped on " + b.change.name
	}
	return "fails on " + b.change.name + " too"
}

func (b *baseTests) unguarded(tests []runner.Test, reason func(runner.Test) string) (all []Unguarded) {
	for _, test := range b.first.Outermost(tests) {
		all = append(all, Unguarded{b.name(test), reason(test), b.first.Result(test).Stdout})
	}
	return all
}

// askAboutSupport has a reviewer look at the changes that could make a broken program pass.
func (b *baseTests) askAboutSupport(result *Result) {
	for _, file := range b.set.Doubtful {
		if slices.Contains(b.changed, file) && b.differs(file) {
			result.ask(b.fingerprint(file), "This change edits %s, which may be the program or may serve its tests. "+
				"It ran in its new text. Name it under `program` or `support` in %s.", b.path(file), pinset.SettingsFile)
		}
	}
	for _, file := range b.rebuilt {
		if gainedLine(hooksTests(), string(b.base.tree.Content(file)), string(b.now.tree.Content(file))) != "" {
			result.ask(b.fingerprint(file), "%s ran in its new text, which changes how tests are set up.", b.path(file))
		}
	}
	for _, swap := range b.settings.Swaps(b.base.tree, b.now.tree, b.changed) {
		result.ask(b.fingerprint(swap.File), "%s: %s", b.path(swap.File), swap.Reason)
	}
}

// nonePasses is the error of a project in which no test could be compared.
type nonePasses struct{ error }

func (b *baseTests) needPass() error {
	counts := func(test runner.Test) bool { return b.first.Result(test).Passed() || b.excused[test.Name] }
	if slices.ContainsFunc(b.first.Tests(), counts) {
		return nil
	}
	said := b.first.Result(pinset.Everything)
	if tests := slices.Concat(b.first.Faults(), b.first.Tests()); len(tests) > 0 {
		said = b.first.Result(tests[0])
	}
	if said.Outcome == replay.Missing && b.first.Complete() {
		return nonePasses{fmt.Errorf("%s finds no test in %s on %s", b.settings.Runner, b.folder(), b.change.name)}
	}
	return nonePasses{fmt.Errorf("no test of %s in %s passes on %s, so nothing is guarded there:\n%s"+
		"Tests run in the sandbox, without the network and the files that git ignores. If they pass outside it,\n"+
		"run `reqledger guard init` and set `uses`, `env` or `network` in %s",
		b.settings.Runner, b.folder(), b.change.name, quote(excerpt(said.Stdout, maxOutputLines)), pinset.SettingsFile)}
}
