package tenon

import "math"

// LRLambda gives the factor on a group's initial rate at an epoch, for [NewLambdaLR].
type LRLambda func(group, epoch int) float64

func (f LRLambda) invoke(_ *Context, w []word) word {
	return word(math.Float64bits(f(int(w[1]), int(w[2]))))
}

// OptimizerUpdate is one step of an optimizer of your own, for [NewOptimizer]. It runs with
// gradients off, and changes the parameters and their [Optimizer.State] in place.
type OptimizerUpdate func(cx *Context, optimizer *Optimizer)

func (f OptimizerUpdate) invoke(cx *Context, w []word) word {
	f(cx, lent[Optimizer](cx, w[0]))
	return 0
}
