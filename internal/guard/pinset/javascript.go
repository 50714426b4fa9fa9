package pinset

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"reqledger/internal/text"
)

// javascript is jest or vitest.
type javascript struct{ vitest bool }

var (
	jsTestFile = text.Pattern(`\.(test|spec)(-d)?\.[cm]?[jt]sx?$|(^|/)__tests__/[^/]*\.[cm]?[jt]sx?$`)
	jsConfig   = text.Pattern(`^((vitest|jest)\.(config|setup|workspace|projects)|(vite|babel|postcss)\.config|` +
		`setupTests|test-?([uU]til|[hH]elper)s?)\.|^\.(babel|postcss|swc)rc`)
	jsTitle = text.Pattern("\\b(?:it|test)(?:\\.\\w+)?\\(\\s*(?:'([^'\\\\\n]*)'|\"([^\"\\\\\n]*)\"|" +
		"`([^`$\\\\\n]*)`)")
	jsSetup = text.Pattern(`(?:setupFiles\w*|globalSetup|globalTeardown|testEnvironment|` +
		`snapshotSerializers)["']?\s*:\s*(\[[^\]]*|.*)`)
	jsRelative = text.Pattern(`["'](\.\.?/[^"']*)["']`)
	jsQuoted   = text.Pattern(`["']([^"']*)["']`)
)

func (javascript) role(file string) role {
	switch base := path.Base(file); {
	case jsTestFile().MatchString(file):
		return role{test: true}
	case jsConfig().MatchString(base) || strings.HasPrefix(base, ownConfig):
		return role{reach: path.Dir(file), deep: true}
	case strings.Contains("/"+file, "/__mocks__/"):
		return anywhere
	case path.Base(path.Dir(file)) == "__snapshots__":
		return role{reach: path.Dir(path.Dir(file))}
	}
	return folderRole(file)
}

func (javascript) declared(text []byte) []string          { return submatches(jsTitle(), text) }
func (javascript) claims(string, []byte) ([]string, bool) { return nil, false }

// configFile picks, as the runner would, among the files that has reports.
func (js javascript) configFile(has func(string) bool) string {
	stems := []string{"jest.config", ownConfig + "jest"}
	if js.vitest {
		stems = []string{"vitest.config", "vite.config", ownConfig + "vitest"}
	}
	for _, stem := range stems {
		for _, extension := range []string{".ts", ".mts", ".cts", ".js", ".mjs", ".cjs", ".json"} {
			if has(stem + extension) {
				return stem + extension
			}
		}
	}
	return ""
}

// cutOut is the configuration of a project that has no file for it, and otherwise has no name.
func (js javascript) cutOut(tree Tree) (cutOut, error) {
	switch {
	case js.configFile(tree.Has) != "":
		return cutOut{}, nil
	case js.vitest:
		return cutOut{name: ownConfig + "vitest.mjs", text: []byte("export default {}\n")}, nil
	}
	var manifest struct{ Jest json.RawMessage }
	data, err := fs.ReadFile(tree.FS, "package.json")
	if err == nil {
		err = json.Unmarshal(data, &manifest)
	}
	if err != nil {
		return cutOut{}, fmt.Errorf("package.json: %w", err)
	}
	if manifest.Jest == nil {
		return cutOut{name: ownConfig + "jest.json", text: []byte("{}\n")}, nil
	}
	section := strings.ReplaceAll(string(manifest.Jest), "\r", "") + "\n"
	return cutOut{ownConfig + "jest.json", "package.json", []byte(section)}, nil
}

// needs adds a configuration where the project has no file for it, the set-up
// files that a configuration names, and the test files that are imported.
func (js javascript) needs(g gathering) error {
	tree := g.tree
	configuration, err := js.cutOut(tree)
	if err != nil {
		return err
	}
	if configuration.name != "" {
		g.Files[configuration.name] = Text{Data: configuration.text}
	}
	return g.close(func(file string, text []byte) (found []string) {
		if base := path.Base(file); jsConfig().MatchString(base) || strings.HasPrefix(base, ownConfig) {
			found = resolve(tree, file, submatches(jsQuoted(), []byte(strings.Join(submatches(jsSetup(), text), "\n"))))
		}
		imported := resolve(tree, file, relativePaths(text))
		return append(found, slices.DeleteFunc(imported, func(f string) bool { return js.role(f) == role{} })...)
	})
}

func relativePaths(source []byte) (paths []string) {
	for line := range bytes.Lines(source) {
		if containsAny(line, "./") {
			paths = append(paths, submatches(jsRelative(), line)...)
		}
	}
	return paths
}

func resolve(tree Tree, from string, specifiers []string) (found []string) {
	for _, specifier := range specifiers {
		named := path.Join(path.Dir(from), strings.TrimPrefix(specifier, "<rootDir>"))
		for _, extension := range []string{"", ".ts", ".tsx", ".mts", ".js", ".jsx", ".mjs", ".cjs"} {
			if file := strings.TrimSuffix(named, ".js") + extension; tree.Has(file) {
				found = append(found, file)
			}
		}
	}
	return found
}

func (js javascript) config(files map[string]Text) string {
	return js.configFile(func(name string) bool { return files[name].Data != nil })
}
