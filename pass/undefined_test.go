package pass

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cldbg/cldbg/clc/types"
	"github.com/cldbg/cldbg/diag"
	"github.com/cldbg/cldbg/internal/devicetest"
	"github.com/cldbg/cldbg/launch"
)

func TestTheFixesOfPublicReportsAreSilent(t *testing.T) {
	t.Parallel()
	r := open(t, devicetest.Connect(t), "testdata/faults/reports.cl", launch.Flags{Args: []string{"fixed=1"}})
	for _, f := range must(r.Survey(t.Context()))(t).Findings {
		t.Errorf("%s: %s", f.Pos, text(f))
	}
}

// Only a host can pass one allocation twice. With skip, the kernels do not use it both ways.
func TestOneAllocationAsTwoArguments(t *testing.T) {
	t.Parallel()
	client := devicetest.Connect(t)
	for kernel, want := range map[string]string{"buffers": "is written through to, but to is restrict", "images": "one image is read as from and written as to"} {
		for _, skip := range []string{"0", "4"} {
			apart := open(t, client, "testdata/aliased.cl", launch.Flags{Kernel: kernel, Args: []string{"skip=" + skip}})
			l := *apart.Launch()
			l.Args = slices.Clone(l.Args)
			l.Args[1].Memory = l.Args[0].Memory
			found := must(must(New(client, apart.Program, &l, Options{}))(t).Survey(t.Context()))(t).Findings
			reported := len(found) == 1 && found[0].Kind == diag.Aliasing && strings.Contains(found[0].Message, want)
			if skip == "0" && !reported || skip != "0" && len(found) > 0 {
				t.Errorf("%s with skip=%s has %+v", kernel, skip, found)
			}
		}
	}
}

var arithmeticSeed = flag.Uint64("arithmetic-seed", 1, "picks the operators, lanes and operands of TestArithmeticAgainstExact")

// An operation is some code that computes r from x and y, of which one lane is used.
type operation struct {
	code     string
	from, to *types.Type
	operands func() (x, y uint64)
	// exact says whether the lane is bad, and else or if it wraps, what it is.
	exact func(x, y uint64) (bad bool, result *big.Int)
}

type operations struct{ *rand.Rand }

func pick[T any](r operations, all ...T) T { return all[r.IntN(len(all))] }

// integerOf reads the low bits of a word as a kind.
func integerOf(bits uint64, kind types.Kind) *big.Int {
	unused := 64 - 8*kind.Size()
	if kind.IsSigned() {
		return big.NewInt(int64(bits<<unused) >> unused)
	}
	return new(big.Int).SetUint64(bits << unused >> unused)
}

func wrap(n *big.Int, kind types.Kind) *big.Int {
	return integerOf(new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64(), kind)
}

func fits(n *big.Int, kind types.Kind) bool { return wrap(n, kind).Cmp(n) == 0 }

// nearLimit returns an integer beside zero, a limit of its kind, or the root or half of one.
func (r operations) nearLimit(kind types.Kind) uint64 {
	width := 8 * kind.Size()
	n := pick[uint64](r, 0, 1<<(width-1), 1<<(width-2), 1<<(width/2), 1<<(width/2-1), r.Uint64()) + uint64(r.IntN(3)) - 1
	return pick(r, n, -n)
}

func (r operations) overflow(t *types.Type) operation {
	kind, op := t.Lane().Kind, pick(r, "+", "-", "*", "/", "%", "negate")
	code := pick(r, "r = x "+op+" y;", "r = x; r "+op+"= y;")
	if op == "negate" {
		code = "r = -x;"
	}
	return operation{
		code: code, from: t, to: t,
		operands: func() (x, y uint64) {
			x, y = r.nearLimit(kind), r.nearLimit(kind)
			if (op == "/" || op == "%") && (integerOf(y, kind).Sign() == 0 || r.IntN(2) == 0) {
				y = math.MaxUint64
			}
			return x, y
		},
		exact: func(x, y uint64) (bool, *big.Int) {
			a, b, n := integerOf(x, kind), integerOf(y, kind), new(big.Int)
			map[string]func(a, b *big.Int) *big.Int{
				"+": n.Add, "-": n.Sub, "*": n.Mul, "/": n.Quo, "%": n.Quo, "negate": func(a, _ *big.Int) *big.Int { return n.Neg(a) },
			}[op](a, b)
			via := types.Promote(t).Lane().Kind
			bad := via.IsSigned() && !fits(n, via)
			if op == "%" {
				n.Rem(a, b)
			}
			return bad, wrap(n, kind)
		},
	}
}

