package runner

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// junitName is where a project's runner is told to write its report, in the job's folder.
const junitName = "junit.xml"

func (j *job) runCommand(ctx context.Context, _ []Test) error {
	j.addLikelyTools(ctx)
	junit := j.temp + "/" + junitName
	j.env = append(j.env, "REQLEDGER_JUNIT="+junit)
	ended, err := j.execute(ctx, ".", "/bin/sh", "-c", strings.ReplaceAll(j.Command, "{junit}", shellquote.Join(junit)))
	if err != nil {
		return err
	}
	made, err := j.Made()
	for _, file := range made {
		if path.Ext(file) == ".xml" {
			j.noteJUnit(filepath.Split(file))
		}
	}
	j.noteJUnit(j.temp, junitName)
	// Nothing says whether a command ran all its tests.
	j.results.cutShort(ended.rest)
	if len(j.results.cases) == 0 && ended.NeverStarted() {
		return errors.New("the runner's command cannot be started: " + j.results.rest.Stdout)
	}
	return err
}

func (j *job) noteJUnit(dir, name string) {
	found, _ := reportIn(readJUnit, dir, name)
	var cases []namedCase
	for _, c := range found.cases {
		test := Test{Name: strings.TrimPrefix(c.class+"::"+c.name, "::")}
		cases = append(cases, namedCase{test, c.outcome, j.tidy(c.text)})
	}
	j.results.noteAll(cases)
}

// toolsByFile gives the tool that a project is likely to start, by a file's name or extension.
var toolsByFile = map[string]string{
	"pom.xml": "mvn", ".java": "java", ".kt": "java", ".scala": "java",
	".groovy": "java", ".clj": "java", ".jar": "java",
	".rs": "cargo", "package.json": "node", ".js": "node", ".mjs": "node", ".cjs": "node",
}

// addLikelyTools adds the tools that the command names, and those that it may start by way of a script or a
// Makefile. One that is absent or broken matters only if the command uses it, and then the command says so.
func (j *job) addLikelyTools(ctx context.Context) {
	likely, hasPython := map[string]bool{}, false
	for file := range j.Files {
		likely[cmp.Or(toolsByFile[path.Base(file)], toolsByFile[path.Ext(file)])] = true
		hasPython = hasPython || path.Ext(file) == ".py"
	}
	delete(likely, "")
	if _, err := exec.LookPath("go"); err == nil && findUp(j.source(), "go.mod") != "" {
		_, _ = j.useGo(ctx)
	}
	if hasPython {
		python, err := j.usePython(ctx)
		if err == nil {
			imports := slices.Concat(python.own, []string{j.dir() + "/src"}, python.outside)
			j.env = append(j.env, "PYTHONPATH="+strings.Join(imports, ":"))
		}
	}
	// Which program a name means is up to the user's PATH.
	j.path = []string{j.dir() + "/node_modules/.bin"}
	_ = j.tools.AddNamed(ctx, j.Command) // node_modules/.bin may have it
	for _, name := range slices.Sorted(maps.Keys(likely)) {
		_, _ = j.tools.Add(ctx, name)
	}
}
