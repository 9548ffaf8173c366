package replay

import (
	"maps"
	"testing"

	"pgregory.net/rapid"
)

func TestCopiesOfATreeDoNotSeeEachOthersWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		type version struct {
			tree  tree
			owner uint64
			want  map[int64]byte
		}
		size := rapid.Int64Range(1, 1<<34).Draw(t, "size")
		addresses := rapid.SliceOfN(rapid.Int64Range(0, size-1), 1, 8).Draw(t, "addresses")
		versions := []*version{{newTree(size), 1, map[int64]byte{}}}
		for i := range uint64(40) {
			v := versions[rapid.IntRange(0, len(versions)-1).Draw(t, "version")]
			if rapid.Bool().Draw(t, "copy") {
				v.owner = 2*i + 2
				versions = append(versions, &version{v.tree, 2*i + 3, maps.Clone(v.want)})
			}
			address := rapid.SampledFrom(addresses).Draw(t, "address")
			p, _ := v.tree.claim(address, v.owner)
			p.data[address%pageSize], v.want[address] = byte(i+1), byte(i+1)
		}
		for _, v := range versions {
			for _, address := range addresses {
				var got byte
				if p := v.tree.find(address); p != nil {
					got = p.data[address%pageSize]
				}
				if got != v.want[address] {
					t.Fatalf("address %d holds %d, want %d", address, got, v.want[address])
				}
			}
		}
	})
}
