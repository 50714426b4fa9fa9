package pinset

import (
	"path"
	"slices"
	"strings"

	"reqledger/replay/runner"
)

// LeavesOut returns a test for whether a replay of the set does without the tree's version of a file, since that
// could stand in for, feed or hook its tests. What the tree's program imports stays, whatever its name.
func (s Settings) LeavesOut(set Set, tree Tree) func(file string) bool {
	k, served, filled := kinds[s.Runner], foldersOf(set.Tests), s.filledFolders(set)
	kept := map[string]bool{}
	for _, file := range slices.Concat(set.Program, set.Doubtful) {
		kept[file] = true
	}
	taken, suspects := map[string]bool{}, []string(nil)
	for _, file := range tree.Files {
		_, pinned := set.Files[file]
		if pinned || !kept[file] && (served.leavesOut(k, tree.asFolder(file)) || filled.hold(file)) {
			taken[file] = true
		}
		if taken[file] && !pinned {
			suspects = append(suspects, file)
		}
	}
	for file := range s.sortOut(tree, taken, suspects) {
		if _, named := s.settled(file); named || !shadowsModule(tree, served, file) {
			delete(taken, file)
		}
	}
	return func(file string) bool { return taken[file] }
}

// shadowsModule reports whether pytest, which looks in a test's own folder first, would load a file in place of
// one of the program's top modules.
func shadowsModule(tree Tree, served folders, file string) bool {
	module := strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__")
	if languageOf(file) != langPython || !served[path.Dir(module)] || folderRole(file).reach == "" {
		return false
	}
	return slices.ContainsFunc([]string{".", "src"}, func(top string) bool {
		rival := path.Join(top, path.Base(module))
		return tree.Has(rival+".py") || tree.Has(rival+"/__init__.py")
	})
}

// places are folders that a set fills: true for all beneath, and false for a Go package alone.
type places map[string]bool

// filledFolders gives those that a set has whole, though their names do not say so.
func (s Settings) filledFolders(set Set) places {
	whole, filled := map[string]bool{}, places{}
	for _, place := range s.Support {
		whole[path.Clean(place)] = true
	}
	for file, text := range set.Files {
		if text.Link {
			whole[linkTarget(file, text)] = true
		}
	}
	for file := range set.Files {
		dir := path.Dir(file)
		if s.Runner != runner.Command && path.Ext(file) == ".go" && !isHook(file) && hasHelperName(dir) {
			filled[dir] = whole[dir]
		}
		for ; len(whole) > 0 && dir != "."; dir = path.Dir(dir) {
			if whole[dir] {
				filled[dir] = true
			}
		}
	}
	return filled
}

func (p places) hold(file string) bool {
	if len(p) == 0 {
		return false
	}
	if _, isPackage := p[path.Dir(file)]; isPackage && path.Ext(file) == ".go" {
		return true
	}
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if p[dir] {
			return true
		}
	}
	return false
}
