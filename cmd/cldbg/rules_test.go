package main

import (
	"testing"

	"github.com/cldbg/cldbg/diag"
)

func TestEveryKindIsDescribed(t *testing.T) {
	for _, kind := range diag.CheckKinds() {
		if kindDescriptions[kind] == "" {
			t.Errorf("SARIF has no description of %s", kind)
		}
	}
}
