package inspect

import (
	"context"

	"github.com/cldbg/cldbg/compare"
	"github.com/cldbg/cldbg/launch"
	"github.com/cldbg/cldbg/pass"
	"github.com/cldbg/cldbg/record"
	"github.com/cldbg/cldbg/replay"
)

// addMismatchSites places in a work-item's history the stores that leave an output unlike its reference.
func addMismatchSites(ctx context.Context, h *History, report *pass.Report, sites map[uint64][]Hit) error {
	for _, m := range report.Mismatches {
		if !m.Writers.Has(h.Item) {
			continue
		}
		hit := Hit{Number: m.Finding + 1, Finding: report.Findings[m.Finding]}
		step, wrong, err := firstWrongStore(ctx, h, m, hit)
		if err != nil {
			return err
		}
		if wrong == nil {
			continue
		}
		if hit.Finding.Occurrences[0].Item.Linear != h.Item {
			hit.Finding.Message, hit.Finding.Related = m.Describe(*wrong), nil
		}
		sites[step] = append(sites[step], hit)
	}
	return nil
}

// firstWrongStore returns the lowest wrong number that a work-item writes at a finding's store, and the last step that does so.
func firstWrongStore(ctx context.Context, h *History, m *pass.Mismatch, hit Hit) (step uint64, wrong *compare.Difference, err error) {
	args := h.Run.Launch.Args
	visit := func(at *replay.State, e *record.Event, shared *record.SharedStore) {
		if shared != nil || e.Kind != record.Store || e.Pos != hit.Finding.Pos || e.Object.Arg < 0 || args[e.Object.Arg].Memory != args[m.Arg].Memory {
			return
		}
		offset, size := int(e.Offset)+int(args[e.Object.Arg].Offset)-int(args[m.Arg].Offset), int(e.Size)
		if args[m.Arg].Kind == launch.Image {
			offset, size = int(e.Offset)*m.Stride(), m.Stride()
		}
		if d, ok := m.Within(offset, size); ok && (wrong == nil || d.Offset <= wrong.Offset) {
			step, wrong = at.Statement(), &d
		}
	}
	_, _, err = h.Scan(ctx, visit, func(*replay.State) bool { return false })
	return step, wrong, err
}
