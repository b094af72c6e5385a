package tenon

import "iter"

// ExampleSource makes one example of a dataset, as a tree: usually a []*Tensor. A loader's workers
// call it at the same time, each with its own context.
type ExampleSource func(cx *Context, index int) (any, error)

func (f ExampleSource) invoke(cx *Context, w []word) word { return cx.giveTree(f(cx, int(w[1]))) }

// Transform makes an example from another, which it must not write to, for [Dataset.Map].
type Transform func(cx *Context, example any) (any, error)

func (f Transform) invoke(cx *Context, w []word) word {
	return cx.giveTree(f(cx, cx.unpack(tn_retain.plain(w[1]))))
}

// Collate makes a batch from examples, for [Loader.SetCollate].
type Collate func(cx *Context, examples []any) (any, error)

func (f Collate) invoke(cx *Context, w []word) word {
	return cx.giveTree(f(cx, cx.unpackList(tn_retain.plain(w[1]))))
}

// IndexSource gives an epoch's indices for [NewSampler]: one integer *Tensor, or a []*Tensor with
// one for each batch.
type IndexSource func(cx *Context, epoch int) (any, error)

func (f IndexSource) invoke(cx *Context, w []word) word { return cx.giveTree(f(cx, int(w[1]))) }

// Next returns the next batch as a tree, or nil at the end of an epoch, after which the next epoch
// starts.
func (l *Loader) Next(cx *Context) any {
	return cx.unpack(cx.begin(tn_loader_next).handle(l.base()).run())
}

// Batches ranges over one epoch of batches that are lists of tensors. Each round of the loop is a
// scope. An error ends the loop and stays in the context, so check [Context.Err] after it.
func (l *Loader) Batches(cx *Context) iter.Seq[[]*Tensor] { return BatchesOf[[]*Tensor](cx, l) }

// BatchesOf is [Loader.Batches] for batches of any type that [As] converts to.
func BatchesOf[T any](cx *Context, loader *Loader) iter.Seq[T] {
	return func(yield func(T) bool) {
		loader.Begin(cx)
		for more := true; more && cx.Err() == nil; {
			cx.inScope(func() {
				next := loader.Next(cx)
				if more = next != nil; more {
					batch := As[T](cx, next)
					more = cx.Err() == nil && yield(batch)
				}
			})
		}
	}
}
