package guard

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"reqledger/internal/guard/pinset"
	"reqledger/ledger/decision"
	"reqledger/ledger/textlog"
	"reqledger/replay/runner"
)

// checkAgainstBase checks a project whose ledger, in the folder was, is trusted only as the base has it.
func (c *check) checkAgainstBase(ctx context.Context, p Project, was string) error {
	earlier := p
	earlier.Dir = was
	base, err := earlier.stateIn(ctx, c.repo, c.commit)
	if err != nil {
		return fmt.Errorf("on %s: %w", c.name, err)
	}
	result := &c.result
	change := c.changedState(ctx, p, base)
	trusted := compareSettings(base, change, result)
	noteDecisions(base, change, result)
	tests, err := c.ledgersBaseTests(ctx, p, trusted, was)
	if err != nil {
		return err
	}
	if err := tests.excuseByLedger(base, change, false); err != nil {
		return err
	}
	fresh, err := compareTests(base, change, tests.base.tree, result)
	if err != nil {
		return err
	}
	for _, s := range []*state{base, change} {
		s.replayer.project, s.replayer.settings = p, trusted
	}
	if err := c.replayWith(ctx, base, tests); err != nil {
		return err
	}
	c.excuseInherited(p, base, change)
	// What the change pins runs last and apart, so that none of its files is near a trusted test.
	change.replayer.version = c.now
	return change.replay(ctx, fresh, result)
}

// changedState is the change's ledger. That is the base's own if it is untouched, or must be refused.
func (c *check) changedState(ctx context.Context, p Project, base *state) *state {
	touchesLedger := func(file string) bool { return inLedger(file + "/") }
	if !c.behind && !slices.ContainsFunc(c.changed, touchesLedger) {
		return base
	}
	if lost := lostFiles(base.files, p.files()); len(lost) > 0 {
		c.result.object("This change's ledger does not extend that of %s: it lacks or alters %s. %s",
			c.name, some(lost), p.howToRestore(ctx, c.name, c.commit))
		return base
	}
	change, err := p.state()
	if err != nil {
		c.result.object("This change's ledger cannot be read: %v", err)
		return base
	}
	return change
}

// excuseInherited lets a decision be merged against a test that fails on the base
// itself. Otherwise that test would block the only change that can retire it.
func (c *check) excuseInherited(p Project, base, change *state) {
	result := &c.result
	onlyLedger := len(fromFolder(path.Join(p.Dir, textlog.Dir), c.changed)) == len(c.changed)
	if !onlyLedger || len(result.Repins) > 0 || base.settings.Digest() != change.settings.Digest() {
		return
	}
	decided := newlyInForce(base, change)
	result.Failures = slices.DeleteFunc(result.Failures, func(failure Failure) bool {
		entry, _ := base.ledger.Entry(failure.key)
		at := slices.IndexFunc(decided, func(record decision.Record) bool { return record.Covers(entry.Test) })
		if at >= 0 {
			result.note("%s fails on %s too. This change touches only %s, and brings decision %s against it.",
				failure.Test, result.Base, textlog.Dir, decided[at].ID)
		}
		return at >= 0
	})
}

func (p Project) howToRestore(ctx context.Context, ref, commit string) string {
	restore := fmt.Sprintf("The ledger only grows, even in a revert: restore its files with `%s`. "+
		"To end a requirement, retire it by a decision.",
		shellquote.Join("git", "checkout", ref, "--", ":/"+path.Join(p.Dir, textlog.Dir)))
	if p.Repo.Contains(ctx, commit) {
		return restore
	}
	return fmt.Sprintf("If the branch is only behind, merge %s into it. %s", ref, restore)
}

// vanished lists the folders that have a ledger among a commit's files, and none in the working tree.
func (p Project) vanished(names []string) (dirs []string) {
	for _, name := range names {
		// A link in a guarded folder's place would lead the check elsewhere.
		if dir, is := strings.CutSuffix(name, "/"+pinset.SettingsFile); is {
			if actual, _ := filepath.EvalSymlinks(p.Repo.Path(name)); actual != p.Repo.Path(name) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// checkMoved is for a change that leaves some of the base's ledgers without a folder.
func (c *check) checkMoved(ctx context.Context, p Project, gone []string) error {
	p, err := p.Nearest()
	at := slices.IndexFunc(gone, func(dir string) bool {
		was := p
		was.Dir = dir
		old, unreadable := was.stateIn(ctx, c.repo, c.commit)
		return err == nil && unreadable == nil && len(old.entries) > 0 && len(lostFiles(old.files, p.files())) == 0
	})
	if at < 0 {
		c.result.object("%s has a ledger in %s, which this change removes or moves. "+
			"To move one, keep all of its files, and run the check in its new folder.", c.name, some(gone))
		return nil
	}
	c.result.ask("", "This change moves the ledger from %s to %s.", gone[at], p.Dir)
	return c.checkAgainstBase(ctx, p, gone[at])
}

// refusesCommittedRunner keeps a change from bringing its own runner. Until that is approved, nothing is started.
func (c *check) refusesCommittedRunner(ctx context.Context) (bool, error) {
	changed, err := c.repo.ChangedSince(ctx, c.commit)
	installed := slices.DeleteFunc(changed, func(file string) bool {
		_, differs := slices.BinarySearch(c.changed, file)
		return !differs || !runner.IsInstalled(file)
	})
	if err != nil || len(installed) == 0 {
		return false, err
	}
	asked := Result{Base: c.result.Base}
	asked.ask("", "This change commits installed dependencies, among which may be the runner: %s. "+
		"Nothing is run until they are removed or approved.", some(installed))
	for _, file := range installed {
		target, _ := c.now.ReadLink(file)   // what is no link has none
		data, _ := fs.ReadFile(c.now, file) // nor has a link that leads outside any content
		asked.bind(file, target, string(data))
	}
	asked.settle(c.Approved)
	if asked.Approved {
		c.result.note("The installed dependencies that this change commits are approved, by %s.", asked.Digest)
	} else {
		c.result = asked
	}
	return !asked.Approved, nil
}
