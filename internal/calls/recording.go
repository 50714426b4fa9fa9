package calls

import (
	"context"

	"reqledger/internal/model"
	"reqledger/ledger/journal"
)

// A Recording holds the replies in a journal, by the ID of their call.
type Recording map[string]model.Reply

// ReadRecording returns a journal's replies.
func ReadRecording(j *journal.Journal) (Recording, error) {
	log, err := Read(j)
	if err != nil {
		return nil, err
	}
	recording := Recording{}
	for id, call := range log.Calls {
		recording[id], err = call.WholeReply(j)
		if err != nil {
			return nil, err
		}
	}
	return recording, nil
}

// Client answers as the model of that name did, to exactly the same requests.
func (r Recording) Client(name string) model.Client { return &recordedModel{r, name} }

type recordedModel struct {
	recording Recording
	name      string
}

func (m *recordedModel) Complete(_ context.Context, request model.Request) (model.Reply, error) {
	call, err := describe(Model{Name: m.name}, request)
	if err != nil {
		return model.Reply{}, err
	}
	reply, recorded := m.recording[call.ID]
	if !recorded {
		return reply, &model.Error{
			Kind: model.Refused, Cause: "the recording has no reply to this request",
			Advice: "--replies answers only the requests that were made then: keep to its arms, seeds and settings",
		}
	}
	return reply, nil
}
