package launch

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/files"
)

const (
	maxManifest  = 16 << 20
	maxValues    = 1 << 18 // in the manifest; each may take a hundred times the room once it is read
	maxState     = 16 << 20
	maxInflation = 1032 // no deflate stream expands more
)

// Save writes r as a .cldbg file. On an error, whatever was at path is untouched.
// Build options that are not in the OpenCL specification are left out.
func (r *Recording) Save(path string) error {
	if err := r.validate(); err != nil {
		return fmt.Errorf("cannot save %s: %w", path, err)
	}
	if err := files.WriteAtomically(path, r.write); err != nil {
		return fmt.Errorf("cannot save %s: %w", path, cause(err))
	}
	return nil
}

func (r *Recording) write(w io.Writer) error {
	m, entries := r.encode()
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	entries = append([]entry{{manifestEntry, append(text, '\n')}}, entries...)
	total := 0
	for _, e := range entries {
		total += len(e.data)
	}
	if uint64(total) > MaxArchive {
		return fmt.Errorf("the launch holds more than the limit of %s", byteCount(MaxArchive))
	}
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.BestSpeed) })
	for _, e := range entries {
		// With a fixed time, one launch always gives the same file.
		out, err := archive.CreateHeader(&zip.FileHeader{Name: e.name, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err != nil {
			return err
		}
		if _, err := out.Write(e.data); err != nil {
			return err
		}
	}
	return archive.Close()
}

// ReadRecording reads a .cldbg file. Nothing in it is written to disk. Its errors are *diag.Error.
func ReadRecording(path string) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, asInputError(diag.Pos{}, readError(path, err))
	}
	defer func() { _ = file.Close() }()
	size, err := file.Seek(0, io.SeekEnd)
	var r *Recording
	if err == nil {
		r, err = readRecording(file, size)
	}
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "%s: %v", path, err)
	}
	return r, nil
}

func readRecording(file io.ReaderAt, size int64) (*Recording, error) {
	entries, err := openArchive(file, size)
	if err != nil {
		return nil, err
	}
	m, err := entries.manifest()
	if err != nil {
		return nil, err
	}
	if err := checkPortable(m.Options); err != nil {
		return nil, err
	}
	r, err := m.decode(entries.read)
	if err == nil && entries[stateEntry] != nil {
		r.State, err = entries.read(stateEntry, maxState)
	}
	return r, damaged(err)
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the file is damaged: %w", err)
}

// archive holds a zip file's entries by name.
type archive map[string]*zip.File

func openArchive(file io.ReaderAt, size int64) (archive, error) {
	reader, err := zip.NewReader(file, size)
	if err != nil {
		return nil, errors.New("this is not a .cldbg file, or it was cut short")
	}
	entries := archive{}
	room := min(MaxArchive, uint64(size)*maxInflation)
	for _, e := range reader.File {
		switch {
		case !fs.ValidPath(strings.TrimSuffix(e.Name, "/")) || strings.ContainsAny(e.Name, `\:`):
			return nil, fmt.Errorf("the entry %.80q points outside the file", e.Name)
		case entries[e.Name] != nil:
			return nil, damaged(fmt.Errorf("it has %.80q twice", e.Name))
		case e.UncompressedSize64 > room:
			return nil, fmt.Errorf("the file is damaged, or unpacks to more than the limit of %s", byteCount(MaxArchive))
		}
		entries[e.Name], room = e, room-e.UncompressedSize64
	}
	return entries, nil
}

func (a archive) read(name string, limit uint64) ([]byte, error) {
	e := a[name]
	if e == nil {
		return nil, fmt.Errorf("%s is missing", name)
	}
	if e.UncompressedSize64 > limit {
		return nil, fmt.Errorf("%s is larger than %s", name, byteCount(limit))
	}
	reader, err := e.Open()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	defer func() { _ = reader.Close() }()
	data := make([]byte, e.UncompressedSize64)
	if _, err = io.ReadFull(reader, data); err == nil {
		_, err = io.Copy(io.Discard, reader) // the checksum is tested at the end
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, nil
}

func (a archive) manifest() (m manifest, err error) {
	text, err := a.read(manifestEntry, maxManifest)
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	if bytes.Count(text, []byte(",")) > maxValues {
		return m, fmt.Errorf("%s has more than %d values, the limit", manifestEntry, maxValues)
	}
	if err == nil {
		err = json.Unmarshal(text, &m.manifestHead) // first, since a newer version may differ in any other field
	}
	switch {
	case err != nil:
		return m, damaged(err)
	case m.Format != formatName || m.Version < 1:
		return m, errors.New("this is not a .cldbg file")
	case m.Version > formatVersion:
		return m, fmt.Errorf("it has format version %d, and this cldbg reads up to %d; install a newer cldbg", m.Version, formatVersion)
	}
	return m, damaged(json.Unmarshal(text, &m))
}
