package guard

import (
	"context"
	"errors"
	"strings"

	"reqledger/internal/guard/pinset"
	"reqledger/internal/guard/repo"
)

// CheckOptions say how to check the working tree.
type CheckOptions struct {
	// Base is the only ref that is trusted. Without one, the tests are HEAD's and the ledger is the working tree's.
	Base     string
	Approved []string
	Selection
	// InProgress keeps failures from counting toward the docket.
	InProgress bool
}

// A check is one look at a change.
type check struct {
	*change
	CheckOptions
	result Result
	// turn is set if the change is an agent's turn, and notices are then for the person.
	turn    *Turn
	notices []string
}

// Check replays on the working tree the base's tests and the pinned ones, for the projects at the user's folder.
func (p Project) Check(ctx context.Context, options CheckOptions) (_ Result, err error) {
	p, done := p.prepare(ctx)
	defer done()
	c := check{CheckOptions: options, result: Result{Base: options.Base}}
	if options.Base == "" {
		c.change, err = p.openSinceHead(ctx)
	} else {
		c.change, err = p.openAgainst(ctx, options.Base, &c.result)
	}
	if err != nil {
		return Result{}, err
	}
	err = errors.Join(c.run(ctx, p), c.close())
	return c.result, err
}

func (c *check) run(ctx context.Context, p Project) error {
	c.result.baseName = c.name
	if err := c.refuseSparseLedger(p); err != nil {
		return err
	}
	if hidden := c.hiddenTests(p); hidden != "" {
		c.result.Notes, c.notices = append(c.result.Notes, hidden), append(c.notices, hidden)
	}
	if c.Base != "" {
		if refuses, err := c.refusesCommittedRunner(ctx); refuses || err != nil {
			return err
		}
	}
	if err := c.result.takeDamage(c.checkProjects(ctx, p)); err != nil {
		return err
	}
	if !c.result.compared() && len(c.result.Objections) == 0 {
		c.result.object("No test is in force, and zero tests is never green. " +
			"Commit one that passes, or pin one with `reqledger guard add`.")
	}
	if c.mayBeBehind && len(c.result.Overturned) > 0 {
		c.result.note("This clone does not show where the branch left %s. If it is behind, it seems to overturn "+
			"the tests of whatever it lacks: run `git fetch --unshallow`, and check again.", c.name)
	}
	c.result.settle(c.Approved)
	return nil
}

// checkProjects checks the ledger that the user's folder belongs to. With none, it checks the
// ledgers beneath that folder, and the runners that are found. With a base, what counts is what the base has.
func (c *check) checkProjects(ctx context.Context, p Project) error {
	own, noOwn := p.Nearest()
	trusted := c.now
	if c.Base == "" && noOwn == nil {
		return c.checkLedger(ctx, own)
	}
	if c.Base != "" {
		trusted = c.base
		if p, err := p.upward(c.base.Has); err == nil {
			return c.checkLedger(ctx, p)
		}
		if gone := p.vanished(c.base.Files); len(gone) > 0 {
			return c.checkMoved(ctx, p, gone)
		}
	}
	ledgers := ledgersBeneath(trusted, p.Here)
	for _, p.Dir = range ledgers {
		if err := c.checkLedger(ctx, p); err != nil {
			return err
		}
	}
	// A change that adopts a ledger cannot thereby narrow the base's tests. They may need its settings, though.
	err := c.checkFound(ctx, p, ledgers, noOwn == nil)
	if err != nil || noOwn != nil {
		return err
	}
	c.result.note("%s has no ledger here yet, so this change's own is used.", c.name)
	adopted, err := own.state()
	if err != nil {
		return err
	}
	return c.replayWith(ctx, adopted, nil)
}

func ledgersBeneath(version *repo.Version, here string) (dirs []string) {
	for _, file := range version.Files {
		dir, is := strings.CutSuffix(file, "/"+pinset.SettingsFile)
		if is && pinset.Within(dir, here) && pinset.IsOwn(dir) && exists(version, file) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func exists(version *repo.Version, file string) bool {
	_, err := version.Lstat(file)
	return err == nil
}

func (c *check) checkLedger(ctx context.Context, p Project) error {
	if c.Base != "" {
		return c.checkAgainstBase(ctx, p, p.Dir)
	}
	return c.checkOwnLedger(ctx, p)
}
