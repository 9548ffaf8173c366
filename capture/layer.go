package capture

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/files"
)

//go:embed layer/layer.c
var layerSource []byte

// buildLayer returns the path of the compiled layer. It is kept in the user's cache folder,
// or in scratch for a user who has none.
func buildLayer(ctx context.Context, scratch string) (string, error) {
	name := fmt.Sprintf("layer-%s-%.8x.so", runtime.GOARCH, sha256.Sum256(layerSource))
	path := cmp.Or(files.CachePath(name), filepath.Join(scratch, name))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	built := filepath.Join(scratch, "layer.so")
	cc := exec.CommandContext(ctx, "cc", "-std=gnu11", "-O2", "-shared", "-fPIC", "-pthread", "-o", built, "-x", "c", "-")
	cc.Stdin = bytes.NewReader(layerSource)
	if output, err := cc.CombinedOutput(); err != nil {
		return "", cmp.Or(ctx.Err(), error(&diag.Error{
			Message: fmt.Sprintf("cannot compile the layer that captures launches: %v\n%s", err, output),
			Hint:    "this needs a C compiler, once (Debian, Ubuntu: sudo apt install gcc libc6-dev)",
		}))
	}
	library, err := os.ReadFile(built)
	if err != nil {
		return "", err
	}
	return path, files.Write(path, library)
}

// control is the layer's struct control: the counts that the program's processes share, and the calls to report.
type control struct {
	Loads, Launches uint64
	Calls           [slots]struct {
		Signature [maxArgs + 1]byte
		Mode      mode
	}
}

func writeControl(path string) error {
	var c control
	for i, call := range calls {
		copy(c.Calls[i].Signature[:], call.signature)
		c.Calls[i].Mode = call.mode
	}
	data, err := binary.Append(nil, binary.NativeEndian, c)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

func readControl(path string) (c control, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		_, err = binary.Decode(data, binary.NativeEndian, &c)
	}
	return c, err
}
