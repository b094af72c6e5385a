package tenon

import "math"

// Subscript is an item of a subscript that is neither one position nor a tensor.
type Subscript struct{ kind, start, stop, step int }

// The library's numbers for the kinds of item.
const (
	subscriptIndex = iota + 1
	subscriptSlice
	subscriptNewDim
	subscriptEllipsis
	subscriptTensor
)

// Python's ":", "None" and "...".
var (
	All      = From(0)
	NewDim   = Subscript{kind: subscriptNewDim}
	Ellipsis = Subscript{kind: subscriptEllipsis}
)

// Range is Python's start:stop. A negative end counts from the last position.
func Range(start, stop int) Subscript { return Subscript{subscriptSlice, start, stop, 1} }

// From is Python's start:.
func From(start int) Subscript { return Range(start, math.MaxInt) }

// By returns the range with a step, which is positive.
func (s Subscript) By(step int) Subscript {
	s.step = step
	return s
}

// At is Python's t[...]. An item is an int, a [Subscript], or a *Tensor of indices or a mask:
//
//	x.At(cx, -1, tenon.Range(1, 5).By(2), rows) // x[-1, 1:5:2, rows]
func (t *Tensor) At(cx *Context, items ...any) *Tensor {
	return owned[Tensor](cx, cx.begin(tn_getitem).handle(t.base()).subscript(items).run())
}

// SetAt is Python's t[...] = value, with the items of [Tensor.At].
func (t *Tensor) SetAt(cx *Context, value Operand, items ...any) {
	cx.begin(tn_setitem_).handle(t.base()).subscript(items).operand(value).run()
}

func (c *call) subscript(items []any) *call {
	if c == nil {
		return nil
	}
	var numbers []int
	var tensors []*Tensor
	for i, item := range items {
		switch item := item.(type) {
		case int:
			numbers = append(numbers, subscriptIndex, item, 0, 0)
		case Subscript:
			numbers = append(numbers, item.kind, item.start, item.stop, item.step)
		case *Tensor:
			numbers = append(numbers, subscriptTensor, len(tensors), 0, 0)
			tensors = append(tensors, item)
		default:
			return c.fail(ErrArgument, "item %d is a %T, and must be an int, a Subscript or a *Tensor", i, item)
		}
	}
	return c.ints(numbers).handles(bases(tensors))
}
