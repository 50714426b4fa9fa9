package runner

import (
	"path"
	"slices"
	"strings"

	"reqledger/internal/text"
	"reqledger/replay/internal/testrun"
)

// A test's id may be computed, and so differ between runs or machines. Three steps see through that:
//
//  1. Paths and addresses are taken out of every id (stableID).
//  2. A case that nobody asked for stands in for a missing one that differs from it only in
//     dates, durations or the order of its words (likeness).
//  3. So does one that a second run shows to have a new id each time (noteUnstable).
//
// Nothing else does, so a case is still missed when the program stops yielding its parameter.

// TestName gives the id of the test that a file declares under a short name.
func TestName(runner, file, short string) string {
	switch runner {
	case "go":
		return GoPackage(path.Dir(file)) + ":" + short
	case Command:
		return short
	}
	return file + "::" + short
}

// inRepository stands in an id for the top of the repository.
const inRepository = "<repo>"

// anyFolders stops at what parts a path from its neighbours in an id.
const anyFolders = `(?:/[^/\s\[\]()=,:'"<>]*[^/\s\[\]()=,:'"<>-])*?`

var (
	// Ledgers hold ids with the path of the snapshot in which they were pinned.
	anySnapshot = text.Pattern(anyFolders + `/reqledger/guard/[0-9a-f]{16}/tree`)
	anyScratch  = text.Pattern(anyFolders + `/reqledger-scratch-[\w-]+(?:/[\w.-]*\w)?`)
	address     = text.Pattern(`0x[0-9a-f]{9,12}\b`)
	measurement = text.Pattern(`\d{4}-\d\d-\d\d(?:[T _]\d\d:\d\d[\d:.+Z]*)?|\d\d?:\d\d:\d\d[\d.]*|0x[0-9a-f]{6,}|` +
		`\d[\d.]*[ _]?(?:[nµum]?s|seconds?)\b`)
	idWord = text.Pattern(`[\pL\pN]+`)
)

// stableID leaves alone the part of an id that names its file, package or function.
func (p Project) stableID(name string) string {
	at := 0
	switch p.Runner {
	case "go":
		at = strings.Index(name, ":") + 1
		at += strings.Index(name[at:], "/") + 1
	case Command:
	default:
		at = strings.Index(name, "::") + 1
	}
	head, rest := name[:at], name[at:]
	if strings.Contains(rest, "/") {
		for _, top := range []string{p.Copy, p.Top} {
			// A short path, such as /app, is as likely a test's own text.
			if strings.Count(top, "/") > 1 {
				inGo := strings.ReplaceAll(top, " ", "_")
				rest = strings.NewReplacer(top, inRepository, inGo, inRepository).Replace(rest)
			}
		}
		rest = anySnapshot().ReplaceAllString(rest, inRepository)
		rest = anyScratch().ReplaceAllString(rest, "<tmp>")
	}
	if strings.Contains(rest, "0x") {
		rest = address().ReplaceAllString(rest, "0x…")
	}
	return head + rest
}

func withoutMeasurements(name string) string { return measurement().ReplaceAllString(name, "0") }

// likeness keeps the order of all but a list of values, which may come from a set or a map.
func likeness(test Test) Test {
	name := withoutMeasurements(test.Name)
	at := strings.IndexAny(name, "[{(")
	if at < 0 {
		return Test{name, test.File}
	}
	words := idWord().FindAllString(name[at:], -1)
	slices.Sort(words)
	return Test{name[:at+1] + strings.Join(words, " "), test.File}
}

// standIns hold the worst result of the cases that nobody asked for.
type standIns struct {
	// byStart has those with a new id each time, under the start of it that stays.
	byLikeness, byStart map[Test]testrun.Result
}

func (s standIns) find(test Test) testrun.Result {
	if len(s.byLikeness) == 0 {
		return testrun.Result{}
	}
	found, name := s.byLikeness[likeness(test)], withoutMeasurements(test.Name)
	for end := len(name); end >= 0 && found.Outcome == ""; end-- {
		found = s.byStart[Test{name[:end], test.File}]
	}
	return found
}

func keepWorse[K comparable](results map[K]testrun.Result, key K, later testrun.Result) {
	if outranks(later.Outcome, results[key].Outcome) {
		results[key] = later
	}
}

// noteUnasked takes step 2. It returns, of the files that still miss a test, the tests that were
// asked for and the cases that were not.
func (r *Results) noteUnasked(asked []Test) (again, unasked []Test) {
	names := map[string]bool{}
	for _, test := range asked {
		names[r.stable(test.Name)] = true
	}
	r.standIns = standIns{map[Test]testrun.Result{}, map[Test]testrun.Result{}}
	lacking := r.filesLacking(asked)
	for name, c := range r.cases {
		if lacking[c.file] && !names[name] {
			unasked = append(unasked, Test{name, c.file})
		}
	}
	slices.SortFunc(unasked, func(a, b Test) int { return strings.Compare(a.Name, b.Name) })
	for _, test := range unasked {
		keepWorse(r.standIns.byLikeness, likeness(test), r.cases[test.Name].result)
	}
	lacking = r.filesLacking(asked)
	elsewhere := func(test Test) bool { return !lacking[test.File] }
	return slices.DeleteFunc(slices.Clone(asked), elsewhere), slices.DeleteFunc(unasked, elsewhere)
}

func (r *Results) filesLacking(asked []Test) map[string]bool {
	// A function that is asked for is answered by its cases.
	files, functions := map[string]bool{}, map[string]bool{}
	for name := range r.cases {
		if function, _, parametrised := strings.Cut(name, "["); parametrised {
			functions[function] = true
		}
	}
	for _, test := range asked {
		if test.Name != "" && r.ofCase(test).Outcome == "" && !functions[test.Name] {
			files[test.File] = true
		}
	}
	return files
}

// noteUnstable takes step 3, given a second run of the same tests.
func (r *Results) noteUnstable(unasked []Test, second *Results) {
	var fresh []string
	for name := range second.cases {
		if _, recurs := r.cases[name]; !recurs {
			fresh = append(fresh, withoutMeasurements(name))
		}
	}
	slices.Sort(fresh)
	for _, test := range unasked {
		if _, recurs := second.cases[test.Name]; recurs {
			continue
		}
		name, shared := withoutMeasurements(test.Name), 0
		at, _ := slices.BinarySearch(fresh, name)
		for _, neighbour := range fresh[max(at-1, 0):min(at+1, len(fresh))] {
			shared = max(shared, sharedLength(name, neighbour))
		}
		// Two values may begin alike by chance.
		end := max(strings.LastIndexAny(name[:shared], " [(/"), strings.Index(name[:shared], "::")) + 1
		if shared > 0 {
			keepWorse(r.standIns.byStart, Test{name[:end], test.File}, r.cases[test.Name].result)
		}
	}
}

func sharedLength(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
