package repo

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

// survey lists what is in the snapshot, and reopens folders that a test locked.
func survey(top string) (*findings, error) {
	found := &findings{present: map[string]stamp{}, folders: map[string]bool{}}
	if err := errors.Join(os.MkdirAll(top, 0o755), os.Chmod(top, 0o755)); err != nil {
		return found, err
	}
	return found, found.visit(top, ".")
}

type findings struct {
	present map[string]stamp
	folders map[string]bool
}

func (f *findings) visit(top, folder string) error {
	f.folders[folder] = true
	dir, err := os.Open(top + "/" + folder)
	if err != nil {
		return err
	}
	defer dir.Close()
	entries, err := dir.Readdirnames(0)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(folder, entry)
		found, err := stampIn(int(dir.Fd()), entry)
		if err != nil {
			return err
		}
		if !found.isFolder() {
			f.present[name] = found
			continue
		}
		if found.Mode&0o700 != 0o700 {
			err = os.Chmod(top+"/"+name, 0o755)
		}
		if err := errors.Join(err, f.visit(top, name)); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(to string, file File) (stamp, error) {
	if err := os.Remove(to); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return stamp{}, err
	}
	var content io.Reader = bytes.NewReader(file.Data)
	if file.From != "" {
		file.Link, _ = os.Readlink(file.From)
		if file.Link == "" {
			source, err := os.Open(file.From)
			if err != nil {
				return stamp{}, err
			}
			defer source.Close()
			info, err := source.Stat()
			if err != nil {
				return stamp{}, err
			}
			content, file.Executable = source, info.Mode()&0o100 != 0
		}
	}
	var err error
	if file.Link != "" {
		err = os.Symlink(file.Link, to)
	} else {
		err = create(to, content, file.Executable)
	}
	if err != nil {
		return stamp{}, err
	}
	return stampOf(to)
}

// create dates a file by its content, between 1990 and 2024. Python takes a
// file for unchanged if its size and its time in whole seconds are, so by the
// clock a quick edit would be tested as the text before it.
func create(to string, content io.Reader, executable bool) error {
	mode := fs.FileMode(0o644)
	if executable {
		mode = 0o755
	}
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	_, err = io.Copy(io.MultiWriter(file, sum), content)
	date := time.Date(1990, 1, 1, 0, 0, int(sum.Sum32()>>2), 0, time.UTC)
	return errors.Join(err, file.Close(), os.Chtimes(to, date, date))
}

// Made lists the regular files that a run has added to the snapshot, by their whole paths.
func (s *Snapshot) Made(synced map[string]File) ([]string, error) {
	surveyed, err := survey(s.Dir)
	var made []string
	for name, found := range surveyed.present {
		if _, given := synced[name]; !given && found.isRegular() {
			made = append(made, filepath.Join(s.Dir, name))
		}
	}
	return made, err
}
