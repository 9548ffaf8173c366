package replay

// A tree is sparse memory that is cheap to copy: a radix tree of small pages,
// where a copy shares every node until one side writes to it.

const (
	pageBits   = 6
	pageSize   = 1 << pageBits
	branchBits = 4
	branches   = 1 << branchBits
	nodeCost   = 176 // about how many bytes a copied node takes
)

type page struct {
	data   [pageSize]byte
	status [pageSize]Status
}

// A node is a leaf with a page, or a branch with children. Only its owner may change it.
type node struct {
	owner    uint64
	page     *page
	children *[branches]*node
}

type tree struct {
	root   *node
	levels int // of branches above the leaves
}

func newTree(size int64) tree {
	var t tree
	for reach := int64(pageSize); reach < size; reach <<= branchBits {
		t.levels++
	}
	return t
}

func slot(address int64, level int) int64 {
	return address >> (pageBits + branchBits*(level-1)) & (branches - 1)
}

// find returns the page that holds address, or nil if nothing was written there.
func (t *tree) find(address int64) *page {
	n := t.root
	for level := t.levels; level > 0 && n != nil; level-- {
		n = n.children[slot(address, level)]
	}
	if n == nil {
		return nil
	}
	return n.page
}

// claim returns the page that holds address, for writing, and how many nodes it had to make.
func (t *tree) claim(address int64, owner uint64) (p *page, made int) {
	link := &t.root
	for level := t.levels; ; level-- {
		if *link == nil || (*link).owner != owner {
			*link = copyNode(*link, level == 0, owner)
			made++
		}
		if level == 0 {
			return (*link).page, made
		}
		link = &(*link).children[slot(address, level)]
	}
}

func copyNode(old *node, leaf bool, owner uint64) *node {
	n := &node{owner: owner}
	if leaf {
		n.page = new(page)
		if old != nil {
			*n.page = *old.page
		}
		return n
	}
	n.children = new([branches]*node)
	if old != nil {
		*n.children = *old.children
	}
	return n
}
