package launch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Sampling describes a sampler with the host API's values.
type Sampling struct {
	Normalized bool   `json:"normalized"`
	Addressing uint32 `json:"addressing"` // CL_ADDRESS_NONE to CL_ADDRESS_MIRRORED_REPEAT
	Filter     uint32 `json:"filter"`     // CL_FILTER_NEAREST or CL_FILTER_LINEAR
}

// The host API's values.
const (
	addressNone   = 0x1130
	addressRepeat = 0x1133
	filterNearest = 0x1140
	filterLinear  = 0x1141
)

func addressingNames() []string {
	return []string{"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"}
}

// NewSampling returns the sampler that has this Mode and filter.
func NewSampling(normalized bool, mode int, linear bool) Sampling {
	s := Sampling{Normalized: normalized, Addressing: addressNone + uint32(mode), Filter: filterNearest}
	if linear {
		s.Filter = filterLinear
	}
	return s
}

// Mode numbers the addressing from 0: none, clamp to edge, clamp, repeat and mirrored repeat.
func (s Sampling) Mode() int { return int(s.Addressing - addressNone) }

// Linear reports whether the sampler interpolates.
func (s Sampling) Linear() bool { return s.Filter == filterLinear }

// Flags returns the sampler as a kernel would write it, in CLK_ flags.
func (s Sampling) Flags() uint64 {
	flags := uint64(s.Mode())<<1 | 0x10<<(s.Filter-filterNearest)
	if s.Normalized {
		flags |= 1
	}
	return flags
}

func (s Sampling) isValid() bool {
	return s.Mode() < len(addressingNames()) && (s.Filter == filterNearest || s.Linear())
}

// parseSampler reads names rather than an expression, since their values differ between devices.
func parseSampler(text string) (Sampling, error) {
	s := NewSampling(false, 0, false)
	for word := range strings.SplitSeq(text, "|") {
		word = strings.TrimPrefix(strings.ToUpper(strings.TrimSpace(word)), "CLK_")
		switch mode := slices.Index(addressingNames(), strings.TrimPrefix(word, "ADDRESS_")); {
		case mode >= 0:
			s.Addressing = addressNone + uint32(mode)
		case word == "NORMALIZED_COORDS_TRUE" || word == "NORMALIZED_COORDS_FALSE":
			s.Normalized = word == "NORMALIZED_COORDS_TRUE"
		case word == "FILTER_NEAREST":
			s.Filter = filterNearest
		case word == "FILTER_LINEAR":
			s.Filter = filterLinear
		default:
			return s, fmt.Errorf("%.40q is not a sampler's flag; write them as in 'CLK_ADDRESS_CLAMP|CLK_FILTER_LINEAR'", word)
		}
	}
	if s.Addressing >= addressRepeat && !s.Normalized {
		return s, errors.New("repeating needs CLK_NORMALIZED_COORDS_TRUE")
	}
	return s, nil
}
