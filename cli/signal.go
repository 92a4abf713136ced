package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// An interruption is the signal that stopped a command.
type interruption struct{ syscall.Signal }

func (i interruption) Error() string {
	if i.Signal == syscall.SIGINT {
		return "interrupted"
	}
	return i.String()
}

// status is the one that shells give to a process that the signal ended.
func (i interruption) status() int { return 128 + int(i.Signal) }

// untilSignal returns a context that Ctrl-C or SIGTERM ends with an interruption. A second signal, or
// one after release, ends the process at once.
func untilSignal(parent context.Context) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(parent)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		defer signal.Stop(signals)
		select {
		case received := <-signals:
			cancel(interruption{received.(syscall.Signal)})
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}
