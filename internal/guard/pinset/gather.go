package pinset

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"reqledger/replay/runner"
)

// Gather collects the tests' files, their support files, and those in or under the extra paths.
// It never takes what the program imports, and drops the tests whose files turn out to be the program's.
func (s Settings) Gather(tests []runner.Test, extra []string, tree Tree) (Set, error) {
	k, served := kinds[s.Runner], foldersOf(tests)
	return s.gather(tests, extra, tree, func(file string) bool { return served.reachedBy(k.role(file)) })
}

func (s Settings) gather(tests []runner.Test, extra []string, tree Tree, serves func(file string) bool) (Set, error) {
	set := Set{Tests: slices.Clone(tests), Files: map[string]Text{}}
	var files []string
	for _, test := range tests {
		if test.File != "" {
			files = append(files, test.File)
		}
	}
	var asked []string
	for _, place := range extra {
		if Within(place, "..") {
			return Set{}, outside(place)
		}
		found := tree.under(place)
		if len(found) == 0 {
			return Set{}, fmt.Errorf("there is no file %q that git does not ignore", place)
		}
		asked = append(asked, found...)
	}
	for _, place := range s.Support {
		files = append(files, tree.under(path.Clean(place))...)
	}
	for _, file := range tree.Files {
		if serves(tree.asFolder(file)) && tree.holds(file) {
			files = append(files, file)
		}
	}
	g := gathering{Set: &set, settings: s, tree: tree, followed: map[string]bool{}}
	if err := g.add(slices.Concat(files, asked)...); err != nil {
		return Set{}, err
	}
	if err := kinds[s.Runner].needs(g); err != nil {
		return Set{}, err
	}
	g.dropProgram(asked)
	return set, nil
}

func outside(file string) error {
	return fmt.Errorf("%s is outside this ledger's folder, so it cannot be pinned; run `reqledger guard init` "+
		"higher up, in a folder that holds it too", file)
}

// A gathering is a set that is being filled from a tree.
type gathering struct {
	*Set
	settings Settings
	tree     Tree
	followed map[string]bool
}

// isNew is true the first time that a lead is met, so that a thousand tests do not each list one folder.
func (g gathering) isNew(lead string) bool {
	known := g.followed[lead]
	g.followed[lead] = true
	return !known
}

// add takes a link as a link, and a file that the settings give to the program not at all.
func (g gathering) add(files ...string) error {
	for _, file := range files {
		if _, has := g.Files[file]; has {
			continue
		}
		if settled, _ := g.settings.settled(file); settled == programSide {
			g.Program = append(g.Program, file)
			continue
		}
		text, isLink := g.tree.link(file)
		if !isLink {
			var err error
			text, err = g.tree.take(file)
			if err != nil {
				return err
			}
		}
		g.Files[file] = text
	}
	return nil
}

// close adds the files that the set's files lead to, by their text or as links, and those that these lead to.
func (g gathering) close(leadsTo func(file string, text []byte) []string) error {
	seen := map[string]bool{}
	for queue := slices.Sorted(maps.Keys(g.Files)); len(queue) > 0; queue = queue[1:] {
		file := queue[0]
		if seen[file] {
			continue
		}
		seen[file] = true
		if err := g.add(file); err != nil {
			return err
		}
		switch text, taken := g.Files[file]; {
		case text.Link:
			queue = append(queue, g.followLink(file)...)
			queue = append(queue, leadsTo(file, g.tree.Content(file))...)
		case taken:
			queue = append(queue, leadsTo(file, text.Data)...)
		}
	}
	return nil
}

// dropProgram takes out what is the program's or may be. A user who asks for such a file is owed a question.
func (g gathering) dropProgram(asked []string) {
	taken := map[string]bool{}
	for file := range g.Files {
		taken[file] = true
	}
	sides := g.settings.sortOut(g.tree, taken, slices.Collect(maps.Keys(taken)))
	for _, file := range g.Doubtful {
		if _, named := g.settings.settled(file); !named && sides[file] == testsSide {
			sides[file] = inDoubt
		}
	}
	for _, file := range asked {
		if _, named := g.settings.settled(file); !named && sides[file] == programSide {
			sides[file] = inDoubt
		}
	}
	for _, file := range g.Program {
		sides[file] = programSide
	}
	g.Program, g.Doubtful = nil, nil
	for _, file := range slices.Sorted(maps.Keys(sides)) {
		delete(g.Files, file)
		if sides[file] == programSide {
			g.Program = append(g.Program, file)
		} else {
			g.Doubtful = append(g.Doubtful, file)
		}
	}
	g.Tests = slices.DeleteFunc(g.Tests, func(test runner.Test) bool { return sides[test.File] == programSide })
}
