package external

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"

	"example.com/optbench/internal/params"
)

// A launch says how a program is started.
type launch struct {
	words   []string
	threads int
	cores   []int // to which it is held, if any
	memory  *os.File
	timeout time.Duration
	modules []string // those that its manifest must list, whether or not it loads them
}

// A child is a running program, with all that it starts, in a process group of its own.
type child struct {
	requests, replies *pipe
	timeout           time.Duration
	awaited           awaited
	pid, group        int
	started           time.Time
	manifestPath      string

	kill           context.CancelFunc
	gone           chan struct{} // closed once the whole group is; only then may the fields below be read
	exit           *os.ProcessState
	stdout, stderr tail
	manifest       *manifest
}

// awaited words the failure of a program that hangs, or leaves.
type awaited struct{ missed, leftBefore string }

var (
	anIterate = awaited{"reported no iterate", "the trial's end"}
	anAnswer  = awaited{"gave no answer", "it answered"}
)

// grace is how long a program has to end by itself, and flush its files, once its pipes are closed.
const grace = 2 * time.Second

// threadVariables size the thread pools of numerical libraries. PJRT_NPROC is that of JAX.
var threadVariables = []string{
	"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "PJRT_NPROC",
	"TF_NUM_INTRAOP_THREADS", "NUMBA_NUM_THREADS", "NUMEXPR_NUM_THREADS", "JULIA_NUM_THREADS", "RAYON_NUM_THREADS", "GOMAXPROCS",
}

func start(l launch) (_ *child, err error) {
	c := &child{timeout: l.timeout, started: time.Now(), gone: make(chan struct{})}
	var held resources // until the program is gone
	defer func() {
		if err != nil {
			held.release()
			c.closePipes()
		}
	}()
	dir, err := os.MkdirTemp("", "optbench-")
	if err != nil {
		return nil, err
	}
	held.add(func() { _ = os.RemoveAll(dir) })
	c.manifestPath = filepath.Join(dir, "loaded.json")
	held.add(func() { c.manifest = readManifest(c.manifestPath) })

	itsEnds := make([]*os.File, 2)
	held.add(func() { _, _ = itsEnds[0].Close(), itsEnds[1].Close() }) // a pipe holds nothing back
	if c.replies, itsEnds[0], err = newPipe(toProgram); err != nil {
		return nil, err
	}
	if c.requests, itsEnds[1], err = newPipe(fromProgram); err != nil {
		return nil, err
	}
	socket := filepath.Join(dir, "pipes")
	passed := itsEnds
	if l.memory != nil {
		passed = append(slices.Clip(itsEnds), l.memory)
	}
	held.add(offerFiles(socket, passed))
	group, endGroup, err := newGroup(dir)
	if err != nil {
		return nil, err
	}
	held.add(endGroup)

	ctx, kill := context.WithCancel(context.Background())
	c.kill, c.group = kill, group
	held.add(c.kill)
	cmd := exec.CommandContext(ctx, l.words[0], l.words[1:]...)
	cmd.ExtraFiles, cmd.Stdout, cmd.Stderr = passed, &c.stdout, &c.stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	cmd.WaitDelay = 100 * time.Millisecond // for what it has started, which may hold its output open
	cmd.Env = append(os.Environ(), "PYTHONUNBUFFERED=1", "OPTBENCH_PROTOCOL="+fmt.Sprint(version), "OPTBENCH_PIPES="+socket,
		"OPTBENCH_MANIFEST="+c.manifestPath, "OPTBENCH_MODULES="+strings.Join(l.modules, " "))
	for _, variable := range threadVariables {
		cmd.Env = append(cmd.Env, fmt.Sprint(variable, "=", l.threads))
	}
	if err := startOn(l.cores, cmd); err != nil {
		return nil, err
	}
	c.pid = cmd.Process.Pid
	go func() {
		_ = cmd.Wait() // the state says more than the error
		c.exit = cmd.ProcessState
		held.release()
		close(c.gone)
	}()
	return c, nil
}

