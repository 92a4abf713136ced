package runner

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"example.com/optbench/problems"
)

// Distribute hands the items, in their order, to so many workers at once. The first error ends the
// context that do is given, and no further item is begun.
func Distribute[Item any](ctx context.Context, cache *problems.Cache, threads, jobs int, items []Item, do func(context.Context, *Worker, Item) error) error {
	var next atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	for range min(jobs, len(items)) {
		workers.Go(func() error {
			worker := NewWorker(cache, threads, jobs)
			defer worker.Close()
			for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				if err := do(ctx, worker, items[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return workers.Wait()
}
