package runner

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"reqledger/replay/internal/testrun"
)

func TestGoRunsSelectEachWantedTestOnceAndNoOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 50 {
		var packages []goPackage
		want := map[string]int{}
		for i := range 6 {
			p := goPackage{
				module: fmt.Sprint(i % 2), imported: fmt.Sprint(i),
				declared: map[string]string{}, wanted: map[string]string{},
			}
			names, padding := 4, ""
			if round == 0 {
				names, padding = 300, strings.Repeat("x", 1000)
			}
			for n := range names {
				name := fmt.Sprint("Test", n, padding)
				p.declared[name] = "a_test.go"
				if random.IntN(4) > 0 {
					p.wanted[name], want[p.imported+name] = "a_test.go", 1
				}
			}
			packages = append(packages, p)
		}
		got := map[string]int{}
		for _, run := range planGo(packages) {
			pattern := strings.TrimPrefix(run.selection()[0], "-run=")
			if len(pattern) > maxPattern+100 {
				t.Fatalf("a pattern of %d bytes", len(pattern))
			}
			for _, p := range run.packages {
				for name := range p.declared {
					if pattern == "." || strings.Contains(strings.ReplaceAll(pattern, ")", "|"), "|"+name+"|") {
						got[p.imported+name]++
					}
				}
			}
		}
		if !maps.Equal(got, want) {
			t.Fatalf("round %d selects %d tests, for %d", round, len(got), len(want))
		}
	}
}

func TestOfTwoTestsWithOneTitleTheFailureCounts(t *testing.T) {
	for _, statuses := range [][2]string{{"passed", "failed"}, {"failed", "passed"}} {
		j := job{Project: Project{Runner: "jest", Copy: "/p"}, results: newResults(strings.Clone)}
		written := fmt.Sprintf(`{"testResults": [{"name": "/p/a.test.js", "assertionResults": [
			{"title": "t", "status": %q}, {"title": "t", "status": %q}]}]}`, statuses[0], statuses[1])
		found, err := readJest(strings.NewReader(written))
		if err != nil {
			t.Fatal(err)
		}
		j.noteJavaScript(found)
		if got := j.results.Result(Test{Name: "a.test.js::t"}).Outcome; got != testrun.Failed {
			t.Errorf("%v gave %s", statuses, got)
		}
	}
}

func TestSourceInAFolderNamedVenvIsNotInstalled(t *testing.T) {
	for file, want := range map[string]bool{
		"tool/venv/__init__.py": false, "venv/lib/paths.py": false, "myvenv/bin/x": false,
		"venv": true, "venv/bin": true, "a/venv/bin/python": true, "venv/pyvenv.cfg": true,
		"venv/lib/python3.12/site-packages/x.py": true, ".venv/x": true, "a/node_modules/x": true,
	} {
		if IsInstalled(file) != want {
			t.Errorf("%s: want %v", file, want)
		}
	}
}

func TestAFailureOnAFullOrUnwritableDiskIsAnError(t *testing.T) {
	for _, c := range []struct {
		outcome testrun.Outcome
		said    string
		freeMiB uint64
		blamed  bool
	}{
		{testrun.Passed, "", 0, false},
		{testrun.Failed, "60 != 30", 1, true},
		{testrun.Failed, "60 != 30", 100, false},
		{testrun.DidNotBuild, "link: no space left on device", 100, true},
		{testrun.Failed, "write /dev/full: no space left on device", 100_000, false},
		{testrun.DidNotBuild, "open /cache/go/00/x: permission denied", 100_000, true},
		{testrun.Failed, "open /tmp/job/locked: permission denied", 100_000, false},
	} {
		j := job{Project: Project{Cache: "/cache"}, temp: "/tmp/job", results: newResults(strings.Clone)}
		j.results.note(Test{Name: "a"}, c.outcome, c.said)
		err := j.blameDisk(func(_ string, disk *unix.Statfs_t) error {
			disk.Bavail, disk.Bsize = c.freeMiB, 1<<20
			return nil
		})
		if (err != nil) != c.blamed {
			t.Errorf("%+v gave %v", c, err)
		}
	}
}

func TestAnIDIsTheSameOnEveryMachine(t *testing.T) {
	const old = "/home/ada/.cache/reqledger/guard/0123456789abcdef/tree"
	for runner, ids := range map[string]map[string]string{
		"go": {
			"./a:TestA//my_cache/copy/x": "./a:TestA/<repo>/x", "./a:TestA/" + old + "/x": "./a:TestA/<repo>/x",
			"./a:TestA/&{0xc000012345}": "./a:TestA/&{0x…}", "./a:TestA/0xdeadbeef": "./a:TestA/0xdeadbeef",
		},
		"pytest": {
			"a.py::t[" + old + "/x-" + old + "/y]":                    "a.py::t[<repo>/x-<repo>/y]",
			"a.py::t[/var/tmp/reqledger-scratch-abcdefghij/tmpq_z/x]": "a.py::t[<tmp>/x]",
			"a.py::t[/app/x]": "a.py::t[/app/x]",
		},
	} {
		p := Project{Runner: runner, Copy: "/my cache/copy", Top: "/app"}
		for id, want := range ids {
			if got := p.stableID(id); got != want || p.stableID(got) != got {
				t.Errorf("%s became %s, want %s", id, got, want)
			}
		}
	}
}

func TestNamesakesAreNumberedInOrderAndTheirNameHasTheWorst(t *testing.T) {
	results := newResults(strings.TrimSpace)
	results.noteAll([]namedCase{
		{Test{Name: "a"}, testrun.Skipped, ""}, {Test{Name: "a"}, testrun.Failed, ""},
		{Test{Name: "b"}, testrun.Passed, ""}, {Test{Name: "a "}, testrun.Passed, ""},
	})
	for name, want := range map[string]testrun.Outcome{
		"a[#1]": testrun.Skipped, "a[#2]": testrun.Failed, "a[#3]": testrun.Passed,
		"a": testrun.Failed, "b": testrun.Passed,
	} {
		if got := results.Result(Test{Name: name}).Outcome; got != want {
			t.Errorf("%s %s, want %s", name, got, want)
		}
	}
	if tests := results.Tests(); len(tests) != 4 {
		t.Errorf("the tests are %v", tests)
	}
}
