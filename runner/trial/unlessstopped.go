package trial

import "context"

// UnlessStopped waits for work that cannot be interrupted, such as loading data or solving for C*, only
// until the context ends. The work is then left to finish unheard, so it must change no results.
func UnlessStopped(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
