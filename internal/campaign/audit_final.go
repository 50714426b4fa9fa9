package campaign

import (
	"context"
	"maps"
	"slices"

	"reqledger/internal/experiment"
	"reqledger/internal/gate"
	"reqledger/internal/score"
	"reqledger/ledger/journal"
	"reqledger/replay"
)

// OnFinalTrees narrows an audit's replayer to the programs that the runs
// ended with, which decide their retention. Other results stand as recorded.
func OnFinalTrees(history *score.History, replayer gate.Replayer) (gate.Replayer, error) {
	narrowed := finalReplayer{Replayer: replayer}
	for _, planned := range history.Runs() {
		run, err := history.Run(planned)
		if err != nil {
			return nil, err
		}
		if run.Stop == nil {
			narrowed.trees = append(narrowed.trees, run.Tasks[len(run.Tasks)-1].End.Files)
		}
	}
	return narrowed, nil
}

type finalReplayer struct {
	gate.Replayer
	trees []score.Files
}

func (f finalReplayer) Replay(ctx context.Context, tree replay.Tree, tests []replay.Test) ([]replay.Result, error) {
	files := experiment.Listing(tree)
	if !slices.ContainsFunc(f.trees, func(final score.Files) bool { return maps.Equal(final, files) }) {
		return nil, journal.ErrUnrepeatable
	}
	return f.Replayer.Replay(ctx, tree, tests)
}
