package journal

import (
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// Streams lists the streams whose names begin with prefix, in order.
func (j *Journal) Streams(prefix string) ([]string, error) {
	lengths, err := j.lengths()
	streams := slices.Sorted(maps.Keys(lengths))
	return slices.DeleteFunc(streams, func(stream string) bool { return !strings.HasPrefix(stream, prefix) }), err
}

// lengths returns the length of every stream, all at one moment.
func (j *Journal) lengths() (map[string]int, error) {
	if j.snapshot != nil {
		return j.snapshot, nil
	}
	rows, err := j.db.Query("SELECT stream, max(seq) FROM events GROUP BY stream")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	lengths := map[string]int{}
	for rows.Next() {
		var stream string
		var length int
		if err := rows.Scan(&stream, &length); err != nil {
			return nil, err
		}
		lengths[stream] = length
	}
	return lengths, rows.Err()
}

// lastVisible is the number past which a stream's events are hidden.
func (j *Journal) lastVisible(stream string) int {
	if j.snapshot == nil {
		return math.MaxInt
	}
	return j.snapshot[stream]
}

// Verify checks every chain, and every blob that an event refers to.
func (j *Journal) Verify() (events int, err error) {
	streams, err := j.Streams("")
	if err != nil {
		return 0, err
	}
	sound := map[Hash]bool{}
	for _, stream := range streams {
		chain, err := j.Events(stream)
		if err != nil {
			return 0, err
		}
		for _, event := range chain {
			for _, hash := range event.Attachments {
				if sound[hash] {
					continue
				}
				if _, err := j.Blob(hash); err != nil {
					return 0, fmt.Errorf("%s, event %d: %w", stream, event.Seq, err)
				}
				sound[hash] = true
			}
		}
		events += len(chain)
	}
	return events, nil
}

// Import copies a stream that j does not have yet, all or nothing. Its times
// and hashes stay the same.
func (j *Journal) Import(from *Journal, stream string) error {
	events, err := from.Events(stream)
	if err != nil {
		return err
	}
	return j.transact(func(tx *sql.Tx) error {
		for _, original := range events {
			attachments := make([]string, len(original.Attachments))
			for i, hash := range original.Attachments {
				attachments[i], err = from.Blob(hash)
				if err != nil {
					return err
				}
			}
			copied := original
			if err := j.insert(tx, &copied, attachments); err != nil {
				return err
			}
			if copied.Hash != original.Hash {
				return fmt.Errorf("it already has a stream %s", stream)
			}
		}
		return nil
	})
}

// Tail returns a stream's length and the kind of its last event, without reading it all.
func (j *Journal) Tail(stream string) (length int, kind string, err error) {
	err = j.db.QueryRow("SELECT seq, kind FROM events WHERE stream = ? AND seq <= ? ORDER BY seq DESC LIMIT 1",
		stream, j.lastVisible(stream)).Scan(&length, &kind)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return length, kind, err
}
