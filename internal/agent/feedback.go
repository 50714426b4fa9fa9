package agent

import (
	"strings"

	"reqledger/internal/gate"
	"reqledger/replay"
)

// Bounds on the output of failing tests that is shown, in bytes.
const (
	streamBytes   = 1000
	feedbackBytes = 16000
)

// Feedback is what came of an attempt.
type Feedback struct {
	Change   Change
	CutOff   bool
	Rulings  []gate.Ruling
	Failures []replay.Result
	// Sources holds, by test, those that are to be shown with their failure.
	Sources map[string]string
}

// An Ending is how a task ended. Its feedback is on the last reply, but its
// failures are those of the attempt that stayed, less the tests retired since.
type Ending struct {
	Feedback
	gate.Settlement
	// Undone says that the last attempt did not stay; Green, that the one that did failed no test.
	Undone, Green bool
	// Broke is Forcing, less the tests retired since.
	Broke []string
}

// The shown types are what the templates get.
type (
	shownFeedback struct {
		Change Change
		// NoEdit says that the reply is in view, and that none of its blocks was used.
		NoEdit   bool
		CutOff   bool
		Rulings  []gate.Ruling
		Failures []shownFailure
		Sources  map[string]string
		Outside  bool
		// Left counts the replies that the task may still have.
		Left int
	}
	shownFailure struct {
		replay.Result
		// StderrStart is the start of a stream of which Stderr is only the end.
		StderrStart string
	}
	shownEnding struct {
		shownFeedback
		gate.Settlement
		Undone, Green bool
	}
)

// show names every failing test; only the detail is bounded.
func (c *Conversation) show(feedback Feedback) shownFeedback {
	shown := shownFeedback{
		Change: feedback.Change, CutOff: feedback.CutOff, Rulings: feedback.Rulings,
		Sources: map[string]string{}, Outside: c.Outside, NoEdit: feedback.Change.Applied == 0 && len(c.turns) > 0,
	}
	if c.revealed == nil {
		c.revealed = map[string]bool{}
	}
	room := feedbackBytes
	for _, result := range feedback.Failures {
		failure := shorten(result)
		room -= len(failure.Reason) + len(failure.Command) + len(failure.Stdout) + len(failure.Stderr)
		if c.Protocol == Study || room < 0 {
			failure = shownFailure{Result: replay.Result{Test: result.Test}}
		}
		shown.Failures = append(shown.Failures, failure)
		if source := feedback.Sources[result.Test]; source != "" && !c.revealed[result.Test] {
			shown.Sources[result.Test], c.revealed[result.Test] = source, true
		}
	}
	return shown
}

// shorten keeps both ends of stderr: Python names a crash's cause last, Node and Java first.
func shorten(result replay.Result) shownFailure {
	dropped := result.Stderr[:max(0, len(result.Stderr)-streamBytes)]
	result.Stdout = head(result.Stdout, streamBytes)
	result.Stderr = strings.ToValidUTF8(result.Stderr[len(dropped):], "")
	return shownFailure{result, head(dropped, streamBytes/2)}
}

func (c *Conversation) showEnding(last *Ending) *shownEnding {
	if last == nil || !c.Prompts.TellsEndings() {
		return nil
	}
	feedback := last.Feedback
	if len(c.turns) == 0 {
		// A test's output tells of its requirement, and only the arm's memory may carry that over a clearing.
		feedback = Feedback{Sources: last.Sources}
		for _, failure := range last.Failures {
			feedback.Failures = append(feedback.Failures, replay.Result{Test: failure.Test})
		}
	}
	settlement := gate.Settlement{Kept: last.Kept, Forcing: last.Broke}
	return &shownEnding{c.show(feedback), settlement, last.Undone, last.Green}
}

func head(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
