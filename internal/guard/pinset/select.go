package pinset

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"reqledger/internal/text"
	"reqledger/replay/runner"
)

// Select finds what a user's words name: a test, a file, a Go package or a
// folder. A path is from the folder here, or else from the project's.
func (s Settings) Select(words, here string, tree Tree) ([]runner.Test, error) {
	if s.Runner == runner.Command {
		return []runner.Test{{Name: words}}, nil
	}
	place, short := s.split(words)
	place, beneath := strings.CutSuffix(place, "...")
	k := kinds[s.Runner]
	for _, place := range []string{path.Join(here, place), path.Clean(place)} {
		var tests []runner.Test
		for _, file := range tree.under(place) {
			inPackage := s.Runner != "go" || beneath || path.Dir(file) == place
			if file != place && (!k.role(file).test || !inPackage) || !tree.Has(file) {
				continue
			}
			if short == "" {
				tests = append(tests, runner.Test{File: file})
			} else if file == place || s.declares(tree, file, short) {
				tests = append(tests, runner.Test{Name: s.name(file, short), File: file})
			}
		}
		if len(tests) > 0 {
			return tests, nil
		}
	}
	return nil, fmt.Errorf("found no test for %q among the files that git does not ignore; an id looks like %s", words,
		examples[s.Runner])
}

func (s Settings) split(words string) (place, short string) {
	place, short, named := strings.Cut(words, "::")
	if s.Runner == "go" && !named {
		place, short, _ = strings.Cut(words, ":")
	} else if !named {
		place, short, _ = strings.Cut(words, runner.TitleSeparator)
	}
	return place, short
}

// FromProject spells as an id what a user typed in the folder here.
func (s Settings) FromProject(words, here string) string {
	place, short := s.split(words)
	place = path.Join(here, place)
	if s.Runner == "go" {
		return runner.GoPackage(place) + ":" + short
	}
	return strings.TrimSuffix(place+"::"+short, "::")
}

var examples = map[string]string{
	"go": "./pkg:TestName", "pytest": "tests/test_refund.py::test_window",
	"vitest": "src/refund.test.ts::refunds > window", "jest": "src/refund.test.js::refunds > window",
}

func (s Settings) declares(tree Tree, file, short string) bool {
	return slices.ContainsFunc(kinds[s.Runner].declared(tree.Content(file)), func(declared string) bool {
		return isPart(declared, short)
	})
}

// Shows reports whether a test's file is there, and has its name in the text.
func (s Settings) Shows(tree Tree, test runner.Test) bool {
	return tree.Has(test.File) && s.declares(tree, test.File, s.Short(test))
}

// isPart reports whether a function's name or a title is one step of a test's id.
func isPart(part, name string) bool {
	for _, separator := range []string{"::", ":", runner.TitleSeparator} {
		if _, after, found := strings.Cut(separator+name+"/", separator+part); found && Includes(part, part+after) {
			return true
		}
	}
	return false
}

// Includes reports whether a name is that of a test, or of its class, group or function.
func Includes(name, test string) bool {
	rest, found := strings.CutPrefix(test, name)
	return name == "" || found && (rest == "" || strings.HasSuffix(name, ":") || rest[0] == '[' || rest[0] == '/' ||
		strings.HasPrefix(rest, "::") || strings.HasPrefix(rest, runner.TitleSeparator))
}

// Locator returns a way to find a pinned test in the tree of today: where it was, or else in the one file that
// declares it.
func (s Settings) Locator(tree Tree) func(runner.Test) (runner.Test, bool) {
	declared := map[string][]string{}
	declares := func(file, short string) bool {
		if _, known := declared[file]; !known {
			declared[file] = kinds[s.Runner].declared(tree.Content(file))
		}
		return slices.ContainsFunc(declared[file], func(name string) bool { return isPart(name, short) })
	}
	files := slices.DeleteFunc(slices.Clone(tree.Files), func(file string) bool { return !s.IsTestFile(file) })
	return func(test runner.Test) (runner.Test, bool) {
		short := s.Short(test)
		if s.Runner == runner.Command || tree.Has(test.File) && declares(test.File, short) {
			return test, true
		}
		var found []runner.Test
		for _, file := range files {
			if declares(file, short) {
				found = append(found, runner.Test{Name: s.name(file, short), File: file})
			}
		}
		return choose(test, found, tree)
	}
}

func choose(test runner.Test, found []runner.Test, tree Tree) (runner.Test, bool) {
	// Go's id names only the package, so a namesake elsewhere is no rival.
	if i := slices.IndexFunc(found, func(t runner.Test) bool { return t.Name == test.Name }); i >= 0 {
		return found[i], true
	}
	if len(found) == 1 {
		return found[0], true
	}
	// A name that is computed shows in no text.
	return test, tree.Has(test.File)
}

// Rename gives a test the id that it has once what the words name has become the target.
// A class's tests and a function's parameters come along.
func (s Settings) Rename(test runner.Test, words, here string, target runner.Test) runner.Test {
	if target.Name == "" {
		return runner.Test{
			Name: s.name(target.File, strings.TrimPrefix(test.Name, s.name(test.File, ""))), File: target.File,
		}
	}
	for _, old := range []string{words, s.FromProject(words, here)} {
		if Includes(old, test.Name) && len(old) > len(s.name(test.File, "")) {
			return runner.Test{Name: target.Name + test.Name[len(old):], File: target.File}
		}
	}
	return target
}

// NamesFolder reports whether a user's words stand for whatever tests a folder or package has.
func (s Settings) NamesFolder(words, here string, tree Tree) bool {
	place, short := s.split(words)
	if s.Runner == runner.Command && words == "." {
		return true
	}
	place = strings.TrimSuffix(place, "...")
	isFolder := func(dir string) bool { return !tree.Lists(dir) && len(tree.listedUnder(dir)) > 0 }
	return short == "" && (isFolder(path.Join(here, place)) || isFolder(path.Clean(place)))
}

var idPart = text.Pattern(`[\pL\pN_-]+`)

// FilesNamed lists, for a command, the files of test code whose own name is part of a user's words.
func (s Settings) FilesNamed(words string, tree Tree) (files []string) {
	if s.Runner != runner.Command {
		return nil
	}
	parts := map[string]bool{}
	for _, part := range idPart().FindAllString(words, -1) {
		parts[part] = true
	}
	for _, file := range tree.Files {
		isTest := (command{}).role(file).test || folderRole(file).reach != "" && languageOf(file) != noLanguage
		if isTest && parts[path.Base(withoutExtension(file))] {
			files = append(files, file)
		}
	}
	return files
}

func (s Settings) name(file, short string) string { return runner.TestName(s.Runner, file, short) }
