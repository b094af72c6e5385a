package tenon

import (
	"math"
	"slices"
)

// The ends of a call's chain, by what the function gives back.

func (c *call) toInt() int   { return int(c.run()) }
func (c *call) toBool() bool { return c.run() != 0 }

func (c *call) toFloat64() float64 {
	if c == nil {
		return math.NaN()
	}
	return math.Float64frombits(uint64(c.run()))
}

func (c *call) toString() string      { return string(filled[byte](c, 256)) }
func (c *call) toInts() []int         { return filled[int](c, MaxDims+1) }
func (c *call) toFloat64s() []float64 { return filled[float64](c, 16) }

// filled calls a function that ends with a buffer, again if that was too short.
func filled[T any](c *call, capacity int) []T {
	if c == nil {
		return nil
	}
	defer c.end()
	for {
		buffer, address := reserve[T](c, capacity)
		length, ok := c.word(address).int(capacity).cross()
		if !ok {
			return nil
		}
		if int(length) < capacity { // a string's terminator takes a place too
			return slices.Clone(buffer[:length])
		}
		capacity = int(length) + 1
		c.count -= 2
	}
}

// toOuts calls a function that ends with this many out-parameters.
func (c *call) toOuts(count int) (result word, outs [3]word) {
	if c == nil {
		return 0, outs
	}
	defer c.end()
	space, address := reserve[word](c, count)
	for i := range count {
		c.word(address + word(8*i))
	}
	result, _ = c.cross()
	copy(outs[:], space)
	return result, outs
}

func to2[T counted](c *call) (*T, *T) {
	cx := c.context()
	_, outs := c.toOuts(2)
	return owned[T](cx, outs[0]), owned[T](cx, outs[1])
}

func to3[T counted](c *call) (*T, *T, *T) {
	cx := c.context()
	_, outs := c.toOuts(3)
	return owned[T](cx, outs[0]), owned[T](cx, outs[1]), owned[T](cx, outs[2])
}

func (c *call) context() *Context {
	if c == nil {
		return nil
	}
	return c.cx
}

// itemsOf consumes a C list, and converts a new count on each of its items.
func itemsOf[T any](cx *Context, list word, convert func(item word) T) []T {
	if list == 0 {
		return nil
	}
	defer release(list)
	items := make([]T, cx.begin(tn_list_size).word(list).toInt())
	for i := range items {
		items[i] = convert(cx.begin(tn_list_get).word(list).int(i).run())
	}
	return items
}

func toSlice[T counted](cx *Context, list word) []*T {
	return itemsOf(cx, list, func(item word) *T { return owned[T](cx, item) })
}
