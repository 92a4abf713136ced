package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"example.com/optbench/internal/table"
	"example.com/optbench/results"
	"example.com/optbench/runner"
)

// A progress reports to standard error until it is closed.
type progress interface {
	runner.Progress
	Close()
}

func newProgress() progress {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		return &barProgress{bars: mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(40), mpb.WithRefreshRate(250*time.Millisecond))}
	}
	return &logProgress{}
}

// barProgress draws a bar for each stage.
type barProgress struct {
	bars *mpb.Progress
	bar  *mpb.Bar
}

func (p *barProgress) Stage(name string, trials int) {
	p.endStage()
	p.bar = p.bars.AddBar(int64(trials),
		mpb.PrependDecorators(decor.Name(name+" "), decor.CountersNoUnit("%d/%d")),
		mpb.AppendDecorators(decor.Elapsed(decor.ET_STYLE_GO), decor.OnComplete(decor.Name(", left: "), ""), decor.OnComplete(decor.AverageETA(decor.ET_STYLE_GO), "")))
}

func (p *barProgress) Done(*results.Record) { p.bar.Increment() }

func (p *barProgress) Note(text string) { fmt.Fprintln(p.bars, text) }

func (p *barProgress) Close() {
	fmt.Fprint(os.Stderr, "\r") // the echo of Ctrl-C has moved the cursor, which would shift the last drawing
	p.endStage()
	p.bars.Wait()
}

func (p *barProgress) endStage() {
	if p.bar != nil {
		p.bar.Abort(false) // no effect on a bar that is complete
	}
}

// logProgress writes plain lines: one per trial, or one a second where trials are very many.
type logProgress struct {
	stage          string
	done, trials   int
	start, written time.Time
	noting         sync.Mutex
}

const maxLinePerTrial = 500

func (p *logProgress) Stage(name string, trials int) {
	p.stage, p.done, p.trials, p.start = name, 0, trials, time.Now()
}

func (p *logProgress) Done(r *results.Record) {
	if p.done++; p.trials > maxLinePerTrial && p.done < p.trials && time.Since(p.written) < time.Second && r.Status != results.Failed {
		return
	}
	p.written = time.Now()
	left := time.Since(p.start) / time.Duration(p.done) * time.Duration(p.trials-p.done)
	p.Note(fmt.Sprintf("%s %d/%d: %s, %s, seed %d: %s after %d iterations, %s (%s left)", p.stage, p.done, p.trials,
		r.Problem.Name, r.Optimizer.Name, r.Seed, r.Status, r.Counters.Iterations, table.Time(r.Timing.Seconds), left.Round(time.Second)))
}

func (p *logProgress) Note(text string) {
	p.noting.Lock()
	defer p.noting.Unlock()
	fmt.Fprintln(os.Stderr, text)
}

func (p *logProgress) Close() {}
