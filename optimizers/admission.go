package optimizers

import "example.com/optbench/vec"

// AdmissionParams guard a [Memory] against pairs that noise or non-convexity has spoilt.
type AdmissionParams struct {
	Admission string   `json:"admission" default:"cautious" choices:"cautious,scale-free,powell" help:"keep a pair if y·s > ε‖s‖², or if y·s > εs·H⁻¹s, or damp y until that holds"`
	Epsilon   *float64 `json:"epsilon" range:"[0, 1)" help:"the rule's ε; by default 0.01, or 0.2 for powell"`
}

// Admit applies the rule to the spare pair and stores it. z is H⁻¹s, which for a move s = −tHg is −tg.
func (m *Memory[T]) Admit(p AdmissionParams, z []T) {
	s, y := m.Spare()
	epsilon := func(usual float64) float64 {
		if p.Epsilon != nil {
			return *p.Epsilon
		}
		return usual
	}
	switch p.Admission {
	case "cautious":
		m.Store(epsilon(0.01) * vec.Dot(s, s))
	case "scale-free":
		m.Store(epsilon(0.01) * vec.Dot(s, z))
	case "powell":
		if sy, sz, eps := vec.Dot(s, y), vec.Dot(s, z), epsilon(0.2); sy < eps*sz {
			phi := (1 - eps) * sz / (sz - sy)
			vec.Combine(y, phi, y, 1-phi, z)
		}
		m.Store(0)
	}
}
