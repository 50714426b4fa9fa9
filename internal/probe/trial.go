package probe

import (
	"cmp"
	"context"
	crypto "crypto/rand"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"reqledger/internal/calls"
	"reqledger/internal/model"
	"reqledger/internal/probe/tools"
	"reqledger/internal/probe/world"
	"reqledger/internal/relay"
	"reqledger/internal/schedule"
	"reqledger/ledger/journal"
)

// triesInARow void tries leave a trial to the next command.
const triesInARow = 5

// A trial is one task being played, from its record and then live.
type trial struct {
	Probe
	task
	pool   *calls.Pool
	cursor *journal.Cursor
	// caller is nil unless the answers come through the relay.
	caller *relay.Caller
	// These belong to the current try.
	world world.World
	store Store
	watch *watch
}

// play tries until one try is free of faults. Each has a new world, so that it
// repeats no request and shares none with another trial: all its calls are bought and timed.
func (t *trial) play(ctx context.Context) error {
	if relayed, is := t.Client.(*relay.Relay); is {
		t.caller = relayed.Caller()
		t.Client = t.caller
	}
	for voided := 0; ; {
		recorded := t.cursor.Ahead() > 0
		fault, err := t.try(ctx)
		if err != nil {
			return err
		}
		if err := t.caller.Clear(); err != nil {
			return err
		}
		if fault == (Fault{}) {
			return schedule.RunFinished.Note(t.cursor, t.ID())
		}
		if recorded {
			continue
		}
		t.Observer.Say(fmt.Sprintf("%s is not scored, and is run again: %s: %s", t.ID(), fault.Cause, fault.Reason))
		voided++
		if voided == triesInARow {
			return &model.Error{
				Kind: model.Unavailable,
				Cause: fmt.Sprintf("%d tries in a row were void, the last for %s: %s",
					voided, fault.Cause, fault.Reason),
				Advice: "run the same command again once that is mended",
			}
		}
	}
}

func (t *trial) try(ctx context.Context) (_ Fault, err error) {
	t.world, err = invented.Effect(t.cursor, t.invent, nil)
	if err != nil {
		return Fault{}, err
	}
	dir := filepath.Join(t.Dir, "stores", t.ID().String())
	t.store = t.Store(dir)
	t.watch = startWatch(t.Now, t.Retries)
	defer t.watch.stop()

	start, err := opened.Effect(t.cursor, func() (opening, error) { return t.open(ctx, dir) }, nil)
	if err != nil || start.Fault != (Fault{}) {
		return start.Fault, err
	}
	box := tools.Box{Files: maps.Clone(t.world.Files)}
	if start.Notes != "" {
		box.Files["CLAUDE.md"] = start.Notes
	}
	messages, last := start.Messages, tools.Answer
	for left := tools.MaxTurns - 1; ; left-- {
		next := func() (Turn, error) { return t.turn(ctx, box, messages, last, left) }
		turn, err := turned.Effect(t.cursor, next, nil)
		if err != nil {
			return Fault{}, err
		}
		err = t.caller.Answered(t.Settings.request(t.Number, messages))
		if err != nil || turn.Final || turn.Fault != (Fault{}) {
			return turn.Fault, err
		}
		// Some servers refuse a message with no content.
		said := model.Message{Role: model.Assistant, Content: cmp.Or(strings.TrimSpace(turn.Reply), "(nothing)")}
		messages = append(messages, said, model.Message{Role: model.User, Content: turn.Feedback})
		last = turn.Tool
	}
}

// invent draws from the system's randomness, so that neither the seed nor the source gives an id away.
func (t *trial) invent() (world.World, error) {
	var seed [32]byte
	crypto.Read(seed[:])
	return world.Invent(t.Settings.Kind, t.Number, rand.New(rand.NewChaCha8(seed)))
}

// open fills the store, waits until it serves the current value, and writes the first prompt.
func (t *trial) open(ctx context.Context, dir string) (opening, error) {
	if err := os.RemoveAll(dir); err != nil {
		return opening{}, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return opening{}, err
	}
	log, err := fill(ctx, t.store, t.world)
	if err != nil {
		return opening{Fault: Fault{UnhealthyStore, err.Error()}}, ctx.Err()
	}
	briefing := tools.Briefing{Project: t.world.Project, Question: t.world.Question, HasMemory: t.arm.recall != nil}
	if t.arm.notes {
		briefing.Notes, err = snapshot(log, t.world.Snapshot)
		if err != nil {
			return opening{}, err
		}
	}
	messages, err := briefing.Messages()
	return opening{Messages: messages, Notes: briefing.Notes}, err
}

// turn asks for one reply and carries out its command. Left counts the replies allowed after it.
func (t *trial) turn(
	ctx context.Context, box tools.Box, messages []model.Message, last tools.Tool, left int,
) (Turn, error) {
	client := &stopwatch{Client: t.Client, now: t.Now}
	request := t.Settings.request(t.Number, messages)
	answer, err := t.pool.Ask(ctx, calls.Model{Name: t.Settings.Model, Client: client}, request)
	switch {
	case client.asked && model.KindOf(err) == model.Unavailable:
		return Turn{Fault: Fault{UnhealthyServer, err.Error()}}, nil
	case err != nil:
		return Turn{}, err
	case !client.asked && !t.Settings.Relayed():
		fault := Fault{Untimed, "reqledger was stopped between a reply and the record of its time"}
		return Turn{Call: answer.Call, Fault: fault}, nil
	}
	turn := Turn{
		Call: answer.Call, Reply: tools.Clip(answer.Text), CutOff: answer.CutOff,
		Command: tools.Parse(answer.Text),
	}
	// A model that ignores one reminder of the commands has said all that it will.
	turn.Final = turn.Tool == tools.Answer || left == 0 || turn.Tool == tools.None && last == tools.None
	if t.arm.recall != nil {
		box.Memory, turn.Fault = remember(ctx, t.store, t.world, t.arm)
	}
	// The relay is not timed, so nothing can spoil its time.
	if !t.Settings.Relayed() {
		turn.Seconds = client.took.Seconds()
		turn.Fault = cmp.Or(turn.Fault, t.watch.fault())
	}
	if !turn.Final && turn.Fault == (Fault{}) {
		turn.Feedback, err = tools.Feedback(turn.Command, box.Use(turn.Command), left)
	}
	return turn, err
}
