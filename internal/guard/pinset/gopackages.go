package pinset

import (
	"bytes"
	"path"
	"strings"

	"reqledger/internal/text"
)

// goPackages finds what the Go files of a gathering need. It names most things once, since they are then in the set.
type goPackages struct {
	gathering
	// sources and tests are by folder. folders is by import path, and names holds the last part of each.
	sources, tests map[string][]string
	folders        map[string]string
	names          map[string]bool
	parsed         map[string]goFile
	// declarers gives, for a folder and a name, the test files that a file needs if it mentions the name.
	declarers map[string]map[string][]string
}

// needs adds the test files whose names are used, embedded files, the testdata
// of folders above, and the project's packages of test helpers. The package's
// other test files stay out, so that a change to them breaks no pin.
func (k goTest) needs(g gathering) error {
	p := &goPackages{
		gathering: g, sources: map[string][]string{}, tests: map[string][]string{}, folders: map[string]string{},
		names: map[string]bool{}, parsed: map[string]goFile{}, declarers: map[string]map[string][]string{},
	}
	paths := newModules(g.tree)
	for _, file := range g.tree.Files {
		switch dir := path.Dir(file); {
		case !strings.HasSuffix(file, ".go") || k.role(file).reach != "" || strings.Contains("/"+file, "/vendor/"):
		case k.role(file).test:
			p.tests[dir] = append(p.tests[dir], file)
		case !hasHelperName(dir):
			p.names[path.Base(dir)] = true
		case g.tree.Has(file):
			p.sources[dir], p.folders[paths.goPath(dir)] = append(p.sources[dir], file), dir
		}
	}
	return g.close(p.neededBy)
}

func (p *goPackages) parse(file string) goFile {
	if _, done := p.parsed[file]; !done {
		p.parsed[file] = parseGo(p.tree.Content(file))
	}
	return p.parsed[file]
}

func (p *goPackages) neededBy(file string, source []byte) []string {
	dir := path.Dir(file)
	if !strings.HasSuffix(file, ".go") || (goTest{}).role(file).reach != "" {
		return nil
	}
	found := p.dataAbove(dir, source)
	for _, pattern := range goEmbeds(dir, source) {
		if p.isNew("embed " + pattern) {
			found = append(found, p.tree.embedded(pattern)...)
		}
	}
	if !isGoSource(file) {
		found = append(found, p.neighbours(file)...)
	}
	for _, imported := range goImports(source) {
		if helpers, known := p.folders[imported]; known && helpers != dir && p.isNew("import "+helpers) {
			found = append(found, p.helpers(helpers)...)
		}
	}
	return found
}

func (p *goPackages) helpers(dir string) []string {
	switch p.sideByName(dir) {
	case programSide:
		return nil
	case inDoubt:
		p.Doubtful = append(p.Doubtful, p.sources[dir]...)
	}
	return p.sources[dir]
}

// neighbours lists the test files of a package that one of them uses, or that act unasked.
func (p *goPackages) neighbours(file string) (found []string) {
	dir := path.Dir(file)
	if p.declarers[dir] == nil {
		p.declarers[dir] = map[string][]string{}
		for _, other := range p.tests[dir] {
			if _, has := p.Files[other]; has || !p.tree.Has(other) {
				continue
			}
			if p.parse(other).acts {
				found = append(found, other)
			}
			for _, name := range p.parse(other).declares {
				for part := range strings.SplitSeq(name, ".") {
					p.declarers[dir][part] = append(p.declarers[dir][part], other)
				}
			}
		}
	}
	if len(p.declarers[dir]) == 0 {
		return found
	}
	for name := range p.parse(file).mentions {
		found = append(found, p.declarers[dir][name]...)
		delete(p.declarers[dir], name)
	}
	return found
}

func (p *goPackages) dataAbove(dir string, source []byte) (found []string) {
	looksUp := bytes.Contains(source, []byte(`"..`)) && bytes.Contains(source, []byte("testdata"))
	for looksUp && dir != "." {
		dir = path.Dir(dir)
		if data := path.Join(dir, "testdata"); p.isNew("data " + data) {
			found = append(found, p.tree.under(data)...)
		}
	}
	return found
}

var goEmbedLine = text.Pattern(`(?m)^\s*//go:embed (.*)`)

// goEmbeds lists the patterns that a file in a folder embeds.
func goEmbeds(dir string, source []byte) (patterns []string) {
	if !bytes.Contains(source, []byte("//go:embed")) {
		return nil
	}
	for _, pattern := range strings.Fields(strings.Join(submatches(goEmbedLine(), source), " ")) {
		patterns = append(patterns, path.Join(dir, strings.TrimPrefix(strings.Trim(pattern, "\"`"), "all:")))
	}
	return patterns
}

// embedded leaves out the program's sources, which a test may embed only to look at them.
func (t Tree) embedded(pattern string) (found []string) {
	fixed := pattern
	if wild := strings.IndexAny(pattern, `*?[\`); wild >= 0 {
		fixed = path.Dir(pattern[:wild])
	}
	for _, file := range t.listedUnder(fixed) {
		isProgram := (isGoSource(file) || path.Base(file) == "go.mod") && goTest{}.role(file) == role{}
		if matchesOrHolds(pattern, file) && !isProgram && t.Has(file) {
			found = append(found, file)
		}
	}
	return found
}

func matchesOrHolds(pattern, file string) bool {
	for ; file != "."; file = path.Dir(file) {
		if matched, _ := path.Match(pattern, file); matched {
			return true
		}
	}
	return false
}
