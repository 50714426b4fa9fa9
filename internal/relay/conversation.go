// Package relay lets a person, or a model with only a chat window or a shell,
// answer a campaign's requests.
//
// The campaign and the answerer meet in files, so either may be killed at any
// time. A conversation's folder holds its latest request, which the campaign
// replaces only once the reply to it is in the journal. Nothing in that folder
// names an arm, a seed or a run.
package relay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/google/renameio/v2"
)

// Name is the model that stands for the relay.
const Name = "relay"

// A Role says whose conversation it is.
type Role string

// The roles. Drafts of successors are a judge's.
const (
	Agent Role = "agent"
	Judge Role = "judge"
)

// The files in a campaign's folder.
const (
	relayFolder = "relay"
	// runningFile is locked for as long as the campaign runs.
	runningFile = "running"
)

// The files in a conversation's folder.
const (
	requestFile = "request.json"
	// askedFile says that the campaign, as last started, has made the request.
	askedFile = "asked"
	endedFile = "ended"
)

// idLength is long enough that no two of a campaign's conversations share an id.
const idLength = 12

// Either side looks for the other's files at these intervals: ever less often, as a wait grows long.
const shortestPause, longestPause = 50 * time.Millisecond, time.Second

// A request is the latest of its conversation.
type request struct {
	// Key is the hash of the whole request.
	Key    string `json:"key"`
	Number int    `json:"number"`
	Role   Role   `json:"role"`
	// Instructions is the system message. News is what the answerer has yet to see, and Whole all of it.
	Instructions string `json:"instructions"`
	News         string `json:"news"`
	Whole        string `json:"whole"`
}

func (r request) replyFile() string { return fmt.Sprintf("%d.reply", r.Number) }

// view returns a text to show, and the file that holds how many of its bytes have been.
func (r request) view(whole bool) (text, readFile string) {
	if whole {
		return r.Whole, fmt.Sprintf("%d.read-whole", r.Number)
	}
	return r.News, fmt.Sprintf("%d.read", r.Number)
}

// A conversation is a folder, named by its id.
type conversation string

func conversations(dir string) ([]conversation, error) {
	entries, err := os.ReadDir(filepath.Join(dir, relayFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var all []conversation
	for _, entry := range entries {
		if c := conversation(filepath.Join(dir, relayFolder, entry.Name())); entry.IsDir() && c.has(requestFile) {
			all = append(all, c)
		}
	}
	return all, err
}

func (c conversation) id() string { return filepath.Base(string(c)) }

func (c conversation) path(file string) string { return filepath.Join(string(c), file) }

func (c conversation) has(file string) bool {
	_, err := os.Stat(c.path(file))
	return err == nil
}

func (c conversation) write(file string, data []byte) error {
	return renameio.WriteFile(c.path(file), data, 0o666, renameio.WithTempDir(string(c)))
}

func (c conversation) remove(file string) error { return os.RemoveAll(c.path(file)) }

func (c conversation) latest() (request, error) {
	var latest request
	data, err := os.ReadFile(c.path(requestFile))
	if err != nil {
		return latest, err
	}
	if err := json.Unmarshal(data, &latest); err != nil {
		return latest, fmt.Errorf("%s is damaged: %w", c.path(requestFile), err)
	}
	return latest, nil
}

// over reports whether no request will follow. A judge's question never has a second.
func (c conversation) over(latest request) bool {
	return c.has(endedFile) || latest.Role == Judge && c.has(latest.replyFile())
}

func (c conversation) bytesRead(readFile string) int {
	digits, _ := os.ReadFile(c.path(readFile))
	read, _ := strconv.Atoi(string(digits))
	return read
}

// shown reports whether some of a request has been printed, and whether all has.
func (c conversation) shown(r request) (some, all bool) {
	for _, whole := range []bool{false, true} {
		text, readFile := r.view(whole)
		read := c.bytesRead(readFile)
		some, all = some || read > 0, all || read >= len(text)
	}
	return some, all
}

func (c conversation) waits(latest request) bool {
	return c.has(askedFile) && !c.has(latest.replyFile())
}