// startOn starts a command that can use only these cores, if any are given. A process inherits them from
// the thread that starts it.
func startOn(cores []int, cmd *exec.Cmd) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer moveTo(cores)()
	return cmd.Start()
}

// resources are released in the reverse of their order, like deferred calls.
type resources []func()

func (r *resources) add(release func()) { *r = append(*r, release) }

func (r resources) release() {
	for _, release := range slices.Backward(r) {
		release()
	}
}

// newGroup starts a process group whose leader removes a folder and kills the group as soon as a pipe
// from this process closes. The system closes that pipe however this process ends, so not even SIGKILL
// leaves a child behind.
func newGroup(dir string) (id int, end func(), err error) {
	leader := exec.Command("/bin/sh", "-c", `trap '' HUP INT TERM; read line; rm -r -- "$0"; kill -s KILL 0`, dir)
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

// restartTimeout gives the program so much time from now on.
func (c *child) restartTimeout(timeout time.Duration, what awaited) {
	c.timeout, c.awaited = timeout, what
	deadline := time.Now().Add(timeout)
	c.requests.deadline, c.replies.deadline = deadline, deadline
}

func (c *child) closePipes() {
	c.replies.close()
	c.requests.close()
}

// closeWithin tells the program to end, and returns when nothing of it is left. One
// that has begun its manifest may take until its timeout to finish that.
func (c *child) closeWithin(patience time.Duration) {
	c.closePipes()
	for began := time.Now(); !c.endsWithin(min(patience, grace)); {
		info, err := os.Stat(c.manifestPath)
		if waited := time.Since(began); err != nil && waited >= patience || err == nil && (info.Size() > 0 || waited >= c.timeout) {
			break
		}
	}
	c.kill()
	<-c.gone
}

func (c *child) ended() bool {
	select {
	case <-c.gone:
		return true
	default:
		return false
	}
}

func (c *child) endsWithin(patience time.Duration) bool {
	select {
	case <-c.gone:
		return true
	case <-time.After(patience):
		return false
	}
}

// fail ends the program, and explains an error in talking to it, with the end of its output.
func (c *child) fail(err error) error {
	left := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.EPIPE)
	hung := errors.Is(err, os.ErrDeadlineExceeded)
	if hung && !c.ended() {
		_ = syscall.Kill(-c.group, syscall.SIGTERM) // on which the Python client says where it hangs
		c.endsWithin(grace)
	}
	if !left {
		c.kill()
	}
	c.closeWithin(grace)
	switch {
	case left && c.exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL:
		err = errors.New("was killed, as the system does when memory runs out")
	case left:
		err = fmt.Errorf("left before %s (%s)", c.awaited.leftBefore, c.exit)
	case hung:
		err = fmt.Errorf("%s within timeout = %g seconds", c.awaited.missed, c.timeout.Seconds())
	}
	// Tables show only a reason's first line, and a program's last words mostly name the cause. After a
	// signal they are rather the end of a stack.
	text := printable(c.stderr.text)
	last := text[strings.LastIndexByte(text, '\n')+1:]
	if crashed := left && !c.exit.Exited(); last != "" && !crashed && !strings.HasPrefix(last, " ") {
		err = fmt.Errorf("%w, after writing: %.200s", err, last)
	}
	if strings.HasSuffix(last, "No module named 'optbench'") {
		err = fmt.Errorf("%w; run optbench client in the script's folder", err)
	}
	return fmt.Errorf("the program %w%s%s", err, c.stdout.under("standard output"), c.stderr.under("error output"))
}

// A tail keeps the end of what is written to it.
type tail struct{ text []byte }

const tailBytes = 4096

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

// printable drops the control characters that would act on a terminal. It also hides the home folder,
// which every traceback names, since the text goes into a record.
func printable(text []byte) string {
	if home := params.ExpandHome("~/"); strings.Trim(home, "/") != "" {
		text = bytes.ReplaceAll(text, []byte(home), []byte("~/"))
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, string(text)))
}
