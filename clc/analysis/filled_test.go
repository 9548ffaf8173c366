package analysis_test

import (
	"testing"

	"github.com/cldbg/cldbg/clc/analysis"
)

func TestArraysThatAreFilled(t *testing.T) {
	for body, want := range map[string]bool{
		"int s[4]; for (int i = 0; i < 4; i++) s[i] = a[i];":                          true,
		"int s[4]; l++; for (uint i = 0; i < 4; ++i) { g += i; s[i] = g; }":           true,
		"int s[4]; s[3] = 1; s[1] = s[3]; l++; s[0] = a[0]; s[2] = 0;":                true,
		"int s[4]; s[0] = 0; s[1] = 0; s[2] = 0; s[2] = 0;":                           false,
		"int s[4]; s[0] = 0; s[1] = 0; s[2] = 0; s[4] = 0;":                           false,
		"int s[4]; s[0] = 0; s[1] = 0; s[2] = 0; s[3] = s[3];":                        false,
		"int s[4]; s[0] = 0; s[1] = 0; s[2] = 0; s[3] += 0;":                          false,
		"int s[4]; s[0] = 0; s[1] = 0; s[2] = 0; if (l) s[3] = 0;":                    false,
		"int s[4]; s[0] = 0; s[1] = 0; s[2] = s[l]; s[3] = 0;":                        false,
		"int s[4]; switch (l) { case 0: s[0] = 0; s[1] = 0; s[2] = 0; s[3] = 0; }":    false,
		"int s[4]; for (int i = 0; i < 4; i++) s[l] = 0;":                             false,
		"int s[4], *p = s; for (int i = 0; i < 4; i++) s[i] = p[3];":                  false,
		"int s[4]; for (int i = 0; i < 4; i++) { int *p = &i; s[i] = *p += 1; }":      false,
		"int s[4]; for (int i = 0; i < (char)260; i++) s[i] = 0;":                     false,
		"int s[4]; if (l) goto past; for (int i = 0; i < 4; i++) s[i] = 0; past:;":    false,
		"int s[4]; while (l--) for (int i = 0; i < 4; i++) s[i] = 0;":                 false,
		"int s[4]; switch (l) { case 0: for (int i = 0; i < 4; i++) s[i] = 0; }":      false,
		"int s[4]; for (int i = 0; i < 4; i++) { s[i] = ({ if (l) continue; 1; }); }": false,
	} {
		facts, _ := analyse(t, "", body+"b[g] = s[l & 3];")
		if _, sources := facts.Unset(nil, facts.Select(func(analysis.Target) bool { return true })); sources.IsEmpty() != want {
			t.Errorf("%s: filled is %t", body, !want)
		}
	}
}

func TestArraysOfWhichOnlySetElementsAreRead(t *testing.T) {
	for body, want := range map[string]bool{
		"int s[4]; s[0] = 1; if (l) s[1] = 2; b[g] = s[0];":                true,
		"int s[4]; s[0] = 1; if (l) s[1] = 2; b[g] = s[1];":                false,
		"int s[4]; s[0] = 1; b[g] = s[1]; s[1] = 2;":                       false,
		"int s[4]; s[0] = 1; b[g] = (&s[0])[1];":                           false,
		"switch (l) { case 0:; int s[4]; s[0] = 1; case 1: b[g] = s[0]; }": false,
	} {
		facts, _ := analyse(t, "", body)
		if _, sources := facts.Unset(nil, facts.Select(func(analysis.Target) bool { return true })); sources.IsEmpty() != want {
			t.Errorf("%s: safe is %t", body, !want)
		}
	}
}
