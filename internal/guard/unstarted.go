package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing/fstest"

	"reqledger/internal/guard/pinset"
	"reqledger/ledger/textlog"
)

// A ledgerAt is a project with its state. Where no ledger has been started, that is an empty one's.
type ledgerAt struct {
	Project
	*state
	started bool
}

// ledgers gives the ledger that the user's folder belongs to, or else one for each runner that is found around it.
func (p Project) ledgers(ctx context.Context) ([]ledgerAt, error) {
	if own, none := p.Nearest(); none == nil {
		s, err := own.state()
		return []ledgerAt{{own, s, true}}, err
	}
	working, err := p.Repo.Working(ctx)
	if err != nil {
		return nil, err
	}
	var ledgers []ledgerAt
	var beneath []string
	for _, found := range slices.Backward(pinset.Find(sideOf(working, ".").tree)) {
		if !pinset.Within(p.Here, found.Dir) {
			beneath = append(beneath, found.Runner+" in "+found.Dir)
			continue
		}
		p.Dir = found.Dir
		settings := pinset.Settings{Format: textlog.Format, Runner: found.Runner}
		s, err := p.readState(fstest.MapFS{pinset.SettingsFile: {Data: []byte(settings.Text())}})
		if err != nil {
			return nil, err
		}
		ledgers = append(ledgers, ledgerAt{p, s, false})
	}
	switch {
	case len(ledgers) > 0:
		return ledgers, nil
	case len(beneath) > 0:
		return nil, fmt.Errorf("there is no ledger or runner here; found %s, so run this there",
			strings.Join(beneath, " and "))
	}
	return nil, fmt.Errorf("%w, and give it a --runner or a --command, since none is found", ErrNoLedger)
}

// ledgerFor picks, among several runners, the one whose tests a user's words name.
func (p Project) ledgerFor(ctx context.Context, words string) (ledgerAt, error) {
	ledgers, err := p.ledgers(ctx)
	if err != nil {
		return ledgerAt{}, err
	}
	if len(ledgers) == 1 {
		return ledgers[0], nil
	}
	working, err := p.Repo.Working(ctx)
	if err != nil {
		return ledgerAt{}, err
	}
	var runners []string
	var fitting []ledgerAt
	for _, l := range ledgers {
		runners = append(runners, l.settings.Runner)
		tests, _ := l.settings.Select(l.relative(words), l.here(), sideOf(working, l.Dir).tree) // then it does not fit
		if len(tests) > 0 && l.settings.IsTestFile(tests[0].File) {
			fitting = append(fitting, l)
		}
	}
	if len(fitting) != 1 {
		return ledgerAt{}, fmt.Errorf("found %s here; choose one with `reqledger guard init --runner`",
			strings.Join(runners, " and "))
	}
	return fitting[0], nil
}
