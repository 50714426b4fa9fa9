package score

import (
	"maps"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"reqledger/internal/model"
	"reqledger/ledger/journal"
	"reqledger/replay"
)

// Files is a tree whose contents are blobs.
type Files = map[string]journal.Hash

// An Exchange is a call's full text.
type Exchange struct {
	Prompt           []model.Message
	Reply, Reasoning string
}

// Exchange reads a call's texts.
func (h *History) Exchange(id string) (exchange Exchange, err error) {
	call := h.Calls[id]
	for _, message := range call.Messages {
		content, err := h.Journal.Blob(message.Content)
		if err != nil {
			return exchange, err
		}
		exchange.Prompt = append(exchange.Prompt, model.Message{Role: message.Role, Content: content})
	}
	reply, err := call.WholeReply(h.Journal)
	exchange.Reply, exchange.Reasoning = reply.Text, reply.Reasoning
	return exchange, err
}

// Tree reads the files that an attempt left.
func (h *History) Tree(files Files) (replay.Tree, error) {
	tree := replay.Tree{}
	for path, hash := range files {
		content, err := h.Journal.Blob(hash)
		if err != nil {
			return nil, err
		}
		tree[path] = content
	}
	return tree, nil
}

// Diff returns a unified diff of two trees. A run's first attempt follows Suite.Start.
func Diff(before, after replay.Tree) string {
	all := replay.Tree{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	var diff strings.Builder
	for _, path := range all.Paths() {
		diff.WriteString(udiff.Unified("a/"+path, "b/"+path, before[path], after[path]))
	}
	return diff.String()
}