func (r operations) shift(t *types.Type) operation {
	kind, op, width := t.Lane().Kind, pick(r, "<<", ">>"), 8*types.Promote(t).Lane().Size()
	return operation{
		code: pick(r, "r = x "+op+" y;", "r = x; r "+op+"= y;"), from: t, to: t,
		operands: func() (x, y uint64) { return r.Uint64(), uint64(pick(r, 0, width, r.IntN(2*width)) + r.IntN(3) - 1) },
		exact: func(x, y uint64) (bool, *big.Int) {
			n, count := integerOf(x, kind), integerOf(y, kind)
			if masked := uint(y) % uint(width); op == "<<" {
				n.Lsh(n, masked)
			} else {
				n.Rsh(n, masked)
			}
			return count.Sign() < 0 || count.Cmp(big.NewInt(int64(width))) >= 0, wrap(n, kind)
		},
	}
}

// nearFloat returns the bits of a float or double beside a limit, or of one that is no number.
func (r operations) nearFloat(kind types.Kind, limits ...float64) uint64 {
	x := pick(r, limits...) + pick(r, -1, -0.5, 0, 0.5, 1)
	if r.IntN(10) == 0 {
		x = pick(r, math.NaN(), math.Inf(1), math.Inf(-1))
	}
	bits := math.Float64bits(x)
	if kind == types.Float {
		bits = uint64(math.Float32bits(float32(x)))
	}
	if x == 0 {
		return bits
	}
	return bits + uint64(r.IntN(3)) - 1
}

