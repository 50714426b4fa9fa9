package pinset

import (
	"maps"
	"path"
	"slices"
	"strings"

	"reqledger/internal/text"
)

// A side is whose a file is. To pin one of the program's would hide its breaks,
// and to leave one of the tests' unpinned would let a change weaken them.
type side int

const (
	testsSide side = iota
	programSide
	inDoubt
)

// settled gives the side that the settings name for a file. The longest path counts.
func (s Settings) settled(file string) (_ side, named bool) {
	longest := func(places []string) int {
		length := -1
		for _, place := range places {
			if place = path.Clean(place); Within(file, place) {
				length = max(length, len(place))
			}
		}
		return length
	}
	program, support := longest(s.Program), longest(s.Support)
	if program > support {
		return programSide, true
	}
	return testsSide, support >= 0
}

var (
	// accessory fits code that comes with a program and is not it, and which may well borrow from the tests.
	accessory = text.Pattern(`^((packages|apps)/[^/]+/)?(bench(mark)?s?|_?examples?|demos?|docs?|scripts?|` +
		`tools?|hack|e2e|cypress|playwright|fuzz|\.\w+)/|\.(stories|bench|config|cy)\.\w+$|` +
		`(^|/)(noxfile|setup|run_?tests)\.py$`)
	// plainlyTests fits the folders that programs seldom name so. A folder of fixtures is not among them.
	plainlyTests  = text.Pattern(`(^|/)(tests?|spec|testdata|test_data|__(tests|mocks|fixtures|snapshots)__)/`)
	testFramework = text.Pattern(`^(testing$|(_?pytest|unittest|nose2?|hypothesis|django/test|vitest|@jest|jest|chai|` +
		`mocha|node:test|@testing-library|@playwright/test|rspec|minitest|org/junit|gtest)(/|$))`)
	declaresTests = text.Pattern(`(?m)^\s*((async\s+)?def test|class Test|(describe|it|test)(\.\w+)*[(\x60])`)
	// mayServeTests fits a text that declares no test, yet may check things or bring tests in.
	mayServeTests = text.Pattern(`\b(assert|expect\b|globals\(\))|>>> |import \*|(?m:^\s*test\w* *=)|` +
		`import [\w\s,(]*\b[tT]est|class \w+\(.*Test`)
	helperName = text.Pattern(`^(tests|test_?(util|helper|base|common|support|data|fixture|setting|lib)\w*)\.`)
)

// isHook reports whether the runner loads a file for its name alone, so that no import makes it the program's.
func isHook(file string) bool {
	base := path.Base(file)
	return strings.HasSuffix(base, "_test.go") || IsCutOut(file) || strings.Contains("/"+file, "/__mocks__/") ||
		anyHook().MatchString(base) || jsConfig().MatchString(base) && !strings.HasPrefix(base, "test")
}

// A sorting tells the program's files from the tests' by who imports them.
type sorting struct {
	Settings
	tree Tree
	// taken holds the files that are taken for the tests', by their names or for being needed.
	taken   map[string]bool
	modules *modules
	// words has one that is in any file which leads to one of the modules.
	words []string
	// byProgram holds what the program loads, and byOthers what it only names or an accessory loads.
	byProgram, byOthers map[string]bool
	byTests             map[string]bool
}

// sortOut gives the side of those suspects that are not the tests'. They are among the taken files.
func (s Settings) sortOut(tree Tree, taken map[string]bool, suspects []string) map[string]side {
	sides := map[string]side{}
	suspects = slices.DeleteFunc(slices.Clone(suspects), func(file string) bool {
		settled, named := s.settled(file)
		if settled == programSide {
			sides[file] = programSide
		}
		return named || isHook(file)
	})
	if len(suspects) == 0 {
		return sides
	}
	o := sorting{Settings: s, tree: tree, taken: taken, modules: newModules(tree)}
	o.follow(o.index())
	for _, file := range suspects {
		if found := o.sideOf(file); found != testsSide {
			sides[file] = found
		}
	}
	return sides
}

