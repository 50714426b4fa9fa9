package pinset

import (
	"io/fs"
	"path"
	"slices"

	"reqledger/internal/text"
)

// link returns a link as git stores one: its text is its target.
func (t Tree) link(file string) (_ Text, isLink bool) {
	if info, err := fs.Lstat(t.FS, file); err != nil || info.Mode().Type() != fs.ModeSymlink {
		return Text{}, false
	}
	target, err := fs.ReadLink(t.FS, file)
	return Text{Data: []byte(target), Link: true}, err == nil
}

func linkTarget(file string, link Text) string {
	if path.IsAbs(string(link.Data)) {
		return string(link.Data)
	}
	return path.Join(path.Dir(file), string(link.Data))
}

// asFolder gives a link that is named like a test folder the role of a file in one.
func (t Tree) asFolder(file string) string {
	if !isTestFolder(path.Base(file)) {
		return file
	}
	if _, isLink := t.link(file); isLink {
		return file + "/" + path.Base(file)
	}
	return file
}

// behind lists the files at a link's target, or the next link on the way there.
func (t Tree) behind(target string) []string {
	if !fs.ValidPath(target) {
		return nil
	}
	for dir := path.Dir(target); dir != "."; dir = path.Dir(dir) {
		if t.holds(dir) {
			return []string{dir}
		}
	}
	return t.under(target)
}

var manifestName = text.Pattern(`^(go\.(mod|sum|work)|package(-lock)?\.json|pyproject\.toml|tsconfig\.json)$`)

// followLink returns what a link of the set brings with it. Data is the tests'. Code that
// lies among the program's may be either's, and so may what is outside the project.
func (g gathering) followLink(file string) []string {
	k, tree, link := kinds[g.settings.Runner], g.tree, g.Files[file]
	_, err := fs.Stat(tree.FS, file)
	if Within(linkTarget(file, link), "..") && err == nil {
		g.Doubtful = append(g.Doubtful, file)
		return nil
	}
	if Within(file, linkTarget(file, link)) || !g.isNew("link "+linkTarget(file, link)) {
		return nil // through a link to one of its own folders, the whole program would come along
	}
	files := tree.behind(linkTarget(file, link))
	unmarked := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return k.role(file) != role{} })
	hasCode := slices.ContainsFunc(unmarked, func(file string) bool {
		return languageOf(file) != noLanguage || manifestName().MatchString(path.Base(file))
	})
	if hasCode && !k.role(file).test && !isHook(file) {
		g.Doubtful = append(g.Doubtful, unmarked...)
	}
	return files
}

// maxLinks ends a loop of links.
const maxLinks = 40

// Way lists a file and, if it is a link, each file that it leads to in turn.
func (t Tree) Way(file string) (way []string) {
	for file != "" && fs.ValidPath(file) && len(way) < maxLinks {
		way = append(way, file)
		link, isLink := t.link(file)
		if !isLink {
			break
		}
		file = linkTarget(file, link)
	}
	return way
}

// source is the text of one of a set's files, or of the file that it is a link to.
func (s Set) source(file string) []byte {
	for links := 0; s.Files[file].Link && links < maxLinks; links++ {
		file = linkTarget(file, s.Files[file])
	}
	return s.Files[file].Data
}
