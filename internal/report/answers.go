package report

import (
	"fmt"
	"slices"
	"strings"

	"reqledger/internal/relay"
	"reqledger/internal/score"
	"reqledger/internal/stats"
)

func relays(answeredBy, model string) bool { return answeredBy != "" && model == relay.Name }

// modelName puts whoever answered in the relay's place.
func modelName(answeredBy, model string) string {
	if relays(answeredBy, model) {
		return answeredBy + " (through the relay)"
	}
	return model
}

func replies(n int) string {
	if n == 1 {
		return "1 reply"
	}
	return fmt.Sprintf("%d replies", n)
}

// servedAs has a phrase for each requested name, with the models that answered to it.
func servedAs(all []score.Served) []string {
	var byRequest groups
	for _, served := range all {
		byRequest.add(served.Requested, served.Model)
	}
	var phrases []string
	for _, requested := range byRequest.keys {
		phrases = append(phrases, requested+" served as "+listSome(byRequest.words[requested]))
	}
	return phrases
}

// answerFacts are for a subtitle.
func answerFacts(a Answers, tokensSpent int) []string {
	spent := Number(float64(tokensSpent), stats.Size) + " tokens spent"
	if a.ReasoningSpent > 0 {
		spent += ", " + amount(float64(a.ReasoningSpent)) + " of them on reasoning"
	}
	return append(servedAs(a.Served), spent, replies(a.CutOffReplies)+" cut off")
}

// subtitle joins a report's facts, and ends with the versions of reqledger that ran it.
func subtitle(versions []string, facts ...[]string) string {
	all := slices.Concat(facts...)
	if len(versions) > 0 {
		all = append(all, "run by reqledger "+list(versions))
	}
	return strings.Join(all, " · ")
}

// servedModels says which runs got which model, where one name stood for several.
func servedModels(a Answers, runs []Run) Section {
	section := Section{ID: "served", Title: "Which model answered which runs"}
	for _, served := range a.Mixed() {
		got := runList(runs, func(run Run) bool { return slices.ContainsFunc(run.Served, served.Same) })
		if got == "" {
			got = "only calls that no run has used"
		}
		section.Findings = append(section.Findings, fmt.Sprintf("%s, as %s: %s.", served.Model, served.Requested, got))
	}
	return section
}

func blockedHosts(runs []Run) Section {
	section := Section{ID: "blocked", Title: "Hosts that the agent tried to reach, and was refused"}
	for _, run := range runs {
		if len(run.BlockedHosts) > 0 {
			line := fmt.Sprintf("%s, seed %d: %s.", run.Arm, run.Seed, list(run.BlockedHosts))
			section.Findings = append(section.Findings, line)
		}
	}
	return section
}

// runMarks lists what a reader of one run must know, apart from its scores.
func runMarks(run Run) []string {
	var marks []string
	if run.Metrics != nil && run.Wrecked {
		marks = append(marks, "WRECKED: the run ended with the smoke test failing.")
	}
	if run.Metrics != nil && run.CutOff > 0 {
		marks = append(marks, "CUT OFF: "+replies(run.CutOff)+" reached the cap that --max-tokens sets.")
	}
	if len(run.BlockedHosts) > 0 {
		marks = append(marks, blockedWarning(run.BlockedHosts))
	}
	for _, phrase := range servedAs(run.Served) {
		marks = append(marks, "Model "+phrase+".")
	}
	return marks
}
