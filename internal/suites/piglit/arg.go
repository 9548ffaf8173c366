package piglit

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Kind says how an argument is passed.
type Kind uint8

// The kinds of argument.
const (
	Value Kind = iota
	Buffer
	Local
	Image
	Sampler
)

// Arg is one argument of a launch.
type Arg struct {
	Kind     Kind
	Size     int               // in bytes
	Data     []byte            // nil for an output only
	Expected []byte            // nil for an input only
	Settings map[string]string // of an image or a sampler, such as "image_width"

	element   element
	tolerance float64
	inULPs    bool
}

var argPattern = regexp.MustCompile(`^(\d{1,3})\s+(?:(buffer|image)\s+)?([a-z]+)(\d*)(?:\[(\d{1,8})\])?\s`)

// arg = index [ "buffer" | "image" ] type [ "[" length "]" ] ( "NULL" | [ "repeat" ] values ) { setting value } [ "ulp" ]
func parseArg(line string) (index int, arg Arg, err error) {
	match := argPattern.FindStringSubmatch(line)
	if match == nil {
		return 0, arg, fmt.Errorf("cannot read the argument %q", line)
	}
	index = number(match[1], 0)
	words := arg.takeSettings(strings.Fields(line[len(match[0]):]))
	if match[3] == "sampler" {
		arg.Kind = Sampler
		return index, arg, nil
	}
	if arg.element, err = newElement(match[3], number(match[4], 1)); err != nil {
		return 0, arg, err
	}
	length := number(match[5], 1)
	switch match[2] {
	case "buffer":
		arg.Kind = Buffer
	case "image":
		arg.Kind, length = Image, arg.Extent("image_width")*arg.Extent("image_height")
	}
	arg.Size = length * arg.element.stride() * arg.element.size
	if tolerance, given := arg.Settings["tolerance"]; given {
		if arg.tolerance, err = strconv.ParseFloat(tolerance, 64); err != nil {
			return 0, arg, err
		}
	}
	if slices.Equal(words, []string{"NULL"}) {
		arg.Kind = Local
		return index, arg, nil
	}
	words = slices.DeleteFunc(words, func(word string) bool { return word == "repeat" })
	if len(words) == 0 {
		return 0, arg, errors.New("an argument has no values")
	}
	arg.Data, err = arg.element.encode(words, length)
	return index, arg, err
}

// takeSettings records the settings that end words, and returns the rest.
func (a *Arg) takeSettings(words []string) []string {
	start := slices.IndexFunc(words, func(word string) bool { return word == "tolerance" || strings.Contains(word, "_") })
	if start < 0 {
		return words
	}
	a.Settings, a.inULPs = map[string]string{}, words[len(words)-1] == "ulp"
	for i := start; i+1 < len(words); i += 2 {
		a.Settings[words[i]] = words[i+1]
	}
	return words[:start]
}

// Extent returns an image's "image_width" or "image_height".
func (a Arg) Extent(setting string) int { return number(a.Settings[setting], 1) }

func number(digits string, absent int) int {
	if n, err := strconv.Atoi(digits); err == nil {
		return n
	}
	return absent
}

// Meets returns how output departs from what the test expects, or nil.
func (a Arg) Meets(output []byte) error {
	return a.element.compare(output, a.Expected, a.tolerance, a.inULPs)
}

// Same returns how two outputs differ, or nil. Padding and the bits of a NaN do not count.
func (a Arg) Same(got, want []byte) error { return a.element.compare(got, want, bitForBit, false) }

// HasNaN reports whether output holds a NaN.
func (a Arg) HasNaN(output []byte) bool {
	for lane := range slices.Chunk(output, a.element.size) {
		if a.element.isNaN(a.element.bits(lane)) {
			return true
		}
	}
	return false
}
