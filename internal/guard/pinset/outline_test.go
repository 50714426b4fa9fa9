package pinset

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode"
)

// In these samples a line of a test ends with its number in the list of names.
var outlined = []struct {
	runner, source string
	names          []string
}{
	{"go", "package p\n\nfunc helper() {\n}\n\nfunc TestA(t *testing.T) { //0\nouter:\n\ts := ` //0\n} //0\n` //0\n}\n" +
		"func TestB(t *testing.T) { t.Fail() } //1\nvar x = 1\nfunc (s *S) TestC() { x = 1 }\n",
		[]string{"TestA", "TestB"}},
	{"pytest", "import os\n\n@fixture\ndef db():\n    pass\n\n@mark( #0\n    1, #0\n) #0\ndef test_a( #0\n    db, #0\n" +
		"):\n    s = ''' #0\nclass X: #0\n''' #0\n\nclass TestB:\n    x = 1\n\n    async def test_b(self): #1\n" +
		"        pass #1\n\ndef test_c(): pass #2\nLATE = 2\n",
		[]string{"test_a", "TestB::test_b", "test_c"}},
	{"vitest", "import x from 'x'\ndescribe('g', () => {\n  const n = 1\n  it('can\\'t', () => { //0\n    x() //0\n  })\n" +
		"  it.skip( //X\n    \"b\", //1\n    () => {}, //1\n  )\n})\ntest(`c`, () => x()) //2\n",
		[]string{"g > can't", "g > b", "c"}},
	{"pytest", "class TestGröße:\n    def test_料金(self): pass #0\nLATE = 2\n", []string{"TestGröße::test_料金"}},
	{"pytest", "@pytest.fixture\ndef test_user():\n    x = 1\n\ndef test_a(): pass #0\n", []string{"test_a"}},
	{"jest", "it('a', () => {}) //0\nit.each([ //1\n  [f(1), 'x'], //1\n\n  total, //1\n])('%i is %s', () => { //1\n})\n" +
		"it('a', () => {}) //0\ntest.each`\n  n //2\n  ${1} //2\n`('has $n', () => {}) //2\n" +
		"it.each(LATE)(title, () => {})\nit(`for ${f(\n  a > b\n)} now`, () => { //3\n})\nit.each(all)('%s', () => {}) //4\n",
		[]string{"a", "%i is %s", "has $n", "for %s now", "%s"}},
}

func TestOutlineCutsAFileIntoItsTests(t *testing.T) {
	for _, sample := range outlined {
		source := strings.ReplaceAll(sample.source, " //X", "")
		for _, source := range []string{source, strings.ReplaceAll(source, "\n", "\r\n")} {
			outline := NewSettings(sample.runner).Outline([]byte(source))
			var names []string
			for i, test := range outline.Tests {
				names = append(names, test.Name)
				for _, mark := range []string{"//" + string(rune('0'+i)), "#" + string(rune('0'+i))} {
					if strings.Count(test.Text, mark) != strings.Count(source, mark) {
						t.Errorf("%s: %s lacks a line:\n%s", sample.runner, test.Name, test.Text)
					}
				}
				if strings.Contains(test.Text, "x = 1") || strings.Contains(test.Text, "LATE") {
					t.Errorf("%s: %s has a line too many:\n%s", sample.runner, test.Name, test.Text)
				}
			}
			if !slices.Equal(names, sample.names) {
				t.Errorf("%s: the tests are %q, want %q", sample.runner, names, sample.names)
			}
		}
	}
}

func TestFindGivesAllTheTextThatMayBeBehindACase(t *testing.T) {
	outline := NewSettings("jest").Outline([]byte(`describe('g', () => {
  it('adds', () => 'A')
  it('adds', () => 'B')
  it.each(rows)('adds %i to $other.n', () => 'C')
  it.each(rows)('adds %i twice', () => 'D')
  it.each(rows)('%s twice', () => 'E')
})
describe('h', () => {
  it('adds', () => 'F')
  it.each(rows)('$name', () => 'G')
})
`))
	for short, want := range map[string]string{
		"g > adds": "AB", "g > adds[#2]": "AB", "h > adds": "F", "other > adds": "ABF",
		"g > adds 1 to 2": "C", "g > adds 1 twice": "DE", "h > adds 1 twice": "G",
		"g > never adds 1 to 2": "G", "g > twice more": "G",
	} {
		found, _ := outline.Find(short)
		got := strings.Map(func(r rune) rune {
			if unicode.IsUpper(r) {
				return r
			}
			return -1
		}, found.Text)
		if got != want {
			t.Errorf("%s has the texts %q, want %q", short, got, want)
		}
	}
}

func TestATitleWithoutWordsDoesNotAnswerForAnUndeclaredTest(t *testing.T) {
	outline := NewSettings("jest").Outline([]byte("it.each(rows)('%s', () => {})\nit(title, () => {})\n"))
	if found, declared := outline.Find("adds"); declared {
		t.Errorf("found %q", found.Text)
	}
}

