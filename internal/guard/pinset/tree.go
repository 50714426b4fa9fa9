package pinset

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"reqledger/ledger/textlog"
)

// A Tree is a project's files as they are now. Paths are from its folder.
type Tree struct {
	// Files is sorted.
	Files []string
	FS    fs.FS
	// Source, if set, says where a file's content is, so that a set need not hold data that nothing here reads.
	Source func(file string) (string, error)
}

// Sub is the tree of one folder.
func (t Tree) Sub(dir string) Tree {
	if dir == "." {
		return t
	}
	var sub Tree
	sub.FS, _ = fs.Sub(t.FS, dir) // dir is a valid path
	for _, file := range t.listedUnder(dir) {
		if file != dir {
			sub.Files = append(sub.Files, file[len(dir)+1:])
		}
	}
	if t.Source != nil {
		sub.Source = func(file string) (string, error) { return t.Source(dir + "/" + file) }
	}
	return sub
}

// Lists reports whether a name is among the files. A tracked one may be gone.
func (t Tree) Lists(file string) bool {
	_, listed := slices.BinarySearch(t.Files, file)
	return listed
}

// Has reports whether a tree has a file, or a link to one.
func (t Tree) Has(file string) bool {
	if !t.Lists(file) {
		return false
	}
	info, err := fs.Lstat(t.FS, file)
	if err == nil && info.Mode().Type() == fs.ModeSymlink {
		info, err = fs.Stat(t.FS, file)
	}
	return err == nil && info.Mode().IsRegular()
}

// holds is for a file, or any link.
func (t Tree) holds(file string) bool {
	if !t.Lists(file) {
		return false
	}
	info, err := fs.Lstat(t.FS, file)
	return err == nil && (info.Mode().IsRegular() || info.Mode().Type() == fs.ModeSymlink)
}

// under lists the files and links in a folder and beneath it, or the one file.
func (t Tree) under(place string) []string {
	return slices.DeleteFunc(slices.Clone(t.listedUnder(place)), func(file string) bool { return !t.holds(file) })
}

func (t Tree) listedUnder(place string) []string {
	if place == "." {
		return t.Files
	}
	if t.Lists(place) {
		return []string{place}
	}
	from, _ := slices.BinarySearch(t.Files, place+"/")
	to, _ := slices.BinarySearch(t.Files, place+"0") // the byte after the slash
	return t.Files[from:to]
}

// named lists the files that have one name, in any folder.
func (t Tree) named(name string) (files []string) {
	for _, file := range t.Files {
		if path.Base(file) == name {
			files = append(files, file)
		}
	}
	return files
}

// nearest finds a file in a folder, or else in the closest one above it.
func (t Tree) nearest(dir, name string) (file string, found bool) {
	for ; !t.Lists(path.Join(dir, name)); dir = path.Dir(dir) {
		if dir == "." {
			return "", false
		}
	}
	return path.Join(dir, name), true
}

// read follows a link.
func (t Tree) read(file string) (Text, error) {
	info, err := fs.Stat(t.FS, file)
	if err != nil {
		return Text{}, err
	}
	if info.Size() > textlog.MaxFile {
		return Text{}, fmt.Errorf("%s is larger than %d MiB, too large to pin; to use it unpinned, list it "+
			"under `program` in %s", file, textlog.MaxFile>>20, SettingsFile)
	}
	data, err := fs.ReadFile(t.FS, file)
	return Text{Data: data, Executable: info.Mode()&0o100 != 0}, err
}

// Within reports whether a path is a place, or lies beneath it.
func Within(file, place string) bool {
	return place == "." || strings.HasPrefix(file, place) && (len(file) == len(place) || file[len(place)] == '/')
}
