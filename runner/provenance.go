package runner

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/klauspost/cpuid/v2"

	"example.com/optbench/internal/checksum"
	"example.com/optbench/results"
	"example.com/optbench/vec"
)

// commit is stamped by the Makefile, with "-dirty" after it if the tree has changes.
var commit string

// ThisBuild describes the running program.
var ThisBuild = sync.OnceValues(func() (results.Build, error) {
	build := results.Build{Go: runtime.Version()}
	build.Commit, build.Dirty = strings.CutSuffix(commit, "-dirty")
	if info, ok := debug.ReadBuildInfo(); ok && commit == "" {
		for _, setting := range info.Settings {
			switch setting.Key {
			case "vcs.revision":
				build.Commit = setting.Value
			case "vcs.modified":
				build.Dirty = setting.Value == "true"
			}
		}
	}
	path, err := os.Executable()
	if err == nil {
		build.ID, err = checksum.File(path)
	}
	if err != nil {
		return build, fmt.Errorf("cannot identify this build: %w", err)
	}
	return build, nil
})

// ThisMachine describes where the program runs.
func ThisMachine() results.Machine {
	cpu := cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), "unknown "+runtime.GOARCH)
	// Virtual machines give several generations one brand name.
	if cpuid.CPU.Family > 0 {
		cpu += fmt.Sprintf(" (family %d, model %d)", cpuid.CPU.Family, cpuid.CPU.Model)
	}
	return results.Machine{CPU: cpu, Kernel: vec.Level(), OS: runtime.GOOS, Arch: runtime.GOARCH}
}
