package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
	"github.com/klauspost/compress/zstd"
)

// A packed journal is a journal's file under zstd. Its blobs are not compressed one by one,
// so that what they share, which is nearly everything, is stored once.

// PackedName is a packed journal's name in its folder.
const PackedName = FileName + ".zst"

// maxUnpacked keeps a small file from filling the disk.
const maxUnpacked = 4 << 30

// packWindow is the most that the zstd command reads without an option.
const packWindow = 128 << 20

// Pack writes the journals of a folder and of some of its subfolders, packed, to the same places in a new folder.
// The folder's own comes last, so that a pack that was killed cannot be reported on.
func Pack(dir, out string, subfolders ...string) error {
	if entries, _ := os.ReadDir(out); len(entries) > 0 {
		return fmt.Errorf("%s holds other files (%s); choose a new or empty folder", out, entries[0].Name())
	}
	for _, folder := range slices.Concat(subfolders, []string{"."}) {
		err := packFolder(filepath.Join(dir, folder), filepath.Join(out, folder))
		if err != nil {
			for _, written := range subfolders {
				err = errors.Join(err, os.RemoveAll(filepath.Join(out, written)))
			}
			return err
		}
	}
	return nil
}

func packFolder(dir, out string) error {
	j, err := readIn(dir)
	if errors.Is(err, ErrEmpty) {
		return fmt.Errorf("%s holds no journal", dir)
	}
	if err != nil {
		return err
	}
	defer j.Close()
	scratch, err := os.MkdirTemp("", "reqledger-pack-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	plain := filepath.Join(scratch, FileName)
	if err := j.copyUncompressed(plain); err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	return compressFile(plain, filepath.Join(out, PackedName))
}

func (j *Journal) copyUncompressed(path string) (err error) {
	streams, err := j.Streams("")
	if err != nil {
		return err
	}
	copied, err := Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, copied.Close()) }()
	copied.frame = rawFrame
	for _, stream := range streams {
		if err := copied.Import(j, stream); err != nil {
			return err
		}
	}
	return nil
}

func compressFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := renameio.NewPendingFile(to, renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer target.Cleanup() //nolint:errcheck // it only removes what was not finished
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if info.Size() > maxUnpacked {
		return fmt.Errorf("the journal is over the limit of %d GiB for a packed one", maxUnpacked>>30)
	}
	packer, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBestCompression), zstd.WithWindowSize(packWindow))
	if err != nil {
		return err
	}
	packer.ResetContentSize(target, info.Size())
	_, err = io.Copy(packer, source)
	if err := errors.Join(err, packer.Close()); err != nil {
		return err
	}
	return target.CloseAtomicallyReplace()
}

// readPacked opens an unpacked copy, which has no name once it is open.
func readPacked(path string) (*Journal, error) {
	copied, err := os.CreateTemp("", "reqledger-journal-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(copied.Name())
	defer copied.Close()
	if err := unpack(path, copied); err != nil {
		return nil, err
	}
	j, err := connect(copied.Name(), "ro&immutable=1")
	if err != nil {
		return nil, err
	}
	return j.started(path, (*Journal).startReading)
}

func unpack(path string, to io.Writer) error {
	packed, err := os.Open(path)
	if err != nil {
		return err
	}
	defer packed.Close()
	unpacker, err := zstd.NewReader(packed, zstd.WithDecoderMaxWindow(packWindow))
	if err != nil {
		return err
	}
	defer unpacker.Close()
	size, err := io.Copy(to, io.LimitReader(unpacker, maxUnpacked+1))
	switch {
	case errors.As(err, new(*fs.PathError)):
		return fmt.Errorf("cannot unpack %s: %w", path, err)
	case err != nil:
		return fmt.Errorf("%s: %w: it does not unpack: %w", path, ErrDamaged, err)
	case size == 0:
		return fmt.Errorf("%s: %w: the file is empty", path, ErrDamaged)
	case size > maxUnpacked:
		return fmt.Errorf("%s unpacks to more than the limit of %d GiB", path, maxUnpacked>>30)
	}
	return nil
}
