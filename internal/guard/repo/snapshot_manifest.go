package repo

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A stamp changes whenever its file does. No program can set the Changed time.
type stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
	Mode                    uint32
}

func stampOf(name string) (stamp, error) { return stampIn(unix.AT_FDCWD, name) }

// stampIn takes an open folder, which spares the kernel the walk of a long path.
func stampIn(folder int, name string) (stamp, error) {
	var s unix.Stat_t
	if err := unix.Fstatat(folder, name, &s, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return stamp{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	mode := uint32(s.Mode) //nolint:unconvert // Mode is narrower on macOS
	return stamp{s.Size, s.Mtim.Nano(), s.Ctim.Nano(), s.Ino, mode}, nil
}

func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) }

func (s stamp) isFolder() bool  { return s.Mode&unix.S_IFMT == unix.S_IFDIR }
func (s stamp) isRegular() bool { return s.Mode&unix.S_IFMT == unix.S_IFREG }
func (s stamp) copyable() bool  { return s.isRegular() || s.Mode&unix.S_IFMT == unix.S_IFLNK }

// settledBy is false while a further write could fall in the same tick of the file system's clock.
func (s stamp) settledBy(now time.Time) bool {
	tick := 50 * time.Millisecond
	if s.Changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return s.Changed < now.Add(-tick).UnixNano()
}

// An origin is a source file's stamp, or the digest of given content.
type origin struct {
	Source     stamp
	Digest     [16]byte
	Executable bool
}

// A record says that the file with the Copy stamp was made from the Origin.
type record struct {
	Origin origin
	Copy   stamp
}

// readManifest returns nothing for a lost or torn manifest, and then all is copied again.
func readManifest(name string) map[string]record {
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	var known map[string]record
	if gob.NewDecoder(bufio.NewReader(file)).Decode(&known) != nil {
		return nil
	}
	return known
}

func writeManifest(name string, known map[string]record) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(file).Encode(known), file.Close())
}
