package vec

import (
	"fmt"
	"os"
)

// UseEnvironment calls [Use] with the level in OPTBENCH_KERNEL, if that is set.
func UseEnvironment() error {
	if level := os.Getenv("OPTBENCH_KERNEL"); level != "" {
		if err := Use(level); err != nil {
			return fmt.Errorf("OPTBENCH_KERNEL: %w", err)
		}
	}
	return nil
}
