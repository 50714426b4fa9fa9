package pinset

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"reqledger/internal/text"
	"reqledger/replay/runner"
)

// An Outline is a test file cut into its tests. It goes by indentation, so it is for showing a
// test and for choosing what to run again. Whatever it takes for no test is in Rest.
type Outline struct {
	Tests []Declared
	Rest  string

	syntax syntax
}

// plainWords fits a comment's text that can be no directive to a tool, and cannot end a line or a block comment.
var plainWords = text.Pattern(`^( [\pL\pN ,.;!?'"()_-]*)?$`)

// Outside is the Rest without the blank lines and plain comments that come and go with the tests.
func (o Outline) Outside() string {
	if o.syntax.test == nil {
		return o.Rest
	}
	var kept strings.Builder
	reader := outliner{syntax: o.syntax}
	for line := range strings.Lines(o.Rest) {
		statement := strings.TrimSpace(line)
		words, isComment := strings.CutPrefix(statement, o.syntax.comment)
		idle := statement == "" || isComment && plainWords().MatchString(words)
		if reader.quote != "" || !idle {
			kept.WriteString(line)
			reader.trackQuotes(line)
		}
	}
	return kept.String()
}

// A Declared is one test's own text, or that of all which have one name.
type Declared struct {
	// Name is its id without its file or package.
	Name string
	Line int
	Text string
	// Conditional marks a test that is indented, or whose outermost group is, as under an `if`.
	Conditional bool
	// Computed marks a test whose title has placeholders, which each of its cases fills in.
	Computed bool
}

// A syntax says how a language declares tests. The patterns fit at the start of a statement.
type syntax struct {
	test, group func() *regexp.Regexp
	separator   string
	comment     string
	// quotes begin and end a string of several lines.
	quotes []string
	// generated fits a file whose cases may come from the program's own data.
	generated func() *regexp.Regexp
	// computed fits a test whose title has placeholders. It is tried before test.
	computed func() *regexp.Regexp
}

const (
	jsQuotedTitle = `'((?:[^'\\\n]|\\.)*)'|"((?:[^"\\\n]|\\.)*)"`
	jsCall        = `(?:\.\w+)*\(\s*(?:` + jsQuotedTitle + `|\x60([^\x60$\\\n]*)\x60)\s*,`
	// jsTable runs up to the title's bracket, over no line that could begin another test.
	jsTable = `(?:\.\w+)*\.(?:each|for)\b.*?(?:\n\s*(?:[^\sitxf]|[itxf]\w*[^\w(.]).*?|\n\s*)*?[)\x60]\s*\(\s*`
	// pythonName is the rest of an identifier, which may have the letters of any script.
	pythonName = `[\pL\pN\pM_]`
)

var (
	jsSyntax = syntax{
		text.Pattern(`^(?:it|test|xit|xtest|fit)` + jsCall), text.Pattern(`^(?:[xf]?describe|suite)` + jsCall),
		runner.TitleSeparator, "//", []string{"`"},
		text.Pattern(`\.(each|for)\(\s*([^\s\[]|\[\s*\.\.\.)|` +
			"(?m)^\\s*(it|test|describe)(\\.\\w+)*\\(\\s*(`[^`]*\\$\\{|\\w|['\"].*['\"] *\\+)|\\bforEach\\(.*\\b(it|test)\\("),
		text.Pattern(`^(?:it|test|xit|xtest|fit)(?:` + jsTable + `(?:` + jsQuotedTitle + `|\x60([^\x60\n]*)\x60)|` +
			`(?:\.(?:only|skip|concurrent))*\(\s*\x60([^\x60\n]*\$\{[^\x60]*)\x60)\s*,`),
	}
	syntaxes = map[string]syntax{
		"go": {
			// A suite's methods run inside some function's test, so they count as what that uses.
			test:    text.Pattern(`^func ((?:Test|Fuzz|Example)[\pL\pN_]*)\(`),
			comment: "//", quotes: []string{"`"},
		},
		"pytest": {
			test: text.Pattern(`^(?:async )?def (test` + pythonName + `*)`), group: text.Pattern(`^class (` + pythonName + `+)`),
			separator: "::", comment: "#", quotes: []string{`"""`, `'''`},
			generated: text.Pattern(`pytest_generate_tests|` +
				`(parametrize\(\s*("[^"]*"|'[^']*'|\([^)]*\)|\[[^\]]*\]|argnames\b.*)\s*,|fixture\([^)]*params\s*=)` +
				`\s*([^\s\[(]|[\[(][^\]]*(\bfor\b|[\[(,]\s*\*)|[\[(]\s*\*|[\[(].*[\])]\s*\+)`),
		},
		"jest": jsSyntax, "vitest": jsSyntax,
	}
	// expressions runs from a template's first to its last. How they are laid out does not change a test's name.
	expressions = text.Pattern(`(?s)\$\{.*\}`)
	// isFixture fits the decorators of a function that is no test, whatever its name.
	isFixture = text.Pattern(`@[\w.]*fixture\b`)
	// goLabel is set further left than the statement that it names.
	goLabel = text.Pattern(`^\w+:$`)
)

