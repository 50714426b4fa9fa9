package repo

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// A File is a copy of the file at From, a link to Link, or else Data.
type File struct {
	From       string
	Link       string
	Data       []byte
	Executable bool
}

// A Snapshot is a copy of a working tree for tests to run in, held by one process at a time.
//
// The copy lasts between runs, at one path, so that only what changed is copied
// and compilers' caches stay warm. Tests may write to it, so each Sync checks
// both sides: afterwards the folder holds what was asked for and nothing else.
type Snapshot struct {
	// Dir is the copy's top folder.
	Dir      string
	lock     *flock.Flock
	manifest string
	known    map[string]record
	// unsaved says that known has changed since the manifest was read.
	unsaved bool
	// sources holds their stamps, each taken once and after opened.
	sources map[string]stamp
	opened  time.Time
	// surveyed waits for the survey that the next Sync is to use, if one has been started.
	surveyed func() (*findings, error)
	working  sync.WaitGroup
}

func (s *Snapshot) startSurvey() {
	if s.surveyed == nil {
		surveyed := sync.OnceValues(func() (*findings, error) { return survey(s.Dir) })
		s.working.Go(func() { _, _ = surveyed() }) // Sync gets the answer
		s.surveyed = surveyed
	}
}

// OpenSnapshot waits for its turn at one of the snapshots that are kept in scratch, counted
// from 0. Nothing may write to it before the first Sync.
func OpenSnapshot(ctx context.Context, scratch string, number int) (*Snapshot, error) {
	suffix := strings.TrimPrefix(strconv.Itoa(number), "0")
	s := &Snapshot{
		Dir:      filepath.Join(scratch, "tree"+suffix),
		lock:     flock.New(filepath.Join(scratch, "lock"+suffix)),
		manifest: filepath.Join(scratch, "manifest-1"+suffix),
		sources:  map[string]stamp{}, opened: time.Now(),
	}
	if _, err := s.lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	if number == 0 {
		s.working.Go(func() { tidyAround(scratch) })
	}
	// Both go on while the caller lists its files.
	s.working.Go(func() { s.known = readManifest(s.manifest) })
	s.startSurvey()
	return s, nil
}

// Close lets the next process in.
func (s *Snapshot) Close() error {
	s.working.Wait()
	var err error
	// A manifest that lags behind only has files copied again.
	if s.unsaved {
		err = writeManifest(s.manifest, s.known)
	}
	return errors.Join(err, s.lock.Close())
}

// Sync makes the snapshot hold exactly these files. It takes over the map. A
// source that is gone is left out, and so is whatever lies beneath another file.
func (s *Snapshot) Sync(ctx context.Context, files map[string]File) error {
	s.startSurvey()
	err := s.stampSources(files)
	s.working.Wait()
	found, surveyErr := s.surveyed()
	s.surveyed = nil
	if err := errors.Join(err, surveyErr); err != nil {
		return err
	}
	if err := s.arrange(files, found.present, found.folders); err != nil {
		return err
	}
	known := make(map[string]record, len(files))
	for name, file := range files {
		now := record{s.originOf(file), found.present[name]}
		if now != s.known[name] {
			if err := ctx.Err(); err != nil {
				return err
			}
			now.Copy, err = copyFile(filepath.Join(s.Dir, name), file)
			if errors.Is(err, fs.ErrNotExist) {
				continue // deleted a moment ago
			}
			if err != nil {
				return err
			}
			s.unsaved = true
		}
		if now.Origin.Source.settledBy(s.opened) {
			known[name] = now
		}
	}
	s.known = known
	return nil
}

// stampSources looks at those that are new, and drops the files whose source is not there to copy.
func (s *Snapshot) stampSources(files map[string]File) error {
	var names []string
	for _, file := range files {
		if _, seen := s.sources[file.From]; !seen && file.From != "" {
			names = append(names, file.From)
		}
	}
	found, faults := make([]stamp, len(names)), make([]error, len(names))
	var asking sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for worker := range workers {
		asking.Go(func() {
			for i := worker; i < len(names); i += workers {
				found[i], faults[i] = stampOf(names[i])
			}
		})
	}
	asking.Wait()
	for i, name := range names {
		if faults[i] != nil && !isAbsent(faults[i]) {
			return faults[i]
		}
		s.sources[name] = found[i]
	}
	maps.DeleteFunc(files, func(_ string, file File) bool { return file.From != "" && !s.sources[file.From].copyable() })
	return nil
}

func (s *Snapshot) originOf(file File) origin {
	if file.From != "" {
		return origin{Source: s.sources[file.From]}
	}
	sum := sha256.Sum256(append([]byte(file.Link+"\x00"), file.Data...))
	return origin{Digest: [16]byte(sum[:]), Executable: file.Executable}
}

// arrange removes strays and makes the folders. After it, no write can pass through a link.
func (s *Snapshot) arrange(files map[string]File, present map[string]stamp, folders map[string]bool) error {
	wanted := map[string]bool{".": true}
	var usable func(dir string) bool
	usable = func(dir string) bool {
		if _, seen := wanted[dir]; !seen {
			_, isFile := files[dir]
			wanted[dir] = !isFile && usable(path.Dir(dir))
		}
		return wanted[dir]
	}
	for name := range files {
		if !usable(path.Dir(name)) {
			delete(files, name)
		}
	}
	var faults []error
	for name := range present {
		if _, keep := files[name]; !keep {
			faults = append(faults, os.Remove(filepath.Join(s.Dir, name)))
		}
	}
	for dir := range folders {
		if !wanted[dir] {
			faults = append(faults, os.RemoveAll(filepath.Join(s.Dir, dir)))
		}
	}
	for dir, want := range wanted {
		if want && !folders[dir] {
			faults = append(faults, os.MkdirAll(filepath.Join(s.Dir, dir), 0o755))
		}
	}
	return errors.Join(faults...)
}
