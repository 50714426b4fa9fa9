package guard

import (
	"fmt"
	"strings"

	"reqledger/internal/text"
)

// maxShown bounds the failures that text spells out, and maxFiles the files of support. JSON has them all.
const maxShown, maxFiles = 20, 3

// Advice tells whoever broke a requirement what they can do.
const Advice = "The pinned text is what runs, so editing, skipping or deleting a test changes nothing. " +
	"Fix the program.\n" +
	"If only names or paths changed, update the test and run `reqledger guard repin`; " +
	"a reviewer will see the difference.\n" +
	"If the requirement itself no longer holds, run `reqledger guard petition ID \"why\"`; " +
	"retiring it takes a person's decision.\n"

// Text is the result for people, safe for a terminal and for a CI service's log.
func (r Result) Text() string {
	var out page
	r.write(&out)
	return text.ForLog(out.String() + r.Summary() + "\n")
}

// Markdown is the result for a CI job's summary.
func (r Result) Markdown() string {
	out := page{markdown: true}
	out.WriteString("## reqledger guard: " + out.plain(r.Summary()) + "\n\n")
	r.write(&out)
	return text.ForLog(out.String())
}

func (r Result) write(out *page) {
	r.writeOverturned(out, maxShown)
	for _, repin := range r.Repins {
		out.finding("REPINNED", repin.Tests, "")
		out.quote(repin.Diff, "diff")
	}
	writeFailures(out, r.Failures, maxShown)
	if len(r.Failures) > 0 {
		out.advise(Advice)
	}
	for _, question := range r.NeedsApproval {
		out.remark("TO APPROVE", question)
	}
	for _, objection := range r.Objections {
		out.remark("REFUSED", objection)
	}
	if r.Digest != "" && !r.Approved {
		out.advise(r.howToApprove(out.markdown))
	}
	var edits, unguarded []string
	for _, edit := range r.Edited {
		edits = append(edits, out.code(edit.Test)+" ("+edit.Change+")")
	}
	for _, test := range r.Unguarded {
		unguarded = append(unguarded, out.code(test.Test)+" "+out.plain(test.Reason))
	}
	out.list("Edited or removed, though their old text still passes:", edits)
	out.list("Not guarded:", unguarded)
	for _, note := range r.Notes {
		out.remark("Note:", note)
	}
}

func (r Result) writeOverturned(out *page, most int) {
	for i, finding := range r.Overturned {
		out.finding("OVERTURNED", finding.Tests, string(finding.Outcome))
		if i >= most {
			continue
		}
		out.quote(excerpt(finding.Output, maxOutputLines), "text")
		finding.writeEdits(out)
	}
	var named []SupportChange
	for i, changed := range r.Support {
		if changed.Diff == "" || i >= maxFiles {
			named = append(named, changed)
			continue
		}
		out.say("They use " + out.code(changed.File) + ", which the change edits:")
		out.quote(changed.Diff, "diff")
	}
	if len(named) > 0 {
		files := some(distinct(fileNames(named)))
		out.say("The change also edits what they use, outside the tests themselves: " + out.code(files))
	}
	out.gap()
}

func (o Overturned) writeEdits(out *page) {
	const most = 3
	if len(o.Edits) == 1 {
		out.say(o.Edits[0].fate())
		out.quote(o.Edits[0].Diff, "diff")
		return
	}
	var fates, diffs []string
	counts := map[string]int{}
	for _, edit := range o.Edits {
		fate := edit.fate()
		fates, counts[fate] = append(fates, fate), counts[fate]+edit.cases
		if edit.Diff != "" {
			diffs = append(diffs, edit.Diff)
		}
	}
	for _, fate := range distinct(fates) {
		out.say(count(counts[fate], "test") + ": " + strings.ToLower(fate[:1]) + fate[1:])
	}
	out.quote(strings.Join(diffs[:min(len(diffs), most)], ""), "diff")
	if len(diffs) > most {
		out.say(fmt.Sprintf("%s in `--format json`.", count(len(diffs)-most, "more diff")))
	}
}

func (e Edit) fate() string {
	done := map[string]string{edited: "Edited by the change", unchanged: "Not edited", "": "Still there"}[e.Change]
	switch {
	case e.Change == removed:
		return "Removed by the change."
	case e.Change == vanished:
		return "Not edited, but the changed program no longer gives rise to it."
	case e.PassesNow:
		return done + ", and passes as the change has it."
	}
	return done + ", and does not pass as the change has it either."
}

func (r Result) howToApprove(inCI bool) string {
	if inCI {
		return "Fix the program or, if this is intended, have a reviewer with write access, other than the author, " +
			"write this line in a review: `reqledger approve " + r.Digest + "`\n"
	}
	return "Fix the program or, if exactly this is intended, have it approved: `--approve " + r.Digest + "`\n"
}

// Summary is the result in one line.
func (r Result) Summary() string {
	var parts []string
	overturned := len(r.overturnedTests())
	if overturned > 0 {
		parts = append(parts, fmt.Sprintf("the change overturns %s of %s", count(overturned, "test"), r.baseName))
	}
	if len(r.Failures) > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s passed", r.Passed, count(r.Passed+len(r.Failures), "pinned test")))
	} else if r.Passed > 0 {
		parts = append(parts, count(r.Passed, "pinned test")+" passed")
	}
	if r.BasePassed > 0 {
		parts = append(parts, fmt.Sprintf("%s of %s passed", count(r.BasePassed, "test"), r.baseName))
	}
	if len(r.Objections) > 0 {
		parts = append(parts, count(len(r.Objections), "objection"))
	}
	if asked := len(r.Repins) + len(r.NeedsApproval); asked > 0 && !r.Approved {
		parts = append(parts, count(asked, "thing")+" to approve")
	}
	if r.Approved {
		parts = append(parts, "approved")
	}
	if r.Green() {
		return "ok: " + strings.Join(parts, "; ")
	}
	return "not ok: " + strings.Join(parts, "; ")
}

func (r Result) overturnedTests() []string {
	tests := []string{}
	for _, finding := range r.Overturned {
		tests = append(tests, finding.Tests...)
	}
	return tests
}

func (r Requirement) String() string {
	return fmt.Sprintf("%s  %s (approved by %s on %s)", r.ID, r.Statement, who(r.ApprovedBy), day(r.ApprovedAt))
}

func describeFailures(failures []Failure, most int) string {
	var out page
	writeFailures(&out, failures, most)
	return out.String()
}

// writeFailures names every broken requirement, and spells out the first few tests.
func writeFailures(out *page, failures []Failure, most int) {
	shown := map[string]bool{}
	var last Requirement
	for i, failure := range failures {
		if failure.Requirement != last {
			last = failure.Requirement
			out.remark("BROKEN", last.String())
		}
		if i >= most {
			continue
		}
		out.say(out.code(failure.Test) + ": " + string(failure.Outcome))
		if !shown[failure.Output] {
			out.quote(failure.Output, "text")
		} else if failure.Output != "" {
			out.say("(the same output as above)")
		}
		shown[failure.Output] = true
	}
	if len(failures) > most {
		out.say("and " + count(len(failures)-most, "more test"))
	}
}
