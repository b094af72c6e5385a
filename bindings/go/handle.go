package tenon

import (
	"runtime"
	"sync/atomic"
	"unsafe"
)

// handle underlies [Tensor], [Module] and the other counted types. It is apart from its reference
// so that a cleanup can hold the one while it waits for the other to become unreachable.
type handle struct{ reference *reference }

// object is a pointer to any of those types.
type object interface{ base() *handle }

// counted is any of those types.
type counted interface {
	~struct{ reference *reference }
}

// reference is one count on a C object. Calls borrow it, and whoever is last, the release or a
// call that raced with it, gives the count up.
type reference struct {
	native word
	state  atomic.Int64
}

// The parts of a reference's state.
const (
	released  = 1 << iota
	kept      // no scope will release it
	oneBorrow // and above: the calls that are using it
)

// borrow keeps the C object alive until giveBack, and reports whether it still was.
func (h *handle) borrow() bool {
	defer runtime.KeepAlive(h)
	return h.reference != nil && h.reference.borrow()
}

func (r *reference) borrow() bool {
	for {
		state := r.state.Load()
		if state&released != 0 {
			return false
		}
		if r.state.CompareAndSwap(state, state+oneBorrow) {
			return true
		}
	}
}

func (r *reference) giveBack() {
	if r.state.Add(-oneBorrow)&^kept == released {
		release(r.native)
	}
}

// end marks the reference as released unless it has one of these bits, and reports whether the
// caller must now give the count up.
func (r *reference) end(unless int64) bool {
	for {
		state := r.state.Load()
		if state&(released|unless) != 0 {
			return false
		}
		if r.state.CompareAndSwap(state, state|released) {
			return state < oneBorrow
		}
	}
}

func (r *reference) release() {
	if r.end(0) {
		release(r.native)
	}
}

func (h *handle) release() {
	if h != nil && h.reference != nil {
		h.reference.release()
	}
}

func (h *handle) keep() *handle {
	if h != nil && h.reference != nil && h.reference.state.Or(kept)&(kept|released) == 0 {
		runtime.AddCleanup(h, (*reference).release, h.reference)
	}
	return h
}

// adopt wraps a count that Go now owns, for the innermost scope or else the collector to release.
func (cx *Context) adopt(native word) *handle {
	if native == 0 {
		return nil
	}
	h := &handle{&reference{native: native}}
	cx.busy.Lock()
	defer cx.busy.Unlock()
	if cx.depth > 0 {
		cx.scoped = append(cx.scoped, h.reference)
		return h
	}
	cx.pace(h.reference)
	return h.keep()
}

// share returns a new count on an object for C to own, or 0 for nil.
func (cx *Context) share(h *handle) word {
	if h == nil {
		return 0
	}
	if !h.borrow() {
		cx.Fail(errorf(ErrState, "a handle was %w; %s", ErrReleased, keepAdvice))
		return 0
	}
	defer h.reference.giveBack()
	return tn_retain.plain(h.reference.native)
}

const keepAdvice = "call Keep on one that must outlive its scope"

// lent wraps an object that C has only lent.
func lent[T counted](cx *Context, native word) *T { return owned[T](cx, tn_retain.plain(native)) }

func owned[T counted](cx *Context, native word) *T { return (*T)(unsafe.Pointer(cx.adopt(native))) }

func bases[T counted](items []*T) []*handle {
	return unsafe.Slice((**handle)(unsafe.Pointer(unsafe.SliceData(items))), len(items))
}
