package relay

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"reqledger/internal/model"
)

// A Relay is the campaign's side. It is safe for concurrent use.
type Relay struct {
	dir     string
	running *flock.Flock

	mu sync.Mutex
	// byKey finds a conversation by its latest request.
	byKey map[string]conversation
	// holders counts, by request, the runs that have its reply and may go on from it.
	holders map[string]int
}

// New returns the relay of a campaign's folder. It touches nothing until Open.
func New(dir string) *Relay {
	return &Relay{dir: dir, running: runningLock(dir), byKey: map[string]conversation{}, holders: map[string]int{}}
}

func runningLock(dir string) *flock.Flock {
	return flock.New(filepath.Join(dir, relayFolder, runningFile), flock.SetPermissions(0o666))
}

// Open takes up the conversations that an earlier command left.
func (r *Relay) Open() error {
	if err := os.MkdirAll(filepath.Join(r.dir, relayFolder), 0o777); err != nil {
		return err
	}
	if err := r.running.Lock(); err != nil {
		return err
	}
	earlier, err := conversations(r.dir)
	if err != nil {
		return err
	}
	for _, c := range earlier {
		latest, err := c.latest()
		if err != nil {
			return err
		}
		r.byKey[latest.Key] = c
		// This command may have other arms or settings, and never ask it again.
		if err := c.remove(askedFile); err != nil {
			return err
		}
	}
	return nil
}

// Close tells those who wait for a request that none will come.
func (r *Relay) Close() error { return r.running.Unlock() }

// Complete asks a judge's question, which is a conversation of its own.
func (r *Relay) Complete(ctx context.Context, asked model.Request) (model.Reply, error) {
	return r.ask(ctx, Judge, "", asked)
}

func (r *Relay) ask(ctx context.Context, role Role, follows string, asked model.Request) (model.Reply, error) {
	c, posted, err := r.post(role, follows, asked)
	if err != nil {
		return model.Reply{}, err
	}
	for began := time.Now(); ; {
		text, err := os.ReadFile(c.path(posted.replyFile()))
		if !errors.Is(err, fs.ErrNotExist) {
			return model.Pasted(string(text)), err
		}
		if err := pause(ctx, began); err != nil {
			return model.Reply{}, err
		}
	}
}

// post adds a request to the conversation that it follows. Where another arm has
// taken that one elsewhere, it starts a new one, which is shown all its past.
func (r *Relay) post(role Role, follows string, asked model.Request) (conversation, request, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := keyOf(asked)
	if c, known := r.byKey[key]; known {
		latest, err := c.latest()
		return c, latest, errors.Join(err, c.write(askedFile, nil))
	}
	var previous request
	var err error
	c, goesOn := r.byKey[follows]
	if goesOn && !c.has(endedFile) {
		previous, err = c.latest()
	} else {
		c = conversation(filepath.Join(r.dir, relayFolder, key[:idLength]))
		err = os.MkdirAll(string(c), 0o777)
	}
	if err != nil {
		return c, previous, err
	}
	next := request{Key: key, Number: previous.Number + 1, Role: role}
	next.Instructions, next.News = news(previous, asked.Messages)
	_, next.Whole = news(request{}, asked.Messages)
	data, err := json.Marshal(next)
	if err != nil {
		return c, next, err
	}
	if err := c.write(requestFile, data); err != nil {
		return c, next, err
	}
	delete(r.byKey, previous.Key)
	r.byKey[key] = c
	return c, next, c.write(askedFile, nil)
}

func keyOf(asked model.Request) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d %q", asked.Seed, asked.Messages)))
}

// move has a run leave one reply for another, and ends a conversation that no run will go on with.
func (r *Relay) move(from, to string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.holders[to]++
	r.holders[from]--
	if r.holders[from] > 0 {
		return nil
	}
	delete(r.holders, from)
	if c, known := r.byKey[from]; known && !c.has(endedFile) {
		return c.write(endedFile, nil)
	}
	return nil
}

// A Caller makes one run's requests to its agent. A nil one ignores what it is told.
type Caller struct {
	relay *Relay
	// last is the key of the latest request since a clearing.
	last string
}

// Caller returns a new caller.
func (r *Relay) Caller() *Caller { return &Caller{relay: r} }

// Complete waits for the reply to a request.
func (c *Caller) Complete(ctx context.Context, asked model.Request) (model.Reply, error) {
	return c.relay.ask(ctx, Agent, c.last, asked)
}

// Answered notes that a request's reply is in the journal, whichever run asked for it.
func (c *Caller) Answered(asked model.Request) error {
	if c == nil {
		return nil
	}
	return c.moveTo(keyOf(asked))
}

// Clear ends the run's part in its conversation.
func (c *Caller) Clear() error {
	if c == nil {
		return nil
	}
	return c.moveTo("")
}

func (c *Caller) moveTo(key string) error {
	from := c.last
	c.last = key
	return c.relay.move(from, key)
}

func pause(ctx context.Context, began time.Time) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(min(shortestPause+time.Since(began)/20, longestPause)):
		return nil
	}
}
