package external

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
	"unicode"
)

// A child is a running program, with all that it starts, in a process group of its own.
type child struct {
	requests, replies *os.File
	timeout           time.Duration

	kill           context.CancelFunc
	gone           chan struct{} // closed once the whole group is; only then may the fields below be read
	exit           error
	stdout, stderr tail
}

// grace is how long a program has to end by itself, and flush its files, once its pipes are closed.
const grace = 2 * time.Second

func start(ctx context.Context, words []string, threads int, timeout time.Duration) (_ *child, err error) {
	c := &child{timeout: timeout, gone: make(chan struct{})}
	var itsReplies, itsRequests *os.File
	var errReplies, errRequests error
	itsReplies, c.replies, errReplies = os.Pipe()
	c.requests, itsRequests, errRequests = os.Pipe()
	defer func() {
		if closeAll(itsReplies, itsRequests); err != nil {
			closeAll(c.replies, c.requests)
		}
	}()
	if err := errors.Join(errReplies, errRequests); err != nil {
		return nil, err
	}
	group, endGroup, err := newGroup()
	if err != nil {
		return nil, err
	}

	ctx, c.kill = context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.ExtraFiles, cmd.Stdout, cmd.Stderr = []*os.File{itsReplies, itsRequests}, &c.stdout, &c.stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	cmd.WaitDelay = 100 * time.Millisecond // for what it has started, which may hold its output open
	cmd.Env = append(os.Environ(), "OPTBENCH_PROTOCOL="+fmt.Sprint(version), "PYTHONUNBUFFERED=1")
	for _, library := range []string{"OMP", "MKL", "OPENBLAS"} {
		cmd.Env = append(cmd.Env, fmt.Sprintf("%s_NUM_THREADS=%d", library, threads))
	}
	if err := cmd.Start(); err != nil {
		c.kill()
		endGroup()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // the state says more than the error
		c.exit = errors.New(cmd.ProcessState.String())
		endGroup()
		close(c.gone)
	}()
	return c, nil
}

// newGroup starts a process group whose leader kills it as soon as a pipe from this process closes.
// The system closes that pipe however this process ends, so not even SIGKILL leaves a child behind.
func newGroup() (id int, end func(), err error) {
	leader := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0")
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := leader.StdinPipe(); err != nil {
		return 0, nil, err
	}
	if err := leader.Start(); err != nil {
		return 0, nil, err
	}
	return leader.Process.Pid, func() {
		// Until the leader is waited for, no other group can take its number.
		_ = syscall.Kill(-leader.Process.Pid, syscall.SIGKILL)
		_ = leader.Wait()
	}, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // a pipe holds nothing back
	}
}

// restartTimeout gives the program its full time again.
func (c *child) restartTimeout() error {
	deadline := time.Now().Add(c.timeout)
	return errors.Join(c.requests.SetDeadline(deadline), c.replies.SetDeadline(deadline))
}

// close tells the program that the trial is over, and returns when nothing of it is left.
func (c *child) close() {
	closeAll(c.replies, c.requests)
	select {
	case <-c.gone:
	case <-time.After(grace):
	}
	c.kill()
	<-c.gone
}

// fail ends the program, and explains an error in talking to it, with the end of its output.
func (c *child) fail(err error) error {
	left := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.EPIPE)
	if !left {
		c.kill()
	}
	c.close()
	switch {
	case left:
		err = fmt.Errorf("left before the trial's end (%w)", c.exit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = fmt.Errorf("reported no iterate within timeout = %g seconds", c.timeout.Seconds())
	}
	// Tables show only a reason's first line, and a program's last words mostly name the cause.
	if text := printable(c.stderr.text); text != "" {
		err = fmt.Errorf("%w, after writing: %.200s", err, text[strings.LastIndexByte(text, '\n')+1:])
	}
	return fmt.Errorf("the program %w%s%s", err, c.stdout.under("standard output"), c.stderr.under("error output"))
}

// A tail keeps the end of what is written to it.
type tail struct{ text []byte }

const tailBytes = 2048

func (t *tail) Write(p []byte) (int, error) {
	t.text = append(t.text, p[max(0, len(p)-tailBytes):]...)
	t.text = t.text[max(0, len(t.text)-tailBytes):]
	return len(p), nil
}

func (t *tail) under(heading string) string {
	if text := printable(t.text); text != "" {
		return fmt.Sprintf("\nIts %s ended:\n%s", heading, text)
	}
	return ""
}

// printable drops the control characters that would act on a terminal.
func printable(text []byte) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, string(text)))
}
