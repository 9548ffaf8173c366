package cl

// Pointer describes a device's pointers into one address space.
type Pointer struct {
	Size        uint64
	AddressBits uint64 // 32 or 64: how wide its arithmetic is, which may be less than its size
	Null        uint64 // the null pointer as an integer
}

// Pointers describes each address space, in the order in which pointerProbe writes them.
type Pointers struct {
	Private, Global, Constant, Local Pointer

	Unqualified Pointer // generic if the dialect has that space, and else private
}

func (p Pointers) valid() bool {
	for _, pointer := range []Pointer{p.Private, p.Global, p.Constant, p.Local, p.Unqualified} {
		if pointer.Size != 4 && pointer.Size != 8 {
			return false
		}
	}
	return true
}

// pointerProbe defines statements that write a Pointers at cldbg_words, and move that past it.
// The pointers are volatile, since a compiler's front end may fold them otherwise than the device computes.
const pointerProbe = `#define CLDBG_DESCRIBE(space, object) { \
	space char *volatile cldbg_null = 0, *volatile cldbg_near = object; \
	space char *volatile cldbg_far = cldbg_near + ((ulong)get_global_size(0) << 32); \
	*cldbg_words++ = sizeof(cldbg_null); \
	*cldbg_words++ = (size_t)cldbg_far == (size_t)cldbg_near ? 32 : 64; \
	*cldbg_words++ = (size_t)cldbg_null; \
}
#define CLDBG_UNQUALIFIED
#define CLDBG_DESCRIBE_POINTERS \
	__local char cldbg_local[4]; \
	char cldbg_private[4]; \
	CLDBG_DESCRIBE(__private, cldbg_private) \
	CLDBG_DESCRIBE(__global, (__global char *)cldbg_words) \
	CLDBG_DESCRIBE(__constant, cldbg_text) \
	CLDBG_DESCRIBE(__local, cldbg_local) \
	CLDBG_DESCRIBE(CLDBG_UNQUALIFIED, cldbg_private)
`
