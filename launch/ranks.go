package launch

// GroupCount returns the number of groups.
func (l *Launch) GroupCount() uint64 { return product(l.Groups()) }

// GroupOf returns the rank of a work-item's group, x fastest.
func (l *Launch) GroupOf(item uint64) uint64 { return rank(l.WorkItem(item).Group, l.Groups()) }

// LaneOf returns the rank of a work-item in its group.
func (l *Launch) LaneOf(item uint64) uint64 { return rank(l.WorkItem(item).Local, l.Local) }

func rank(id, size [3]uint64) uint64 { return (id[2]*size[1]+id[1])*size[0] + id[0] }
