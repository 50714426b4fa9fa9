package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"reqledger/internal/text"
)

// Limits, in bytes. A default page fits what coding agents' shells show of one command.
const (
	DefaultPageBytes = 24000
	LeastPageBytes   = 200
	maxReplyBytes    = 10 << 20
)

// What an answerer may be told in place of a request.
var (
	ErrEnded   = errors.New("this conversation has ended")
	ErrStopped = errors.New("the campaign or probe is not running, and nothing is lost; repeat its command")
	ErrUnread  = errors.New("the reply was not taken: the waiting request has not been read to its end")
)

// A Waiting is a conversation with a request to answer.
type Waiting struct {
	ID   string
	Role Role
	// Started says that someone has read some of it.
	Started bool
}

// List returns the conversations that wait in a campaign's folder, by id.
func List(dir string) ([]Waiting, error) {
	all, err := conversations(dir)
	if err != nil {
		return nil, err
	}
	var waiting []Waiting
	for _, c := range all {
		if c.has(endedFile) {
			continue
		}
		latest, err := c.latest()
		if err != nil {
			return nil, err
		}
		if c.waits(latest) {
			started, _ := c.shown(latest)
			waiting = append(waiting, Waiting{c.id(), latest.Role, latest.Number > 1 || started})
		}
	}
	return waiting, nil
}

// Running reports whether a campaign is taking replies in that folder.
func Running(dir string) bool {
	lock := runningLock(dir)
	free, err := lock.TryRLock()
	defer lock.Close()
	return err == nil && !free
}

// An Answerer is the other side of one conversation.
type Answerer struct {
	dir string
	c   conversation
}

// Join finds a conversation in a campaign's folder.
func Join(dir, id string) (Answerer, error) {
	c := conversation(filepath.Join(dir, relayFolder, id))
	if len(id) != idLength || strings.Trim(id, "0123456789abcdef") != "" || !c.has(requestFile) {
		return Answerer{}, fmt.Errorf("%s has no conversation %.40q", dir, id)
	}
	return Answerer{dir, c}, nil
}

// A Page is a part of what is new in a request. Its numbers count from 1.
type Page struct {
	Request, Number, Of int
	Text                string
}

// A View says which part of a request to show.
type View struct {
	// Page 0 is the first that has not been shown, or else the very first.
	Page, PageBytes int
	// Whole adds what earlier requests showed, for an answerer who has lost that.
	Whole bool
}

// Next waits for a request, and has one of its pages shown.
func (a Answerer) Next(ctx context.Context, view View, show func(Page) error) error {
	waiting, err := a.await(ctx)
	if err != nil {
		return err
	}
	shown, readFile := waiting.view(view.Whole)
	pages, number := paginate(shown, view.PageBytes), view.Page
	if number > len(pages) {
		return fmt.Errorf("the request has no page %d; its last is page %d", number, len(pages))
	}
	starts := []int{0}
	for _, page := range pages {
		starts = append(starts, starts[len(starts)-1]+len(page))
	}
	read := a.c.bytesRead(readFile)
	if number == 0 {
		number = max(1, slices.IndexFunc(starts, func(start int) bool { return start > read }))
	}
	if err := show(Page{waiting.Number, number, len(pages), pages[number-1]}); err != nil {
		return err
	}
	if starts[number-1] > read || starts[number] <= read {
		return nil
	}
	return a.c.write(readFile, []byte(strconv.Itoa(starts[number])))
}

func (a Answerer) await(ctx context.Context) (request, error) {
	for began := time.Now(); ; {
		// Asked first, since a campaign writes its last files before it stops.
		running := Running(a.dir)
		latest, err := a.c.latest()
		switch {
		case err != nil:
			return latest, err
		case a.c.over(latest):
			return latest, ErrEnded
		case a.c.waits(latest):
			return latest, nil
		case !running:
			return latest, ErrStopped
		}
		if err := pause(ctx, began); err != nil {
			return latest, err
		}
	}
}

// Reply answers the waiting request, which must have been read to its end. With
// that request's number, and not 0, a reply that is sent twice cannot answer the next too.
func (a Answerer) Reply(number int, source io.Reader) error {
	text, err := readReply(source)
	if err != nil {
		return err
	}
	lock := flock.New(string(a.c), flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	latest, err := a.c.latest()
	_, read := a.c.shown(latest)
	switch {
	case err != nil:
		return err
	case a.c.over(latest):
		//nolint:errorlint // here it is a mistake, not an end
		return fmt.Errorf("the reply was not taken: %v", ErrEnded)
	case a.c.has(latest.replyFile()):
		return errors.New("the reply was not taken: the last request has its answer already")
	case number != 0 && number != latest.Number:
		return fmt.Errorf("the reply was not taken: request %d waits, not %d", latest.Number, number)
	case !read:
		return ErrUnread
	}
	return a.c.write(latest.replyFile(), []byte(text))
}

func readReply(source io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(source, maxReplyBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxReplyBytes {
		return "", fmt.Errorf("a reply may have %d MB", maxReplyBytes>>20)
	}
	reply, err := text.Decode(data)
	if err != nil {
		return "", fmt.Errorf("the reply is %w", err)
	}
	if strings.TrimSpace(reply) == "" {
		return "", errors.New("the reply is empty; give it on standard input")
	}
	return reply, nil
}
