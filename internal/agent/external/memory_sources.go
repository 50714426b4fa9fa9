package external

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"reqledger/arms"
	"reqledger/internal/model"
	"reqledger/ledger/journal"
)

// maxSourceFiles bounds the files that are looked at after every call.
const maxSourceFiles = 10000

// holdOracles are the files that mark a campaign's folder or a suite's, be it this campaign's or another's.
var holdOracles = []string{journal.FileName, journal.PackedName, "suite.yaml"}

// memorySources are a memory command's scripts and the files that it may read. Other ones make another arm.
type memorySources struct {
	options  Options
	identity arms.MemoryCommand
	scripts  []string

	mu sync.Mutex
	// stamp holds their sizes and times, which spares reading them after every call.
	stamp string
}

func readMemorySources(options Options) (*memorySources, error) {
	sum := sha256.New()
	name, scripts, err := options.Command.identify(memoryRole, sum)
	if err != nil {
		return nil, err
	}
	err = eachSource(options.Read, func(path, name string, info fs.FileInfo) error {
		fmt.Fprintf(sum, "%q %d\n", name, info.Size())
		return copyFile(sum, path)
	})
	if err != nil {
		return nil, fmt.Errorf("memory_read: %w", err)
	}
	identity := arms.MemoryCommand{Name: name, Digest: fmt.Sprintf("%.6x", sum.Sum(nil))}
	return &memorySources{options: options, identity: identity, scripts: scripts}, nil
}

// eachSource visits the files at or below some paths, in order. A name is relative to its path.
func eachSource(paths []string, visit func(path, name string, info fs.FileInfo) error) error {
	count := 0
	for _, top := range paths {
		top = realPath(top)
		err := filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && path != top && isLitter(entry.Name()):
				return fs.SkipDir
			case !entry.Type().IsRegular():
				return nil
			case slices.Contains(holdOracles, entry.Name()):
				return fmt.Errorf("the memory command would be able to read %s, and so a suite's oracles", path)
			case count == maxSourceFiles:
				return fmt.Errorf("the memory command may be given %d files", maxSourceFiles)
			}
			count++
			info, err := entry.Info()
			if err != nil {
				return err
			}
			return visit(path, path[len(top):], info)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// checkUnchanged keeps an edit that is made while the campaign runs from being mixed in.
func (s *memorySources) checkUnchanged() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	sum := sha256.New()
	err := eachSource(slices.Concat(s.scripts, s.options.Read), func(path, _ string, info fs.FileInfo) error {
		fmt.Fprintf(sum, "%q %d %d\n", path, info.Size(), info.ModTime().UnixNano())
		return nil
	})
	stamp := string(sum.Sum(nil))
	if err == nil && stamp == s.stamp {
		return nil
	}
	now, err := readMemorySources(s.options)
	if err != nil || now.identity != s.identity {
		return &model.Error{
			Kind: MemoryFailed, Cause: "the files of the memory command " + s.identity.Name + " have changed",
			Advice: "put them back, or give the arm a new name",
		}
	}
	s.stamp = stamp
	return nil
}
