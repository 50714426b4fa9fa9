package pinset

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"reqledger/replay/runner"
)

// IsShared reports whether a pinned file is likely to be pinned with other tests too.
func (s Settings) IsShared(file string) bool { return kinds[s.Runner].role(file) != role{test: true} }

// Join makes whole sets of some that lack the same shared files, and gives the new position of each.
// Those that can share a run become one first, so the cost is that of the sets plus the files, not times.
func (s Settings) Join(sets []Set, shared map[string]Text) (joined []Set, positions []int) {
	positions = make([]int, len(sets))
	for i, b := range batches(kinds[s.Runner], sets) {
		files := maps.Clone(shared)
		maps.Copy(files, b.Files)
		joined = append(joined, Set{Tests: b.Tests, Files: files})
		for _, member := range b.members {
			positions[member] = i
		}
	}
	return joined, positions
}

// Part takes from a set the tests that need none of the files which a whole tree has in another
// text. They can share the tree's run, so an edit of one test file does not have all pins run twice.
func (s Settings) Part(set, whole Set) (shared, apart Set) {
	pinned, differing := set, map[string]bool{}
	set.Files = maps.Clone(set.Files)
	for file, text := range set.Files {
		switch theirs, has := whole.Files[file]; {
		case has && same(text, theirs):
		case has && s.onlyGainsTests(set, file, theirs):
			set.Files[file] = theirs
		default:
			differing[file] = true
		}
	}
	// A Go package's test files are compiled together. Elsewhere one needs another only if it names it.
	unit := func(file string) string { return file }
	if s.Runner == "go" {
		unit = path.Dir
	}
	touched := map[string]bool{}
	for file := range differing {
		if !s.IsTestFile(file) || s.Runner == runner.Command || s.Runner != "go" && set.names(file, differing) {
			return Set{}, pinned
		}
		touched[unit(file)] = true
	}
	shared, apart = set, pinned
	shared.Tests, apart.Tests, shared.Pinned = nil, nil, pinned.Files
	maps.DeleteFunc(shared.Files, func(file string, _ Text) bool { return differing[file] })
	for _, test := range set.Tests {
		if touched[unit(test.File)] {
			apart.Tests = append(apart.Tests, test)
		} else {
			shared.Tests = append(shared.Tests, test)
		}
	}
	return shared, apart
}

// onlyGainsTests reports whether a later text of a test file is the pinned one with further tests in it.
func (s Settings) onlyGainsTests(set Set, file string, later Text) bool {
	if !s.IsTestFile(file) || later.Link || !IsCode(file) {
		return false
	}
	was, now := s.Outline(set.Files[file].Data), s.Outline(later.Data)
	texts := map[string]string{}
	for _, test := range now.Tests {
		texts[test.Name] = test.Text
	}
	edited := func(test Declared) bool { return texts[test.Name] != test.Text }
	overridden := func(test runner.Test) bool {
		if test.File != file {
			return false
		}
		before, _ := was.Find(s.Short(test))
		after, _ := now.Find(s.Short(test))
		return before.Text != after.Text
	}
	return was.Outside() == now.Outside() && !slices.ContainsFunc(was.Tests, edited) &&
		!slices.ContainsFunc(set.Tests, overridden)
}

// names reports whether any file of the set, but for some, holds a file's name without its extension.
func (s Set) names(file string, except map[string]bool) bool {
	stem := []byte(moduleName(file))
	for other, text := range s.Files {
		if !except[other] && IsCode(other) && bytes.Contains(text.Data, stem) {
			return true
		}
	}
	return false
}
