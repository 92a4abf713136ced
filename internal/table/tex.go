package table

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// escapeLaTeX writes text so that it reads as typed with no package, in any font encoding and engine.
func escapeLaTeX(text string) string {
	var tex strings.Builder
	var previous rune
	for _, r := range norm.NFC.String(oneLine(text)) {
		if r == previous && (r == '-' || r == ',' || r == ' ') {
			tex.WriteString("{}") // no ligature, and no space lost
		}
		tex.WriteString(texOf(r))
		previous = r
	}
	return tex.String()
}

func texOf(r rune) string {
	if tex, ok := texSymbols[r]; ok {
		return tex
	}
	if r <= unicode.MaxASCII {
		return string(r)
	}
	if parts := []rune(norm.NFD.String(string(r))); len(parts) == 2 && parts[0] <= unicode.MaxASCII && texAccents[parts[1]] != "" {
		return fmt.Sprintf(`\%s{%c}`, texAccents[parts[1]], parts[0])
	}
	// Only XeTeX and LuaTeX can set the rest. pdfTeX names the character and goes on.
	return fmt.Sprintf(`\ifdefined\Umathchar{}%c\else{[U+%04X]}\fi{}`, r, r)
}

var texAccents = map[rune]string{
	0x300: "`", 0x301: "'", 0x302: "^", 0x303: "~", 0x304: "=", 0x306: "u", 0x307: ".", 0x308: `"`,
	0x30a: "r", 0x30b: "H", 0x30c: "v", 0x327: "c",
}

var texSymbols = func() map[rune]string {
	symbols := map[rune]string{
		'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`,
		'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '<': `\textless{}`, '>': `\textgreater{}`,
		'|': `\textbar{}`, '"': `\texttt{"}`, '\'': "{'}", '`': "{`}",
		// \$ would bring in a bitmap font, which journals refuse.
		'$': `\textup{\char36}`,
		// After the \\ that ends a row, these would be read as its options.
		'[': "{[}", '*': "{*}",
		'–': "{--}", '—': "{---}", '‘': "{`}", '’': "{'}", '“': "{``}", '”': "{''}", '…': `\dots{}`,
		'ß': `\ss{}`, 'æ': `\ae{}`, 'Æ': `\AE{}`, 'œ': `\oe{}`, 'ø': `\o{}`, 'Ø': `\O{}`, 'ł': `\l{}`, 'Ł': `\L{}`,
		'−': "$-$", '‖': `$\|$`, '′': "$'$", '°': `$^\circ$`, '½': "1/2", 'ο': "$o$",
	}
	commands := func(runes, names string) {
		for i, name := range strings.Fields(names) {
			symbols[[]rune(runes)[i]] = `$\` + name + "$"
		}
	}
	commands("αβγδεϵζηθικλμµνξπρσςτυφϕχψω", `alpha beta gamma delta varepsilon epsilon zeta eta theta iota kappa
		lambda mu mu nu xi pi rho sigma varsigma tau upsilon varphi phi chi psi omega`)
	commands("ΓΔΘΛΞΠΣΥΦΨΩ", "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega")
	commands("∞≥≤≠≈×÷±·∇∂√→←∈∝ℓ∑", "infty geq leq neq approx times div pm cdot nabla partial surd to gets in propto ell Sigma")
	for i, plain := range "0123456789+-" {
		symbols[[]rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")[i]] = fmt.Sprintf("$^{%c}$", plain)
		symbols[[]rune("₀₁₂₃₄₅₆₇₈₉₊₋")[i]] = fmt.Sprintf("$_{%c}$", plain)
	}
	return symbols
}()
