package pinset

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"reqledger/internal/text"
)

// buildConfig fits what configures a runner, and also how the program itself is built.
var buildConfig = text.Pattern(`^(vite|babel|postcss)\.config\.|^\.(babel|postcss|swc)rc`)

// Rebuilt gives a whole set the change's text of the files that also build the program, and lists them.
func (s Settings) Rebuilt(set Set, change Tree, changed []string) (Set, []string) {
	var rebuilt []string
	for _, file := range changed {
		_, gathered := set.Files[file]
		if !gathered || !buildConfig().MatchString(path.Base(file)) || !change.Has(file) {
			continue
		}
		if rebuilt == nil {
			set.Files = maps.Clone(set.Files)
		}
		set.Files[file], rebuilt = Text{Data: change.Content(file)}, append(rebuilt, file)
	}
	return set, rebuilt
}

// ProgramOutside picks, of some files outside a project, those that lie in a folder like
// a test's and yet are named by the project's program. They stay as the change has them.
func (s Settings) ProgramOutside(set Set, tree Tree, outside []string) (program []string) {
	for _, file := range outside {
		if r := kinds[s.Runner].role(file); r.test || r.reach == "" || !IsCode(file) || isTestSetUp(file) {
			continue
		}
		name := []byte(moduleName(file))
		if slices.ContainsFunc(tree.Files, func(own string) bool {
			_, gathered := set.Files[own]
			return !gathered && IsCode(own) && bytes.Contains(tree.Content(own), name)
		}) {
			program = append(program, file)
		}
	}
	return program
}

func isTestSetUp(file string) bool {
	return path.Base(file) == "conftest.py" || jsConfig().MatchString(path.Base(file))
}

// moduleName is the last word by which a file is imported.
func moduleName(file string) string {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if stem == "__init__" || stem == "index" {
		return path.Base(path.Dir(file))
	}
	return stem
}
