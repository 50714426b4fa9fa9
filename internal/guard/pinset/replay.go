package pinset

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"reqledger/internal/guard/repo"
	"reqledger/ledger/textlog"
	"reqledger/replay/runner"
	"reqledger/sandbox"
)

// A Replayer replays sets of tests on snapshots of one version of a repository.
type Replayer struct {
	Settings
	// Sandbox may wait for its probes, which run while the snapshot is made.
	Sandbox func() (*sandbox.Sandbox, error)
	Repo    repo.Repo
	Version *repo.Version
	// Project is the project's folder, from the top of the repository.
	Project string
	// Opened is the first snapshot, if the caller has opened it ahead of time. Replay closes it.
	Opened *repo.Snapshot
}

// maxSnapshots bounds the copies of one repository, each of which runs its share of the batches.
const maxSnapshots = 4

// Replay returns a report for each set. An error means that the runner could not be started.
func (r Replayer) Replay(ctx context.Context, sets []Set) ([]*Report, error) {
	all, reports := batches(kinds[r.Runner], sets), make([]*Report, len(sets))
	snapshots := min(max(len(all), 1), runtime.GOMAXPROCS(0), maxSnapshots)
	if r.Network == "host" {
		snapshots = 1 // or two runs would meet at one database or port
	}
	running, ctx := errgroup.WithContext(ctx)
	for number, share := range shareOut(all, snapshots) {
		running.Go(func() error { return r.replayIn(ctx, number, share, reports) })
	}
	return reports, running.Wait()
}

// shareOut deals batches out by their size alone, so that each meets the same snapshot, and a warm cache, every time.
func shareOut(all []*batch, snapshots int) [][]*batch {
	const startInTests = 300
	shares, loads := make([][]*batch, snapshots), make([]int, snapshots)
	for _, b := range all {
		least := slices.Index(loads, slices.Min(loads))
		shares[least] = append(shares[least], b)
		loads[least] += startInTests + len(b.Tests)
	}
	return shares
}

func (r Replayer) replayIn(ctx context.Context, snapshot int, share []*batch, reports []*Report) error {
	kept, err := r.Repo.Scratch()
	copied := r.Opened
	if err == nil && (snapshot > 0 || copied == nil) {
		copied, err = repo.OpenSnapshot(ctx, kept, snapshot)
	}
	if err != nil {
		return err
	}
	defer copied.Close()
	project := runner.Project{
		Sandbox: r.Sandbox, Runner: r.Runner, Command: r.Command, Args: r.Args, Env: r.Env,
		HostNetwork: r.Network == "host", Timeout: r.timeout(), TimeoutSetting: "`timeout` in " + SettingsFile,
		Top: r.Repo.Top, Copy: copied.Dir, Dir: r.Project, Cache: filepath.Join(kept, "cache"),
	}
	installed, err := project.Installed(r.Version.Files, r.Uses)
	if err != nil {
		return err
	}
	project.Read = installed.Read
	for _, b := range share {
		files := r.layout(installed.Links, b)
		if err := copied.Sync(ctx, files); err != nil {
			return err
		}
		project.Config, project.Files, project.Skip = kinds[r.Runner].config(b.Files), maps.Keys(files), b.Skip
		project.Made = func() ([]string, error) { return copied.Made(files) }
		results, err := project.Run(ctx, b.Tests)
		if err != nil {
			return err
		}
		for _, member := range b.members {
			reports[member] = &Report{results, r.Settings}
		}
	}
	return nil
}

// layout is the version without its tests and their support, and with the batch's.
func (r Replayer) layout(links map[string]string, b *batch) map[string]repo.File {
	k, files := kinds[r.Runner], make(map[string]repo.File, len(r.Version.Files))
	venv := path.Join(r.Project, "venv")
	_, linksVenv := links[venv]
	leavesOut := r.LeavesOut(b.Set, Tree{Files: r.Version.Files, FS: r.Version}.Sub(r.Project))
	shown := func(name string) bool {
		if runner.IsInstalled(name) || linksVenv && Within(name, venv) {
			return false
		}
		if !Within(name, r.Project) {
			// No pin can hold what is outside, so none of it may serve a test.
			return k.role(name) == role{} && (path.Ext(name) != ".go" || !namedForTests(path.Dir(name))) ||
				slices.Contains(b.ProgramOutside, name)
		}
		name = strings.TrimPrefix(name, r.Project+"/")
		return !Within(name, textlog.Dir) && !leavesOut(name)
	}
	for _, name := range r.Version.Files {
		if shown(name) {
			files[name] = repo.File{From: r.Version.Path(name)}
		}
	}
	if b.Outside != nil && r.Project != "." {
		for _, name := range b.Outside.Files {
			if !Within(name, r.Project) && !runner.IsInstalled(name) && !shown(name) {
				files[name] = repo.File{From: b.Outside.Path(name)}
			}
		}
	}
	for name, target := range links {
		files[name] = repo.File{Link: target}
	}
	for name, text := range b.Files {
		name = path.Join(r.Project, name)
		files[name] = repo.File{From: text.From, Data: text.Data, Executable: text.Executable}
		if text.Link {
			files[name] = repo.File{Link: string(text.Data)}
		}
		// A file or link in the place of its folder would hide it.
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			delete(files, dir)
		}
	}
	for name, canary := range runner.Canaries(r.Runner, b.Tests, b.source) {
		files[path.Join(r.Project, name)] = repo.File{Data: []byte(canary)}
	}
	return files
}
