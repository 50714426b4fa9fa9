package slopcodebench

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"strings"

	"reqledger/internal/text"
	"reqledger/replay"
)

//go:embed slice.py
var slicer string

// A slice is a module that holds one test function.
type slice struct {
	Name   string `json:"name"`
	Source string `json:"source"`
	// Strings are those in the source, from their last slash on.
	Strings []string `json:"strings"`
}

// A candidate is one of the benchmark's test functions, or one case of it, on its way into the suite.
type candidate struct {
	id, checkpoint string
	function       slice
	// parameters is the case's part of pytest's ID.
	parameters string
	// data lists the files that are laid out for this test only.
	data []string
}

// A slicedModule is what slice.py prints.
type slicedModule struct {
	Tests   []slice `json:"tests"`
	Helpers string  `json:"helpers"`
}

func sliceModule(ctx context.Context, python string, c checkpoint) (sliced slicedModule, err error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, python, "-I", "-S", "-c", slicer)
	cmd.Stdin, cmd.Stderr = strings.NewReader(c.module), &stderr
	out, err := cmd.Output()
	if err != nil {
		return sliced, fmt.Errorf("%s: %s (%w)", modulePath(c.name), strings.TrimSpace(stderr.String()), err)
	}
	err = json.Unmarshal(out, &sliced)
	return sliced, err
}

var notInID = text.Pattern(`[^A-Za-z0-9]+`)

// split gives each checkpoint its candidates, in the module's order, and returns the data that none of them owns.
func (p *problem) split(ctx context.Context, python string, items []item) (shared replay.Tree, err error) {
	byFunction := map[string][]item{}
	for _, it := range items {
		byFunction[it.Function] = append(byFunction[it.Function], it)
	}
	data := newCatalog(p.data)
	var all []*candidate
	for i := range p.checkpoints {
		c := &p.checkpoints[i]
		sliced, err := sliceModule(ctx, python, *c)
		if err != nil {
			return nil, err
		}
		c.helpers = sliced.Helpers
		for _, function := range sliced.Tests {
			runs := byFunction[modulePath(c.name)+"::"+function.Name]
			cases := data.cases(runs, c.name)
			for j, entries := range cases {
				c.add(i+1, &candidate{function: function, parameters: runs[j].Parameters, data: data.claim(entries)})
			}
			if cases == nil {
				c.add(i+1, &candidate{function: function})
			}
		}
		all = append(all, c.candidates...)
	}
	return p.shareOut(all, data), nil
}

func (c *checkpoint) add(number int, next *candidate) {
	_, name, _ := strings.Cut("::"+next.function.Name, "::test")
	if next.parameters != "" {
		name = next.parameters
	}
	dashed := strings.Trim(notInID().ReplaceAllString(name, "-"), "-")
	next.id, next.checkpoint = fmt.Sprintf("%02d-%03d-%.40s", number, len(c.candidates)+1, dashed), c.name
	c.candidates = append(c.candidates, next)
}

// shareOut gives a whole function the cases that it names, and the files that it alone names. It returns the rest.
func (p *problem) shareOut(all []*candidate, data catalog) replay.Tree {
	inCase := map[string]bool{}
	namedBy := map[string][]*candidate{}
	for _, c := range all {
		for _, file := range c.data {
			inCase[file] = true
		}
		for _, name := range c.function.Strings {
			namedBy[name] = append(namedBy[name], c)
		}
	}
	for _, c := range all {
		if c.parameters == "" {
			c.data = data.casesNamed(c)
		}
	}
	shared := replay.Tree{}
	for _, file := range p.data.Paths() {
		name := path.Base(file)
		switch {
		case inCase[file]:
		case len(namedBy[name]) == 1 && !p.helpersName(name):
			namedBy[name][0].data = append(namedBy[name][0].data, file)
		default:
			shared[file] = p.data[file]
		}
	}
	return shared
}

// casesNamed lists the files of the cases that a function names, and not of the folders that hold several.
func (c catalog) casesNamed(whole *candidate) (files []string) {
	for _, name := range whole.function.Strings {
		for _, entry := range c.find(name, whole.checkpoint) {
			if c.isCase[entry] {
				files = append(files, c.files[entry]...)
			}
		}
	}
	return files
}

func (p *problem) helpersName(name string) bool {
	names := func(file string) bool { return strings.Contains(p.helpers[file], name) }
	return slices.ContainsFunc(p.helpers.Paths(), names)
}

// spread puts first the most candidates that lie at even distances, then the neighbour of each, and so on.
// The cases of one function tend to fare alike, so among those neighbours the functions take turns.
func spread(all []*candidate, most int) []*candidate {
	if most == 0 || most >= len(all) {
		return all
	}
	var order []*candidate
	for shift := 0; len(order) < len(all); shift++ {
		for i := range most {
			if position := i*len(all)/most + shift; position < (i+1)*len(all)/most {
				order = append(order, all[position])
			}
		}
	}
	turn, taken := map[*candidate]int{}, map[string]int{}
	for _, c := range order {
		turn[c] = taken[c.function.Source]
		taken[c.function.Source]++
	}
	slices.SortStableFunc(order[most:], func(a, b *candidate) int { return turn[a] - turn[b] })
	return order
}
