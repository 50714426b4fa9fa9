package journal

import (
	"errors"
	"fmt"
	"syscall"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// ErrDamaged marks content that does not match its hash.
var ErrDamaged = errors.New("the journal is damaged")

// Damaged reports whether err means that the file or its content was altered.
func Damaged(err error) bool {
	return errors.Is(err, ErrDamaged) || malformed(err)
}

func malformed(err error) bool { return sqliteCode(err) == codes.SQLITE_CORRUPT }

// Explain adds the likely cause to an error that says that SQLite cannot read a journal's pages, as any read may.
func Explain(err error) error {
	if !malformed(err) {
		return err
	}
	return fmt.Errorf("%s is damaged: %w; if it was copied while in use, stop its run and copy it again with %[1]s-wal",
		FileName, err)
}

// DiskFailed reports whether err is a full or failing disk's, which says nothing of the journal.
func DiskFailed(err error) bool {
	code := sqliteCode(err)
	return code == codes.SQLITE_FULL || code == codes.SQLITE_IOERR ||
		errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff // the rest is detail
	}
	return codes.SQLITE_OK
}
