package tenon

import (
	"runtime"
	"sync"
)

// Scope runs body, and then releases every handle that the context made meanwhile, except those
// that [Tensor.Keep] and its kin were called on. Scopes nest, and close on a panic too.
//
// It returns the context's error, which it clears, or else body's.
func (cx *Context) Scope(body func() error) error {
	if cx.Err() == nil {
		cx.inScope(func() { cx.Fail(body()) })
	}
	return cx.TakeErr()
}

// Compute runs body in a scope of its own, and hands only its result outward. An error stays in the
// context, as for any op.
func (cx *Context) Compute(body func() *Tensor) *Tensor {
	var result word
	cx.inScope(func() { result = cx.share(body().base()) })
	return owned[Tensor](cx, result)
}

func (cx *Context) inScope(body func()) {
	if !acquire(cx, "scope") {
		return
	}
	cx.depth++
	start := len(cx.scoped)
	cx.busy.Unlock()
	defer cx.closeScope(start)
	body()
}

func (cx *Context) closeScope(start int) {
	cx.busy.Lock()
	defer cx.busy.Unlock()
	start = min(start, len(cx.scoped)) // goroutines that wrongly share a context close in any order
	dead := make([]word, 0, 64)
	for _, r := range cx.scoped[start:] {
		if r.end(kept) {
			dead = append(dead, r.native)
		} else {
			cx.pace(r)
		}
	}
	release(dead...)
	clear(cx.scoped[start:])
	cx.scoped = cx.scoped[:start]
	cx.depth--
}

// Go starts a collection when its own heap has grown, and a tensor of any size adds a few words to
// that. So for handles that only the collector will free, the binding applies the same rule to the
// library's memory: it collects when a device's use has grown by half, and by leastGrowth.
const leastGrowth = 4 << 20

var lowestUse = struct {
	sync.Mutex
	byDevice map[deviceKey]int // since the last collection that the device caused
}{byDevice: map[deviceKey]int{}}

// pace is told of each reference that is left to the collector. The context is locked.
func (cx *Context) pace(r *reference) {
	if cx.native == 0 || !r.borrow() {
		return
	}
	device, used := usageBehind(cx.native, r.native)
	r.giveBack()

	lowestUse.Lock()
	lowest, known := lowestUse.byDevice[device]
	due := known && used > lowest+lowest/2+leastGrowth
	if due || !known || used < lowest {
		lowestUse.byDevice[device] = used
	}
	lowestUse.Unlock()
	if due {
		runtime.GC()
		runtime.Gosched() // for the cleanups
	}
}
