package pinset

import (
	"maps"
	"slices"
	"testing"

	"reqledger/replay/runner"
)

func TestOnlyTestsThatNeedAnEditedFileRunApart(t *testing.T) {
	a, b := runner.Test{File: "tests/test_a.py"}, runner.Test{File: "tests/test_b.py"}
	for _, c := range []struct {
		edited, textOfB string
		apart           []runner.Test
	}{
		{"", "", nil},
		{a.File, "", []runner.Test{a}},
		{a.File, "from test_a import helper", []runner.Test{a, b}},
		{"tests/conftest.py", "", []runner.Test{a, b}},
	} {
		pinned := Set{Tests: []runner.Test{a, b}, Files: map[string]Text{
			a.File: {}, b.File: {Data: []byte(c.textOfB)}, "tests/conftest.py": {},
		}}
		whole := Set{Files: maps.Clone(pinned.Files), Whole: true}
		whole.Files[c.edited] = Text{Data: []byte("edited")}
		shared, apart := NewSettings("pytest").Part(pinned, whole)
		if !slices.Equal(apart.Tests, c.apart) || len(shared.Tests)+len(apart.Tests) != 2 || len(apart.Files) != 3 {
			t.Errorf("%+v: %v share the run, and %v run apart", c, shared.Tests, apart.Tests)
		}
	}
}

func TestAFileThatOnlyGainsTestsStillSharesTheRun(t *testing.T) {
	const file, pinned = "test_a.py", "class Base:\n    def test_a(self):\n        assert f()\n\nclass TestB(Base):\n    n = 1\n"
	set := Set{
		Tests: []runner.Test{{Name: file + "::TestB::test_a", File: file}},
		Files: map[string]Text{file: {Data: []byte(pinned)}},
	}
	for added, shares := range map[string]bool{
		"\n\ndef test_more():\n    assert g()\n":  true,
		"\n# More to come.\n":                     true,
		"\nf = lambda: True\n":                    false,
		"\n    def test_a(self):\n        pass\n": false,
	} {
		whole := Set{Files: map[string]Text{file: {Data: []byte(pinned + added)}}, Whole: true}
		if shared, _ := NewSettings("pytest").Part(set, whole); len(shared.Tests) == 1 != shares {
			t.Errorf("with %q, %v share the run", added, shared.Tests)
		}
	}
}
