package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"reqledger/internal/guard/pinset"
	"reqledger/replay/runner"
)

// A Selection says which tests are guarded without a pin, in place of what is found or set.
type Selection struct {
	Runner, Command string
	// Only is from the user's folder.
	Only []string
}

// checkFound checks the base's tests of each runner that lies outside the ledgers' folders.
// Unless that is optional, it is an error to find none, or one that passes no test.
func (c *check) checkFound(ctx context.Context, p Project, ledgers []string, optional bool) error {
	if c.base == nil {
		return fmt.Errorf("%w: this repository has no commit yet", ErrNoTests)
	}
	projects := slices.DeleteFunc(c.find(p), func(found configured) bool {
		return slices.ContainsFunc(ledgers, func(dir string) bool { return pinset.Within(found.Dir, dir) })
	})
	checked := len(ledgers) > 0 || optional
	var unchecked error
	for _, found := range projects {
		tested, err := c.checkOne(ctx, found)
		checked = checked || tested
		if _, idle := errors.AsType[nonePasses](err); idle && optional {
			c.result.note("%v", err)
		} else if err != nil && len(projects) > 1 {
			const leaveOut = "%s in %s: %w\nTo leave it out, give --runner or --only, or run the check in another folder"
			unchecked = errors.Join(unchecked, fmt.Errorf(leaveOut, found.settings.Runner, found.Dir, err))
		} else if err != nil {
			return err
		}
	}
	if checked || unchecked != nil {
		return unchecked
	}
	switch hidden := c.hiddenTests(p); {
	case len(c.Only) > 0:
		return fmt.Errorf("--only names %s, which holds no test", some(c.Only))
	case hidden != "":
		return errors.New(hidden)
	case len(projects) > 0:
		return fmt.Errorf("%w: %s has none in this folder", ErrNoTests, c.name)
	}
	return fmt.Errorf("%w: %w", ErrNoTests, pinset.ErrNoRunner)
}

// checkOne reports whether the project has tests on the base.
func (c *check) checkOne(ctx context.Context, found configured) (bool, error) {
	if err := found.settings.Check(); err != nil {
		return false, err
	}
	tests, err := c.baseTests(ctx, found.Project, found.settings, found.Dir)
	if err != nil || tests.none() {
		return false, err
	}
	return true, tests.check(ctx, &c.result)
}

// ErrNoTests says that a folder has neither tests on the base nor a ledger.
var ErrNoTests = errors.New("there are no tests to guard")

// A configured is a project with the settings that it would get.
type configured struct {
	Project
	settings pinset.Settings
}

// find lists the base's projects at or beneath the user's folder, and those that hold tests of that folder.
func (c *check) find(p Project) (projects []configured) {
	all := pinset.Find(sideOf(c.base, ".").tree)
	found := slices.DeleteFunc(slices.Clone(all), func(f pinset.Found) bool { return !pinset.Within(f.Dir, p.Here) })
	if len(found) == 0 {
		found = slices.DeleteFunc(all, func(f pinset.Found) bool { return !pinset.Within(p.Here, f.Dir) })
	}
	named := c.runner()
	found = slices.DeleteFunc(found, func(f pinset.Found) bool { return named != "" && f.Runner != named })
	if len(found) == 0 && named != "" {
		found = []pinset.Found{{Dir: p.Here, Runner: named}}
	}
	for _, one := range found {
		p.Dir = one.Dir
		settings := c.apply(p, pinset.NewSettings(one.Runner))
		if len(found) > 1 && len(c.Only) > 0 {
			tree := sideOf(c.base, p.Dir).tree
			isElsewhere := func(place string) bool { return !settings.HoldsTests(tree, place) }
			settings.Only = slices.DeleteFunc(settings.Only, isElsewhere)
		}
		if len(c.Only) == 0 || len(settings.Only) > 0 {
			projects = append(projects, configured{p, settings})
		}
	}
	return projects
}

func (s Selection) runner() string {
	if s.Command != "" {
		return cmp.Or(s.Runner, runner.Command)
	}
	return s.Runner
}

// apply puts the user's selection in the place of a project's settings.
func (s Selection) apply(p Project, settings pinset.Settings) pinset.Settings {
	if named := s.runner(); named != "" && (named != settings.Runner || s.Command != "") {
		settings.Runner, settings.Command, settings.Args, settings.Only = named, s.Command, nil, nil
	}
	if len(s.Only) > 0 {
		settings.Only = p.paths(s.Only)
	}
	return settings
}
