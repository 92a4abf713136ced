package external_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/optbench/external"
	"example.com/optbench/vec"
)

// The test binary also plays the external program, and a runner that gets killed.
func TestMain(m *testing.M) {
	switch {
	case len(os.Args) > 1 && os.Args[1] == "sleep":
		time.Sleep(time.Minute)
	case os.Getenv("OPTBENCH_PROTOCOL") == "1":
		play()
	case external.Define(fmt.Sprintf("self=%q", os.Args[0])) != nil:
		panic("the test binary cannot find itself")
	case len(os.Args) > 1 && os.Args[1] == "runner":
		playRunner(os.Args[2], os.Args[3])
	default:
		m.Run()
	}
}

// The kinds of request, as docs/protocol.md gives them.
const (
	gradient = iota + 1
	value
	iterate
	converged
	stalled
	skipped
)

const slowness = 200 * time.Millisecond

var replies, requests *os.File

type greeting struct {
	Dim, Samples, Seed int
	Precision          string
	Params             struct {
		LR         float64
		Rows       []int32
		Act, Alive string
	}
}

func read(into any) {
	if binary.Read(replies, binary.NativeEndian, into) != nil {
		os.Exit(0)
	}
}

func send(kind, count int, seconds float64, payload ...any) {
	for _, part := range append([]any{uint32(kind), uint32(count), seconds}, payload...) {
		if binary.Write(requests, binary.NativeEndian, part) != nil {
			os.Exit(0)
		}
	}
}

func play() {
	replies, requests = os.NewFile(3, "replies"), os.NewFile(4, "requests")
	var size uint32
	read(&size)
	text := make([]byte, size)
	read(text)
	var trial greeting
	if err := json.Unmarshal(text, &trial); err != nil {
		panic(err)
	}
	if trial.Params.Alive != "" {
		leaveTraces(trial.Params.Alive)
	}
	switch {
	case trial.Params.Act == "echo":
		send(skipped, len(text), 0, text)
	case trial.Precision == "float32":
		descend[float32](trial)
	default:
		descend[float64](trial)
	}
}

// leaveTraces starts a grandchild. Both hold a named pipe open, whose end tells the test that they are gone.
func leaveTraces(path string) {
	alive, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		panic(err)
	}
	sleeper := exec.Command(os.Args[0], "sleep")
	sleeper.Stdout, sleeper.Stderr, sleeper.ExtraFiles = alive, os.Stderr, []*os.File{replies, requests}
	if err := sleeper.Start(); err != nil {
		panic(err)
	}
	fmt.Fprint(alive, "+")
	if _, err := syscall.Dup(int(alive.Fd())); err != nil { // out of the garbage collector's reach
		panic(err)
	}
}

// descend is gradient descent, with a misdeed at its start or in its third iteration.
func descend[T vec.Float](trial greeting) {
	p, w, g := trial.Params, make([]T, trial.Dim), make([]T, trial.Dim)
	read(w)
	switch p.Act {
	case "start slowly":
		time.Sleep(slowness)
	case "never start":
		time.Sleep(time.Minute)
	}
	for k, own := 0, 0.0; ; k, own = k+1, 0 {
		if k == 2 {
			own = misbehave(p.Act, w)
		}
		var loss float64
		send(gradient, len(p.Rows), own, w, p.Rows)
		read(&loss)
		read(g)
		vec.Descend(w, g, p.LR)
		send(iterate, 0, 0, w)
		if _, err := replies.Read(make([]byte, 1)); err != nil && p.Act == "linger" {
			time.Sleep(time.Minute)
		}
	}
}

func misbehave[T vec.Float](act string, w []T) (ownSeconds float64) {
	switch act {
	case "print":
		fmt.Println(strings.Repeat("noise\n", 100_000))
	case "crash":
		fmt.Fprintln(os.Stderr, strings.Repeat("trace\n", 100_000)+"\x1b[31mValueError: bad")
		os.Exit(3)
	case "leave":
		os.Exit(0)
	case "hang":
		fmt.Fprintln(os.Stderr, "thinking")
		time.Sleep(time.Minute)
	case "never report":
		for {
			send(value, 0, 0, w)
			read(new(float64))
		}
	case "babble":
		fmt.Fprint(requests, "this is no request at all")
	case "ask too much":
		send(gradient, math.MaxUint32, 0)
	case "ask outside":
		send(gradient, 1, 0, w, int32(-1))
	case "lie about time":
		send(iterate, 0, math.NaN(), w)
	case "break off":
		send(iterate, 0, 0, w[:1])
		os.Exit(0)
	case "skip late":
		send(skipped, 0, 0)
	case "converge":
		send(converged, 4, 0, []byte("done"))
	case "stall":
		send(stalled, 0, 0)
	case "converge on NaN":
		w[0] = T(math.NaN())
		send(iterate, 0, 0, w)
		read(new(byte))
		send(converged, 0, 0)
	case "think":
		time.Sleep(slowness)
		return slowness.Seconds()
	case "dawdle in transport":
		time.Sleep(slowness)
	}
	return 0
}
