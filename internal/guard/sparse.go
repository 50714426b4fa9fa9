package guard

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"reqledger/internal/guard/pinset"
	"reqledger/ledger/textlog"
)

// refuseSparseLedger refuses a checkout that hides a part of a ledger which the check would use.
func (c *check) refuseSparseLedger(p Project) error {
	for _, file := range c.now.Sparse {
		dir, _, isLedgers := strings.Cut("./"+file, "/"+textlog.Dir+"/")
		dir = path.Clean(dir)
		checkedOut := func(other string) bool { return pinset.Within(other, dir) }
		if !isLedgers {
			continue
		}
		usedBeneath := pinset.Within(dir, p.Here) && slices.ContainsFunc(c.now.Files, checkedOut)
		if pinset.Within(p.Here, dir) || usedBeneath {
			return fmt.Errorf("this sparse checkout leaves out the ledger, so its tests cannot be replayed; "+
				"run `git sparse-checkout add %s`", path.Join(dir, textlog.Dir))
		}
	}
	return nil
}

// hiddenTests says which tests a sparse checkout leaves out, if any.
func (c *check) hiddenTests(p Project) string {
	tests := slices.DeleteFunc(fromFolder(p.Here, c.now.Sparse), func(file string) bool {
		return !pinset.LooksLikeTest(file)
	})
	if len(tests) == 0 {
		return ""
	}
	return "This sparse checkout leaves out tests, which did not run: " + some(tests) + "."
}
