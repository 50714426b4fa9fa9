package journal

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"
)

// MaxBlob bounds one payload or attachment, so that a damaged or hostile file
// cannot inflate without end.
const MaxBlob = 256 << 20

// These fail only on invalid options.
var (
	compressor, _   = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	decompressor, _ = zstd.NewReader(nil, zstd.WithDecoderMaxMemory(MaxBlob))
)

// A Hash names a blob by its content.
type Hash string

// HashOf returns the name under which content is stored.
func HashOf(content string) Hash {
	sum := sha256.Sum256([]byte(content))
	return Hash(hex.EncodeToString(sum[:]))
}

// Blob returns stored content, which is checked against its name.
func (j *Journal) Blob(hash Hash) (string, error) {
	var compressed []byte
	err := j.db.QueryRow("SELECT zstd FROM blobs WHERE hash = ?", hash).Scan(&compressed)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return "", err
	}
	return inflate(hash, compressed)
}

func inflate(hash Hash, compressed []byte) (string, error) {
	content, err := decompressor.DecodeAll(compressed, nil)
	if text := string(content); err == nil && HashOf(text) == hash {
		return text, nil
	}
	return "", fmt.Errorf("%w: blob %.12s is missing or altered", ErrDamaged, hash)
}

func compressedFrame(content []byte) []byte { return compressor.EncodeAll(content, []byte{}) }

// rawFrame holds content as it is, in raw blocks (RFC 8878, 3.1.1.2), which the library has no level for.
func rawFrame(content []byte) []byte {
	const maxBlock = 128 << 10
	// This never fails.
	frame, _ := (&zstd.Header{WindowSize: maxBlock}).AppendTo(nil)
	for block := range slices.Chunk(content, maxBlock) {
		header := len(block) << 3
		frame = append(frame, byte(header), byte(header>>8), byte(header>>16))
		frame = append(frame, block...)
	}
	return append(frame, 1, 0, 0) // an empty block, marked as the last
}

// putBlobs stores the contents that are new. It finds those in one query, since most of a tree's files are not.
func (j *Journal) putBlobs(tx *sql.Tx, contents []string) ([]Hash, error) {
	hashes := make([]Hash, len(contents))
	for i, content := range contents {
		if len(content) > MaxBlob {
			return nil, fmt.Errorf("a record of %d bytes is over the journal's limit of %d", len(content), MaxBlob)
		}
		hashes[i] = HashOf(content)
	}
	absent, err := absentBlobs(tx, hashes)
	if err != nil {
		return nil, err
	}
	for _, i := range absent {
		frame := j.frame([]byte(contents[i]))
		if _, err := tx.Exec("INSERT OR IGNORE INTO blobs VALUES (?, ?)", hashes[i], frame); err != nil {
			return nil, err
		}
	}
	return hashes, nil
}

// absentBlobs gives the positions of the hashes that are not stored.
func absentBlobs(tx *sql.Tx, hashes []Hash) (positions []int, err error) {
	wanted, err := json.Marshal(hashes)
	if err != nil {
		return nil, err
	}
	var answer []byte
	err = tx.QueryRow(`SELECT json_group_array(key) FROM json_each(?)
		WHERE NOT EXISTS (SELECT 1 FROM blobs WHERE hash = value)`, string(wanted)).Scan(&answer)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(answer, &positions)
	return positions, err
}