func floatOf(bits uint64, kind types.Kind) float64 {
	if kind == types.Float {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (r operations) conversion(from types.Kind, t *types.Type) operation {
	kind, mode := t.Lane().Kind, pick(r, "", "_rte", "_rtz", "_rtp", "_rtn")
	code, limit := fmt.Sprintf("r = convert_%s%s(x);", t, mode), math.Ldexp(1, 8*kind.Size())
	if t.Kind != types.Vector && r.IntN(2) == 0 {
		code, mode = "r = x;", ""
	}
	round := map[string]func(float64) float64{"": math.Trunc, "_rtz": math.Trunc, "_rte": math.RoundToEven, "_rtp": math.Ceil, "_rtn": math.Floor}[mode]
	return operation{
		code: code, from: types.VectorOf(from, t.Lanes()), to: t,
		operands: func() (x, y uint64) { return r.nearFloat(from, 0, limit, limit/2, -limit/2), 0 },
		exact: func(x, _ uint64) (bool, *big.Int) {
			f := round(floatOf(x, from))
			if math.IsNaN(f) || math.IsInf(f, 0) {
				return true, nil
			}
			if n, _ := big.NewFloat(f).Int(nil); fits(n, kind) {
				return false, n
			}
			return true, nil
		},
	}
}

func (r operations) toHalf(from *types.Type, mode string) operation {
	const largest, halfway = 65504, 65520
	kind, width := from.Lane().Kind, strings.TrimPrefix(from.String(), from.Lane().String())
	return operation{
		code: fmt.Sprintf("vstore_half%s%s(x, 0, (__private half *)&r);", width, mode), from: from, to: types.VectorOf(types.UShort, from.Lanes()),
		operands: func() (x, y uint64) { return r.nearFloat(kind, largest, -largest, halfway, -halfway, 1e9), 0 },
		exact: func(x, _ uint64) (bool, *big.Int) {
			f := floatOf(x, kind)
			infinite := map[string]bool{"": math.Abs(f) >= halfway, "_rte": math.Abs(f) >= halfway, "_rtp": f > largest, "_rtn": f < -largest}[mode]
			return infinite && !math.IsInf(f, 0), nil
		},
	}
}

// Each work-item runs one operation on its own operands, so the set of those that fail gives a verdict for each.
func TestArithmeticAgainstExact(t *testing.T) {
	r := operations{rand.New(rand.NewPCG(*arithmeticSeed, 0))}
	byKind := map[diag.Kind][]operation{}
	for _, lanes := range append([]int{1}, types.Widths()...) {
		for kind := types.Char; kind <= types.ULong; kind++ {
			of := types.VectorOf(kind, lanes)
			if kind.IsSigned() {
				byKind[diag.Overflow] = append(byKind[diag.Overflow], r.overflow(of), r.overflow(of))
			}
			byKind[diag.Shift] = append(byKind[diag.Shift], r.shift(of))
			byKind[diag.Conversion] = append(byKind[diag.Conversion], r.conversion(pick(r, types.Float, types.Double), of))
		}
		from := types.VectorOf(pick(r, types.Float, types.Double), lanes)
		byKind[diag.Conversion] = append(byKind[diag.Conversion], r.toHalf(from, pick(r, "", "_rte", "_rtz", "_rtp", "_rtn")))
	}
	for _, kind := range []diag.Kind{diag.Overflow, diag.Conversion, diag.Shift} {
		t.Run(string(kind), func(t *testing.T) { compareWithExact(t, r, kind, byKind[kind]) })
	}
}

func compareWithExact(t *testing.T, r operations, kind diag.Kind, all []operation) {
	const tries, operandBytes = 64, 128
	source := "__kernel void k(__global const uchar *in, __global ulong *out) {\n  size_t id = get_global_id(0);\n" +
		fmt.Sprintf("  in += id * %d;\n  switch (id / %d) {\n", 2*operandBytes, tries)
	var in []byte
	var used [][2]uint64
	for i, o := range all {
		lane, size, swizzle := r.IntN(o.to.Lanes()), o.from.Lane().Size(), ""
		if o.to.Kind == types.Vector {
			swizzle = fmt.Sprintf(".s%x", lane)
		}
		source += fmt.Sprintf("  case %d: { %[2]s x = *(__global const %[2]s *)in, y = *(__global const %[2]s *)(in + %d); %s r = 0; %s out[id] = r%s; break; }\n",
			i, o.from, operandBytes, o.to, o.code, swizzle)
		for range tries {
			both := make([]byte, 2*operandBytes)
			for l := range o.from.Lanes() {
				x, y := o.operands()
				copy(both[l*size:], binary.LittleEndian.AppendUint64(nil, x)[:size])
				copy(both[operandBytes+l*size:], binary.LittleEndian.AppendUint64(nil, y)[:size])
				if l == lane {
					used = append(used, [2]uint64{x, y})
				}
			}
			in = append(in, both...)
		}
	}
	dir := t.TempDir()
	path, data := filepath.Join(dir, "k.cl"), filepath.Join(dir, "in.bin")
	must(path, os.WriteFile(path, []byte(source+"  }\n}\n"), 0o644))(t)
	must(data, os.WriteFile(data, in, 0o644))(t)
	runner := open(t, devicetest.Connect(t), path, launch.Flags{
		Global: fmt.Sprint(len(used)), Local: fmt.Sprint(tries), Args: []string{"in=@" + data, fmt.Sprintf("out[%d]", len(used))},
	})
	report := must(runner.Survey(t.Context()))(t)
	for _, f := range report.Findings {
		if f.Kind != kind {
			t.Errorf("%s: %s: %s", f.Pos, f.Kind, f.Message)
		}
	}
	out, failures := must(runner.Output(t.Context(), 1))(t), 0
	for item, operands := range used {
		o := all[item/tries]
		bad, want := o.exact(operands[0], operands[1])
		got := integerOf(binary.LittleEndian.Uint64(out[8*item:]), o.to.Lane().Kind)
		if bad {
			failures++
		}
		if found := report.Failed.Has(uint64(item)); found != bad || want != nil && got.Cmp(want) != 0 {
			t.Errorf("%s of %s, with %#x: reported is %t and the result %s; want %t and %s", o.code, o.from, operands, found, got, bad, want)
		}
	}
	if failures < len(used)/10 || failures > len(used)*9/10 {
		t.Errorf("%d of %d cases are bad, which tests too little", failures, len(used))
	}
}
