package bench

import "testing"

func BenchmarkTrial(b *testing.B) { Trials(b, "quick") }
