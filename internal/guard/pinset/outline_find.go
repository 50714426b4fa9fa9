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
	var namesakes, fitting, wordless []Declared
	for _, test := range o.Tests {
		switch {
		case test.Name == short:
			return test, true
		case isPart(test.Title(), short):
			namesakes = append(namesakes, test)
		case test.Computed && placeholder().ReplaceAllString(test.Title(), "") == "":
			wordless = append(wordless, test)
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
	// A title that is only a placeholder fits anything, so it must be all that is left.
	case len(wordless) > 0 && !undeclaredTest().MatchString(o.Rest):
		return join(wordless), true
	}
	return Declared{}, false
}

var (
	// placeholder fits those of jest's and vitest's tables.
	placeholder    = text.Pattern(`\$[\w.#]+|%[\w#$%]`)
	undeclaredTest = text.Pattern(`\b(it|test)(\.\w+)*[(\x60]`)
	identifier     = text.Pattern(pythonName + `+`)
	// namesNoCall fits where a test's name stands without being called: its declaration, and a line of comment.
	namesNoCall = text.Pattern(`(?m)^\s*(#.*|//.*|(func|(async )?def) ` + pythonName + `+)`)
)

// Called returns a way to tell the tests that serve as helpers: those that are named, directly or
// through others, in some texts or outside the tests of some sets of files.
func (s Settings) Called(texts []string, sets ...map[string]Text) func(Declared) bool {
	// A JavaScript test is no function that another could call.
	if syntaxes[s.Runner].separator == runner.TitleSeparator {
		return func(Declared) bool { return false }
	}
	texts = slices.Clone(texts)
	uncalled := map[string][]string{}
	for _, files := range sets {
		for file, content := range files {
			if !IsCode(file) {
				continue
			}
			outline := s.Outline(content.Data)
			texts = append(texts, outline.Rest)
			for _, test := range outline.Tests {
				uncalled[test.Title()] = append(uncalled[test.Title()], test.Text)
			}
		}
	}
	called := map[string]bool{}
	for i := 0; i < len(texts); i++ {
		for _, name := range identifier().FindAllString(namesNoCall().ReplaceAllString(texts[i], ""), -1) {
			texts, called[name] = append(texts, uncalled[name]...), true
			delete(uncalled, name)
		}
	}
	return func(test Declared) bool { return called[test.Title()] }
}

// mayYield reports whether a case's title is the test's with its placeholders filled in.
func (d Declared) mayYield(short string) bool {
	// Some of its groups may be computed too, so the title may follow any of them.
	rest := runner.TitleSeparator + short
	words := placeholder().Split(runner.TitleSeparator+d.Title(), -1)
	for _, word := range words[:len(words)-1] {
		var found bool
		_, rest, found = strings.Cut(rest, word)
		if !found {
			return false
		}
	}
	group := strings.TrimSuffix(d.Name, d.Title())
	return strings.HasSuffix(rest, words[len(words)-1]) && strings.Contains(short, group)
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
