package diag

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"
)

// sourceRoot names the folder that relative URIs start at.
const sourceRoot = "%SRCROOT%"

// artifacts lists the files that a SARIF log points into.
type artifacts struct {
	paths   map[*File]string // see Report.Paths
	list    []object
	indexes map[string]int // by path
}

// locate returns the physicalLocation of the word or character at p.
func (a *artifacts) locate(p Pos) object {
	line, column := max(int(p.Line), 1), max(int(p.Col), 1)
	rest := characters(p.File.between(line, column, column+excerptReach))
	length := 0
	for length < len(rest) && (rest[length] == '_' || unicode.IsLetter(rest[length]) || unicode.IsDigit(rest[length])) {
		length++
	}
	if length == 0 && len(rest) > 0 {
		length = 1
	}
	return object{
		"artifactLocation": a.add(p.File),
		"region":           object{"startLine": line, "startColumn": column, "endLine": line, "endColumn": column + length},
	}
}

// add returns a file's artifactLocation. A source that is not on disk, such as a string in a program, goes into the log.
func (a *artifacts) add(file *File) object {
	path := cmp.Or(a.paths[file], file.Name)
	resolved, err := filepath.EvalSymlinks(path) // GitHub shows nothing behind a link
	if err == nil {
		path = resolved
	}
	path = underWorkingDirectory(path)
	index, known := a.indexes[path]
	if !known {
		index = len(a.list)
		artifact := object{"location": artifactLocation(path, index)}
		if err != nil && file.Text != "" {
			artifact["contents"] = object{"text": string(characters(file.Text))}
		}
		a.indexes[path], a.list = index, append(a.list, artifact)
	}
	return artifactLocation(path, index)
}

// underWorkingDirectory makes a path relative if it lies there, since GitHub takes that folder for the repository.
func underWorkingDirectory(path string) string {
	dir, _ := os.Getwd()
	dir, _ = filepath.EvalSymlinks(dir) // without it, Rel fails
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return filepath.Clean(path)
}

func artifactLocation(path string, index int) object {
	if absolute, err := filepath.Abs(path); err == nil && !filepath.IsLocal(path) {
		return object{"uri": fileURI(absolute), "index": index}
	}
	uri := url.URL{Path: filepath.ToSlash(path)}
	return object{"uri": uri.String(), "uriBaseId": sourceRoot, "index": index}
}

// workingDirectory returns the artifactLocation of sourceRoot, which may leave out its URI.
func workingDirectory() object {
	dir, err := os.Getwd()
	if err != nil {
		return object{}
	}
	return object{"uri": strings.TrimSuffix(fileURI(dir), "/") + "/"}
}

func fileURI(absolute string) string {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}
	return uri.String()
}
