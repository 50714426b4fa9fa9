package pinset

import (
	"slices"
	"strings"

	"reqledger/internal/text"
	"reqledger/replay/runner"
)

// Short is a test's id without its file or package.
func (s Settings) Short(test runner.Test) string {
	return strings.TrimPrefix(test.Name, s.name(test.File, ""))
}

// Find returns the declaration behind a case: that of its function; or else all that have its own title, as for
// a test that is inherited, or in a group with a computed title; or else all whose computed title fits it.
func (o Outline) Find(short string) (Declared, bool) {
	var namesakes, fitting []Declared
	for _, test := range o.Tests {
		switch {
		case test.Name == short:
			return test, true
		case isPart(test.Title(), short):
			namesakes = append(namesakes, test)
		case test.Computed && test.mayYield(short):
			fitting = append(fitting, test)
		}
	}
	at := slices.IndexFunc(namesakes, func(test Declared) bool { return Includes(test.Name, short) })
	switch {
	case at >= 0:
		return namesakes[at], true
	case len(namesakes) > 0:
		return join(namesakes), true
	case len(fitting) > 0:
		return join(fitting), true
	}
	return Declared{}, false
}

// placeholder fits those of a template, and those of jest's and vitest's tables.
var placeholder = text.Pattern(`\$\{.*\}|\$[\w.#]+|%[\w#$%]`)

// mayYield reports whether a case's name has all the words between the placeholders, in their order.
func (d Declared) mayYield(short string) bool {
	for _, group := range strings.Split(d.Name, runner.TitleSeparator) {
		for _, words := range placeholder().Split(group, -1) {
			_, rest, found := strings.Cut(short, words)
			if !found {
				return false
			}
			short = rest
		}
	}
	return true
}

// Title is the last step of a test's name.
func (d Declared) Title() string {
	title := d.Name
	for _, separator := range []string{runner.TitleSeparator, "::"} {
		if at := strings.LastIndex(title, separator); at >= 0 {
			return title[at+len(separator):]
		}
	}
	return title
}
