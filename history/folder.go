package history

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/files"
	"github.com/cldbg/cldbg/launch"
)

// The history's file, which docs/file-format.md describes. It is hidden, so that DIR/* names only launches.
const (
	fileName      = ".history.json.gz"
	formatName    = "cldbg history"
	formatVersion = 1
	maxText       = 1 << 30
	maxRows       = 1 << 28
	extension     = ".cldbg"
)

type head struct {
	Format  string   `json:"format"`
	Version int      `json:"version"`
	Program []string `json:"program"`
}

// Label names a launch in file names. A kernel's name is an identifier.
func (l *Launch) Label() string { return fmt.Sprintf("%04d-%s", l.Number, l.Kernel) }

// SaveLaunch writes a launch's file, and returns its path.
func (p *Program) SaveLaunch(l *Launch, r *launch.Recording) (string, error) {
	l.File = l.Label() + extension
	path := filepath.Join(p.Folder, l.File)
	return path, r.Save(path)
}

// Save writes the commands into the folder, beside the launches.
func (p *Program) Save() error {
	return files.WriteAtomically(filepath.Join(p.Folder, fileName), func(w io.Writer) error {
		packed := gzip.NewWriter(w)
		lines := json.NewEncoder(packed)
		err := lines.Encode(head{formatName, formatVersion, p.Words})
		for _, c := range p.Commands {
			err = cmp.Or(err, lines.Encode(c))
		}
		return cmp.Or(err, packed.Close())
	})
}

// Request reads a saved launch. Its errors are *diag.Error.
func (p *Program) Request(number uint64, flags launch.Flags) (*launch.Request, error) {
	path, err := p.path(number)
	if err != nil {
		return nil, err
	}
	return launch.Load(path, flags)
}

// Recording is Request without flags. Launches of one build get the very same files.
func (p *Program) Recording(number uint64) (*launch.Recording, error) {
	path, err := p.path(number)
	if err != nil {
		return nil, err
	}
	r, err := launch.ReadRecording(path)
	if err != nil {
		return nil, err
	}
	isSame := func(a, b *diag.File) bool { return a.Name == b.Name && a.Text == b.Text }
	if i := slices.IndexFunc(p.sources, func(files []*diag.File) bool { return slices.EqualFunc(files, r.Files, isSame) }); i >= 0 {
		r.Files = p.sources[i]
	} else {
		p.sources = append(p.sources, r.Files)
	}
	return r, nil
}

func (p *Program) path(number uint64) (string, error) {
	c := p.Launch(number)
	switch {
	case c == nil:
		return "", diag.Errorf(diag.Pos{}, "there is no launch %d", number)
	case c.Launch.Missing != "":
		return "", diag.Errorf(diag.Pos{}, "%s could not be captured: %s", c.Title(), c.Launch.Missing)
	case c.Launch.File == "":
		return "", &diag.Error{Message: c.Title() + " was not saved", Hint: fmt.Sprintf("run the program again with --launch %d", number)}
	}
	return filepath.Join(p.Folder, c.Launch.File), nil
}

// Load reads a folder that "cldbg record" wrote. One that has only launches gives a history of these, without Args.
// Its errors are *diag.Error.
func Load(folder string) (*Program, error) {
	p := &Program{Folder: folder}
	err := p.readCommands()
	if errors.Is(err, fs.ErrNotExist) {
		err = p.listLaunches()
	}
	if err != nil {
		return nil, diag.Errorf(diag.Pos{}, "%s: %v", folder, err)
	}
	return p, nil
}

func (p *Program) listLaunches() error {
	entries, err := os.ReadDir(p.Folder)
	if err != nil {
		return err
	}
	var found []*Launch
	for _, entry := range entries {
		if label, ok := strings.CutSuffix(entry.Name(), extension); ok {
			digits, kernel, _ := strings.Cut(label, "-")
			number, _ := strconv.ParseUint(digits, 10, 32) // a file of another name is numbered below
			found = append(found, &Launch{Number: number, Kernel: cmp.Or(kernel, label), Selected: true, File: entry.Name()})
		}
	}
	if len(found) == 0 {
		return errors.New("the folder has no .cldbg file")
	}
	slices.SortStableFunc(found, func(a, b *Launch) int { return cmp.Compare(a.Number, b.Number) })
	var last uint64
	for _, l := range found {
		last = max(l.Number, last+1)
		l.Number = last
		p.Add(&Command{Kind: Run, Call: "clEnqueueNDRangeKernel", Launch: l})
	}
	return nil
}

func (p *Program) readCommands() error {
	file, err := os.Open(filepath.Join(p.Folder, fileName))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	damaged := func(err error) error { return fmt.Errorf("%s is damaged: %w", fileName, err) }
	text, err := gzip.NewReader(file)
	if err != nil {
		return damaged(err)
	}
	lines := json.NewDecoder(io.LimitReader(text, maxText))
	var h head
	if err := lines.Decode(&h); err != nil {
		return damaged(err)
	}
	if h.Format != formatName || h.Version != formatVersion {
		return fmt.Errorf("%s has format version %d, and this cldbg reads %d; install a newer cldbg", fileName, h.Version, formatVersion)
	}
	p.Words = h.Program
	for {
		c := &Command{}
		err := lines.Decode(c)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err = cmp.Or(err, p.validate(c)); err != nil {
			return damaged(err)
		}
		p.Add(c)
	}
}

// validate refuses a command that could not have followed those so far.
func (p *Program) validate(c *Command) error {
	var regions []*Region
	if l := c.Launch; l != nil {
		if l.File != "" && (l.File != filepath.Base(l.File) || filepath.Ext(l.File) != extension) || strings.ContainsAny(l.Kernel, `/\`) {
			return fmt.Errorf("launch %d points outside the folder", l.Number)
		}
		for i := range l.Args {
			regions = append(regions, &l.Args[i].Region)
		}
	}
	for _, r := range append(regions, c.From, c.To) {
		if r == nil {
			continue
		}
		known := r.InHost() || p.Creation(r.Allocation) != nil || c.Created != nil && c.Created.ID == r.Allocation
		overflow, _ := bits.Mul64(r.Width, r.Rows*r.Slices)
		if !known || max(r.Rows, r.Slices, r.Rows*r.Slices) > maxRows || overflow != 0 {
			return fmt.Errorf("command %d uses memory that does not exist", len(p.Commands))
		}
	}
	if (c.Kind == Run) != (c.Launch != nil) {
		return fmt.Errorf("command %d is not of its kind", len(p.Commands))
	}
	return nil
}
