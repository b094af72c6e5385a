package tenon

// A callback must use the context that it is passed. It runs in a scope, which also owns its
// arguments. It fails through [Context.Fail] or by panicking.

// TensorHook sees a tensor's gradient before it is used, and returns a replacement or nil.
type TensorHook func(cx *Context, grad *Tensor) *Tensor

func (f TensorHook) invoke(cx *Context, w []word) word {
	return cx.giveTensor(f(cx, lent[Tensor](cx, w[1])))
}

// ForwardPreHook sees a module's inputs, and returns others or nil.
type ForwardPreHook func(cx *Context, module *Module, inputs []*Tensor) []*Tensor

func (f ForwardPreHook) invoke(cx *Context, w []word) word {
	return cx.giveReplacements(f(cx, lent[Module](cx, w[0]), lentTensors(cx, w[1], w[2])))
}

// ForwardHook sees a module's inputs and outputs, and returns other outputs or nil.
type ForwardHook func(cx *Context, module *Module, inputs, outputs []*Tensor) []*Tensor

func (f ForwardHook) invoke(cx *Context, w []word) word {
	inputs, outputs := lentTensors(cx, w[1], w[2]), lentTensors(cx, w[3], w[4])
	return cx.giveReplacements(f(cx, lent[Module](cx, w[0]), inputs, outputs))
}

// BackwardPreHook sees the gradients of a module's outputs, and returns others or nil.
type BackwardPreHook func(cx *Context, module *Module, gradOutputs []*Tensor) []*Tensor

func (f BackwardPreHook) invoke(cx *Context, w []word) word { return ForwardPreHook(f).invoke(cx, w) }

// BackwardHook sees the gradients of a module's inputs and outputs, and returns others for the
// inputs or nil.
type BackwardHook func(cx *Context, module *Module, gradInputs, gradOutputs []*Tensor) []*Tensor

func (f BackwardHook) invoke(cx *Context, w []word) word { return ForwardHook(f).invoke(cx, w) }

// ModuleVisitor does something to one module of a tree, for [Module.Apply].
type ModuleVisitor func(cx *Context, module *Module)

func (f ModuleVisitor) invoke(cx *Context, w []word) word {
	f(cx, lent[Module](cx, w[0]))
	return 0
}
