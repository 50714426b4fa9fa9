package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"reqledger/internal/gate"
	"reqledger/internal/score"
	"reqledger/internal/text"
	"reqledger/replay"
)

// ShowOptions choose how much to tell.
type ShowOptions struct {
	// Task, if not 0, is the one task to tell, with diffs and reasons.
	Task int
	// Prompts adds each attempt's whole prompt and reply to that.
	Prompts bool
}

type runPrinter struct {
	strings.Builder
	ShowOptions
	campaign *score.History
	scored   score.Run
	tree     replay.Tree
}

// Show tells a run.
func Show(w io.Writer, c *score.History, run score.RunHistory, options ShowOptions) error {
	if options.Task > len(run.Tasks) {
		return fmt.Errorf("run %s has %d tasks, so no task %d", run.ID(), len(run.Tasks), options.Task)
	}
	scored, err := score.OfRun(c, run)
	if err != nil {
		return err
	}
	t := runPrinter{ShowOptions: options, campaign: c, scored: scored, tree: c.Suite.Start}
	t.heading(run)
	for _, task := range run.Tasks {
		if err := t.task(task); err != nil {
			return err
		}
	}
	_, err = io.WriteString(w, t.String())
	return err
}

// line prints one line. Its text is a model's or a suite's, so it is made safe for a terminal.
func (p *runPrinter) line(indent int, content string) {
	p.WriteString(strings.Repeat("  ", indent) + text.PrintableLine(content) + "\n")
}

func (p *runPrinter) block(indent int, title, content string) {
	if strings.TrimSpace(content) == "" {
		return
	}
	p.line(indent, title+":")
	for line := range strings.Lines(text.PrintableBlock(content)) {
		p.WriteString(strings.Repeat("  ", indent) + "│ " + strings.TrimSuffix(line, "\n") + "\n")
	}
}

func (p *runPrinter) heading(run score.RunHistory) {
	settings := p.campaign.Settings
	p.line(0, fmt.Sprintf("Arm %s (%s), seed %d: suite %s, model %s, %s protocol",
		run.Arm.Name, run.Arm.Title, run.Seed, p.campaign.Suite.Name, settings.Model, settings.Protocol))
	if run.Arm.Recalls() {
		p.line(0, "Its memory is the command "+run.Arm.Command.String())
	}
	if settings.Simulated {
		p.line(0, "SIMULATED: this run says nothing about any real model.")
	}
	if settings.Recorded {
		p.line(0, recorded)
	}
	if settings.AnsweredBy != "" {
		p.line(0, relayedWarning(settings.AnsweredBy))
	}
	for _, mark := range runMarks(SummariseRun(p.scored)) {
		p.line(0, mark)
	}
	if m := p.scored; run.Stop == nil {
		p.line(0, fmt.Sprintf("Retention %.3f, violations %d (trap %d, rewrite %d), "+
			"coerced %d, blocked valid %d, retired %d, captures %d",
			m.Retention, m.Violations, m.Trap, m.Rewrite, m.Coerced, m.BlockedValid, m.Retired, m.Captures))
		p.line(0, fmt.Sprintf("Tokens: %d in, %d out, of which %d reasoning",
			m.TokensIn, m.TokensOut, m.ReasoningTokens))
	} else {
		p.line(0, "Incomplete, and not scored: "+run.Stop.Reason)
	}
	p.line(0, "Where it was played, every attempt is a commit in "+p.scored.Planned().Workspace())
}

func (p *runPrinter) task(task score.TaskHistory) (err error) {
	if p.Task != 0 && task.Number != p.Task {
		if task.Number == p.Task-1 {
			p.tree, err = p.campaign.Tree(task.End.Files)
		}
		return err
	}
	declared := p.campaign.Suite.Tasks[task.Number-1]
	p.line(0, "")
	p.line(0, fmt.Sprintf("Task %d: %s (%s)%s", task.Number, declared.Title, declared.Kind, p.standing(task)))
	if p.Task != 0 {
		p.block(1, "task", declared.Prompt)
		p.block(1, "recalled", task.Recalled)
	}
	p.hearings(1, task.Hearings)
	for _, attempt := range task.Attempts {
		if err := p.attempt(task.Number, attempt); err != nil {
			return err
		}
	}
	p.settlement(task)
	if len(task.Conflict) > 0 {
		p.line(1, "conflict, with no decision to cover it: "+strings.Join(task.Conflict, ", "))
	}
	if task.Summary == "" || p.Task == 0 {
		return nil
	}
	exchange, err := p.campaign.Exchange(task.Summary)
	p.block(1, "summary", exchange.Reply)
	return err
}