// index fills modules with all that looks like the tests', and returns the sources that do not.
func (o *sorting) index() (sources []string) {
	words := map[string]bool{"test": true, "Test": true, "spec": true, "Spec": true, "fixtures": true}
	k, own := kinds[o.Runner], runnerLanguages[o.Runner]
	for _, file := range o.tree.Files {
		r, spoken := k.role(file), languageOf(file)
		settled, _ := o.settled(file)
		switch {
		case settled != programSide && (r != role{} || o.taken[file]):
			o.modules.add(file, r.test)
			if r == (role{}) {
				words[importedName(file)] = true
			}
		case spoken == noLanguage || own != noLanguage && spoken != own:
		case !strings.Contains("/"+file, "/vendor/"):
			sources = append(sources, file)
		}
	}
	o.words = slices.Collect(maps.Keys(words))
	if len(o.words) > maxWords {
		o.words = []string{""}
	}
	return sources
}

// maxWords is where searching a text for each word costs more than parsing it.
const maxWords = 40

var runnerLanguages = map[string]language{
	"go": langGo, "pytest": langPython, "jest": langJavaScript, "vitest": langJavaScript,
}

// importedName is what an import of a file must spell out.
func importedName(file string) string {
	stem := path.Base(withoutExtension(file))
	if languageOf(file) == langGo || stem == "__init__" || stem == "index" {
		return path.Base(path.Dir(file))
	}
	return stem
}

func (o *sorting) follow(sources []string) {
	var byProgram, byOthers []string
	for _, file := range sources {
		source := o.tree.Content(file)
		if !containsAny(source, o.words...) && (languageOf(file) != langGo || !containsAny(source, "go:embed")) {
			continue
		}
		imports := importsOf(file, source)
		loaded := o.modules.loaded(file, source, imports)
		if isGoHelper(file) || importsFramework(imports) || accessory().MatchString(file) {
			byOthers = append(byOthers, loaded...)
			continue
		}
		byProgram = append(byProgram, loaded...)
		for _, named := range quotedPaths(source, o.words) {
			if path.Ext(named) != "" && languageOf(named) == noLanguage {
				byOthers = append(byOthers, o.modules.find(path.Dir(file), path.Clean(named))...)
			}
		}
	}
	o.byProgram, o.byOthers = o.reach(byProgram), o.reach(byOthers)
}

// isGoHelper goes by folders, of which Go's tests have none of their own but testdata.
func isGoHelper(file string) bool {
	return languageOf(file) == langGo && slices.ContainsFunc(strings.Split(path.Dir(file), "/"), namedForTests)
}

func importsFramework(imports []string) bool {
	return slices.ContainsFunc(imports, testFramework().MatchString)
}

// reach gives some files with all that they load in turn.
func (o *sorting) reach(queue []string) map[string]bool {
	reached := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if file := queue[0]; !reached[file] && !isHook(file) {
			reached[file] = true
			queue = append(queue, o.loadedBy(file)...)
		}
	}
	return reached
}

// loadedBy leaves out the program's own files, since only the others are in modules.
func (o *sorting) loadedBy(file string) []string {
	if languageOf(file) == noLanguage {
		return nil
	}
	source := o.tree.Content(file)
	return o.modules.loaded(file, source, importsOf(file, source))
}

func (o *sorting) sideOf(file string) side {
	switch {
	case o.byProgram[file] && languageOf(file) != langGo && o.isTestCode(file):
		return inDoubt
	case o.byProgram[file]:
		return programSide
	case plainlyTests().MatchString(file) || languageOf(file) == langGo:
		return testsSide
	case !kinds[o.Runner].role(file).test && (!o.byOthers[file] || languageOf(file) != noLanguage):
		return testsSide
	case languageOf(file) == langOther || o.isTestCode(file):
		return testsSide
	}
	return o.sideOfUntested(file)
}

func (o *sorting) isTestCode(file string) bool {
	if languageOf(file) == noLanguage {
		return false
	}
	source := o.tree.Content(file)
	return declaresTests().Match(source) || importsFramework(importsOf(file, source))
}

// sideOfUntested is for a file outside the tests' folders that shows no test: data that the program
// names, or a module that is merely named like a test.
func (o *sorting) sideOfUntested(file string) side {
	switch {
	case o.byOthers[file]:
		return inDoubt
	case languageOf(file) == noLanguage || helperName().MatchString(path.Base(file)):
		return testsSide
	case mayServeTests().Match(o.tree.Content(file)):
		return testsSide
	case o.testsLoad(file):
		return inDoubt
	case o.Runner == "pytest":
		return programSide
	}
	return testsSide
}

func (o *sorting) testsLoad(file string) bool {
	if o.byTests == nil {
		o.byTests = map[string]bool{}
		for test := range o.taken {
			for _, loaded := range o.loadedBy(test) {
				o.byTests[loaded] = true
			}
		}
	}
	return o.byTests[file]
}
