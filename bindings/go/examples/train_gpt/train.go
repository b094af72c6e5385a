package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"os/signal"
	"syscall"

	tenon "tenon.local/tenon.git/bindings/go"
)

// The curve has a row for each step: its learning rate, its loss, and a validation loss.
const columns = 3

// notValidated is C's NaN, which is one bit away from Go's, so that checkpoints match to the byte.
var notValidated = math.Float64frombits(0x7ff8 << 48)

func train(cx *tenon.Context, model *tenon.Module, loader *tenon.Loader) error {
	optimizer := tenon.NewAdamW(cx, model.Parameters(cx))
	scheduler := tenon.NewLambdaLR(cx, optimizer, func(group, step int) float64 { return 1 })
	scaler := tenon.NewGradScaler(cx, tenon.GradScalerOptions{Enabled: new(false)}) // for float16 only

	// All that the next step depends on. The same dict is restored and saved.
	run := tenon.NewDict(cx, "model", model, "optimizer", optimizer, "scheduler", scheduler,
		"scaler", scaler, "loader", loader, "generator", cx.DefaultGenerator(), "curve", nil)
	var curve []float64
	if *resume {
		if err := cx.Restore(run, *checkpoint); err != nil {
			return err
		}
		curve = tenon.ToSlice[float64](cx, run.Tensor(cx, "curve"))
		log.Printf("Resuming after step %d", len(curve)/columns)
	}

	// The first signal ends the loop after its step. A second one kills, which a save survives.
	running := context.Background()
	if *checkpoint != "" {
		var stop context.CancelFunc
		running, stop = signal.NotifyContext(running, os.Interrupt, syscall.SIGTERM)
		context.AfterFunc(running, stop)
		defer stop()
	}

	step := uint(len(curve) / columns)
	for step < *steps && running.Err() == nil && cx.Err() == nil {
		for batch := range loader.Batches(cx) {
			rate := optimizer.LR(cx, 0)
			optimizer.ZeroGrad(cx)
			loss := lossOn(cx, model, batch[0])
			scaler.Scale(cx, loss).Backward(cx)
			scaler.Step(cx, optimizer)
			scaler.Update(cx)
			scheduler.Step(cx)

			value := loss.Item(cx)
			curve = append(curve, rate, value, notValidated)
			if step++; cx.Err() == nil && (step%50 == 0 || step == *steps) {
				log.Printf("step %d/%d  loss %.4f", step, *steps, value)
			}
			if step == *steps || running.Err() != nil {
				break
			}
		}
	}
	if *checkpoint == "" {
		return cx.Err()
	}

	run.Set(cx, "curve", tenon.ShareSlice(cx, curve, int(step), columns))
	if err := cx.Save(run, *checkpoint, tenon.SaveOptions{Format: tenon.FileTenon}); err != nil {
		return err
	}
	if running.Err() != nil {
		return fmt.Errorf("interrupted after step %d and saved to %s; --resume goes on", step, *checkpoint)
	}
	return nil
}
