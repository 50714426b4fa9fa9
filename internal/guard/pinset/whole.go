package pinset

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"reqledger/replay/runner"
)

// Everything asks the runner for all the tests that it finds.
var Everything = runner.Test{}

// IsEverything reports whether Everything is among some tests.
func IsEverything(tests []runner.Test) bool { return slices.Contains(tests, Everything) }

// Whole gathers all of a tree's tests, or those that Only names, with everything
// that a replay would otherwise leave out. It takes the further files as tests' too.
func (s Settings) Whole(tree Tree, further ...string) (Set, error) {
	k := kinds[s.Runner]
	var tests []runner.Test
	if len(s.Only) == 0 {
		tests = append(tests, Everything)
	}
	for _, file := range tree.Files {
		isTest := k.role(file).test && s.Runner != runner.Command || slices.Contains(further, file)
		if isTest && s.wants(file) && tree.Has(file) {
			tests = append(tests, runner.Test{File: file})
		}
	}
	for _, place := range s.Only {
		if !s.HoldsTests(tree, place) {
			return Set{}, fmt.Errorf("`only` names %q, which holds no test", place)
		}
	}
	if s.Runner == runner.Command && !slices.ContainsFunc(tree.Files, func(f string) bool { return k.role(f) != role{} }) {
		return Set{Whole: true}, nil
	}
	served := foldersOf(tests)
	set, err := s.gather(tests, nil, tree, func(file string) bool { return served.leavesOut(k, file) })
	set.Whole = true
	return set, err
}

func (s Settings) wants(file string) bool {
	names := func(place string) bool { return Within(file, onlyPlace(place)) }
	return len(s.Only) == 0 || slices.ContainsFunc(s.Only, names)
}

// HoldsTests reports whether a value of Only names any.
func (s Settings) HoldsTests(tree Tree, place string) bool {
	return slices.ContainsFunc(tree.Files, func(file string) bool {
		return Within(file, onlyPlace(place)) && s.IsTestFile(file)
	})
}

// LooksLikeTest reports whether a file is named as some runner's tests are.
func LooksLikeTest(file string) bool { return command{}.role(file).test }

// onlyPlace reads a folder as people write one: tests/, ./pkg or ./pkg/... .
func onlyPlace(place string) string { return path.Clean(strings.TrimSuffix(place, "...")) }

// Narrowed is the set with only some of its tests to run.
func (s Set) Narrowed(tests []runner.Test) Set {
	if !IsEverything(tests) {
		s.Tests = tests
	}
	return s
}

// ServesTests reports whether a replay of the set has its own version of a file, or none.
func (s Settings) ServesTests(set Set) func(file string) bool {
	served := foldersOf(set.Tests)
	return func(file string) bool {
		_, has := set.Files[file]
		_, isProgram := slices.BinarySearch(set.Program, file)
		_, mayBe := slices.BinarySearch(set.Doubtful, file)
		settled, _ := s.settled(file)
		return has || !isProgram && !mayBe && settled != programSide && served.leavesOut(kinds[s.Runner], file)
	}
}

// IsTestFile reports whether a file is named as the runner's tests are.
func (s Settings) IsTestFile(file string) bool { return kinds[s.Runner].role(file).test }

// Generated returns a test for whether some cases in a file may come from the program's own data.
func (s Settings) Generated(set Set) func(file string) bool {
	pattern := syntaxes[s.Runner].generated
	if pattern == nil {
		return func(string) bool { return false }
	}
	var reached, helpers []string
	for file, text := range set.Files {
		switch {
		case s.IsTestFile(file) || !IsCode(file) || !pattern().Match(text.Data):
		case path.Base(file) == "conftest.py":
			reached = append(reached, path.Dir(file))
		default:
			helpers = append(helpers, moduleName(file))
		}
	}
	return func(file string) bool {
		source := set.Files[file].Data
		return slices.ContainsFunc(reached, func(dir string) bool { return Within(file, dir) }) ||
			slices.ContainsFunc(helpers, func(name string) bool { return bytes.Contains(source, []byte(name)) }) ||
			pattern().Match(source)
	}
}

// IsCode reports whether a file is in the language of a known runner.
func IsCode(file string) bool {
	switch path.Ext(file) {
	case ".go", ".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return true
	}
	return false
}

// Content is a file's. One that is absent or cannot be read has none.
func (t Tree) Content(file string) []byte {
	data, _ := fs.ReadFile(t.FS, file)
	return data
}

// take is read, unless the tree can lend a file whose text nothing here needs.
func (t Tree) take(file string) (Text, error) {
	if t.Source == nil || IsCode(file) || jsConfig().MatchString(path.Base(file)) {
		return t.read(file)
	}
	info, err := fs.Stat(t.FS, file)
	if err != nil {
		return Text{}, err
	}
	from, err := t.Source(file)
	return Text{From: from, Executable: info.Mode()&0o100 != 0}, err
}