// Outline cuts a test file's text.
func (s Settings) Outline(source []byte) Outline {
	o := outliner{syntax: syntaxes[s.Runner], source: string(source), decorated: -1}
	if o.test == nil {
		return Outline{Rest: o.source}
	}
	for line := range strings.Lines(o.source) {
		o.number++
		o.read(line)
		o.offset += len(line)
	}
	o.endTest(o.offset)
	o.rest.WriteString(o.source[o.taken:])
	return Outline{joinNamesakes(o.tests), o.rest.String(), o.syntax}
}

func joinNamesakes(tests []Declared) (joined []Declared) {
	namesakes := map[string][]Declared{}
	for _, test := range tests {
		namesakes[test.Name] = append(namesakes[test.Name], test)
	}
	for _, test := range tests {
		if all := namesakes[test.Name]; all[0].Line == test.Line {
			joined = append(joined, join(all))
		}
	}
	return joined
}

// join gives the first of some tests the text of them all.
func join(tests []Declared) Declared {
	var texts []string
	for _, test := range tests {
		texts = append(texts, test.Text)
	}
	first := tests[0]
	first.Text = strings.Join(texts, "\n")
	return first
}

type outliner struct {
	syntax
	source         string
	offset, number int
	// quote is the one that is open.
	quote  string
	groups []scope
	// open is the test that is being read, if it has a name.
	open scope
	// decorated is the offset of the decorators that wait for their function, or -1.
	decorated int

	tests []Declared
	rest  strings.Builder
	// taken is the offset up to which the source is in tests or rest.
	taken int
}

type scope struct {
	name                string
	indent, start, line int
	computed            bool
}

func (o *outliner) read(line string) {
	inString := o.quote != ""
	o.trackQuotes(line)
	statement := strings.TrimSpace(line)
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	if inString || statement == "" || o.open.name != "" && (indent > o.open.indent || goLabel().MatchString(statement)) {
		return
	}
	if strings.ContainsAny(statement[:1], ")]}") {
		if !strings.ContainsAny(statement[len(statement)-1:], "{(:,") && o.separator != "::" {
			o.endTest(o.offset + len(line))
		}
		return
	}
	o.endTest(o.offset)
	if statement[0] == '#' || strings.HasPrefix(statement, "//") {
		return
	}
	o.groups = slices.DeleteFunc(o.groups, func(group scope) bool { return group.indent >= indent })
	o.declare(statement, indent)
}

func (o *outliner) declare(statement string, indent int) {
	start := o.offset
	if o.decorated >= 0 {
		start = o.decorated
	}
	computed := expressions().ReplaceAllLiteralString(o.title(o.computed, indent), "%s")
	test, group := cmp.Or(computed, o.title(o.test, indent)), o.title(o.group, indent)
	switch {
	case test != "" && isFixture().MatchString(o.source[start:o.offset]):
		o.decorated = -1
	case test != "":
		var names []string
		for _, group := range o.groups {
			names = append(names, group.name)
		}
		first := o.number - strings.Count(o.source[start:o.offset], "\n")
		o.open = scope{strings.Join(append(names, test), o.separator), indent, start, first, computed != ""}
		o.decorated = -1
	case group != "":
		o.groups, o.decorated = append(o.groups, scope{name: group, indent: indent}), -1
	case statement[0] == '@':
		o.decorated = start
	case strings.HasPrefix(statement, "def ") || strings.HasPrefix(statement, "async def "):
		o.decorated = -1
	}
}

// title reads a declaration's name, which may be on the next line, or after a table.
func (o *outliner) title(pattern func() *regexp.Regexp, indent int) string {
	const longest = 10_000
	if pattern == nil {
		return ""
	}
	from := o.source[o.offset+indent:]
	match := pattern().FindStringSubmatch(from[:min(len(from), longest)])
	if match == nil {
		return ""
	}
	return unescapeTitle.Replace(cmp.Or(match[1:]...))
}

var unescapeTitle = strings.NewReplacer(`\'`, `'`, `\"`, `"`, `\\`, `\`)

func (o *outliner) trackQuotes(line string) {
	for _, quote := range o.quotes {
		odd := strings.Count(line, quote) - strings.Count(line, `"`+quote+`"`) - strings.Count(line, `'`+quote+`'`)
		switch {
		case odd%2 == 0:
		case o.quote == quote:
			o.quote = ""
		case o.quote == "":
			o.quote = quote
		}
	}
}

func (o *outliner) endTest(end int) {
	if o.open.name == "" {
		return
	}
	o.rest.WriteString(o.source[o.taken:o.open.start])
	own := strings.TrimRight(o.source[o.open.start:end], " \t\r\n")
	outermost := o.open
	if len(o.groups) > 0 {
		outermost = o.groups[0]
	}
	o.tests = append(o.tests, Declared{o.open.name, o.open.line, own, outermost.indent > 0, o.open.computed})
	o.open, o.taken = scope{}, end
}
