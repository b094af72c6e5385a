package tenon_test

import (
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	tenon "tenon.local/tenon.git/bindings/go"
)

// newContext returns a seeded context, which must hold no error when the test ends.
func newContext(t *testing.T) *tenon.Context {
	t.Helper()
	cx, err := tenon.NewContext()
	if err != nil {
		t.Fatal(err)
	}
	cx.ManualSeed(1)
	t.Cleanup(func() { succeeds(t, cx.Close()) })
	return cx
}

func succeeds(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err, target error, words string) {
	t.Helper()
	if !errors.Is(err, target) || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want %v with %q", err, target, words)
	}
}

func same[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func equal[T comparable](t *testing.T, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// holds compares a tensor's elements, to float32's precision.
func holds(t *testing.T, cx *tenon.Context, tensor *tenon.Tensor, want ...float64) {
	t.Helper()
	got := tenon.ToSlice[float64](cx, tensor)
	succeeds(t, cx.TakeErr())
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-6*(1+math.Abs(b)) }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func leaf(cx *tenon.Context, values ...float64) *tenon.Tensor {
	x := tenon.FromSlice(cx, values)
	x.SetRequiresGrad(cx, true)
	return x
}

func list(tensors ...*tenon.Tensor) []*tenon.Tensor { return tensors }

// collectUntil runs the collector until something has been freed.
func collectUntil(t *testing.T, freed func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !freed(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it was never freed")
		}
		runtime.GC()
	}
}
