package guard

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"reqledger/internal/guard/pinset"
	"reqledger/internal/guard/repo"
	"reqledger/ledger/textlog"
	"reqledger/replay/runner"
)

// A change is two versions of a repository.
type change struct {
	// name is the base's, for people. Before the first commit there is no base.
	name, commit string
	base, now    *repo.Version
	// changed is sorted, and from the top of the repository.
	changed []string
	// behind says that the base has commits which the branch lacks. Then now is a merge, if git can make one.
	behind bool
	// mayBeBehind says that the clone is too shallow to show how the two are related.
	mayBeBehind bool
	// repo holds the base, and cleanUp removes what was written for the change.
	repo    repo.Repo
	cleanUp []func() error
}

// openChange compares two commits or saved trees. An empty one is the working tree for now, and none for base.
func openChange(ctx context.Context, from repo.Repo, name, base, now string) (*change, error) {
	working, err := from.Working(ctx)
	if err != nil {
		return nil, err
	}
	c := &change{name: name, commit: base, now: working, repo: from}
	if now != "" {
		c.now, err = c.version(ctx, now, working)
	}
	if err == nil && base != "" {
		c.base, err = c.version(ctx, base, working)
	}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	if c.base != nil {
		c.changed = repo.Changed(c.base, c.now)
	}
	return c, nil
}

func (c *change) version(ctx context.Context, tree string, working *repo.Version) (*repo.Version, error) {
	v, err := c.repo.Version(ctx, tree, working)
	if err == nil {
		c.cleanUp = append(c.cleanUp, v.Close)
	}
	return v, err
}

func (c *change) close() (err error) {
	for _, remove := range c.cleanUp {
		err = errors.Join(err, remove())
	}
	return err
}

// openSinceHead is the change that is not committed yet.
func (p Project) openSinceHead(ctx context.Context) (*change, error) {
	head, _ := p.Repo.Commit(ctx, "HEAD") // a new repository has none
	return openChange(ctx, p.Repo, "HEAD", head, "")
}

// openAgainst is what merging the working tree into ref would change. What only
// ref has gained is not the change's doing, so a branch that is behind is merged first.
func (p Project) openAgainst(ctx context.Context, ref string, result *Result) (*change, error) {
	commit, err := p.Repo.Commit(ctx, ref)
	if err != nil {
		return nil, err
	}
	fork := p.Repo.MergeBase(ctx, commit)
	if fork == commit || fork == "" {
		c, err := openChange(ctx, p.Repo, ref, commit, "")
		if err == nil {
			c.mayBeBehind = fork == "" && !p.Repo.IsParent(ctx, commit)
		}
		return c, err
	}
	objects, err := p.Repo.TempFolder()
	if err != nil {
		return nil, err
	}
	c, err := p.openMerged(ctx, ref, commit, objects, result)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(objects))
	}
	c.behind = true
	c.cleanUp = append(c.cleanUp, func() error { return os.RemoveAll(objects) })
	return c, nil
}

func (p Project) openMerged(ctx context.Context, ref, commit, objects string, result *Result) (*change, error) {
	states, err := p.Repo.OpenStates(ctx, objects)
	if err != nil {
		return nil, err
	}
	merged, unmerged := states.Merge(ctx, commit)
	if unmerged != nil {
		result.note("This branch is behind %s, and git cannot merge the two. It is checked as it stands, "+
			"so it also overturns the tests of whatever it lacks. Merge %[1]s into it.", ref)
		return openChange(ctx, p.Repo, ref, commit, "")
	}
	result.note("This branch is behind %s, so the tests ran on a merge of the two.", ref)
	return openChange(ctx, states.Repo(), ref, commit, merged)
}

// A side is a project's folder in one version.
type side struct {
	version *repo.Version
	dir     string
	tree    pinset.Tree
}

// sideOf leaves out the ledger and installed dependencies.
func sideOf(version *repo.Version, dir string) side {
	tree := pinset.Tree{Files: version.Files, FS: version, Source: version.Source}.Sub(dir)
	tree.Files = slices.DeleteFunc(slices.Clone(tree.Files), func(file string) bool {
		return runner.IsInstalled(file) || inLedger(file)
	})
	return side{version, dir, tree}
}

func inLedger(file string) bool {
	return strings.HasPrefix(file, textlog.Dir+"/") || strings.Contains(file, "/"+textlog.Dir+"/")
}

// fromFolder spells, from a folder, those of some paths that lie in it.
func fromFolder(dir string, names []string) (inside []string) {
	for _, name := range names {
		if pinset.Within(name, dir) {
			inside = append(inside, path.Clean(strings.TrimPrefix(name, dir+"/")))
		}
	}
	return inside
}
