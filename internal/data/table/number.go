package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/valyala/fastjson/fastfloat"
)

var (
	thousandsOrDecimals = regexp.MustCompile(`^\s*-?[1-9]\d{0,2},\d{3}\s*$`)
	numberSpelling      = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "", "−", "-")
	noValue             = []string{"", "-", "na", "n/a", "#n/a", "null", "none"}
)

// ParseNumber reads a number as any spreadsheet writes it. A cell without a value gives NaN.
func ParseNumber(cell string) (float64, error) {
	text := strings.TrimPrefix(strings.TrimSpace(cell), "+")
	comma, point := strings.LastIndexByte(text, ','), strings.LastIndexByte(text, '.')
	if comma > point { // Whichever comes last marks the decimals.
		text = strings.Replace(strings.ReplaceAll(text, ".", ""), ",", ".", 1)
	} else if comma >= 0 {
		text = strings.ReplaceAll(text, ",", "")
	}
	number, err := fastfloat.Parse(text)
	if err != nil {
		number, err = fastfloat.Parse(numberSpelling.Replace(text))
	}
	switch {
	case err == nil:
		return number, nil
	case slices.Contains(noValue, strings.ToLower(text)):
		return math.NaN(), nil
	}
	return 0, fmt.Errorf("%.40q is not a number", cell)
}

// ParsePlain reads a number as programs write it, to the precision of a float32 at least.
func ParsePlain(text string) (float64, error) { return fastfloat.Parse(text[:enoughDigits(text)]) }

// enoughDigits returns how much of a number's text decides its float32 value. Python prints 17 digits,
// and fastfloat takes five times as long from the 16th.
func enoughDigits(text string) int {
	const enough = 15
	if len(text) <= enough || (text[1] != '.' && text[2] != '.' && text[3] != '.' && text[4] != '.') {
		return len(text)
	}
	for i := enough - 4; i < len(text); i++ {
		if text[i] < '0' || text[i] > '9' {
			return len(text)
		}
	}
	return enough
}

// WholeNumber also takes one written as 75.0 or 7.5e+01, as NumPy and pandas do.
func WholeNumber(cell string) (int64, bool) {
	if exact, err := strconv.ParseInt(cell, 10, 64); err == nil {
		return exact, true
	}
	number, err := strconv.ParseFloat(cell, 64)
	return int64(number), err == nil && number == math.Trunc(number) && math.Abs(number) <= 1<<53
}
