package journal

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filled returns a journal with three events in "a" and one in "b". Its path needs escaping in a URL.
func filled(t *testing.T) (*Journal, string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a b?c#d%.db")
	j, err := Open(path)
	check(t, err)
	t.Cleanup(func() { j.Close() })
	for i, stream := range []string{"a", "b", "a", "a"} {
		_, err := j.Append(stream, "said", strings.Repeat("x", i), "shared", "\xff\x00"+stream)
		check(t, err)
	}
	return j, path
}

func TestEventsComeBackAndBlobsAreStoredOnce(t *testing.T) {
	j, _ := filled(t)
	events, err := j.Events("a")
	check(t, err)
	var payloads []string
	for _, event := range events {
		payloads = append(payloads, event.Payload)
	}
	attachment, err := j.Blob(events[2].Attachments[1])
	check(t, err)
	var blobs int
	check(t, j.db.QueryRow("SELECT count(*) FROM blobs").Scan(&blobs))
	if !slices.Equal(payloads, []string{"", "xx", "xxx"}) || attachment != "\xff\x00a" || blobs != 7 {
		t.Errorf("payloads %q, attachment %q, %d blobs", payloads, attachment, blobs)
	}
}

func TestTamperingIsFound(t *testing.T) {
	for statement, want := range map[string]string{
		"UPDATE events SET kind = 'other' WHERE stream = 'a' AND seq = 2":                                   "a, event 2",
		"UPDATE events SET at = '2001-01-01T00:00:00Z' WHERE stream = 'b'":                                  "b, event 1",
		"UPDATE events SET attachments = '' WHERE stream = 'a' AND seq = 3":                                 "a, event 3",
		"UPDATE events SET stream = 'c' WHERE stream = 'b'":                                                 "c, event 1",
		"DELETE FROM events WHERE stream = 'a' AND seq = 2":                                                 "a, event 2",
		"DELETE FROM blobs WHERE hash = '" + string(HashOf("shared")) + "'":                                 "a, event 1",
		"UPDATE blobs SET zstd = (SELECT min(zstd) FROM blobs) WHERE hash = '" + string(HashOf("xx")) + "'": "a, event 2",
	} {
		j, _ := filled(t)
		if events, err := j.Verify(); err != nil || events != 4 {
			t.Fatalf("before tampering: %d events, %v", events, err)
		}
		_, err := j.db.Exec(statement)
		if strings.Contains(statement, " events ") && err == nil {
			t.Errorf("%s was allowed", statement)
		}
		_, err = j.db.Exec("DROP TRIGGER no_update; DROP TRIGGER no_delete; " + statement)
		check(t, err)
		if _, err := j.Verify(); !errors.Is(err, ErrDamaged) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want damage at %s", statement, err, want)
		}
	}
}

func TestAReaderKeepsItsSnapshotAndBlocksNoWriter(t *testing.T) {
	first, path := filled(t)
	check(t, first.Close())
	reader, err := Read(path)
	check(t, err)
	defer reader.Close()
	writer, err := Open(path)
	check(t, err)
	defer writer.Close()
	_, err = writer.Append("b", "said", "later")
	check(t, err)
	if length, _, err := reader.Tail("b"); length != 1 || err != nil {
		t.Errorf("the reader sees %d events, %v", length, err)
	}
	if _, err := reader.Append("b", "said", "no"); err == nil {
		t.Error("the reader could write")
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	j, _ := filled(t)
	_, err := j.db.Exec("PRAGMA max_page_count = 1")
	check(t, err)
	var noise strings.Builder
	for i := range 2000 {
		noise.WriteString(string(HashOf(strings.Repeat("n", i))))
	}
	_, err = j.Append("a", "said", "", noise.String())
	if !DiskFailed(err) || Damaged(err) {
		t.Errorf("got %v", err)
	}
	if events, err := j.Verify(); events != 4 || err != nil {
		t.Errorf("%d events, %v", events, err)
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for setup, want := range map[string]string{
		"CREATE TABLE mine (x)": "not a reqledger journal",
		"PRAGMA application_id = 1381059655; PRAGMA user_version = 99": "has format 99",
	} {
		path := filepath.Join(t.TempDir(), "journal.db")
		db, err := sql.Open("sqlite", path)
		check(t, err)
		_, err = db.Exec(setup)
		check(t, errors.Join(err, db.Close()))
		for _, open := range []func(string) (*Journal, error){Open, Read} {
			if _, err := open(path); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestUnreadablePagesAreExplained(t *testing.T) {
	j, path := filled(t)
	check(t, j.Close())
	content, err := os.ReadFile(path)
	check(t, err)
	clear(content[len(content)/2:])
	check(t, os.WriteFile(path, content, 0o666))
	_, err = Read(path)
	if !Damaged(err) || !strings.Contains(Explain(err).Error(), "copy it again with journal.db-wal") {
		t.Errorf("got %v", Explain(err))
	}
	if got := Explain(os.ErrNotExist).Error(); got != os.ErrNotExist.Error() {
		t.Errorf("another error became %q", got)
	}
}

func TestImportKeepsTimesAndHashes(t *testing.T) {
	from, _ := filled(t)
	to, err := Open(filepath.Join(t.TempDir(), "to.db"))
	check(t, err)
	defer to.Close()
	check(t, to.Import(from, "a"))
	if err := to.Import(from, "a"); err == nil {
		t.Error("a stream was imported twice")
	}
	want, err := from.Events("a")
	check(t, err)
	got, err := to.Events("a")
	check(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestACursorRunsResumesAndAudits(t *testing.T) {
	const (
		step   Kind[string] = "step"
		rolled Kind[int]    = "rolled"
	)
	j, _ := filled(t)
	rolls := 0
	loop := func(start func(string) (*Cursor, error), name string, steps int) (sum int, err error) {
		cursor, err := start("loop")
		check(t, err)
		for range steps {
			if err := step.Note(cursor, name); err != nil {
				return sum, err
			}
			roll, err := rolled.Effect(cursor, func() (int, error) { rolls++; return rolls, nil },
				func(recorded, repeated int) string {
					return map[bool]string{true: "another roll"}[recorded != repeated]
				})
			sum += roll
			if err != nil {
				return sum, err
			}
		}
		return sum, nil
	}
	_, err := loop(j.Resume, "go", 2)
	check(t, err)
	sum, err := loop(j.Resume, "go", 3)
	if sum != 1+2+3 || rolls != 3 || err != nil {
		t.Errorf("resumed: sum %d after %d rolls, %v", sum, rolls, err)
	}
	_, err = loop(j.Resume, "stop", 3)
	if err == nil || err.Error() != `loop, event 1 (step): recorded "go", but now "stop"` {
		t.Errorf("another loop: %v", err)
	}
	_, err = loop(j.Audit, "go", 3)
	if err == nil || err.Error() != "loop, event 2 (rolled): another roll" {
		t.Errorf("an audit that rolls otherwise: %v", err)
	}
	rolls = 0
	_, err = loop(j.Audit, "go", 4)
	if !errors.Is(err, ErrEnd) || rolls != 3 {
		t.Errorf("an audit past the end: %d rolls, %v", rolls, err)
	}
}
