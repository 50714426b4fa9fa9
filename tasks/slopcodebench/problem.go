package slopcodebench

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"reqledger/internal/text"
	"reqledger/replay"
	"reqledger/tasks"
)

// A problem is a folder of the benchmark.
type problem struct {
	name  string
	entry string
	// seconds is what the benchmark allows a test.
	seconds     int
	checkpoints []checkpoint
	// helpers are the modules in tests/ that hold no tests, and data is the rest of that
	// folder, byte for byte, with the static assets. Their paths start with "tests/".
	helpers, data replay.Tree
	// testNeeds are the packages that the tests need, as pip names them.
	testNeeds []string
}

type checkpoint struct {
	name, spec, module string
	// helpers is the module without its tests, for a later one that imports from it.
	helpers string
	// changes: the benchmark no longer runs the earlier tests.
	changes    bool
	solution   replay.Tree
	candidates []*candidate
}

type config struct {
	Name             string
	EntryFile        string `yaml:"entry_file"`
	Timeout          int
	TestDependencies []string                         `yaml:"test_dependencies"`
	StaticAssets     map[string]struct{ Path string } `yaml:"static_assets"`
	Checkpoints      map[string]struct {
		Order             int
		IncludePriorTests *bool `yaml:"include_prior_tests"`
	}
}

const configFile = "config.yaml"

var plainName = text.Pattern(`^\w[\w.-]{0,40}$`)

func readProblem(fsys fs.FS) (*problem, error) {
	source, err := readText(fsys, configFile)
	if err != nil {
		return nil, err
	}
	var c config
	if err := text.ReadForeignYAML(source, &c); err != nil {
		return nil, text.InFile(configFile, err)
	}
	names := slices.SortedFunc(maps.Keys(c.Checkpoints), func(a, b string) int {
		return cmp.Or(cmp.Compare(c.Checkpoints[a].Order, c.Checkpoints[b].Order), cmp.Compare(a, b))
	})
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: no checkpoints", configFile)
	}
	for _, name := range append([]string{c.Name, c.EntryFile}, names...) {
		if !plainName().MatchString(name) {
			return nil, fmt.Errorf("%s: name, entry_file and checkpoints must be plain names, not %q", configFile, name)
		}
	}
	p := &problem{
		name: c.Name, entry: strings.TrimSuffix(c.EntryFile, ".py") + ".py",
		seconds: c.Timeout, testNeeds: c.TestDependencies,
	}
	if err := p.readSupport(fsys, c); err != nil {
		return nil, err
	}
	for i, name := range names {
		next, err := readCheckpoint(fsys, name, p.entry)
		if err != nil {
			return nil, err
		}
		prior := c.Checkpoints[name].IncludePriorTests
		next.changes = i > 0 && prior != nil && !*prior
		p.checkpoints = append(p.checkpoints, next)
	}
	return p, nil
}

func (p *problem) readSupport(fsys fs.FS, c config) error {
	p.helpers, p.data = replay.Tree{}, replay.Tree{}
	folders := map[string]string{"tests": "tests"}
	for name, asset := range c.StaticAssets {
		if !plainName().MatchString(name) || !fs.ValidPath(path.Clean(asset.Path)) {
			return fmt.Errorf("%s: the static asset %q needs a plain name and a path inside the problem", configFile, name)
		}
		folders["tests/assets/"+name] = path.Clean(asset.Path)
	}
	for _, target := range slices.Sorted(maps.Keys(folders)) {
		files, err := readTree(fsys, folders[target])
		if err != nil {
			return err
		}
		for file, content := range files {
			p.addSupport(path.Join(target, file), content)
		}
	}
	return nil
}

func (p *problem) addSupport(file, content string) {
	switch {
	case path.Dir(file) != "tests" || path.Ext(file) != ".py":
		p.data[file] = content
	case !strings.HasPrefix(file, "tests/test_"):
		p.helpers[file] = content
	}
}

func modulePath(checkpoint string) string { return "tests/test_" + checkpoint + ".py" }

func readCheckpoint(fsys fs.FS, name, entry string) (checkpoint, error) {
	spec, specErr := readText(fsys, name+".md")
	module, moduleErr := readText(fsys, modulePath(name))
	solution, solutionErr := readSolution(fsys, path.Join("solutions", name))
	if err := errors.Join(specErr, moduleErr, solutionErr); err != nil {
		return checkpoint{}, err
	}
	if solution[entry] == "" {
		return checkpoint{}, fmt.Errorf("solutions/%s has no %s", name, entry)
	}
	placeholders := strings.NewReplacer(
		"%%%ENTRYPOINT:entry_command%%%", "python3 "+entry,
		"%%%ENTRYPOINT:entry_file%%%", entry,
	)
	return checkpoint{name: name, spec: placeholders.Replace(spec), module: module, solution: solution}, nil
}

// readSolution takes the text, since a program is only that.
func readSolution(fsys fs.FS, dir string) (replay.Tree, error) {
	files, err := readTree(fsys, dir)
	solution := replay.Tree{}
	for file, data := range files {
		content, isText := asText(data)
		switch {
		// A solution's own tests would stand where the suite's are laid in.
		case !isText || strings.HasPrefix(file, "tests/") || strings.Contains("/"+file, "/."):
		case strings.TrimSpace(content) != "":
			solution[file] = content
		// In a suite's reference, a blank file is one that is absent at that task.
		case path.Base(file) == "__init__.py":
			solution[file] = "# A package.\n"
		}
	}
	return solution, err
}

func asText(data string) (string, bool) {
	content, err := text.Decode([]byte(data))
	return content, err == nil && !strings.Contains(content, "\x00")
}

func readText(fsys fs.FS, file string) (string, error) {
	data, err := readFile(fsys, file, tasks.MaxFileBytes)
	if err != nil {
		return "", err
	}
	content, isText := asText(data)
	if !isText {
		return "", fmt.Errorf("%s: not a text file", file)
	}
	return content, nil
}

func readFile(fsys fs.FS, file string, room int) (string, error) {
	info, err := fs.Lstat(fsys, file)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s: a link or special file; put a plain copy in its place", file)
	case info.Size() > int64(room):
		return "", fmt.Errorf("%s: more than a suite has room for", file)
	}
	data, err := fs.ReadFile(fsys, file)
	return string(data), err
}

// readTree gives a folder's files byte for byte, by their paths from there. A file is its own tree, under "".
func readTree(fsys fs.FS, dir string) (replay.Tree, error) {
	tree, entries, room := replay.Tree{}, 0, tasks.MaxTotalBytes
	err := fs.WalkDir(fsys, dir, func(file string, entry fs.DirEntry, err error) error {
		entries++
		switch {
		case err != nil:
			return err
		case entries > tasks.MaxEntries:
			return fmt.Errorf("%s holds more than a suite may: %d files and folders", dir, tasks.MaxEntries)
		case entry.IsDir() && slices.Contains([]string{"__pycache__", ".pytest_cache", ".venv"}, entry.Name()):
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		data, err := readFile(fsys, file, room)
		tree[strings.TrimPrefix(strings.TrimPrefix(file, dir), "/")] = data
		room -= len(data)
		return err
	})
	return tree, err
}
