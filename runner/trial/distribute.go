package trial

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"example.com/optbench/problems"
)

// Distribute hands the items, in their order, to so many workers at once. The first error ends the
// context that do is given, and no further item is begun. Items that found no memory beside the others
// are done last, by fewer workers.
func Distribute[Item any](ctx context.Context, cache *problems.Cache, threads, jobs int, items []Item, do func(context.Context, *Worker, Item) error) error {
	var next atomic.Int64
	postponed, whole := make(chan Item, len(items)), ctx
	workers, ctx := errgroup.WithContext(ctx)
	for range min(jobs, len(items)) {
		workers.Go(func() error {
			worker := NewWorker(cache, threads, jobs)
			defer worker.Close()
			for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
				if ctx.Err() != nil {
					return context.Cause(ctx)
				}
				if err := do(ctx, worker, items[i]); lacksMemory(err) && jobs > 1 {
					postponed <- items[i]
				} else if err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := workers.Wait(); err != nil || len(postponed) == 0 {
		return err
	}
	rest := make([]Item, len(postponed))
	for i := range rest {
		rest[i] = <-postponed
	}
	return Distribute(whole, cache, threads, jobs/2, rest, do)
}
