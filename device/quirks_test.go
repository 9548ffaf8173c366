package device

import (
	"strings"
	"testing"
)

func TestEachQuirkCanBeTold(t *testing.T) {
	for q, r := range table {
		if (r.test == "") == (r.is == nil) {
			t.Errorf("quirk %d needs either a kernel or an identity", q)
		}
		if r.test != "" && !strings.Contains(SelfTestSource, "__kernel void "+r.test+"(") {
			t.Errorf("the self-test has no kernel %s", r.test)
		}
	}
}

func TestAnUnknownDriverGetsWhatItFails(t *testing.T) {
	found, err := SelfTest(func(kernel string) (bool, error) { return kernel != "skipped_barriers", nil })
	if err != nil || found != Quirks(0).With(SkippedBarriers) || !found.Miscompiles() {
		t.Errorf("got %b, %v", found, err)
	}
	if (Identity{"Another", "gpu"}).Quirks().Miscompiles() {
		t.Error("a driver is blamed without a test")
	}
}