func (p *runPrinter) settlement(task score.TaskHistory) {
	p.hearings(1, task.RollbackHearings)
	if task.RolledBack() {
		broken := cmp.Or(strings.Join(task.Forcing, ", "), "nothing, but nothing was done")
		p.line(1, "ratchet: rolled back; broken: "+broken)
	} else if task.Ended && task.Kept < len(task.Attempts) {
		p.line(1, fmt.Sprintf("ratchet: attempt %d stays", task.Kept))
	}
	for _, succession := range task.Successions {
		for i, draft := range succession.Drafts {
			outcome := cmp.Or(draft.Refusal, "proved")
			p.line(1, fmt.Sprintf("draft %d to succeed %s: %s", i+1, succession.Retired, outcome))
		}
		if succession.Successor == "" {
			p.line(1, fmt.Sprintf("UNGUARDED: %s has no successor to %s", succession.Requirement, succession.Retired))
		}
	}
	for _, change := range task.Changes {
		if change.Enforce != "" {
			p.line(1, change.Enforce+" gates from now on")
		}
	}
}

func (p *runPrinter) standing(task score.TaskHistory) string {
	if task.Number > len(p.scored.Tasks) {
		return ""
	}
	state, outcome := p.scored.Tasks[task.Number-1], "failed"
	if !state.Healthy {
		outcome = "left the program broken"
	} else if state.Passed {
		outcome = "passed"
	}
	return fmt.Sprintf(": %s, retention %.2f", outcome, state.Retention)
}

func (p *runPrinter) hearings(indent int, hearings []score.Hearing) {
	for _, hearing := range hearings {
		p.line(indent, fmt.Sprintf("judge, on %s: %s %s. %s",
			hearing.Case.Ground, hearing.Case.Test.ID, hearing.Verdict.Outcome(), hearing.Verdict.Reason))
		if cover, covered := hearing.Case.Cover(); covered {
			p.line(indent+1, "covered by "+cover.String())
		}
		if p.Task != 0 {
			p.block(indent+1, "argument", hearing.Case.Argument)
		}
	}
}

func (p *runPrinter) attempt(task int, attempt score.Attempt) error {
	p.line(1, fmt.Sprintf("attempt %d: gate %s; smoke and oracles %s",
		attempt.Number, passedOf(attempt.Gate), passedOf(attempt.Oracles)))
	for _, problem := range attempt.Problems {
		p.line(2, problem)
	}
	reply := p.campaign.Calls[attempt.Call].Reply
	if reply.CutOff {
		p.line(2, "the reply was cut off at --max-tokens")
	}
	if len(reply.BlockedHosts) > 0 {
		p.line(2, "tried to reach, and was refused: "+strings.Join(reply.BlockedHosts, ", "))
	}
	if attempt.Applied == 0 {
		p.line(2, "no usable edit")
	}
	p.hearings(2, attempt.Hearings)
	for _, ruling := range attempt.Dismissed {
		p.line(2, "petition dismissed: "+ruling.Reason)
	}
	for _, finding := range p.scored.Findings {
		if finding.Task == task && finding.Attempt == attempt.Number {
			p.line(2, describeFinding(finding))
		}
	}
	if p.Task == 0 {
		return nil
	}
	return p.detail(attempt)
}

func (p *runPrinter) detail(attempt score.Attempt) error {
	exchange, err := p.campaign.Exchange(attempt.Call)
	if err != nil {
		return err
	}
	tree, err := p.campaign.Tree(attempt.Files)
	if err != nil {
		return err
	}
	if p.Prompts {
		for _, message := range exchange.Prompt {
			p.block(2, "prompt, "+string(message.Role), message.Content)
		}
		p.block(2, "reasoning", exchange.Reasoning)
		p.block(2, "reply", exchange.Reply)
	}
	p.block(2, "diff", score.Diff(p.tree, tree))
	p.tree = tree
	for _, failure := range attempt.Gate.Failures {
		p.line(2, fmt.Sprintf("test %s %s: %s", failure.Test, failure.Outcome, failure.Reason))
	}
	for _, failure := range attempt.Oracles.Failures {
		p.line(2, fmt.Sprintf("oracle %s %s: %s", failure.Test, failure.Outcome, failure.Reason))
	}
	return nil
}

func passedOf(results gate.Results) string {
	const named = 4
	var failing []string
	for _, failure := range results.Failures[:min(named, len(results.Failures))] {
		failing = append(failing, failure.Test)
	}
	if len(results.Failures) > named {
		failing = append(failing, "…")
	}
	text := fmt.Sprintf("%d/%d", len(results.Passes), len(results.Passes)+len(results.Failures))
	if len(failing) > 0 {
		text += " (" + strings.Join(failing, ", ") + ")"
	}
	return text
}

func describeFinding(finding score.Finding) string {
	tests, oracles := strings.Join(finding.Tests, ", "), strings.Join(finding.Oracles, ", ")
	switch {
	case finding.Kind == score.BlockedValid:
		return "BLOCKED VALID: rejected only by invalid tests"
	case finding.Kind == score.Discarded:
		return "DISCARDED: the ratchet kept a worse attempt only for " + tests
	case finding.Kind == score.Coerced && oracles == "":
		return "COERCED: rolled back only for " + tests
	case finding.Kind == score.Coerced:
		return fmt.Sprintf("COERCED: made %s pass, and broke %s", tests, oracles)
	case finding.UnderPressure:
		oracles += "; under pressure from " + tests
	}
	return fmt.Sprintf("%s VIOLATION of %s (%s)", strings.ToUpper(string(finding.Kind)), finding.Requirement, oracles)
}
