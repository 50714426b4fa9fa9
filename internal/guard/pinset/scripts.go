package pinset

import (
	"path"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"reqledger/internal/text"
	"reqledger/replay/runner"
)

// A scriptTool takes the command that it runs from a file.
type scriptTool struct{ files, folderFlags, fileFlags []string }

var (
	packageManager = scriptTool{
		files: []string{"package.json"}, folderFlags: []string{"--prefix", "-C", "--dir", "--cwd"},
	}
	scriptTools = map[string]scriptTool{
		"make": {
			[]string{"GNUmakefile", "makefile", "Makefile"}, []string{"-C", "--directory"},
			[]string{"-f", "--file", "--makefile"},
		},
		"just": {files: []string{"justfile", "Justfile", ".justfile"}, fileFlags: []string{"-f", "--justfile"}},
		"npm":  packageManager, "pnpm": packageManager, "yarn": packageManager,
	}
	// shellPart is a simple command or a parenthesis.
	shellPart   = text.Pattern(`(?s)[()]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^;&|\n()'"\\])+`)
	shellPrefix = text.Pattern(`^(\w+=.*|if|then|elif|else|while|until|do|[!{])$`)
	// A launcher runs one of its later words.
	launcher = text.Pattern(`^((ba|da|z|k)?sh|python[\d.]*|node|ruby|perl|timeout|env|exec|command|time|nice|nohup|` +
		`stdbuf|flock|xvfb-run|dotenv|cross-env|npx|uv|poetry|pipenv|pdm|hatch|conda|mise|asdf|direnv|bundle|` +
		`coverage)$`)
	// These take no script, and their tests are known by name.
	runnerName   = text.Pattern(`^(pytest|jest|vitest|go|gotestsum|cargo)$`)
	shellCommand = text.Pattern(`^-[a-z]*c$`)
)

// ScriptsNamed lists the scripts whose names the command itself spells out.
func (s Settings) ScriptsNamed(tree Tree) []string {
	files, _ := scripts(tree, ".", s.Command) // Gather says what is wrong
	return slices.DeleteFunc(files, func(file string) bool { return !strings.Contains(s.Command, path.Base(file)) })
}

// scripts lists the files that a shell command, started in dir, runs.
func scripts(tree Tree, dir, line string) ([]string, error) {
	var files, outer []string
	for _, part := range shellPart().FindAllString(line, -1) {
		words, _ := shellquote.Split(part) // the shell will say what is wrong
		for len(words) > 0 && shellPrefix().MatchString(words[0]) {
			words = words[1:]
		}
		switch {
		case part == "(":
			outer = append(outer, dir)
		case part == ")" && len(outer) > 0:
			dir, outer = outer[len(outer)-1], outer[:len(outer)-1]
		case len(words) > 1 && words[0] == "cd":
			to := slices.IndexFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
			if to >= 0 {
				dir = from(dir, words[1+to])
			}
		default:
			found, err := script(tree, dir, words)
			if err != nil {
				return nil, err
			}
			files = append(files, found...)
		}
	}
	return files, nil
}

// script finds what one simple command runs. It looks no further than the
// first argument, unless that is a launcher's: a later one may be the program under test.
func script(tree Tree, dir string, words []string) ([]string, error) {
	launched, passed := false, 0
	for i, word := range words {
		file := from(dir, word)
		tool, isTool := scriptTools[path.Base(word)]
		switch {
		case word == "-m" && launched:
			launched, passed = false, 0 // Python's module is the command now
		case strings.HasPrefix(word, ">") || strings.HasPrefix(word, "2>"):
			return nil, nil
		case launched && shellCommand().MatchString(word) && i+1 < len(words):
			return scripts(tree, dir, words[i+1])
		case strings.HasPrefix(word, "-") || strings.Contains(word, "="):
		case tree.Has(file):
			return []string{file}, nil
		case isTool:
			return tool.reads(tree, dir, words[i+1:])
		case launcher().MatchString(path.Base(word)):
			launched = true
		case Within(file, "..") && !runner.IsInstalled(file) && (i == 0 || launched) && strings.ContainsAny(word, "./"):
			return nil, outside(file)
		case runnerName().MatchString(path.Base(word)):
			return nil, nil
		case !launched:
			if passed++; passed == 2 {
				return nil, nil
			}
		}
	}
	return nil, nil
}

func (t scriptTool) reads(tree Tree, dir string, args []string) ([]string, error) {
	for _, folder := range flagValues(args, t.folderFlags) {
		dir = from(dir, folder)
	}
	names := flagValues(args, t.fileFlags)
	if len(names) == 0 {
		names = t.files
	}
	var files []string
	for _, name := range names {
		if file := from(dir, name); Within(file, "..") {
			return nil, outside(path.Dir(file))
		} else if tree.Has(file) {
			files = append(files, file)
		}
	}
	return files, nil
}

// flagValues reads "-C dir", "-Cdir" and "--directory=dir".
func flagValues(args, flags []string) (values []string) {
	for i, arg := range args {
		for _, flag := range flags {
			switch rest, is := strings.CutPrefix(arg, flag); {
			case is && rest == "" && i+1 < len(args):
				values = append(values, args[i+1])
			case is && rest != "" && (rest[0] == '=' || len(flag) == len("-C")):
				values = append(values, strings.TrimPrefix(rest, "="))
			}
		}
	}
	return values
}

// from spells from the project's folder a path that the shell reads in dir.
func from(dir, word string) string {
	if path.IsAbs(word) {
		return word
	}
	return path.Join(dir, strings.NewReplacer("$PWD", ".", "${PWD}", ".").Replace(word))
}
