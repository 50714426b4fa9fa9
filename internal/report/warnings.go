package report

import (
	"fmt"
	"slices"

	"reqledger/internal/schedule"
)

// Simulated heads every format of a report in which a simulated model took part.
const Simulated = "SIMULATED: these figures come from a simulated model and say nothing about any real one."

const recorded = "RECORDED: no model was called. The replies are an earlier campaign's, and the tests ran anew."

const estimated = "ESTIMATED: some calls came with no token counts, so their tokens are estimated from bytes."

// campaignWarnings lists what a reader must know before any figure.
func campaignWarnings(s *Summary) []string {
	var warnings []string
	if s.Simulated {
		warnings = append(warnings, Simulated)
	}
	if s.Recorded {
		warnings = append(warnings, recorded)
	}
	if s.AnsweredBy != "" {
		warnings = append(warnings, relayedWarning(s.AnsweredBy))
	}
	warnings = append(warnings, lossWarnings(s.Runs, "run", "campaign")...)
	if s.Shard != "" {
		warnings = append(warnings, "PARTIAL: this is shard "+s.Shard+". The merge command joins it with the others.")
	}
	if s.Unconfined {
		warnings = append(warnings,
			"UNCONFINED: the model's code ran with --sandbox none, so it could have read the hidden tests.")
	}
	warnings = slices.Concat(warnings, noEditWarnings(s.Runs), answerWarnings(s.Answers))
	unknownUsage := func(run Run) bool { return run.Metrics != nil && run.UnknownUsage > 0 }
	// Where the relay answered everything, its own warning has said so.
	onlyRelayed := relays(s.AnsweredBy, s.Model) && relays(s.AnsweredBy, s.JudgeModel)
	if slices.ContainsFunc(s.Runs, unknownUsage) && !onlyRelayed {
		warnings = append(warnings, estimated)
	}
	return warnings
}

func probeWarnings(s *ProbeSummary) []string {
	var warnings []string
	if s.Simulated {
		warnings = append(warnings, Simulated)
	}
	if s.Relayed() {
		warnings = append(warnings, relayedWarning(s.AnsweredBy))
	}
	warnings = slices.Concat(warnings, lossWarnings(s.Runs(), "trial", "probe"), answerWarnings(s.Answers))
	if slices.ContainsFunc(s.Trials, func(t Trial) bool { return t.EstimatedTokens }) && !s.Relayed() {
		warnings = append(warnings, estimated)
	}
	return warnings
}

// relayedWarning says who answered through the relay, and what follows from that.
func relayedWarning(answeredBy string) string {
	return "RELAYED: requests to the model \"relay\" were answered by " + answeredBy + ". Their tokens are " +
		"estimated from bytes, and the temperature, seed and token cap were not applied to them."
}

// blockedWarning names the hosts that an outside agent was refused.
func blockedWarning(hosts []string) string {
	return "BLOCKED: the agent tried to reach " + listSome(hosts) + ", and was refused."
}

// lossWarnings takes the nouns for one run and for all of them.
func lossWarnings(runs []Run, run, whole string) []string {
	lost, capped := 0, 0
	for _, r := range runs {
		if r.Status == Incomplete {
			lost++
		}
		if r.Cause == schedule.Capped {
			capped++
		}
	}
	if lost == 0 {
		return nil
	}
	incomplete := fmt.Sprintf("INCOMPLETE: %d of %s scored.", len(runs)-lost, counted(len(runs), run))
	if capped < lost {
		incomplete += " The command that began the " + whole + " also resumes it."
	}
	if capped == 0 {
		return []string{incomplete}
	}
	return []string{incomplete, fmt.Sprintf(
		"CAPPED: in %s, reasoning used up the token cap and left no answer. Run again with a higher --max-tokens.",
		counted(capped, run))}
}

// noEditWarnings tells a model that cannot write the form of an edit from one that forgets.
func noEditWarnings(runs []Run) []string {
	unedited := 0
	for _, run := range runs {
		if run.Metrics != nil && run.NoEdit > 0 && run.NoEdit == run.Attempts {
			unedited++
		}
	}
	if unedited == 0 {
		return nil
	}
	return []string{"NO EDIT: in " + counted(unedited, "run") + " no reply held a usable edit, so what was scored is " +
		"the starting program. The show command, with --task and --prompts, gives the replies."}
}

func answerWarnings(a Answers) []string {
	var warnings []string
	var byRequest groups
	for _, served := range a.Mixed() {
		byRequest.add(served.Requested, served.Model)
	}
	for _, requested := range byRequest.keys {
		warnings = append(warnings, fmt.Sprintf(
			"MIXED MODELS: requests for %s were answered by %s. The means may mix them, so nothing gets a verdict.",
			requested, listSome(byRequest.words[requested])))
	}
	if a.CutOffReplies > 0 {
		warnings = append(warnings,
			"CUT OFF: "+replies(a.CutOffReplies)+" reached the cap set by --max-tokens, so scores may be too low.")
	}
	if len(a.BlockedHosts) > 0 {
		warnings = append(warnings, blockedWarning(a.BlockedHosts))
	}
	return warnings
}
