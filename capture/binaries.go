package capture

// A binary has no source. So when a program takes one from the driver, its source is kept in the
// user's cache folder under the binary's hash, for whichever run hands that binary back.

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"regexp"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/files"
)

// A savedPart is the source of a program, or of one of the parts that it was linked from.
type savedPart struct {
	Text    string
	Options []string
	Folder  string
	Headers map[string][]byte
}

func sourcePath(binary []byte) string {
	return files.CachePath("sources", fmt.Sprintf("%x", sha256.Sum256(binary)))
}

// cacheSettings returns the environment that keeps two libraries from the binaries that they have cached without cldbg,
// whose source is not known. OpenCV gets a folder among the sources, and PyOpenCL a build option that lasts as long as they do.
func cacheSettings() []string {
	path := files.CachePath("sources", "pyopencl-id")
	id, err := os.ReadFile(path)
	if err != nil && path != "" {
		id = []byte(rand.Text())
		err = files.Write(path, id)
	}
	if err != nil {
		return []string{"OPENCV_OPENCL_CACHE_ENABLE=0", "PYOPENCL_NO_CACHE=1"}
	}
	return []string{
		"OPENCV_OPENCL_CACHE_DIR=" + files.CachePath("sources", "opencv"),
		fmt.Sprintf("PYOPENCL_BUILD_OPTIONS=%s -DCLDBG_CACHE_%s", os.Getenv("PYOPENCL_BUILD_OPTIONS"), id),
	}
}

// cacheTag is the unused variable that PyOpenCL adds to a source that it will cache. With it, no file would have that text.
var cacheTag = regexp.MustCompile(`\n\n__constant int pyopencl_defeat_cache_[0-9a-f]+ = 0;$`)

// remember keeps b as the source of a binary. Without it, a later run says that it has none.
func (b *build) remember(binary []byte) {
	parts := b.parts
	if parts == nil {
		parts = []*build{b}
	}
	var saved []savedPart
	for _, part := range parts {
		if part.main == nil {
			return
		}
		saved = append(saved, savedPart{part.main.Text, part.options, part.folder, part.headers})
	}
	if path := sourcePath(binary); path != "" {
		_ = files.WriteAtomically(path, func(w io.Writer) error {
			packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
			if err := gob.NewEncoder(packed).Encode(saved); err != nil {
				return err
			}
			return packed.Close()
		})
	}
}

// recall returns the build that gave a binary, for a program that now runs in workingDir.
func recall(binary []byte, workingDir string) *build {
	unknown := &build{err: errBinary}
	data, err := os.ReadFile(sourcePath(binary))
	if err != nil {
		return unknown
	}
	var saved []savedPart
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil || gob.NewDecoder(unpacked).Decode(&saved) != nil || len(saved) == 0 {
		return unknown
	}
	var parts []*build
	for _, part := range saved {
		if part.Headers == nil {
			part.Headers = map[string][]byte{}
		}
		parts = append(parts, &build{
			main: diag.TextFile(madeUpName(part.Text), part.Text), options: part.Options, headers: part.Headers,
			folder: part.Folder, workingDir: workingDir,
		})
	}
	return linked(parts)
}
