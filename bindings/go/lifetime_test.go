package tenon_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"weak"

	tenon "tenon.local/tenon.git/bindings/go"
)

func TestScopeReleasesAllButWhatIsKept(t *testing.T) {
	cx := newContext(t)
	succeeds(t, cx.SetDefaultDevice("reference")) // where no other test leaves garbage
	var kept, lost *tenon.Tensor
	func() {
		defer func() { same(t, recover(), "out") }()
		_ = cx.Scope(func() error {
			kept = cx.Ones([]int{1024}).Keep()
			lost = cx.Compute(func() *tenon.Tensor { return kept.Neg(cx).Neg(cx) })
			same(t, cx.MemoryAllocated(""), 2*4096)
			panic("out")
		})
	}()
	same(t, cx.MemoryAllocated(""), 4096)
	kept.Add(cx, lost)
	fails(t, cx.TakeErr(), tenon.ErrReleased, "add: argument 2")
	same(t, strings.Contains(lost.String(), "after release"), true)
	kept.Release()
	kept.Release()
	same(t, cx.MemoryAllocated(""), 0)

	new(tenon.Tensor).Dim(cx)
	fails(t, cx.TakeErr(), tenon.ErrReleased, "dim")
	closed := newContext(t)
	succeeds(t, closed.Close())
	fails(t, closed.Scope(func() error { return nil }), tenon.ErrReleased, "closed")
}

func TestReleaseMayRaceWithUse(t *testing.T) {
	cx, other := newContext(t), newContext(t)
	for range 300 {
		x := cx.Ones([]int{4096})
		started := make(chan struct{})
		var wait sync.WaitGroup
		wait.Go(func() {
			close(started)
			for sum := 4096.0; other.Err() == nil; sum = x.Sum(other).Item(other) {
				same(t, sum, 4096)
				runtime.Gosched()
			}
		})
		<-started
		wait.Go(x.Release)
		x.Release()
		wait.Wait()
		fails(t, other.TakeErr(), tenon.ErrReleased, "sum")
	}
}

func TestSharingAContextIsAnErrorAndNoCrash(t *testing.T) {
	cx := newContext(t)
	x := cx.Ones([]int{64})
	var wait sync.WaitGroup
	for range 8 {
		wait.Go(func() {
			for range 500 {
				err := cx.Scope(func() error { x.Exp(cx).Sum(cx).Item(cx); return nil })
				// A call may also see nil from one whose error another goroutine has taken.
				if err != nil && !errors.Is(err, tenon.ErrConflict) && !errors.Is(err, tenon.ErrReleased) &&
					!errors.Is(err, tenon.ErrArgument) {
					t.Error(err)
				}
			}
		})
	}
	wait.Wait()

	inside, leave := make(chan struct{}), make(chan struct{})
	slow := tenon.NewModule(cx, tenon.ForwardFunc(func(_ *tenon.Context, x *tenon.Tensor) *tenon.Tensor {
		close(inside)
		<-leave
		return x
	}))
	wait.Go(func() { slow.Call(cx, x) })
	<-inside
	same(t, x.Neg(cx), nil)
	close(leave)
	wait.Wait()
	fails(t, cx.TakeErr(), tenon.ErrConflict, "neg: the context is busy")
	holds(t, cx, x.Sum(cx), 64)
}

func TestCollectorFreesAModuleAndItsCallbacks(t *testing.T) {
	cx := newContext(t)
	witness := func() weak.Pointer[[64]int] {
		state := new([64]int)
		body := tenon.NewModule(cx, tenon.ForwardFunc(func(cx *tenon.Context, x *tenon.Tensor) *tenon.Tensor {
			return x.Add(cx, state[0])
		}))
		m := tenon.NewModule(cx, residual{body})
		m.RegisterForwardPreHook(cx, func(*tenon.Context, *tenon.Module, tensors) tensors { state[0]++; return nil })
		holds(t, cx, m.DeepCopy(cx).Call(cx, leaf(cx, 1)), 3)

		cx.Fail(os.ErrClosed) // a call that is never made must let go of its callback too
		m.Apply(cx, func(*tenon.Context, *tenon.Module) { state[0]++ })
		same(t, cx.TakeErr(), os.ErrClosed)
		return weak.Make(state)
	}()
	collectUntil(t, func() bool { return witness.Value() == nil && tenon.LiveObjects(tenon.KindModule) == 0 })
}

func libraryThreads(t *testing.T) (count int) {
	names, err := filepath.Glob("/proc/self/task/*/comm")
	succeeds(t, err)
	for _, path := range names {
		if name, _ := os.ReadFile(path); strings.HasPrefix(string(name), "tenon-cpu") {
			count++
		}
	}
	return count
}

// The model is y = w*sum(x), with one w throughout. Each step lowers w by 1, and all sums are exact.
func TestManyInferWhileOneTrainsAndSwaps(t *testing.T) {
	const readers, generations, width, threads = 64, 8, 256, 3
	type published struct {
		model  *tenon.Module
		weight float64
	}
	cx := newContext(t)
	defer cx.SetNumThreads(cx.NumThreads())
	cx.SetNumThreads(threads)
	first := tenon.NewModule(cx, residual{tenon.NewLinear(cx, width, width, tenon.LinearOptions{Bias: new(false)})})
	first.Parameter(cx, "body.weight").InitZeros(cx)
	var current atomic.Pointer[published]
	current.Store(&published{first, 0})

	answers := make(chan struct{})
	var wait sync.WaitGroup
	for reader := range readers {
		cx := newContext(t)
		wait.Go(func() {
			cx.SetInferenceMode(true)
			for range generations {
				served := current.Load()
				cx.Fail(cx.Scope(func() error {
					y := served.model.Call(cx, cx.Full([]int{64, width}, float64(reader)))
					want := float64(reader) * (1 + served.weight*width)
					equal(t, []float64{y.Min(cx).Item(cx), y.Max(cx).Item(cx)}, want, want)
					return nil
				}))
				answers <- struct{}{}
			}
		})
	}
	most := 0
	for range generations {
		cx.Fail(cx.Scope(func() error {
			served := current.Load()
			next := served.model.DeepCopy(cx).Keep()
			next.Call(cx, cx.Ones([]int{width})).Sum(cx).Backward(cx)
			tenon.NewSGD(cx, next.Parameters(cx), tenon.SGDOptions{LR: new(1.0)}).Step(cx)
			current.Store(&published{next, served.weight - 1})
			return nil
		}))
		for range readers {
			<-answers
		}
		most = max(most, libraryThreads(t))
	}
	wait.Wait()
	if most < 1 || most > threads {
		t.Errorf("the library had %d threads of its own, and was told to compute with %d", most, threads)
	}
}
