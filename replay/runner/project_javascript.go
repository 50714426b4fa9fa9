package runner

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"reqledger/internal/text"
	"reqledger/replay/internal/testrun"
)

// TitleSeparator joins the titles of a JavaScript test's groups and its own.
const TitleSeparator = " > "

// jsOwnFrame is a line of a stack trace that is the runner's or Node's.
var jsOwnFrame = text.Pattern(`\n\s+at .*(node_modules/|node:internal|<anonymous>\)).*`)

// typeTest is a file whose tests vitest has the compiler check, and only when it is told to.
var typeTest = text.Pattern(`\.(test|spec)-d\.[cm]?[jt]sx?$`)

func (j *job) runJavaScript(ctx context.Context, tests []Test) error {
	node, err := j.tools.Add(ctx, "node")
	if err != nil {
		return err
	}
	j.path = append(j.path, filepath.Dir(node), j.dir()+"/node_modules/.bin")
	entry, own := "jest/bin/jest.js", []string{
		"--json", "--ci", "--watchman=false", "--coverage=false", "--cacheDirectory=" + j.Cache + "/jest",
		"--runTestsByPath=" + strconv.FormatBool(!j.all),
	}
	if j.Runner == "vitest" {
		entry, own = "vitest/vitest.mjs", []string{"--run", "--reporter=json", "--coverage.enabled=false"}
	}
	program := findUp(j.source(), nodeModules+"/"+entry)
	if program == "" {
		return fmt.Errorf("%s is not in node_modules; install the project's dependencies", j.Runner)
	}
	command := slices.Concat([]string{node, program}, j.Args, own, []string{"--bail=0", "--passWithNoTests"})
	if j.Config != "" {
		command = append(command, "--config="+j.Config)
	}
	var files, typeTests []string
	for _, file := range j.files(tests) {
		if j.Runner == "vitest" && typeTest().MatchString(file) {
			typeTests = append(typeTests, file)
		} else if !j.all {
			files = append(files, file)
		}
	}
	if j.all || len(files) > 0 {
		ended, whole, err := j.executeJavaScript(ctx, command, files)
		if err != nil {
			return err
		}
		if !whole {
			j.results.cutShort(ended.rest)
		}
	}
	return j.runTypeTests(ctx, command, typeTests)
}

// runTypeTests gives those that have not run yet a start of their own, which a missing compiler may end.
func (j *job) runTypeTests(ctx context.Context, command, files []string) error {
	files = j.results.withoutWord(files)
	if len(files) == 0 {
		return nil
	}
	ended, _, err := j.executeJavaScript(ctx, append(command, "--typecheck.enabled", "--typecheck.only"), files)
	for _, file := range j.results.withoutWord(files) {
		j.results.faults[file] = result(testrun.Skipped,
			"vitest --typecheck did not check these type tests. It needs typescript and a tsconfig.json.\n"+
				j.tidy(ended.Stderr))
	}
	return err
}

// withoutWord returns those of some files that have neither a case nor a fault.
func (r *Results) withoutWord(files []string) []string {
	reported := map[string]bool{}
	for _, c := range r.cases {
		reported[c.file] = true
	}
	return slices.DeleteFunc(files, func(file string) bool { return reported[file] || r.faults[file].Outcome != "" })
}

func (j *job) executeJavaScript(ctx context.Context, command, files []string) (_ ending, whole bool, _ error) {
	name := rand.Text() + ".json"
	command = append(slices.Clip(command), "--outputFile="+j.temp+"/"+name)
	for _, file := range files {
		command = append(command, j.dir()+"/"+file)
	}
	ended, err := j.execute(ctx, ".", command...)
	found, whole := reportIn(readJest, j.temp, name)
	j.noteJavaScript(found)
	// vitest writes an empty report when its set-up fails.
	return ended, whole && (ended.Code == 0 && !ended.stopped || len(found.cases)+len(found.faults) > 0), err
}

func (j *job) noteJavaScript(found report) {
	tidy := func(output string) string { return jsOwnFrame().ReplaceAllString(j.tidy(output), "") }
	for _, fault := range found.faults {
		j.results.faults[j.tidy(fault.class)] = result(fault.outcome, tidy(fault.text))
	}
	var cases []namedCase
	for _, c := range found.cases {
		file := j.tidy(c.class)
		if typeTest().MatchString(file) {
			c.name = strings.TrimPrefix(c.name, file+TitleSeparator)
		}
		// jest says pending of a skipped test, and vitest of one whose worker died.
		if c.unfinished && j.Runner == "vitest" {
			c.outcome, c.text = testrun.Missing, "vitest ended before this test did."
			j.results.cutShort(result(c.outcome, c.text))
		}
		cases = append(cases, namedCase{Test{TestName(j.Runner, file, c.name), file}, c.outcome, tidy(c.text)})
	}
	j.results.noteAll(cases)
}

type jestCase struct {
	AncestorTitles, FailureMessages []string
	Title, Status                   string
}

// readJest reads the JSON that jest and vitest both write. Jest has no JUnit of its own.
func readJest(r io.Reader) (all report, err error) {
	var run struct {
		TestResults []struct {
			Name, Status, Message string
			AssertionResults      []jestCase
		}
	}
	data, err := io.ReadAll(&limited{Reader: r})
	if err := errors.Join(err, json.Unmarshal(data, &run)); err != nil {
		return report{}, err
	}
	for _, file := range run.TestResults {
		// A file that fails though none of its tests does, as by a hook such as afterAll, fails them all.
		failsWhole := file.Status == "failed" &&
			!slices.ContainsFunc(file.AssertionResults, func(a jestCase) bool { return a.Status == "failed" })
		switch {
		case failsWhole && len(file.AssertionResults) == 0:
			all.faults = append(all.faults, fault{file.Name, file.Message, testrun.DidNotBuild})
		case failsWhole:
			all.faults = append(all.faults, fault{file.Name, file.Message, testrun.Failed})
		}
		for _, a := range file.AssertionResults {
			c := testCase{
				class: file.Name, name: strings.Join(append(a.AncestorTitles, a.Title), TitleSeparator),
				outcome: testrun.Outcome(a.Status), text: strings.Join(a.FailureMessages, "\n"),
				unfinished: a.Status == "pending",
			}
			switch {
			case c.outcome == testrun.Passed && failsWhole:
				c.outcome, c.text = testrun.Failed, file.Message
			case c.outcome != testrun.Passed && c.outcome != testrun.Failed:
				c.outcome, c.text = testrun.Skipped, file.Message
			}
			all.cases = append(all.cases, c)
		}
	}
	return all, nil
}
