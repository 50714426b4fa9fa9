package pinset

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"reqledger/internal/guard/repo"
	"reqledger/replay/runner"
)

func TestOnlyAHelperThatTheProgramDoesNotImportIsPinned(t *testing.T) {
	for _, c := range []struct {
		name, importer string
		pinned         bool
	}{
		{"testutil", "", true}, {"dbtest", "", true}, {"assert", "testutil", true},
		{"checkout", "", false}, {"attestation", "", false}, {"latest", "", false}, {"testimonial", "", false},
		{"check", "api", false}, {"testutil", "api", false},
	} {
		imports := "=package x\nimport \"m/" + c.name + "\""
		files := []string{"go.mod=module m", "e/e_test.go" + imports, c.name + "/a.go=package x",
			c.name + "/t.go=package x\nimport \"testing\"\nfunc New(testing.TB) {}"}
		if c.importer != "" {
			files = append(files, c.importer+"/i.go"+imports)
		}
		if _, pinned := gather(t, "go", "e/e_test.go", treeOf(files...)).Files[c.name+"/a.go"]; pinned != c.pinned {
			t.Errorf("%+v: pinned is %v", c, pinned)
		}
	}
}

func TestTheScriptThatACommandRunsIsPinned(t *testing.T) {
	tree := treeOf("run.sh", "shop.py", "Makefile", "b/verify.sh", "b/run.sh", "b/Makefile", "b/ci.mk",
		"b/package.json")
	for line, want := range map[string]string{
		"cd b && ./verify.sh {junit}":           "b/verify.sh",
		"(cd b; ./run.sh) && sh run.sh":         "b/run.sh run.sh",
		"timeout -k 5 60 ./run.sh shop.py":      "run.sh",
		"A=1 env B=2 bash -o pipefail run.sh":   "run.sh",
		"if ! uv run python run.sh; then :; fi": "run.sh",
		`sh -ec 'cd b && "$PWD/run.sh"' 2>&1`:   "b/run.sh",
		"./run.sh -k 'a|b (c)'":                 "run.sh",
		"make -C b test":                        "b/Makefile",
		"nice make --directory=b -f ci.mk":      "b/ci.mk",
		"npm --prefix b test":                   "b/package.json",
		"uv run pytest --cov shop.py":           "",
		"python -m pytest --cov shop.py":        "",
		"checker run shop.py":                   "",
		"../.venv/bin/pytest":                   "",
		"../run.sh":                             "outside",
		"cd .. && make":                         "outside",
	} {
		files, err := scripts(tree, ".", line)
		if got := strings.Join(files, " "); got != want && (want != "outside" || err == nil) {
			t.Errorf("%s pins %q (%v), want %q", line, got, err, want)
		}
	}
}

func TestSupportOutsideTheProjectIsNeitherShownNorPinned(t *testing.T) {
	listed := []string{
		"conftest.py", "lib/rates.py", "svc/shop.py", "testdata/days", "tests/helper.py", "testutil/a.go",
	}
	r := Replayer{Settings: Settings{Runner: runner.Command}, Project: "svc", Version: &repo.Version{Files: listed}}
	files := r.layout(nil, &batch{})
	if got := slices.Sorted(maps.Keys(files)); !slices.Equal(got, []string{"lib/rates.py", "svc/shop.py"}) {
		t.Errorf("the snapshot has %v", got)
	}
	_, err := (Settings{Runner: "pytest"}).Gather(nil, []string{"../testdata"}, treeOf())
	if err == nil || !strings.Contains(err.Error(), "higher up") {
		t.Errorf("got %v", err)
	}
}

func TestWhatTheProgramImportsFromOutsideStaysTheProgram(t *testing.T) {
	tree := treeOf("shop.py=from fixtures import rates", "test_shop.py=import shop, stubs")
	set := Set{Files: map[string]Text{"test_shop.py": {}}}
	outside := []string{"fixtures/rates.py", "fixtures/stubs.py", "fixtures/conftest.py"}
	if got := NewSettings("pytest").ProgramOutside(set, tree, outside); !slices.Equal(got, outside[:1]) {
		t.Errorf("the program's are %q", got)
	}
}
