// Package piglit reads the tests of piglit's cl-program-tester: launches with their expected outputs.
package piglit

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Launch is one [test] section, with what it inherits from [config].
type Launch struct {
	Name, Kernel string
	SourcePath   string
	Source       string
	Options      string
	MustFail     bool

	Dims                  int
	Global, Local, Offset [3]uint64 // Local is zeros if the driver may choose
	Args                  []Arg
}

// Read returns the launches of a .cl or .program_test file.
func Read(path string) ([]Launch, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	description := string(data)
	if filepath.Ext(path) == ".cl" {
		_, description, _ = strings.Cut(description, "/*!")
		description, _, _ = strings.Cut(description, "!*/")
	}
	config, sections := splitSections(description)
	if name := config["program_source_file"]; name != "" {
		path = filepath.Join(filepath.Dir(path), name)
		if data, err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	source := string(data)
	var launches []Launch
	for _, s := range sections {
		l, err := s.launch()
		if err != nil {
			return nil, fmt.Errorf("%s: test %q: %w", path, l.Name, err)
		}
		l.SourcePath, l.Source = path, source
		launches = append(launches, l)
	}
	return launches, nil
}

// section is a [test]: its settings, and the values of its arg_in and arg_out lines.
type section struct {
	settings        map[string]string
	inputs, outputs []string
}

func splitSections(description string) (config map[string]string, sections []*section) {
	description = regexp.MustCompile(`#.*`).ReplaceAllString(description, "")
	description = regexp.MustCompile(`\\[ \t\r]*\n`).ReplaceAllString(description, " ")
	config = map[string]string{"dimensions": "1", "global_size": "1 1 1"}
	current := &section{settings: config}
	for line := range strings.Lines(description) {
		key, value, _ := strings.Cut(line, ":")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		switch key {
		case "[test]":
			current = &section{settings: maps.Clone(config)}
			sections = append(sections, current)
		case "arg_in":
			current.inputs = append(current.inputs, value)
		case "arg_out":
			current.outputs = append(current.outputs, value)
		default:
			current.settings[key] = value
		}
	}
	return config, sections
}

func (s *section) launch() (Launch, error) {
	l := Launch{
		Name:     s.settings["name"],
		Kernel:   s.settings["kernel_name"],
		Options:  s.settings["build_options"],
		MustFail: s.settings["expect_test_fail"] == "true",
	}
	if s.settings["clc_version_min"] == "20" {
		l.Options += " -cl-std=CL2.0"
	}
	var err error
	if l.Dims, err = strconv.Atoi(s.settings["dimensions"]); err != nil || l.Dims < 1 || l.Dims > 3 {
		return l, errors.New("dimensions must be 1, 2 or 3")
	}
	for key, sizes := range map[string]*[3]uint64{"global_size": &l.Global, "local_size": &l.Local, "global_offset": &l.Offset} {
		words := strings.Fields(s.settings[key])
		for i, word := range words[:min(len(words), l.Dims)] {
			if sizes[i], err = strconv.ParseUint(word, 0, 64); err != nil {
				return l, err
			}
		}
	}
	for i, line := range slices.Concat(s.inputs, s.outputs) {
		index, arg, err := parseArg(line)
		if err != nil {
			return l, err
		}
		for len(l.Args) <= index {
			l.Args = append(l.Args, Arg{})
		}
		if i >= len(s.inputs) {
			arg.Expected, arg.Data = arg.Data, l.Args[index].Data
		}
		l.Args[index] = arg
	}
	return l, nil
}
