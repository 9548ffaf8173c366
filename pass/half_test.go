package pass

import (
	"encoding/hex"
	"testing"

	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
)

func TestHalfOnAnyDevice(t *testing.T) {
	// What Intel's CPU runtime, which has cl_khr_fp16, computes.
	const want = "0068652e4428662e0168323d4438333d02689841de399a4102684c44f03c4d44"
	r := open(t, devicetest.Connect(t), "testdata/half.cl", launch.Flags{})
	must(r.Survey(t.Context()))(t)
	if got := hex.EncodeToString(must(r.Output(t.Context(), 0))(t)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
