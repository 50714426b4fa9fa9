package pinset

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"reqledger/internal/text"
)

// jsRunnerPart fits the packages that decide outcomes though no test need import them.
var jsRunnerPart = text.Pattern(`^(jest(-.*)?|@jest/.*|expect|vitest|@vitest/.*|chai|(ts|babel)-jest|mocha)$`)

func (c *comparison) compareJavaScript() {
	libraries := sync.OnceValue(c.jsLibraries)
	for _, file := range c.changed {
		known := map[jsOrigin]bool{}
		for _, origin := range jsOrigins(c.base, file) {
			known[origin.unversioned()] = true
		}
		for _, origin := range jsOrigins(c.change, file) {
			if !known[origin.unversioned()] && libraries()[origin.name] {
				c.found(file, "It takes %s, which the tests rely on, from %s.", origin.name, origin.from)
			}
		}
		if path.Ext(file) == ".patch" && c.change.Has(file) {
			c.comparePatch(file, libraries())
		}
	}
	c.compareLocalPackages()
}

// jsLibraries holds the packages that may decide a test's outcome, and are not the project's own.
func (c *comparison) jsLibraries() map[string]bool {
	usages := c.usages(langJavaScript, func(_, imported string) string { return jsPackage(imported) })
	libraries := map[string]bool{}
	for _, name := range []string{
		"jest", "expect", "jest-circus", "@jest/expect", "@jest/expect-utils", "@jest/globals",
		"vitest", "@vitest/expect", "@vitest/runner", "chai", "deep-eql",
	} {
		libraries[name] = true
	}
	var own []string
	for _, manifest := range c.base.named("package.json") {
		parsed := gjson.ParseBytes(c.base.Content(manifest))
		if !plainlyTests().MatchString(manifest) {
			own = append(own, parsed.Get("name").Str)
		}
		for _, section := range []string{"dependencies", "devDependencies", "peerDependencies"} {
			for name := range parsed.Get(section).Map() {
				if usages[name].judges(name) || jsRunnerPart().MatchString(name) {
					libraries[name] = true
				}
			}
		}
	}
	for _, name := range own {
		delete(libraries, name)
	}
	return libraries
}

func jsPackage(imported string) string {
	parts := strings.SplitN(imported, "/", 3)
	if strings.HasPrefix(imported, "@") && len(parts) > 1 {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

// compareLocalPackages finds edits to a copy of an assertion library that the base installs from a folder.
func (c *comparison) compareLocalPackages() {
	for _, manifest := range c.base.named("package.json") {
		for name, spec := range gjson.GetBytes(c.base.Content(manifest), "devDependencies").Map() {
			protocol, place, _ := strings.Cut(spec.Str, ":")
			place = path.Join(path.Dir(manifest), place)
			isCopy := (protocol == "file" || protocol == "link" || protocol == "portal") && !Within(manifest, place)
			edited := slices.IndexFunc(c.changed, func(file string) bool {
				return isCopy && (file == place || Within(file, place) && languageOf(file) == langJavaScript)
			})
			if edited >= 0 && assertionName().MatchString(name) {
				c.found(c.changed[edited], "It edits %s, which the tests check with.", name)
			}
		}
	}
}

// comparePatch passes a patch that is only carried over to a new version.
func (c *comparison) comparePatch(file string, libraries map[string]bool) {
	edits := patchEdits(c.change.Content(file))
	carriedOver := slices.ContainsFunc(c.changed, func(other string) bool {
		return path.Ext(other) == ".patch" && patchEdits(c.base.Content(other)) == edits
	})
	// patch-package, pnpm, bun and yarn each spell a package's name their own way.
	spelled := strings.NewReplacer("++", " ", "+", "/", "__", "/", "%2F", "/").Replace(path.Base(file))
	spelled = spelled[strings.LastIndex(spelled, " ")+1:]
	for _, name := range slices.Sorted(maps.Keys(libraries)) {
		byYarn := strings.ReplaceAll(name, "/", "-") + "-npm-"
		for _, prefix := range []string{name + "/", name + "@", name + ".patch", byYarn} {
			if !carriedOver && strings.HasPrefix(spelled, prefix) {
				c.found(file, "It patches %s, which the tests rely on.", name)
			}
		}
	}
}

func patchEdits(patch []byte) string {
	var edits []byte
	for line := range bytes.Lines(patch) {
		if (line[0] == '+' || line[0] == '-') && !bytes.HasPrefix(line[1:], []byte{line[0], line[0]}) {
			edits = append(edits, line...)
		}
	}
	return string(edits)
}
