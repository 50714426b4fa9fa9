package slopcodebench

import (
	"fmt"
	"strings"

	"reqledger/internal/text"
	"reqledger/replay"
)

var (
	missingModule = text.Pattern(`No module named \\*'?([\w.]+)`)
	// errorLine is how pytest marks the exception in a traceback.
	errorLine = text.Pattern(`(?m)^E {2,}(\S.*)$`)
	// quotedException ends a traceback of the program's, which a test has put into its own message.
	quotedException = text.Pattern(`(?s)Traceback \(most recent call last\):.*?\nE +([\w.]*(?:Error|Exception)\b[^\n]*)`)
	// lateness is a time limit of the test's own.
	lateness = text.Pattern(`TimeoutExpired|TimeoutError|ReadTimeout|pexpect\.exceptions\.TIMEOUT|Failed: Timeout`)
)

// cause picks the line of pytest's output that says why it failed, or else gives reason.
func cause(reason, stdout, stderr string) string {
	output := stdout + "\n" + stderr
	if match := missingModule().FindStringSubmatch(output); match != nil {
		return fmt.Sprintf("the module %s is not installed", match[1])
	}
	if match := quotedException().FindStringSubmatch(output); match != nil {
		reason = match[1]
	} else if match := errorLine().FindStringSubmatch(output); match != nil {
		reason = match[1]
	} else if line := lastLine(stderr); line != "" {
		reason = line
	} else if line := lastLine(stdout); line != "" {
		reason += ": " + line
	}
	return text.PrintableLine(fmt.Sprintf("%.200s", reason))
}

func causeOf(result replay.Result) string { return cause(result.Reason, result.Stdout, result.Stderr) }

// timedOut marks a failure that may say more of the machine than of the program.
func timedOut(result replay.Result) bool {
	return result.Outcome == replay.TimedOut || lateness().MatchString(result.Stdout)
}

func lastLine(output string) string {
	output = strings.TrimSpace(output)
	return strings.TrimSpace(output[strings.LastIndex(output, "\n")+1:])
}
