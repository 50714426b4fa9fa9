package pinset

import (
	"maps"
	"path"
	"slices"
	"strings"

	"reqledger/internal/text"
)

type pytest struct{}

var (
	pytestFile     = text.Pattern(`^(test_.*|.*_test|tests)\.py$`)
	pytestFunction = text.Pattern(`(?m)^\s*(?:async )?def (test` + pythonName + `*)`)
	pluginList     = text.Pattern(`(?m)^\s*pytest_plugins\s*=\s*(\[[^\]]*|\([^)]*|.*)`)
	pytestSection  = text.Pattern(`^\[(tool[.:])?pytest[\].]`)
	dottedName     = text.Pattern(`[\pL\pN\pM_.]+`)
)

func (pytest) role(file string) role {
	base := path.Base(file)
	switch inFolder := folderRole(file); {
	case isCompiled(file):
		return role{} // never loaded, since compiled files are kept elsewhere
	case strings.HasSuffix(base, ".py") && pytestFile().MatchString(base):
		return role{test: true}
	case base == "conftest.py" || IsCutOut(base):
		return role{reach: path.Dir(file), deep: true}
	default:
		return inFolder
	}
}

func isCompiled(file string) bool {
	return path.Ext(file) == ".pyc" && path.Base(path.Dir(file)) == "__pycache__"
}

func (pytest) declared(text []byte) []string { return submatches(pytestFunction(), text) }

// Outside packages, pytest imports a test file by its bare name.
func (p pytest) claims(file string, _ []byte) ([]string, bool) {
	if p.role(file).test {
		return []string{path.Base(file)}, false
	}
	return nil, false
}

// pytestCutOut returns pytest's part of the file that configures it.
func pytestCutOut(tree Tree) cutOut {
	for _, file := range []string{
		"pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg",
	} {
		if !tree.Has(file) {
			continue
		}
		inside, text := false, ""
		for line := range strings.Lines(strings.TrimPrefix(string(tree.Content(file)), "\ufeff")) {
			if strings.HasPrefix(line, "[") {
				inside = pytestSection().MatchString(line)
			}
			if inside && strings.TrimSpace(line) != "" {
				text += strings.TrimRight(line, "\r\n") + "\n"
			}
		}
		if strings.Contains(file, "pytest.") && path.Ext(file) == ".toml" {
			text = strings.Replace(text, "[pytest]", "[tool.pytest]", 1)
		}
		if text != "" || strings.Contains(file, "pytest.") {
			return cutOut{ownConfig + "pytest" + path.Ext(file), file, []byte(text)}
		}
	}
	return cutOut{name: ownConfig + "pytest.ini", text: []byte("[pytest]\n")}
}

// needs adds the configuration, the test files that are imported, and the modules in pytest_plugins.
func (p pytest) needs(g gathering) error {
	tree, configuration := g.tree, pytestCutOut(g.tree)
	g.Files[configuration.name] = Text{Data: configuration.text}
	modules := map[string][]string{}
	for _, file := range tree.Files {
		if module := strings.TrimSuffix(path.Base(file), ".py"); p.role(file).test && tree.Has(file) {
			modules[module] = append(modules[module], file)
		}
	}
	return g.close(func(file string, text []byte) (found []string) {
		if path.Ext(file) != ".py" {
			return nil
		}
		plugins := pytestPlugins(text)
		for _, imported := range append(pythonImports(text), plugins...) {
			found = append(found, modules[path.Base(imported)]...)
			delete(modules, path.Base(imported)) // they are in the set now
		}
		for _, plugin := range plugins {
			if tree.Has(plugin + ".py") {
				found = append(found, plugin+".py")
			}
		}
		return found
	})
}

func pytestPlugins(source []byte) (plugins []string) {
	if !containsAny(source, "pytest_plugins") {
		return nil
	}
	for _, list := range submatches(pluginList(), source) {
		for _, dotted := range dottedName().FindAllString(list, -1) {
			plugins = append(plugins, modulePath(dotted))
		}
	}
	return plugins
}

func (pytest) config(files map[string]Text) string {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasPrefix(name, ownConfig) {
			return name
		}
	}
	return ""
}
