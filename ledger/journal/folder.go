package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

// FileName is the journal's name in its folder.
const FileName = "journal.db"

// A Purpose is what a folder holds. It also names the stream that describes that as a whole.
type Purpose string

// The kinds.
const (
	ForCampaign Purpose = "campaign"
	ForProbe    Purpose = "probe"
	// ForMatrix lists the conditions, each of which has a campaign's folder beside the journal.
	ForMatrix Purpose = "matrix"
)

var startedBy = map[Purpose]string{ForCampaign: "run", ForProbe: "probe NAME", ForMatrix: "run"}

// A WrongPurpose is a folder that holds another kind of experiment than the one asked for.
type WrongPurpose struct {
	Dir           string
	Holds, Wanted Purpose
}

func (e *WrongPurpose) Error() string {
	return fmt.Sprintf("%s holds a %s, and this command needs a %s's folder; "+
		"`reqledger report %[1]s` shows what is there", e.Dir, e.Holds, e.Wanted)
}

// A Folder is a directory that is held against other writers.
type Folder struct {
	Journal *Journal
	lock    *flock.Flock
}

// ClaimFolder opens dir for writing, if it is new, empty or of that kind.
func ClaimFolder(dir string, kind Purpose) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("cannot use %s as the %s's folder: %w", dir, kind, err)
	}
	// The lock is on the directory itself: it adds no file, and ends with the process.
	f := &Folder{lock: flock.New(dir, flock.SetFlag(os.O_RDONLY))}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	} else if !locked {
		return nil, fmt.Errorf("another reqledger is working in %s; wait for it, or choose another --out", dir)
	}
	if err := f.open(dir, kind); err != nil {
		return nil, errors.Join(err, f.Release())
	}
	return f, nil
}

// CheckFolder refuses, without touching it, a folder whose files or purpose ClaimFolder would refuse.
func CheckFolder(dir string, kind Purpose) error {
	if err := refusePacked(dir); err != nil {
		return err
	}
	j, err := ReadFolder(dir, kind)
	if err == nil {
		return j.Close()
	}
	if !errors.Is(err, ErrNotBegun) {
		return err
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return cmp.Or(err, otherFiles(entries, dir, kind))
}

// otherFiles is the error for a folder that holds more than a journal, unless an experiment has begun there.
func otherFiles(entries []fs.DirEntry, dir string, kind Purpose) error {
	for _, entry := range entries {
		// A fresh volume has a lost+found, and macOS leaves its mark on any folder that it shows.
		name := entry.Name()
		if !strings.HasPrefix(name, FileName) && name != "lost+found" && name != ".DS_Store" {
			return fmt.Errorf("%s holds other files (%s) and no %s; choose a new or empty folder", dir, name, kind)
		}
	}
	return nil
}

func (f *Folder) open(dir string, kind Purpose) error {
	entries, err := os.ReadDir(dir)
	if err := cmp.Or(err, refusePacked(dir)); err != nil {
		return err
	}
	occupied := otherFiles(entries, dir, kind)
	hasJournal := has(dir, FileName)
	if occupied != nil && !hasJournal {
		return occupied
	}
	if !hasJournal && slices.ContainsFunc(entries, isLog) { // which SQLite would delete
		return fmt.Errorf("%s holds %s-wal but no %[2]s; copy that too, or choose a new folder", dir, FileName)
	}
	f.Journal, err = Open(filepath.Join(dir, FileName))
	if err != nil {
		return err
	}
	begun, err := holds(f.Journal, dir, kind)
	if err != nil || begun {
		return err
	}
	return occupied
}

func isLog(entry fs.DirEntry) bool { return entry.Name() == FileName+"-wal" }

// Release closes the journal and lets the next writer in.
func (f *Folder) Release() error {
	var err error
	if f.Journal != nil {
		err = f.Journal.Close()
	}
	return errors.Join(err, f.lock.Unlock())
}

// ReadFolder opens a snapshot of the journal in dir, which may be growing. The caller closes it.
func ReadFolder(dir string, kind Purpose) (*Journal, error) {
	j, err := readIn(dir)
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("%s is not a %s's folder: %w", dir, kind, err)
	}
	if errors.Is(err, ErrEmpty) {
		err = EmptyFolder(dir, kind)
	}
	if err != nil {
		return nil, err
	}
	if _, err := holds(j, dir, kind); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return j, nil
}

// readIn opens a folder's journal, or its packed one. With neither, the error is ErrEmpty.
func readIn(dir string) (*Journal, error) {
	if has(dir, PackedName) && has(dir, FileName) {
		return nil, fmt.Errorf("%s holds both %s and %s, which may differ; delete the one that you don't want",
			dir, FileName, PackedName)
	}
	if has(dir, PackedName) {
		return readPacked(filepath.Join(dir, PackedName))
	}
	path := filepath.Join(dir, FileName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrEmpty
	} else if err != nil {
		return nil, err
	}
	return Read(path)
}

// In reports whether a folder has a journal, packed or not.
func In(dir string) bool { return has(dir, FileName) || has(dir, PackedName) }

func has(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// refusePacked keeps a second journal from growing beside a packed one.
func refusePacked(dir string) error {
	if !has(dir, PackedName) {
		return nil
	}
	return fmt.Errorf("%s is packed, and can only be read; to go on with it, unpack it with `zstd -d --rm`",
		filepath.Join(dir, PackedName))
}

// ErrNotBegun marks a folder in which nothing has been planned yet.
var ErrNotBegun = errors.New("holds no")

// EmptyFolder is the error for such a folder.
func EmptyFolder(dir string, kind Purpose) error {
	return fmt.Errorf("%s %w %s; `reqledger %s --out %[1]s` starts one", dir, ErrNotBegun, kind, startedBy[kind])
}

// holds reports whether an experiment of that kind has begun. One of another kind is an error.
func holds(j *Journal, dir string, wanted Purpose) (bool, error) {
	for kind := range startedBy {
		switch events, _, err := j.Tail(string(kind)); {
		case err != nil:
			return false, err
		case events > 0 && kind != wanted:
			return false, &WrongPurpose{dir, kind, wanted}
		case events > 0:
			return true, nil
		}
	}
	return false, nil
}
