package tenon_test

import (
	"errors"
	"io/fs"
	"runtime"
	"strings"
	"testing"

	tenon "tenon.local/tenon.git/bindings/go"
)

type tensors = []*tenon.Tensor

var cube = tenon.Function{
	Name: "Cube",
	Forward: func(cx *tenon.Context, call *tenon.FunctionCall, inputs tensors) tensors {
		call.SaveForBackward(cx, inputs...)
		return list(inputs[0].Pow(cx, 3))
	},
	Backward: func(cx *tenon.Context, call *tenon.FunctionCall, grads tensors) tensors {
		x := call.SavedTensors(cx)[0]
		return list(grads[0].Mul(cx, x.Square(cx).Mul(cx, 3)))
	},
}

func TestCustomBackward(t *testing.T) {
	cx := newContext(t)
	x := leaf(cx, 2, -1)
	total := tenon.Nth(cx, cube.Apply(cx, x), 0).Sum(cx)
	slope := cx.AutogradGrad(list(total), list(x), tenon.AutogradGradOptions{CreateGraph: true})
	holds(t, cx, tenon.Nth(cx, slope, 0), 12, 3)
	slope[0].Sum(cx).Backward(cx)
	holds(t, cx, x.Grad(cx), 12, -6)

	cubed := func(cx *tenon.Context, inputs tensors) tensors { return cube.Apply(cx, inputs...) }
	same(t, cx.Gradcheck(cubed, list(x)), true)
	x.SetGrad(cx, nil)
	tenon.Nth(cx, cx.Checkpoint(cubed, x), 0).Sum(cx).Backward(cx)
	holds(t, cx, x.Grad(cx), 12, 3)

	tenon.Function{Name: "Half", Forward: cube.Forward}.Apply(cx, x)
	fails(t, cx.TakeErr(), tenon.ErrArgument, "nil")
}

func TestHooks(t *testing.T) {
	cx := newContext(t)
	m, x := tenon.NewTanh(cx), leaf(cx, -1)
	m.RegisterForwardPreHook(cx, func(cx *tenon.Context, _ *tenon.Module, inputs tensors) tensors {
		return list(inputs[0].Add(cx, 1))
	})
	after := m.RegisterForwardHook(cx, func(cx *tenon.Context, _ *tenon.Module, _, outputs tensors) tensors {
		return list(outputs[0].Add(cx, 5))
	})
	m.RegisterFullBackwardPreHook(cx, func(cx *tenon.Context, _ *tenon.Module, grads tensors) tensors {
		return list(grads[0].Mul(cx, 2))
	})
	var seen *tenon.Tensor
	m.RegisterFullBackwardHook(cx, func(_ *tenon.Context, _ *tenon.Module, grads, _ tensors) tensors {
		seen = grads[0].Keep()
		return nil
	})
	x.RegisterHook(cx, func(cx *tenon.Context, grad *tenon.Tensor) *tenon.Tensor { return grad.Mul(cx, 10) })

	y := m.Call(cx, x)
	y.Backward(cx)
	holds(t, cx, y, 5)
	holds(t, cx, seen, 2)
	holds(t, cx, x.Grad(cx), 20)
	after.Remove(cx)
	holds(t, cx, m.Call(cx, x), 0)
}

// Each of these runs trouble inside a different kind of callback.
var callbacks = map[string]func(cx *tenon.Context, trouble func(*tenon.Context)){
	"nested forward": func(cx *tenon.Context, trouble func(*tenon.Context)) {
		inner := tenon.ForwardFunc(func(cx *tenon.Context, x *tenon.Tensor) *tenon.Tensor { trouble(cx); return x })
		tenon.NewModule(cx, residual{Body: tenon.NewModule(cx, inner)}).Call(cx, leaf(cx, 1))
	},
	"backward": func(cx *tenon.Context, trouble func(*tenon.Context)) {
		f := cube
		f.Backward = func(cx *tenon.Context, _ *tenon.FunctionCall, grads tensors) tensors { trouble(cx); return grads }
		f.Apply(cx, leaf(cx, 1))[0].Backward(cx)
	},
	"worker": func(cx *tenon.Context, trouble func(*tenon.Context)) {
		dataset := tenon.NewDataset(cx, 1, func(cx *tenon.Context, index int) (any, error) {
			trouble(cx)
			return index, cx.TakeErr()
		})
		loader := tenon.NewLoader(cx, dataset, tenon.LoaderOptions{NumWorkers: 2})
		defer loader.Close(cx)
		loader.Next(cx)
	},
	"optimizer": func(cx *tenon.Context, trouble func(*tenon.Context)) {
		update := func(cx *tenon.Context, _ *tenon.Optimizer) { trouble(cx) }
		tenon.NewOptimizer(cx, "Idle", list(leaf(cx, 1)), tenon.NewDict(cx), update).Step(cx)
	},
}

func TestACallbacksErrorOrPanicComesBackIntact(t *testing.T) {
	for name, run := range callbacks {
		t.Run(name, func(t *testing.T) {
			cx := newContext(t)
			mine := &fs.PathError{Op: "open", Path: "100%d.png", Err: fs.ErrNotExist}
			run(cx, func(cx *tenon.Context) { cx.Fail(mine) })
			fails(t, cx.Err(), tenon.ErrUser, "100%d.png")
			found, _ := errors.AsType[*fs.PathError](cx.TakeErr())
			same(t, found, mine)

			run(cx, func(*tenon.Context) { panic(42) })
			panicked, ok := errors.AsType[*tenon.PanicError](cx.TakeErr())
			same(t, ok && panicked.Value == 42 && strings.Contains(string(panicked.Stack), "callback_test.go"), true)

			run(cx, func(cx *tenon.Context) { _ = cx.Ones([]int{2}).Unbind(cx, 3)[0] })
			fails(t, cx.Err(), tenon.ErrIndex, "unbind")
			_, ok = errors.AsType[runtime.Error](cx.TakeErr())
			same(t, ok, true)
		})
	}
}

func TestACallbackMustUseItsOwnContext(t *testing.T) {
	outer := newContext(t)
	var escaped *tenon.Context
	m := tenon.NewModule(outer, tenon.ForwardFunc(func(cx *tenon.Context, x *tenon.Tensor) *tenon.Tensor {
		escaped = cx
		fails(t, cx.Close(), tenon.ErrState, "callback")
		fails(t, outer.Close(), tenon.ErrConflict, "busy")
		return x.Neg(outer)
	}))
	m.Call(outer, leaf(outer, 1))
	fails(t, outer.TakeErr(), tenon.ErrConflict, "in a callback use the one that it is passed")
	escaped.Ones([]int{1})
	fails(t, escaped.Err(), tenon.ErrReleased, "callback has returned")
}

func TestWarningsReachTheHandler(t *testing.T) {
	cx := newContext(t)
	var warnings []string
	cx.SetWarningHandler(func(message string) { warnings = append(warnings, message) })
	defer cx.SetWarningHandler(nil)
	leaf(cx, 1).Neg(cx).Grad(cx)
	same(t, len(warnings) == 1 && strings.Contains(warnings[0], "leaf"), true)
}
