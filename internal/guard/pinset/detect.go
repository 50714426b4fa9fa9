package pinset

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"reqledger/internal/text"
)

// ErrNoRunner says that a folder shows no known runner.
var ErrNoRunner = errors.New("found no go test, pytest, vitest or jest here; name one with --runner, or give a " +
	"--command that writes JUnit XML")

// A Found is a runner, and the folder in which it is started.
type Found struct{ Dir, Runner string }

var (
	// notOwn fits the folders whose projects are data, samples or other people's.
	notOwn   = text.Pattern(`(^|/)(testdata|test_data|_*fixtures_*|vendor|third[_-]party|_?examples?|templates?|\.\w+)/`)
	jsScript = text.Pattern(`"test"\s*:\s*"[^"]*\b(vitest|jest)\b`)
)

// IsOwn reports whether a folder is none of data, samples or other people's code.
func IsOwn(dir string) bool { return !notOwn().MatchString(dir + "/") }

// Find lists the outermost folders in which each runner is used.
func Find(tree Tree) []Found {
	var found []Found
	var unconfigured []string
	for _, file := range tree.Files {
		for _, name := range runnersOf(tree, file) {
			found = append(found, Found{path.Dir(file), name})
		}
		if path.Ext(file) == ".py" && pytestFile().MatchString(path.Base(file)) && !notOwn().MatchString(file) {
			unconfigured = append(unconfigured, file)
		}
	}
	for _, file := range unconfigured {
		if slices.ContainsFunc(found, func(f Found) bool { return f.Runner == "pytest" && Within(file, f.Dir) }) {
			continue
		}
		source, _ := tree.read(file) // what cannot be read declares nothing
		if pytestFunction().Match(source.Data) {
			found = append(found, Found{pythonProject(tree, path.Dir(file)), "pytest"})
		}
	}
	slices.SortFunc(found, func(a, b Found) int { return strings.Compare(a.Dir+"/"+a.Runner, b.Dir+"/"+b.Runner) })
	found = slices.Compact(found)
	return slices.DeleteFunc(slices.Clone(found), func(inner Found) bool {
		return slices.ContainsFunc(found, func(outer Found) bool {
			return outer != inner && outer.Runner == inner.Runner && Within(inner.Dir, outer.Dir)
		})
	})
}

// runnersOf names the runners that a file sets up in its folder.
func runnersOf(tree Tree, file string) (names []string) {
	switch path.Base(file) {
	case "go.mod", "go.work":
		names = []string{"go"}
	case "package.json":
		manifest, _ := fs.ReadFile(tree.FS, file) // what cannot be read names nothing
		if script := jsScript().FindSubmatch(manifest); script != nil {
			names = []string{string(script[1])}
			break
		}
		names = slices.DeleteFunc([]string{"jest", "vitest"}, func(name string) bool {
			return !strings.Contains(string(manifest), `"`+name+`"`)
		})
	case "pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg":
		if pytestCutOut(tree.Sub(path.Dir(file))).source != "" {
			names = []string{"pytest"}
		}
	}
	if len(names) == 0 || notOwn().MatchString(file) || !tree.Has(file) {
		return nil
	}
	return names
}

// pythonProject is the nearest folder from dir upward that looks like a project's, or else the top.
func pythonProject(tree Tree, dir string) string {
	for dir != "." && !tree.Has(dir+"/pyproject.toml") && !tree.Has(dir+"/setup.py") {
		dir = path.Dir(dir)
	}
	return dir
}

// Detect finds the one runner that a project's own folder uses.
func Detect(tree Tree) (string, error) {
	var here, below []string
	for _, found := range Find(tree) {
		if found.Dir == "." {
			here = append(here, found.Runner)
		} else {
			below = append(below, found.Runner+" in "+found.Dir)
		}
	}
	switch {
	case len(here) == 1:
		return here[0], nil
	case len(here)+len(below) == 0:
		return "", ErrNoRunner
	}
	return "", fmt.Errorf("found %s here; choose one with --runner, or run init in the folder of each",
		strings.Join(append(here, below...), " and "))
}
