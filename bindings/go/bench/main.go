// Command bench takes turns as "tenon-bench --turns" does in C: for each number on its input it
// trains the named workload for that many steps, and prints the seconds that they took.
package main

import (
	"fmt"
	"log"
	"os"
	"time"

	tenon "tenon.local/tenon.git/bindings/go"
	"tenon.local/tenon.git/bindings/go/examples/gpt"
)

type workload func(cx *tenon.Context) (model *tenon.Module, inputs, targets *tenon.Tensor)

var workloads = map[string]workload{
	"tiny": func(cx *tenon.Context) (*tenon.Module, *tenon.Tensor, *tenon.Tensor) {
		model := tenon.NewSequential(cx, tenon.NewLinear(cx, 12, 24), tenon.NewReLU(cx), tenon.NewLinear(cx, 24, 4))
		return model, cx.Randn([]int{32, 12}), cx.Randint(0, 4, []int{32})
	},
	"gpt": func(cx *tenon.Context) (*tenon.Module, *tenon.Tensor, *tenon.Tensor) {
		model := gpt.New(cx, gpt.Sizes{Vocab: 65, Length: 128, Width: 128, Heads: 4, Layers: 4})
		return model, cx.Randint(0, 65, []int{16, 128}), cx.Randint(0, 65, []int{2048})
	},
}

func takeTurns(cx *tenon.Context, build workload) {
	cx.ManualSeed(0)
	model, inputs, targets := build(cx)
	optimizer := tenon.NewAdamW(cx, model.Parameters(cx))
	for cx.Err() == nil {
		var steps int
		if _, err := fmt.Scan(&steps); err != nil {
			return
		}
		start := time.Now()
		for range steps {
			cx.Fail(cx.Scope(func() error {
				optimizer.ZeroGrad(cx)
				loss := model.Call(cx, inputs).CrossEntropy(cx, targets)
				loss.Backward(cx)
				optimizer.Step(cx)
				loss.Item(cx)
				return nil
			}))
		}
		fmt.Println(time.Since(start).Seconds())
	}
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 || workloads[os.Args[1]] == nil {
		log.Fatal("name one workload: tiny or gpt")
	}
	cx, err := tenon.NewContext()
	if err != nil {
		log.Fatal(err)
	}
	cx.Fail(cx.Scope(func() error {
		takeTurns(cx, workloads[os.Args[1]])
		return nil
	}))
	if err := cx.Close(); err != nil {
		log.Fatal(err)
	}
}
