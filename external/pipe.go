package external

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A pipe is our end of one. Unlike an os.File it waits in the calling thread, so the program wakes that
// thread directly, and the thread's CPU clock counts all of our side's work.
type pipe struct {
	fd       int
	deadline time.Time
}

// The direction of a pipe is the index of our end.
const (
	fromProgram = iota
	toProgram
)

func newPipe(direction int) (ours *pipe, theirs *os.File, err error) {
	ends := make([]int, 2)
	syscall.ForkLock.RLock() // no other job's program may inherit them
	defer syscall.ForkLock.RUnlock()
	if err := unix.Pipe(ends); err != nil {
		return nil, nil, err
	}
	unix.CloseOnExec(ends[0])
	unix.CloseOnExec(ends[1])
	return &pipe{fd: ends[direction]}, os.NewFile(uintptr(ends[1-direction]), "pipe"), unix.SetNonblock(ends[direction], true)
}

func (p *pipe) Read(buffer []byte) (int, error) {
	n, err := p.when(unix.POLLIN, unix.Read, buffer)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (p *pipe) Write(buffer []byte) (written int, err error) {
	for written < len(buffer) && err == nil {
		var n int
		n, err = p.when(unix.POLLOUT, unix.Write, buffer[written:])
		written += n
	}
	return written, err
}

// when reads or writes as soon as the pipe is ready for it.
func (p *pipe) when(ready int16, transfer func(int, []byte) (int, error), buffer []byte) (int, error) {
	for {
		left := time.Until(p.deadline)
		if left <= 0 {
			return 0, os.ErrDeadlineExceeded
		}
		if n, err := transfer(p.fd, buffer); !errors.Is(err, unix.EAGAIN) {
			return max(0, n), err
		}
		_, err := unix.Poll([]unix.PollFd{{Fd: int32(p.fd), Events: ready}}, int(left.Milliseconds())+1)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return 0, err
		}
	}
}

// close may be called twice, and on nil.
func (p *pipe) close() {
	if p != nil && p.fd >= 0 {
		_ = unix.Close(p.fd) // a pipe holds nothing back
		p.fd = -1
	}
}
