// Command bench prints a JSON line with the median time of a training step for each workload that
// is named, or for both: tiny, gpt. It takes them as tenon-bench does in C.
package main

import (
	"flag"
	"fmt"
	"log"
	"slices"
	"time"

	tenon "tenon.local/tenon.git/bindings/go"
	"tenon.local/tenon.git/bindings/go/examples/gpt"
)

const (
	warmUpSteps = 2
	fewestSteps = 5
	duration    = 2 * time.Second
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

func measure(cx *tenon.Context, name string) error {
	cx.ManualSeed(0)
	model, inputs, targets := workloads[name](cx)
	optimizer := tenon.NewAdamW(cx, model.Parameters(cx))
	timedStep := func() time.Duration {
		start := time.Now()
		cx.Fail(cx.Scope(func() error {
			optimizer.ZeroGrad(cx)
			loss := model.Call(cx, inputs).CrossEntropy(cx, targets)
			loss.Backward(cx)
			optimizer.Step(cx)
			loss.Item(cx)
			return nil
		}))
		return time.Since(start)
	}

	first := timedStep()
	for range warmUpSteps {
		timedStep()
	}
	var times []time.Duration
	for total := time.Duration(0); total < duration || len(times) < fewestSteps; {
		taken := timedStep()
		if err := cx.Err(); err != nil {
			return err
		}
		times, total = append(times, taken), total+taken
	}
	slices.Sort(times)
	median := (times[(len(times)-1)/2] + times[len(times)/2]) / 2
	_, err := fmt.Printf("{\"workload\": %q, \"step_ms\": %.4f, \"first_step_s\": %.3f}\n",
		name, median.Seconds()*1e3, first.Seconds())
	return err
}

func run(names []string, device string, threads int) error {
	for _, name := range names {
		if workloads[name] == nil {
			return fmt.Errorf("there is no workload %q", name)
		}
	}
	cx, err := tenon.NewContext()
	if err != nil {
		return err
	}
	cx.Fail(cx.SetDefaultDevice(device))
	if threads != 0 {
		cx.SetNumThreads(threads)
	}
	for _, name := range names {
		cx.Fail(cx.Scope(func() error { return measure(cx, name) }))
	}
	return cx.Close()
}

func main() {
	log.SetFlags(0)
	device := flag.String("device", "cpu", "the `name` of one that \"tenon info\" lists")
	threads := flag.Int("threads", 0, "how many the CPU computes with")
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"tiny", "gpt"}
	}
	if err := run(names, *device, *threads); err != nil {
		log.Fatal("tenon-bench-go: ", err)
	}
}
