package tenon

import (
	"fmt"
	"math"
	"reflect"
	"slices"
)

// Operand is a *[Tensor], or a Go number or bool, which promotes as a Python number does.
type Operand = any

// Element is a type that a tensor can hold. The half types are read and written through float32.
type Element interface {
	float32 | float64 | int | int64 | int32 | int16 | int8 | uint8 | bool
}

var dtypes = map[reflect.Kind]DType{
	reflect.Float32: Float32, reflect.Float64: Float64, reflect.Int: Int64, reflect.Int64: Int64,
	reflect.Int32: Int32, reflect.Int16: Int16, reflect.Int8: Int8, reflect.Uint8: Uint8,
	reflect.Bool: Bool,
}

func dtypeOf[T Element]() int { return int(dtypes[reflect.TypeFor[T]().Kind()]) }

// scalarOf returns the function that makes a scalar of a Go number, and its argument.
func scalarOf(number any) (maker function, bits word, ok bool) {
	switch value := reflect.ValueOf(number); {
	case value.CanFloat():
		return tn_scalar_f64, word(math.Float64bits(value.Float())), true
	case value.CanInt():
		return tn_scalar_i64, word(value.Int()), true
	case value.CanUint():
		return tn_scalar_i64, word(value.Uint()), value.Uint() <= math.MaxInt64
	case value.Kind() == reflect.Bool && value.Bool():
		return tn_scalar_bool, 1, true
	default:
		return tn_scalar_bool, 0, value.Kind() == reflect.Bool
	}
}

// Scalar returns a number as a *Tensor that still promotes as a number, for where no [Operand] is
// taken: the left of an op, or an input of a module or a kernel.
func (cx *Context) Scalar(number any) *Tensor {
	maker, bits, ok := scalarOf(number)
	if !ok {
		cx.Fail(errorf(ErrArgument, "scalar: the %T %[1]v is not a float, a bool or an int64", number))
	}
	return owned[Tensor](cx, cx.begin(maker).word(bits).run())
}

// FromSlice returns a tensor on the default device with a copy of row-major data, and its type.
// With no shape it is a vector.
func FromSlice[T Element](cx *Context, data []T, shape ...int) *Tensor {
	return fromData(cx, data, shapeFor(cx, len(data), shape))
}

func fromData[T Element](cx *Context, data []T, shape []int) *Tensor {
	c := inPlace(cx.begin(tn_from_data), data).int(dtypeOf[T]()).ints(shape)
	return owned[Tensor](cx, c.maybeString("").run())
}

// ShareSlice is [FromSlice] with no copy: the tensor is on "cpu", and data is its memory. Go's
// own reads and writes of data are checked neither against other goroutines nor by autograd.
func ShareSlice[T Element](cx *Context, data []T, shape ...int) *Tensor {
	shape = shapeFor(cx, len(data), shape)
	c := inPlace(cx.begin(tn_from_blob), data).int(dtypeOf[T]()).ints(shape).ints(nil).noneIf(true)
	return owned[Tensor](cx, lend(c, data).run())
}

// shapeFor checks that a shape has this many elements, so that C reads nothing past them.
func shapeFor(cx *Context, count int, shape []int) []int {
	if len(shape) == 0 {
		return []int{count}
	}
	product := 1.0 // which cannot overflow, and is exact for any slice that fits in memory
	for _, extent := range shape {
		product *= float64(extent)
	}
	if product != float64(count) || slices.Min(shape) < 0 {
		cx.Fail(errorf(ErrShape, "a slice of %d elements cannot have the shape %v", count, shape))
	}
	return shape
}

// ToSlice returns a tensor's elements in row-major order, converted to T. It waits for the device.
func ToSlice[T Element](cx *Context, t *Tensor) []T {
	data := make([]T, t.Numel(cx))
	inPlace(cx.begin(tn_to_data).handle(t.base()).int(dtypeOf[T]()), data).int(len(data)).run()
	if cx.Err() != nil {
		return nil
	}
	return data
}

// Tensor is torch.tensor: it makes a tensor of a number, or of slices or arrays that nest evenly.
// Floats become float32, and integers int64.
//
//	cx.Tensor([][]float64{{1, 2}, {3, 4}})
func (cx *Context) Tensor(values any) *Tensor {
	var l literal
	if err := l.add(reflect.ValueOf(values), 0); err != nil {
		cx.Fail(err)
		return nil
	}
	switch {
	case l.anyFloat || len(l.floats) == 0:
		return fromData(cx, l.floats, l.shape)
	case l.anyInt:
		return fromData(cx, l.ints, l.shape)
	}
	return fromData(cx, l.bools, l.shape)
}

// literal gathers nested values in each type that they may turn out to need.
type literal struct {
	shape            []int
	floats           []float32
	ints             []int
	bools            []bool
	anyFloat, anyInt bool
}

func (l *literal) add(value reflect.Value, depth int) error {
	if value.Kind() == reflect.Interface {
		value = value.Elem()
	}
	if !value.IsValid() {
		return errorf(ErrArgument, "tensor: nil is not a number")
	}
	isList := value.Kind() == reflect.Slice || value.Kind() == reflect.Array
	if isList && depth == MaxDims {
		return errorf(ErrShape, "tensor: the values are over the limit of %d dimensions", MaxDims)
	}
	if isList && depth == len(l.shape) && len(l.floats) == 0 {
		l.shape = append(l.shape, value.Len())
	}
	if isList != (depth < len(l.shape)) || isList && value.Len() != l.shape[depth] {
		return errorf(ErrShape, "tensor: the values are ragged in dimension %d of %v", depth, l.shape)
	}
	if !isList {
		return l.addNumber(value.Interface())
	}
	for i := range value.Len() {
		if err := l.add(value.Index(i), depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (l *literal) addNumber(number any) error {
	maker, bits, ok := scalarOf(number)
	if !ok {
		return errorf(ErrArgument, "tensor: the %T %[1]v is not a float, a bool or an int64", number)
	}
	float := float32(int(bits))
	if maker == tn_scalar_f64 {
		float, l.anyFloat = float32(math.Float64frombits(uint64(bits))), true
	}
	l.anyInt = l.anyInt || maker == tn_scalar_i64
	l.floats, l.ints, l.bools = append(l.floats, float), append(l.ints, int(bits)), append(l.bools, bits != 0)
	return nil
}

// String returns the tensor as PyTorch prints it.
func (t *Tensor) String() string { return describe(func(cx *Context) string { return t.Text(cx) }) }

// describe gives text, or the reason why there is none, to a caller that has no context.
func describe(text func(*Context) string) string {
	cx, err := NewContext()
	if err == nil {
		result := text(cx)
		if err = cx.Close(); err == nil {
			return result
		}
	}
	return fmt.Sprintf("<%v>", err)
}
