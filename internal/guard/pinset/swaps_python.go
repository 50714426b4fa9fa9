package pinset

import (
	"path"
	"slices"
	"strings"
	"sync"

	"reqledger/internal/text"
)

// pytestParts decide outcomes, or are loaded before the tests, though no test need import them.
var pytestParts = []string{"pytest", "_pytest", "pluggy", "unittest", "sitecustomize", "usercustomize"}

var (
	pythonModule   = text.Pattern(`^(?:(.*)/)?(` + pythonName + `+)(?:/__init__\.pyc?|\.pyc?|(?:\.[\w-]+)?\.so)$`)
	pythonManifest = text.Pattern(`(^|/)(pyproject\.toml|setup\.(cfg|py)|Pipfile|tox\.ini|` +
		`[\w-]*(requirements|constraints)[\w/.-]*\.(txt|in))$`)
	// pythonOrigin is a requirement that is not taken from an index: its name and its place, in either order.
	pythonOrigin = text.Pattern(`(?m)^[^#\n]*?([\w.-]+)(?:\[[^\]]*\])?\s*(?:@\s*((?:[\w+]+:|[./$])[^\s"',;]*)|` +
		`=\s*\{[^}\n]*\b(?:git|path|url|file)\s*=\s*["']([^"']+))|^[^#\n]*?(\S+)#egg=([\w.-]+)`)
	pythonPath    = text.Pattern(`(?m)^pythonpath\s*=\s*(\[[^\]]*|.*(?:\n[ \t]+.*)*)`)
	pythonFolder  = text.Pattern(`[\w./-]+`)
	pythonVersion = text.Pattern(`@[^@/]*$|#.*|\d+(\.\d+)+`)
)

func (c *comparison) comparePython() {
	libraries := sync.OnceValue(c.pythonLibraries)
	tops := sync.OnceValue(c.pythonTops)
	for _, file := range c.changed {
		if pythonManifest().MatchString(file) && !strings.Contains("/"+file, "/testdata/") {
			c.comparePythonManifest(file, libraries)
		}
		dir, name, isModule := splitModule(file)
		isNew := isModule && !c.base.Has(file) && c.change.Has(file)
		if isNew && tops()[dir] && libraries()[name].byTests {
			c.found(file, "It is new, and stands in for %s, which the tests rely on.", name)
		}
	}
}

// splitModule gives the name by which a file is imported from a folder.
func splitModule(file string) (dir, name string, isModule bool) {
	parts := pythonModule().FindStringSubmatch(file)
	if parts == nil {
		return "", "", false
	}
	dir, name = path.Clean(parts[1]), parts[2]
	if name == "__init__" {
		dir, name = path.Dir(dir), path.Base(dir)
	}
	return dir, name, true
}

// pythonLibraries holds the top modules that the base imports and does not itself have.
func (c *comparison) pythonLibraries() map[string]usage {
	usages := c.usages(langPython, func(_, imported string) string { return strings.Split(imported, "/")[0] })
	for _, name := range pytestParts {
		usages[name] = usage{byTests: true}
	}
	for _, file := range c.base.Files {
		if languageOf(file) != langPython {
			continue
		}
		// Any folder down to the first package may be on the path, and a package needs no __init__.py.
		dir := "."
		for part := range strings.SplitSeq(withoutExtension(file), "/") {
			if !slices.Contains(pytestParts, part) || dir == "." || dir == "src" {
				delete(usages, part)
			}
			if dir = path.Join(dir, part); c.base.Lists(dir + "/__init__.py") {
				break
			}
		}
	}
	return usages
}

// pythonTops holds the folders from which a top module may be imported in a run of the change's tests.
func (c *comparison) pythonTops() map[string]bool {
	tops := map[string]bool{".": true, "src": true}
	for _, listed := range submatches(pythonPath(), pytestCutOut(c.base).text) {
		for _, dir := range pythonFolder().FindAllString(listed, -1) {
			tops[path.Clean(dir)] = true
		}
	}
	for _, file := range c.base.Files {
		if path.Base(file) != "conftest.py" && !(pytest{}).role(file).test {
			continue
		}
		dir := path.Dir(file)
		for dir != "." && c.base.Lists(dir+"/__init__.py") {
			dir = path.Dir(dir)
		}
		tops[dir] = true
	}
	return tops
}

func (c *comparison) comparePythonManifest(file string, libraries func() map[string]usage) {
	before, after := c.base.Content(file), c.change.Content(file)
	known := pythonOrigins(before)
	for name, place := range pythonOrigins(after) {
		module := strings.TrimPrefix(strings.ReplaceAll(name, "-", "_"), "py")
		sameSource := pythonVersion().ReplaceAllString(place, "") == pythonVersion().ReplaceAllString(known[name], "")
		if !sameSource && (libraries()[module].judges(module) || libraries()["py"+module].judges(name)) {
			c.found(file, "It takes %s, which the tests rely on, from %s.", name, place)
		}
	}
	if containsAny(after, "pytest11") && !containsAny(before, "pytest11") && c.base.Has(file) {
		c.found(file, "It makes the project a plugin of pytest, which every run then loads.")
	}
}

func pythonOrigins(manifest []byte) map[string]string {
	origins := map[string]string{}
	for _, found := range pythonOrigin().FindAllStringSubmatch(string(manifest), -1) {
		origins[strings.ToLower(found[1]+found[5])] = found[2] + found[3] + found[4]
	}
	return origins
}
