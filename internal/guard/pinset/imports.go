package pinset

import (
	"bytes"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"

	"reqledger/internal/text"
)

// A language is how a source file names the code that it loads.
type language int

const (
	noLanguage language = iota
	langGo
	langPython
	langJavaScript
	// langOther loads files by their paths, in a line such as `source lib.sh` or `#include "a.h"`.
	langOther
)

func languageOf(file string) language {
	switch path.Ext(file) {
	case ".go":
		return langGo
	case ".py":
		return langPython
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro":
		return langJavaScript
	case ".sh", ".bash", ".rb", ".php", ".lua", ".rs", ".c", ".h", ".cc", ".cpp", ".hpp", ".java", ".kt":
		return langOther
	}
	return noLanguage
}

// importsOf lists what a file loads, with slashes between the parts. Its own neighbours begin with a dot.
func importsOf(file string, source []byte) []string {
	switch languageOf(file) {
	case langGo:
		return goImports(source)
	case langPython:
		return pythonImports(source)
	case langJavaScript:
		return jsImports(source)
	case langOther:
		return otherImports(source)
	}
	return nil
}

func goImports(source []byte) (imports []string) {
	// What a broken file shows is enough; the compiler will say what is wrong.
	parsed, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.ImportsOnly)
	for _, spec := range parsed.Imports {
		imports = append(imports, strings.Trim(spec.Path.Value, "\"`"))
	}
	return imports
}

var (
	pythonStatement = text.Pattern(`(?:^|[:;])\s*(?:from\s+([\pL\pN\pM_.]+)\s+)?import\b([^;#]*)`)
	pythonLoader    = text.Pattern(`(?:import_module|__import__)\(\s*["']([\pL\pN\pM_.]+)["']`)
)

// pythonImports has, for `from a import b`, both a and a/b, since b may be a module.
func pythonImports(source []byte) (imports []string) {
	for _, line := range pythonImportLines(source) {
		for _, module := range submatches(pythonLoader(), []byte(line)) {
			imports = append(imports, modulePath(module))
		}
		for _, statement := range pythonStatement().FindAllStringSubmatch(line, -1) {
			from := modulePath(statement[1])
			if from != "" {
				imports, from = append(imports, from), from+"/"
			}
			for named := range strings.SplitSeq(statement[2], ",") {
				if name := dottedName().FindString(named); name != "" {
					imports = append(imports, from+modulePath(name))
				}
			}
		}
	}
	return imports
}

// pythonImportLines joins continued lines, and passes over comments and docstrings.
func pythonImportLines(source []byte) (lines []string) {
	var statement, quotes []byte
	inParentheses := false
	for line := range bytes.Lines(bytes.TrimPrefix(source, []byte("\ufeff"))) {
		inString := quotes != nil
		quotes = openQuotes(line, quotes)
		if inString || statement == nil && !bytes.Contains(line, []byte("import")) {
			continue
		}
		line, _, _ = bytes.Cut(line, []byte("#"))
		line, continued := bytes.CutSuffix(bytes.TrimSpace(line), []byte(`\`))
		statement = append(append(statement, line...), ' ')
		opens := bytes.HasPrefix(statement, []byte("from ")) && bytes.Contains(line, []byte("("))
		inParentheses = (inParentheses || opens) && !bytes.Contains(line, []byte(")"))
		if !continued && !inParentheses {
			lines, statement = append(lines, string(statement)), nil
		}
	}
	return lines
}

// openQuotes gives the triple quotes that are open after a line.
func openQuotes(line, open []byte) []byte {
	for _, quotes := range [][]byte{[]byte(`"""`), []byte(`'''`)} {
		switch {
		case bytes.Count(line, quotes)%2 == 0:
		case open == nil:
			return quotes
		case bytes.Equal(open, quotes):
			return nil
		}
	}
	return open
}

// modulePath turns ..a.b into ./../a/b.
func modulePath(dotted string) string {
	name := strings.TrimLeft(dotted, ".")
	slashed := strings.ReplaceAll(name, ".", "/")
	if dots := len(dotted) - len(name); dots > 0 {
		return strings.TrimSuffix("./"+strings.Repeat("../", dots-1)+slashed, "/")
	}
	return slashed
}

var jsImport = text.Pattern("\\b(?:from|import|require)\\s*\\(?\\s*[\"'`]([^\"'`?]+)")

func jsImports(source []byte) (imports []string) {
	var statement []byte
	for line := range bytes.Lines(source) {
		line = bytes.TrimSpace(line)
		isComment := bytes.HasPrefix(line, []byte("//")) || bytes.HasPrefix(line, []byte("*"))
		if isComment || statement == nil && !containsAny(line, "from", "import", "require") {
			continue
		}
		// A formatter puts a long path on a line of its own.
		if statement == nil && bytes.HasSuffix(line, []byte("(")) {
			statement = line
			continue
		}
		imports, statement = append(imports, submatches(jsImport(), slices.Concat(statement, line))...), nil
	}
	return imports
}

var (
	otherImport = text.Pattern(`^\s*(?:\.\s|source\s|#\s*include|(?:require|include)(?:_relative|_once)?\b|load\s)` +
		`.*?([\w.-][\w./-]*)["'>);\s]*$`)
	rustModule = text.Pattern(`^\s*(?:pub(?:\(\w+\))? )?mod (\w+);`)
	javaImport = text.Pattern(`^import (?:static )?([\w.]+)`)
)

func otherImports(source []byte) (imports []string) {
	forTests := false
	for line := range bytes.Lines(source) {
		if !forTests {
			imports = append(imports, submatches(otherImport(), line)...)
			imports = append(imports, submatches(rustModule(), line)...)
		}
		for _, class := range submatches(javaImport(), line) {
			imports = append(imports, modulePath(class))
		}
		forTests = bytes.Contains(line, []byte("cfg(")) && bytes.Contains(line, []byte("test")) ||
			forTests && bytes.HasPrefix(bytes.TrimSpace(line), []byte("#["))
	}
	return imports
}

// quotedPaths lists the strings in the lines that have one of some words, also joined as parts of one path.
func quotedPaths(source []byte, words []string) (paths []string) {
	for line := range bytes.Lines(source) {
		if !bytes.ContainsAny(line, `"'`) || !containsAny(line, words...) {
			continue
		}
		quoted := submatches(jsQuoted(), line)
		paths = append(paths, quoted...)
		for i := 1; i < len(quoted); i++ {
			paths = append(paths, quoted[i-1]+"/"+quoted[i])
		}
	}
	return paths
}

func containsAny(source []byte, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(source, []byte(word)) })
}
