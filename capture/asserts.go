package capture

import (
	"path/filepath"
	"regexp"
	"slices"

	"github.com/cldbg/cldbg/clc/pp"
)

const assertHeader = "assert.h"

var needsScanning = regexp.MustCompile(`include|assert|PRINT`)

// scan reads the headers now, since a program may delete them after the build. It returns the build
// options that let the driver compile cldbg's asserts, if the source uses any that it does not
// define. In the program's own run they do not print; a check reports them.
func (b *build) scan(ourFolder string) (options string) {
	if !needsScanning.MatchString(b.main.Text) {
		return ""
	}
	wantsHeader, hasHeader := false, false
	out, err := pp.Run(pp.Input{
		Main: b.main, Options: append(slices.Clone(b.options), "-U__CLDBG__"),
		ReadFile: func(path string) ([]byte, error) {
			data, err := b.readHeader(path)
			if filepath.Base(path) == assertHeader {
				wantsHeader, hasHeader = true, hasHeader || err == nil
			}
			return data, err
		},
	})
	if err != nil {
		return "" // the driver has its own say, and a launch gets the front end's error
	}
	if wantsHeader && !hasHeader {
		options += " -I " + ourFolder
	}
	// No spaces: drivers split options at them, whatever the quoting.
	missing := map[string]string{
		"assert":    "assert(c)=((void)(c))",
		"assert_r":  "assert_r(c)=do{if(!(c))return;}while(0)",
		"assert_r0": "assert_r0(c)=do{if(!(c))return(0);}while(0)",
		"PRINT":     "PRINT=printf",
	}
	depth := 0
	for i, t := range out.Tokens {
		switch definition, isOurs := missing[t.Text]; {
		case t.Is("{"):
			depth++
		case t.Is("}"):
			depth--
		case isOurs && out.Tokens[i+1].Is("("):
			if depth > 0 { // outside a function, it is the kernel's own declaration
				options += " -D" + definition
			}
			delete(missing, t.Text)
		}
	}
	return options
}
