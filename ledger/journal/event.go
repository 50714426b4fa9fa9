package journal

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
)

// An Event is one link of a stream.
type Event struct {
	Stream string
	// Seq counts from 1.
	Seq     int
	Kind    string
	At      time.Time
	Payload string
	// Attachments are the blobs that the payload refers to.
	Attachments []Hash
	// Hash covers all of the above, and the hash of the event before.
	Hash Hash
}

func (e Event) chainedTo(previous Hash) Hash {
	return HashOf(fmt.Sprintf("%s\n%q\n%d\n%q\n%s\n%s\n%s", previous, e.Stream, e.Seq, e.Kind,
		e.At.Format(time.RFC3339Nano), HashOf(e.Payload), joinHashes(e.Attachments)))
}

func joinHashes(hashes []Hash) string {
	words := make([]string, len(hashes))
	for i, hash := range hashes {
		words[i] = string(hash)
	}
	return strings.Join(words, " ")
}

// Append adds an event and its attachments to a stream, all or nothing. When it
// returns, the event is on disk and survives a loss of power.
func (j *Journal) Append(stream, kind, payload string, attachments ...string) (Event, error) {
	event := Event{Stream: stream, Kind: kind, At: time.Now().UTC(), Payload: payload}
	err := j.transact(func(tx *sql.Tx) error { return j.insert(tx, &event, attachments) })
	return event, err
}

func (j *Journal) transact(write func(*sql.Tx) error) error {
	if j.snapshot != nil {
		return errors.New("cannot write the journal: it is open for reading")
	}
	j.writing.Lock()
	defer j.writing.Unlock()
	err := j.prepareWrite()
	if err == nil {
		err = j.commit(write)
	}
	if err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}

func (j *Journal) commit(write func(*sql.Tx) error) error {
	tx, err := j.db.Begin()
	if err != nil {
		return err
	}
	if err := write(tx); err != nil {
		_ = tx.Rollback() // SQLite has often rolled back already; the cause is err
		return err
	}
	return tx.Commit()
}

func (j *Journal) insert(tx *sql.Tx, event *Event, attachments []string) error {
	var previous Hash
	event.Seq, event.Attachments = 0, nil
	err := tx.QueryRow("SELECT seq, hash FROM events WHERE stream = ? ORDER BY seq DESC LIMIT 1", event.Stream).
		Scan(&event.Seq, &previous)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	hashes, err := j.putBlobs(tx, append([]string{event.Payload}, attachments...))
	if err != nil {
		return err
	}
	payload := hashes[0]
	event.Attachments = append(event.Attachments, hashes[1:]...)
	event.Seq++
	event.Hash = event.chainedTo(previous)
	_, err = tx.Exec("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", event.Stream, event.Seq, event.Kind,
		event.At.Format(time.RFC3339Nano), payload, joinHashes(event.Attachments), event.Hash)
	return err
}

// Events returns a stream in order. Its chain is checked on every read, so no
// figure is ever computed from an altered event.
func (j *Journal) Events(stream string) ([]Event, error) {
	rows, err := j.db.Query(`SELECT seq, kind, at, payload, attachments, events.hash, zstd
		FROM events LEFT JOIN blobs ON blobs.hash = payload WHERE stream = ? AND seq <= ? ORDER BY seq`,
		stream, j.lastVisible(stream))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var events []Event
	var previous Hash
	for rows.Next() {
		event, err := scanEvent(rows, stream)
		if err == nil && (event.Seq != len(events)+1 || event.Hash != event.chainedTo(previous)) {
			err = fmt.Errorf("%w: the hash chain breaks here", ErrDamaged)
		}
		if err != nil {
			return nil, fmt.Errorf("%s, event %d: %w", stream, len(events)+1, err)
		}
		events, previous = append(events, event), event.Hash
	}
	return events, rows.Err()
}

func scanEvent(rows *sql.Rows, stream string) (Event, error) {
	event := Event{Stream: stream}
	var at, attachments string
	var payload Hash
	var compressed []byte
	err := rows.Scan(&event.Seq, &event.Kind, &at, &payload, &attachments, &event.Hash, &compressed)
	if err != nil {
		return event, err
	}
	for hash := range strings.FieldsSeq(attachments) {
		event.Attachments = append(event.Attachments, Hash(hash))
	}
	event.At, err = time.Parse(time.RFC3339Nano, at)
	if err != nil {
		return event, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	event.Payload, err = inflate(payload, compressed)
	return event, err
}
