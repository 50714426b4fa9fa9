// Package calls buys each distinct model call once per campaign, records it
// before anyone sees the answer, and keeps the campaign within its budget.
package calls

import (
	"encoding/json"
	"fmt"

	"reqledger/internal/model"
	"reqledger/ledger/journal"
)

// The events of a seed's stream of calls, and of the stream of overhead.
const (
	Bought journal.Kind[Call]     = "model.bought"
	wasted journal.Kind[Overhead] = "model.overhead"
)

// StreamPrefix begins the name of every stream that this package writes.
const StreamPrefix = "calls/"

// OverheadStream holds what was paid for and belongs to no run.
const OverheadStream = StreamPrefix + "overhead"

// Stream names the calls of one seed. Seeds share nothing, so shards merge by copying streams.
func Stream(seed int) string { return fmt.Sprintf("%s%d", StreamPrefix, seed) }

// A Call is a request and its reply. The texts are attachments, so a message
// that many requests repeat is stored once.
type Call struct {
	// ID is the hash of the model's name and the whole request.
	ID          string    `json:"id"`
	Model       string    `json:"model"`
	Messages    []Message `json:"messages"`
	Seed        int       `json:"seed"`
	MaxTokens   int       `json:"max_tokens"`
	Temperature *float64  `json:"temperature,omitempty"`
	// JudgeServer says that the judge had a server of its own, where the name may stand for another model.
	JudgeServer bool `json:"judge_server,omitempty"`
	// Folder is the hash of the files that an outside agent was given.
	Folder string `json:"folder,omitempty"`
	// Reply lacks its Text and Reasoning, which are these two blobs, and
	// its Extra, which is overhead.
	Reply     model.Reply  `json:"reply"`
	Text      journal.Hash `json:"text"`
	Reasoning journal.Hash `json:"reasoning"`
	// Format is the journal's when the call was made, and says by which rules the reply is read. 0 means 1.
	Format int `json:"format,omitempty"`
	// Charged is Reply.Usage, or an estimate where that is unknown.
	Charged model.Usage `json:"charged"`
}

// WholeReply is Reply with its Text and Reasoning, which it reads from the call's journal.
func (c Call) WholeReply(j *journal.Journal) (reply model.Reply, err error) {
	reply = c.Reply
	reply.Text, err = j.Blob(c.Text)
	if err != nil {
		return reply, err
	}
	reply.Reasoning, err = j.Blob(c.Reasoning)
	return reply, err
}

// A Message is a turn whose content is a blob.
type Message struct {
	Role    model.Role   `json:"role"`
	Content journal.Hash `json:"content"`
}

// Overhead is tokens that bought no answer: a preflight, a failed try, a truncated prompt.
type Overhead struct {
	Model string      `json:"model"`
	Usage model.Usage `json:"usage"`
}

func describe(m Model, request model.Request) (Call, error) {
	call := Call{
		Model: m.Name, JudgeServer: m.JudgeServer, Folder: m.Folder,
		Seed: request.Seed, MaxTokens: request.MaxTokens, Temperature: request.Temperature,
	}
	for _, message := range request.Messages {
		call.Messages = append(call.Messages, Message{message.Role, journal.HashOf(message.Content)})
	}
	// Only the request's fields: the ID must not change when Reply gains one.
	identity, err := json.Marshal(struct {
		Model           string
		Messages        []Message
		Seed, MaxTokens int
		Temperature     *float64
		Folder          string `json:",omitempty"`
	}{call.Model, call.Messages, call.Seed, call.MaxTokens, call.Temperature, call.Folder})
	call.ID = string(journal.HashOf(string(identity)))
	return call, err
}

// answered fills in the reply, and returns the call's attachments.
func (c *Call) answered(request model.Request, reply model.Reply) []string {
	c.Reply, c.Charged = reply, reply.Usage
	c.Format = journal.Version
	c.Reply.Text, c.Reply.Reasoning, c.Reply.Extra = "", "", model.Usage{}
	c.Text, c.Reasoning = journal.HashOf(reply.Text), journal.HashOf(reply.Reasoning)
	if reply.Usage.Unknown {
		// An agent that was stopped may have counted a part.
		c.Charged.In = max(c.Charged.In, model.EstimateTokens(request.Bytes()))
		c.Charged.Out = max(c.Charged.Out, model.EstimateTokens(len(reply.Text)+len(reply.Reasoning)))
	}
	attachments := []string{reply.Text, reply.Reasoning}
	for _, message := range request.Messages {
		attachments = append(attachments, message.Content)
	}
	return attachments
}

// A Log is every call and all the overhead in a journal.
type Log struct {
	Calls    map[string]Call
	Overhead []Overhead
}

// Read returns a journal's log of calls.
func Read(j *journal.Journal) (Log, error) {
	log := Log{Calls: map[string]Call{}}
	streams, err := j.Streams(StreamPrefix)
	for _, stream := range streams {
		if err != nil {
			break
		}
		err = j.Fold(stream,
			Bought.Handle(func(call Call) { log.Calls[call.ID] = call }),
			wasted.Handle(func(overhead Overhead) { log.Overhead = append(log.Overhead, overhead) }))
	}
	return log, err
}
