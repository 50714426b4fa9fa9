package guard

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"reqledger/internal/guard/pinset"
)

// The most lines that are shown of one test's diff, of another file's, and of a test's output.
const maxTestLines, maxFileLines, maxOutputLines = 80, 40, 24

// A SupportChange is a change to what tests use: a helper, their data, or their file outside the tests.
type SupportChange struct {
	File string `json:"file"`
	Diff string `json:"diff,omitempty"`

	before, after string
}

// supportChanges lists the earlier files that differ, outside their tests or in those that serve as helpers.
func supportChanges(settings pinset.Settings, before, after map[string]pinset.Text, serves func(pinset.Declared) bool,
) (changes []SupportChange) {
	outsideTests := func(file string, text pinset.Text) string {
		if !settings.IsTestFile(file) {
			return string(text.Bytes())
		}
		outline := settings.Outline(text.Bytes())
		parts := []string{outline.Outside()}
		for _, test := range outline.Tests {
			if serves(test) {
				parts = append(parts, test.Text+"\n")
			}
		}
		return strings.Join(parts, "")
	}
	for _, file := range slices.Sorted(maps.Keys(before)) {
		was, now := outsideTests(file, before[file]), outsideTests(file, after[file])
		if was != now {
			changes = append(changes, SupportChange{file, excerpt(diff(was, now), maxFileLines), was, now})
		}
	}
	return changes
}

func diffTest(place, before, after string) string {
	if after != "" {
		after += "\n"
	}
	return place + "\n" + excerpt(diff(before+"\n", after), maxTestLines)
}

// diff gives the changed lines among their neighbours, without line numbers. It
// shows even a file with stray bytes as text, lest one such byte hide a change to code.
func diff(before, after string) string {
	const codeAtMost = 1 << 20
	both := before + after
	if len(both) > 2*codeAtMost || strings.Count(both, "\x00")*100 > len(both) && !utf8.ValidString(both) {
		return fmt.Sprintf("It changes from %d to %d bytes, and is binary or too large to show.\n", len(before), len(after))
	}
	var lines []string
	for line := range strings.Lines(udiff.Unified("a", "b", asText(before), asText(after))) {
		if strings.HasPrefix(line, "@@") {
			line = " …\n"
		}
		lines = append(lines, line)
	}
	const heading = 3 // the two names, and the first hunk's numbers
	return strings.Join(lines[min(heading, len(lines)):], "")
}

func asText(data string) string { return strings.ToValidUTF8(data, "\ufffd") }

// excerpt keeps both ends of a text, and of a line, that is too long.
func excerpt(text string, most int) string {
	const widest = 400
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	if len(lines) > most {
		gap := fmt.Sprintf("[%d more lines]", len(lines)-most)
		lines = slices.Concat(lines[:most/2], []string{gap}, lines[len(lines)-most/2:])
	}
	for i, line := range lines {
		if len(line) > widest {
			lines[i] = strings.ToValidUTF8(line[:widest/2]+" […] "+line[len(line)-widest/2:], "")
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
