package pinset

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// A goOrigin is where a module's packages come from.
type goOrigin struct {
	module, version string
	// fork is another module that replaces it, and dir a folder that does.
	fork, dir string
	// file is the one that says so.
	file string
}

// goOrigins holds those that one module of a tree knows, by module.
type goOrigins map[string]goOrigin

func readGoMod(tree Tree, dir string) *modfile.File {
	parsed, err := modfile.Parse("go.mod", tree.Content(path.Join(dir, "go.mod")), anyVersion)
	if err != nil {
		return &modfile.File{} // the go command will say what is wrong
	}
	return parsed
}

func anyVersion(_, version string) (string, error) { return version, nil }

func goModulePath(tree Tree, dir string) string {
	return modfile.ModulePath(tree.Content(path.Join(dir, "go.mod")))
}

func readGoOrigins(tree Tree, top string) goOrigins {
	origins, file, parsed := goOrigins{}, path.Join(top, "go.mod"), readGoMod(tree, top)
	for _, required := range parsed.Require {
		origins[required.Mod.Path] = goOrigin{module: required.Mod.Path, version: required.Mod.Version, file: file}
	}
	origins.replace(file, parsed.Replace)
	if workspace, found := tree.nearest(top, "go.work"); found {
		if work, err := modfile.ParseWork(workspace, tree.Content(workspace), anyVersion); err == nil {
			origins.use(tree, workspace, work)
		}
	}
	own := goModulePath(tree, top)
	origins[own] = goOrigin{module: own, dir: top, file: file}
	return origins
}

// use applies a workspace, in which each module's replacements hold for all.
func (o goOrigins) use(tree Tree, file string, work *modfile.WorkFile) {
	for _, used := range work.Use {
		dir := from(path.Dir(file), used.Path)
		o.replace(path.Join(dir, "go.mod"), readGoMod(tree, dir).Replace)
	}
	o.replace(file, work.Replace)
	for _, used := range work.Use {
		dir := from(path.Dir(file), used.Path)
		module := goModulePath(tree, dir)
		o[module] = goOrigin{module: module, dir: dir, file: file}
	}
}

func (o goOrigins) replace(file string, replacements []*modfile.Replace) {
	for _, r := range replacements {
		origin := goOrigin{module: r.Old.Path, version: r.New.Version, file: file}
		if r.New.Version == "" {
			origin.dir = from(path.Dir(file), r.New.Path)
		} else if r.New.Path != r.Old.Path {
			origin.fork = r.New.Path
		}
		o[r.Old.Path] = origin
	}
}

// of finds the module with the longest path that holds a package.
func (o goOrigins) of(imported string) goOrigin {
	for name := imported; name != "." && name != "/"; name = path.Dir(name) {
		if origin, known := o[name]; known {
			return origin
		}
	}
	return goOrigin{}
}

// folder is where a package lies, if its module is in the tree.
func (o goOrigin) folder(imported string) string {
	return path.Join(o.dir, strings.TrimPrefix(imported, o.module))
}

func (c *comparison) compareGo() {
	if !c.mayAlterGoLibraries() {
		return
	}
	tops := map[string]string{}
	usages := c.usages(langGo, func(file, imported string) string {
		if _, known := tops[path.Dir(file)]; !known {
			manifest, _ := c.base.nearest(path.Dir(file), "go.mod")
			tops[path.Dir(file)] = path.Dir(manifest)
		}
		return imported + " " + tops[path.Dir(file)]
	})
	before, after := map[string]goOrigins{}, map[string]goOrigins{}
	for key, used := range usages {
		imported, top, _ := strings.Cut(key, " ")
		if !used.judges(imported) {
			continue
		}
		if before[top] == nil {
			before[top], after[top] = readGoOrigins(c.base, top), readGoOrigins(c.change, top)
		}
		was := before[top].of(imported)
		// The project's own packages are the program, or helpers, whose earlier text runs anyway.
		isOwn := was.dir != "" && (Within(top, was.dir) || Within(imported, goModulePath(c.base, top)))
		if was.module != "" && !isOwn {
			c.compareGoPackage(imported, top, was, after[top].of(imported))
		}
	}
}

// mayAlterGoLibraries spares the common change, which edits one module's own code, the reading of every file.
func (c *comparison) mayAlterGoLibraries() bool {
	return slices.ContainsFunc(c.changed, func(file string) bool {
		manifest, found := c.base.nearest(path.Dir(file), "go.mod")
		return path.Base(file) == "go.mod" || path.Base(file) == "go.work" || strings.Contains("/"+file, "/vendor/") ||
			found && manifest != "go.mod" && path.Ext(file) == ".go"
	})
}

func (c *comparison) compareGoPackage(imported, top string, was, now goOrigin) {
	const replaces = "It takes %s, which the tests import, from %s."
	switch {
	case now.fork != "" && now.fork != was.fork:
		c.found(now.file, replaces, now.module, now.fork)
	case was.dir != "" && !c.checksTests(was.folder(imported)):
	case now.dir != "" && now.dir != was.dir && goModulePath(c.base, now.dir) != now.module:
		c.found(now.file, replaces, now.module, "the folder "+now.dir)
	case now.dir != "" && !c.checksTests(now.folder(imported)):
	case now.dir != "":
		c.findGoEdits(now.folder(imported), now.folder(imported), "It edits %s, which the tests check with.", imported)
	case now.version == was.version && now.fork == was.fork && was.dir == "":
		const edits = "It alters the vendored %s, which the tests import, though its version stays."
		for _, dir := range slices.Compact([]string{top, "."}) {
			vendor := path.Join(dir, "vendor")
			c.findGoEdits(path.Join(vendor, was.module), path.Join(vendor, imported), edits, was.module)
		}
	}
}

// checksTests reports whether a package of the base is made for use in tests.
func (c *comparison) checksTests(dir string) bool {
	return slices.ContainsFunc(c.base.under(dir), func(file string) bool {
		return path.Dir(file) == dir && isGoSource(file) && parseGo(c.base.Content(file)).takesTest()
	})
}

// findGoEdits reports one changed source of a package that the tests import, or of another under top that
// was there before. A package that comes or goes as a whole is only the work of `go mod vendor`.
func (c *comparison) findGoEdits(top, imported, format, name string) {
	for _, file := range c.changed {
		dir := path.Dir(file)
		if !isGoSource(file) || !Within(file, top) || !c.change.hasGoPackage(dir) {
			continue
		}
		if dir == imported || c.base.hasGoPackage(dir) {
			c.found(file, format, name)
			return
		}
	}
}

func (t Tree) hasGoPackage(dir string) bool {
	return slices.ContainsFunc(t.listedUnder(dir), func(file string) bool {
		return path.Dir(file) == dir && isGoSource(file) && t.Has(file)
	})
}
