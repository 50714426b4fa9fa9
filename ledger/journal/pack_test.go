package journal

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// packedVersions packs a campaign that is still being written. Each event has another version of one large file.
func packedVersions(t *testing.T) (original *Journal, packed string) {
	t.Helper()
	dir, packed := t.TempDir(), filepath.Join(t.TempDir(), "new", "packed")
	running, err := ClaimFolder(dir, ForCampaign)
	check(t, err)
	t.Cleanup(func() { check(t, running.Release()) })
	noise := make([]byte, 150<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for version := range 10 {
		_, err := running.Journal.Append(string(ForCampaign), "said", "", string(noise[version:]))
		check(t, err)
	}
	check(t, Pack(dir, packed))
	return running.Journal, packed
}

func TestAPackedJournalIsWholeAndHoldsSharedTextOnce(t *testing.T) {
	original, packed := packedVersions(t)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	j, err := ReadFolder(packed, ForCampaign)
	check(t, err)
	defer j.Close()
	want, err := original.Events(string(ForCampaign))
	check(t, err)
	got, err := j.Events(string(ForCampaign))
	check(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if events, err := j.Verify(); events != 10 || err != nil {
		t.Errorf("%d events verified: %v", events, err)
	}
	info, err := os.Stat(filepath.Join(packed, PackedName))
	check(t, err)
	if info.Size() > 200<<10 {
		t.Errorf("ten versions of 150 KiB take %d bytes", info.Size())
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("a kill would leave %v", left)
	}
}

func TestAPackedJournalIsWrittenOnlyOnceUnpacked(t *testing.T) {
	_, packed := packedVersions(t)
	_, claiming := ClaimFolder(packed, ForCampaign)
	for _, err := range []error{claiming, CheckFolder(packed, ForCampaign)} {
		if err == nil || !strings.Contains(err.Error(), "zstd -d") || has(packed, FileName) {
			t.Fatalf("the packed journal was not left alone: %v", err)
		}
	}
	file, err := os.Create(filepath.Join(packed, FileName))
	check(t, err)
	check(t, unpack(filepath.Join(packed, PackedName), file))
	check(t, file.Close())
	if _, err := ReadFolder(packed, ForCampaign); err == nil || !strings.Contains(err.Error(), "holds both") {
		t.Fatalf("one of two journals was chosen: %v", err)
	}
	check(t, os.Remove(filepath.Join(packed, PackedName)))
	folder, err := ClaimFolder(packed, ForCampaign)
	check(t, err)
	_, err = folder.Journal.Append(string(ForCampaign), "said", "more")
	check(t, err)
	check(t, folder.Release())
	j, err := ReadFolder(packed, ForCampaign)
	check(t, err)
	defer j.Close()
	if events, err := j.Verify(); events != 11 || err != nil {
		t.Errorf("%d events verified: %v", events, err)
	}
}

func TestAPackedJournalThatWasCutOrAlteredIsDamaged(t *testing.T) {
	_, packed := packedVersions(t)
	path := filepath.Join(packed, PackedName)
	content, err := os.ReadFile(path)
	check(t, err)
	whole, half := string(content), len(content)/2
	for name, damaged := range map[string]string{
		"empty": "", "cut": whole[:half], "altered": whole[:half] + "1234" + whole[half+4:],
		"a pointer": "version https://git-lfs.github.com/spec/v1\n",
	} {
		check(t, os.WriteFile(path, []byte(damaged), 0o644))
		if _, err := ReadFolder(packed, ForCampaign); !Damaged(err) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOnlyTheNamedSubfoldersArePackedAndAFailureLeavesNone(t *testing.T) {
	_, dir := packedVersions(t)
	check(t, Pack(dir, filepath.Join(dir, "named")))
	check(t, Pack(dir, filepath.Join(dir, "stray")))
	out := t.TempDir()
	err := Pack(dir, out, "named", "missing")
	if err == nil || !strings.Contains(err.Error(), "missing holds no journal") {
		t.Fatalf("got %v", err)
	}
	check(t, Pack(dir, out, "named"))
	if !In(out) || !In(filepath.Join(out, "named")) || has(out, "stray") {
		t.Error("the wrong folders were packed")
	}
}