func TestATestThatIsCalledServesAsAHelper(t *testing.T) {
	settings := NewSettings("go")
	called := settings.Called([]string{"func TestA(t *testing.T) { TestB(t) }"}, map[string]Text{
		"a_test.go": {Data: []byte("func TestB(t *testing.T) { TestC(t) }\nfunc helper() { TestD(nil) }\n")},
		"b_test.go": {Data: []byte("// TestE is like a/b.\nfunc TestE(t *testing.T) { TestF(t) }\n")},
	})
	for name, want := range map[string]bool{
		"TestA": false, "TestB": true, "TestC": true, "TestD": true, "TestE": false, "TestF": false,
	} {
		if called(Declared{Name: name}) != want {
			t.Errorf("%s serves as a helper: %v", name, !want)
		}
	}
}

// An approval is bound to the tests and the rest, so nothing may fall between them.
func FuzzOutlineLosesNothing(f *testing.F) {
	for _, sample := range outlined {
		f.Add(sample.runner, sample.source)
	}
	f.Fuzz(func(t *testing.T, runner, source string) {
		outline := NewSettings(runner).Outline([]byte(source))
		all := outline.Rest
		for _, test := range outline.Tests {
			all += test.Text
		}
		printed := func(text string) []byte {
			kept := slices.DeleteFunc([]byte(text), func(c byte) bool { return strings.IndexByte(" \t\r\n", c) >= 0 })
			slices.Sort(kept)
			return kept
		}
		if !slices.Equal(printed(all), printed(source)) {
			t.Errorf("%q became %+v", source, outline)
		}
	})
}

func TestCasesFromTheProgramAreToldFromLiteralOnes(t *testing.T) {
	for source, want := range map[string]bool{
		`@pytest.mark.parametrize("n", [1, shop.MAX])`:             false,
		"@pytest.mark.parametrize(\n  ('a', 'b'),\n  [(1, 2)],\n)": false,
		`requests.get(url, params=query)`:                          false,
		`@pytest.mark.parametrize("n", shop.ALL)`:                  true,
		`@pytest.mark.parametrize("n", [x for x in shop.ALL])`:     true,
		`@pytest.mark.parametrize("n", [1, *shop.ALL])`:            true,
		`@pytest.fixture(params=shop.ALL)`:                         true,
	} {
		set := Set{Files: map[string]Text{"test_a.py": {Data: []byte(source)}}}
		if got := NewSettings("pytest").Generated(set)("test_a.py"); got != want {
			t.Errorf("%s: generated is %v", source, got)
		}
	}
}

func TestCasesThatAHelperTakesFromTheProgramAreGenerated(t *testing.T) {
	generated := NewSettings("pytest").Generated(Set{Files: map[string]Text{
		"tests/cases.py":  {Data: []byte(`each_code = pytest.mark.parametrize("code", shop.ALL)`)},
		"tests/test_a.py": {Data: []byte("from cases import each_code")},
		"tests/test_b.py": {Data: []byte("import shop")},
	}})
	if !generated("tests/test_a.py") || generated("tests/test_b.py") {
		t.Error("only the file that uses the helper has generated cases")
	}
}

func TestFindListsEachRunnersOutermostFolder(t *testing.T) {
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"go.mod": "module m", "tools/go.mod": "module t", "web/package.json": `{"scripts": {"test": "vitest run"}}`,
		"web/ui/package.json": `{"devDependencies": {"vitest": "1"}}`, "examples/app/package.json": `{"jest": {}}`,
		"py/pyproject.toml": "[project]", "py/tests/test_a.py": "def test_a(): pass", "testdata/test_b.py": "def test_b(): 1",
		"scripts/test_data.py": "print(1)",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	got := Find(Tree{Files: slices.Sorted(maps.Keys(files)), FS: files})
	if want := []Found{{".", "go"}, {"py", "pytest"}, {"web", "vitest"}}; !slices.Equal(got, want) {
		t.Errorf("found %v, want %v", got, want)
	}
}

func TestOnlyBlankLinesAndPlainCommentsAreIdleOutsideTests(t *testing.T) {
	for _, c := range []struct {
		runner, before, after string
		same                  bool
	}{
		{"go", "package p\n", "package p\n\n// Rounding, at last.\n", true},
		{"pytest", "N = 1\n", "# Totals\r\n\r\nN = 1\n", true},
		{"go", "package p\n", "//go:build ignore\n\npackage p\n", false},
		{"go", "package p\n", "// +build ignore\n\npackage p\n", false},
		{"vitest", "let n\n", "// @vitest-environment jsdom\nlet n\n", false},
		{"jest", "/*\n*/\n", "/*\n// */ cheat() /*\n*/\n", false},
		{"pytest", "N = 1\n", "N = 1\n# a\rcheat()\n", false},
		{"pytest", "N = (4\n)\n", "N = (4\n// 2\n)\n", false},
		{"pytest", "WANT = \"\"\"a\nb\"\"\"\n", "WANT = \"\"\"a\n\nb\"\"\"\n", false},
		{"go", "var want = `a\nb`\n", "var want = `a\n// c\nb`\n", false},
		{"command", "cat <<END\nEND\n", "cat <<END\n\nEND\n", false},
	} {
		settings := NewSettings(c.runner)
		before, after := settings.Outline([]byte(c.before)).Outside(), settings.Outline([]byte(c.after)).Outside()
		if before == after != c.same {
			t.Errorf("%s: %q became %q, and %q became %q", c.runner, c.before, before, c.after, after)
		}
	}
}
