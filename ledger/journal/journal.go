// Package journal is an append-only, hash-chained event store in one SQLite file.
//
// Events belong to streams, and each stream is a chain of its own, so writers
// that work side by side never decide each other's hashes, and a stream can be
// moved between journals whole. Payloads and attachments are compressed blobs,
// stored once under their SHA-256. The journal knows no payload.
package journal

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Version is the format of the file, kept in SQLite's user_version. Each so far
// only adds to the payloads of the one before, so Open migrates by raising the number.
const Version = 2

// applicationID is "RQLG", which tells a journal from someone else's database.
const applicationID = 0x52514c47

const schema = `
CREATE TABLE blobs (hash TEXT PRIMARY KEY, zstd BLOB NOT NULL);
CREATE TABLE events (
	stream TEXT NOT NULL, seq INTEGER NOT NULL, kind TEXT NOT NULL, at TEXT NOT NULL,
	payload TEXT NOT NULL, attachments TEXT NOT NULL, hash TEXT NOT NULL,
	PRIMARY KEY (stream, seq)
) WITHOUT ROWID;
CREATE TRIGGER no_update BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END;`

// ErrEmpty is returned by Read for a file to which nothing was ever written.
var ErrEmpty = errors.New("the journal is empty")

const busyTimeout = 30 * time.Second

// A Journal is an open store. It is safe for concurrent use. A file has one writer at a time.
type Journal struct {
	db   *sql.DB
	path string
	// snapshot is a reader's length of each stream, and nil for a writer. Events never change, so
	// a reader needs no open transaction, which would hold back the writer's checkpoints.
	snapshot map[string]int

	// frame makes a blob's zstd frame.
	frame   func(content []byte) []byte
	writing sync.Mutex
	writes  int
	// marked says that the main file is known to carry markedID.
	marked bool
}

// Open opens a journal for appending, and creates it if need be. A file that is
// not a journal is left as it was.
func Open(path string) (*Journal, error) { return open(path, "rwc", (*Journal).startWriting) }

// Read opens a snapshot of a journal: what a writer appends later is not seen.
func Read(path string) (*Journal, error) { return open(path, readMode(path), (*Journal).startReading) }

func open(path, mode string, start func(*Journal) error) (*Journal, error) {
	j, err := connect(path, mode)
	if err != nil {
		return nil, err
	}
	return j.started(path, start)
}

// started returns j once start has passed. Its error calls the file by name.
func (j *Journal) started(name string, start func(*Journal) error) (*Journal, error) {
	if err := start(j); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, err), j.Close())
	}
	return j, nil
}

func (j *Journal) startWriting() error {
	err := j.checkFormat()
	switch {
	case errors.Is(err, ErrEmpty):
		// Before there is a log, so that the main file is never without its tables.
		_, err = j.db.Exec(fmt.Sprintf("BEGIN; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT;",
			schema, applicationID, Version))
	case err == nil:
		err = j.migrate()
	}
	if err != nil {
		return err
	}
	_, err = j.db.Exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 0")
	return err
}

// Format is the file's own, which may be older than Version.
func (j *Journal) Format() (version int, err error) {
	err = j.db.QueryRow("PRAGMA user_version").Scan(&version)
	return version, err
}

func (j *Journal) migrate() error {
	version, err := j.Format()
	if err == nil && version < Version {
		_, err = j.db.Exec(fmt.Sprintf("PRAGMA user_version = %d", Version))
	}
	return err
}

func (j *Journal) startReading() (err error) {
	if _, err := j.db.Exec("PRAGMA query_only = ON"); err != nil {
		return err
	}
	if err := j.checkFormat(); err != nil {
		return err
	}
	j.snapshot, err = j.lengths()
	return err
}

// readMode tells SQLite not to make the files that it cannot, as on read-only media.
func readMode(path string) string {
	switch {
	case unix.Access(filepath.Dir(path), unix.W_OK) == nil:
		// This falls back to reading on a read-only file, and unlike "ro" it folds in a killed writer's log.
		return "rw"
	case unix.Access(path+"-wal", unix.F_OK) != nil:
		return "ro&immutable=1"
	case unix.Access(path+"-shm", unix.F_OK) != nil:
		// No writer is at work, and the log's index is built in memory.
		return "ro&vfs=unix-none&_pragma=locking_mode(EXCLUSIVE)"
	}
	return "ro"
}

func connect(path, mode string) (*Journal, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	query := fmt.Sprintf("mode=%s&_pragma=busy_timeout(%d)", mode, busyTimeout.Milliseconds())
	address := url.URL{Scheme: "file", Path: absolute, RawQuery: query}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	// One connection orders the appends and keeps the settings.
	db.SetMaxOpenConns(1)
	return &Journal{db: db, path: absolute, frame: compressedFrame}, nil
}

func (j *Journal) checkFormat() error {
	var application, version, tables, pages int
	err := j.db.QueryRow(`SELECT application_id, user_version, page_count, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version, pragma_page_count`).
		Scan(&application, &version, &pages, &tables)
	switch {
	case DiskFailed(err):
		return fmt.Errorf("the disk is full or failing: %w", err)
	case err != nil:
		return fmt.Errorf("not readable as a journal: %w", err)
	// Format 1 had no mark, and began with a page that held no tables.
	case (application == markedID || application == 0 && tables == 0 && pages > 0) && !j.hasLog():
		return j.noLog()
	case application == 0 && tables == 0:
		return ErrEmpty
	case application != applicationID && application != markedID:
		return errors.New("this database is not a reqledger journal")
	case version < 1 || version > Version:
		return fmt.Errorf("the journal has format %d and this reqledger reads up to format %d; upgrade reqledger",
			version, Version)
	}
	return nil
}

// Close releases the journal. After a writer's Close the main file holds every event.
func (j *Journal) Close() error {
	j.writing.Lock()
	defer j.writing.Unlock()
	if j.writes > 0 {
		j.foldLog()
	}
	return errors.Join(j.keepLogIfMarked(), j.db.Close())
}
