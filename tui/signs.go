package tui

import (
	"fmt"

	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/session"
)

// severityMark returns the sign of a finding.
func (t *theme) severityMark(severity diag.Severity) span {
	if severity == diag.SeverityError {
		return span{"✗", t.fault}
	}
	return span{"▲", t.warning}
}

func (t *theme) breakpointSign(b session.Breakpoint) span {
	switch {
	case b.Kind == session.MarkerBreak && b.Enabled:
		return span{"◆", t.keyword}
	case b.Kind == session.MarkerBreak:
		return span{"◇", t.dim}
	case !b.Enabled:
		return span{"○", t.dim}
	case b.Condition != "":
		return span{"◉", t.fault}
	}
	return span{"●", t.fault}
}

// accessSign marks an element that the statement at the cursor reads or writes.
func (t *theme) accessSign(page *session.Contents, i int) (sign span) {
	for _, access := range page.Accesses {
		if access.Index == i && access.Write {
			return span{"W", t.badge}
		} else if access.Index == i {
			sign = span{"R", t.badge}
		}
	}
	return sign
}

// strayLine says how far an access misses its buffer.
func (t *theme) strayLine(buffer session.Buffer, access session.Access) line {
	distance := diag.Count(access.Index-buffer.Len+1, "element") + " past the end"
	if access.Index < 0 {
		distance = diag.Count(-access.Index, "element") + " before the start"
	}
	return line{{fmt.Sprintf(" %s %s ", faultGlyph, elementName(buffer, access.Index)), t.faultSpot}, {" this statement " + accessVerb(access.Write) + " " + distance, t.fault}}
}
