package memory

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages saves page faults, and the page walks of reading samples at random.
func preferHugePages(b []byte) {
	skip := int(-uintptr(unsafe.Pointer(&b[0]))) & (os.Getpagesize() - 1)
	_ = unix.Madvise(b[skip:], unix.MADV_HUGEPAGE) // a kernel without them refuses
}
