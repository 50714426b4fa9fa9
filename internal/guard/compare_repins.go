package guard

import (
	"bytes"
	"fmt"
	"strings"

	"reqledger/internal/guard/pinset"
	"reqledger/ledger"
)

// A Repin is tests that a change gives new text.
type Repin struct {
	// Tests reads "NAME (REQUIREMENT)", with "OLD -> " before a name that changed.
	Tests []string `json:"tests"`
	Diff  string   `json:"diff"`
}

// describeRepins adds them to a result, and binds the digest to all of their old and new files.
func describeRepins(base, change *state, tests []ledger.Test, onBase pinset.Tree, result *Result) error {
	type sets struct{ old, new string }
	var order []sets
	grouped := map[sets][]repinned{}
	for _, test := range tests {
		was, _ := base.ledger.Entry(test.ID)
		one := repinned{base.pin(was.Test), change.pin(test), test.Requirement}
		key := sets{one.was.Set, one.now.Set}
		if grouped[key] == nil {
			order = append(order, key)
		}
		grouped[key] = append(grouped[key], one)
		result.bind(test.ID, one.now.Name, key.old, key.new)
	}
	for _, key := range order {
		repin, err := describeRepin(base.settings, grouped[key], onBase)
		if err != nil {
			return err
		}
		result.Repins = append(result.Repins, repin)
	}
	return nil
}

type repinned struct {
	was, now    Pin
	requirement string
}

// describeRepin is for tests that share their old files and their new ones.
func describeRepin(settings pinset.Settings, tests []repinned, onBase pinset.Tree) (repin Repin, err error) {
	before, err := tests[0].was.Texts()
	if err != nil {
		return repin, err
	}
	after, err := tests[0].now.Texts()
	if err != nil {
		return repin, err
	}
	var diffs []string
	explained := true
	old, renewed := outlines(settings, before), outlines(settings, after)
	for _, test := range tests {
		name := test.now.Name + " (" + test.requirement + ")"
		if test.was.Name != test.now.Name {
			name = test.was.Name + " -> " + name
		}
		repin.Tests = append(repin.Tests, name)
		was, _ := old[test.was.File].Find(settings.Short(test.was.Test))
		now, _ := renewed[test.now.File].Find(settings.Short(test.now.Test))
		if was.Text != now.Text {
			diffs = append(diffs, diffTest(fmt.Sprintf("%s:%d", test.now.File, now.Line), was.Text, now.Text))
		}
		explained = explained && was.Text != now.Text
	}
	for _, test := range tests {
		if _, stayed := after[test.was.File]; !stayed && test.was.File != test.now.File {
			before[test.now.File] = before[test.was.File]
			diffs = append(diffs, test.was.File+" moved to "+test.now.File+"\n")
		}
	}
	for _, test := range tests {
		if _, stayed := after[test.was.File]; !stayed {
			delete(before, test.was.File)
		}
	}
	repin.Diff = strings.Join(distinct(diffs), "") + repinnedSupport(settings, before, after, onBase, explained)
	return repin, nil
}

func outlines(settings pinset.Settings, texts map[string]pinset.Text) map[string]pinset.Outline {
	all := map[string]pinset.Outline{}
	for file, text := range texts {
		if pinset.IsCode(file) {
			all[file] = settings.Outline(text.Data)
		}
	}
	return all
}

// repinnedSupport shows the other files that differ. Those that differ on the base already were
// reviewed when they were merged, so they are only named, unless nothing else explains the repin.
func repinnedSupport(settings pinset.Settings, before, after map[string]pinset.Text, onBase pinset.Tree,
	explained bool,
) string {
	for file, text := range after {
		if _, had := before[file]; had {
			continue
		}
		// Of a file that is new only to these pins, what counts is what the change does to it.
		before[file] = pinset.Text{}
		if old := onBase.Content(file); !bytes.Equal(old, text.Data) {
			before[file] = pinset.Text{Data: old}
		}
	}
	var own, merged []SupportChange
	for _, changed := range supportChanges(settings, before, after, settings.Called(nil, before, after)) {
		if bytes.Equal(onBase.Content(changed.File), after[changed.File].Data) {
			merged = append(merged, changed)
		} else {
			own = append(own, changed)
		}
	}
	if !explained && len(own) == 0 {
		own, merged = merged[:min(len(merged), maxFiles)], merged[min(len(merged), maxFiles):]
	}
	var text strings.Builder
	for _, changed := range own {
		text.WriteString(changed.File + "\n" + changed.Diff)
	}
	if len(merged) > 0 {
		fmt.Fprintf(&text, "They also take these as the base has them: %s\n", some(fileNames(merged)))
	}
	return text.String()
}

func fileNames(changes []SupportChange) (names []string) {
	for _, changed := range changes {
		names = append(names, changed.File)
	}
	return names
}
