package pinset

import (
	"errors"
	"path"
	"strings"

	"reqledger/internal/text"
	"reqledger/replay/runner"
)

// command is any runner that writes JUnit XML. Nothing says which file holds
// which test, so every file that looks like a test's is pinned with each.
type command struct{}

var (
	anyTestFile = text.Pattern(`^test[_-].*\.\w+$|([._-](test|spec)s?|[a-z](Test|Spec)s?)\.\w+$`)
	anyHook     = text.Pattern(`^(conftest\.py|sitecustomize\.py|\.?pytest\.(ini|toml|py)|tox\.ini|\.rspec|` +
		`\.mocharc\..*|phpunit\.xml.*|nextest\.toml|GNUmakefile|makefile)$`)
	hookFolders = text.Pattern(`(^|/)(spec|_?pytest|[^/]*\.(egg|dist)-info)/`)
)

func (command) role(file string) role {
	switch base := path.Base(file); {
	case isCompiled(file) || strings.Contains("/"+file, "/src/main/"): // where Maven and Gradle have the program
		return role{}
	case anyTestFile().MatchString(base):
		return role{test: true, reach: ".", deep: true}
	case anyHook().MatchString(base), jsConfig().MatchString(base), folderRole(file).reach != "",
		hookFolders().MatchString(file):
		return anywhere
	}
	return role{}
}

func (command) declared([]byte) []string               { return nil }
func (command) claims(string, []byte) ([]string, bool) { return nil, false }

// needs adds the scripts that the command runs.
func (command) needs(g gathering) error {
	files, err := scripts(g.tree, ".", g.settings.Command)
	if err := errors.Join(err, g.add(files...)); err != nil {
		return err
	}
	if len(g.Files) == 0 {
		return errors.New("no file here looks like a test's, so nothing would be pinned; name them with --support")
	}
	// One that is absent is pinned as empty, so that none can be added.
	for _, file := range []string{"pyproject.toml", "setup.cfg"} {
		switch {
		case !strings.Contains(g.settings.Command, "pytest"):
		case g.tree.Has(file):
			err = errors.Join(err, g.add(file))
		default:
			g.Files[file] = Text{}
		}
	}
	return errors.Join(err, g.close(func(string, []byte) []string { return nil }))
}

// Names reports whether a user's words name a test, or something that includes it.
func (s Settings) Names(words, test string) bool {
	if Includes(strings.TrimSuffix(words, "/"), test) {
		return true
	}
	if s.Runner != runner.Command {
		return false
	}
	class, name, _ := strings.Cut(test, "::")
	// jest-junit puts a space before the name of a test that is in no group.
	name = strings.TrimSpace(name)
	if dir, short, is := strings.Cut(words, ":"); is && strings.HasPrefix(dir, ".") && short == name {
		return strings.HasSuffix(class, dir[1:])
	}
	// JUnit has dots where pytest's node id has slashes and double colons.
	flat := strings.NewReplacer(".py::", "/", "::", "/", ".", "/")
	return words == "." || Includes(words, name) ||
		Includes(flat.Replace(strings.TrimSuffix(strings.TrimSuffix(words, "/"), ".py")), flat.Replace(test))
}

func (command) config(map[string]Text) string { return "" }
