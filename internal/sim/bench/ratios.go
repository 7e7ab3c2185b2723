package main

import "fmt"

// The rows that ratios are made of.
const (
	onnxBest        = "ONNX Runtime, best batch"
	torchTraining   = "torch-train, batch 256"
	streamRate      = "Stream, 200 cameras"
	multiStreamRate = "StreamCameras, 200 cameras, 32 a message"
	streamLatency   = "  at half that load, 99% within"
	loneCamera      = "Stream, one camera, frame by frame"
	cameraMemory    = "memory of a camera, among 1,000"
	startUp         = "start-up to first score"
	trajectoryRPC   = "ScoreTrajectories, large"
)

// printRatios explains each ratio whose two sides were measured, and ends with a line for programs to read for each.
func (b *bench) printRatios() {
	f := b.figures
	var lines string
	fmt.Println()
	for _, r := range []struct {
		name, meaning string
		over, under   float64
	}{
		{"sliding", "windows along trajectories, to ONNX Runtime's best batch", f["Sliding"], f[onnxBest]},
		{"independent", "unrelated windows, to ONNX Runtime's best batch", f["Independent"], f[onnxBest]},
		{"batch1", "one window a call, to ONNX Runtime's", f["Batch1"], f["onnxruntime, batch 1"]},
		{"batch8", "eight windows a call, to ONNX Runtime's", f["Batch8"], f["onnxruntime, batch 8"]},
		{"train", "training, to PyTorch's at batch 256", f["Step"], f[torchTraining]},
		{"train-cores", "training on two cores, to one", f["Step-2"], f["Step"]},
		{"stream", "people scored through the server, to ONNX Runtime's best batch", f[streamRate], f[onnxBest]},
		{"multistream", "the same, with many cameras in each message", f[multiStreamRate], f[onnxBest]},
		{"scorerpc", "rows scored by ScoreTrajectories, to ONNX Runtime's best batch", f[trajectoryRPC], f[onnxBest]},
		{"lone-camera", "a lone camera's answers, to ONNX Runtime's calls of 10 windows",
			f[loneCamera], f["onnxruntime, batch 10"]},
		{"score-cores", "scoring in process on two cores, to one", f["Cameras-2"], f["Cameras"]},
		{"tracker", "the time of 10 sliding windows, to that of tracking 10 people",
			f["Update/people=10"] * 10, f["Sliding"]},
		{"tracker-crowd", "the time of tracking 300 people, to 10 (lower is better)",
			f["Update/people=10"], f["Update/people=300"]},
		{"latency", "5 ms, to the 99th percentile at half load", 5, f[streamLatency]},
		{"camera-memory", "300 KB, to what a camera of 10 people holds", 300, f[cameraMemory]},
		{"startup", "100 ms, to the time from start to first score", 100, f[startUp]},
	} {
		if r.over > 0 && r.under > 0 {
			fmt.Printf("%-14s %s\n", r.name, r.meaning)
			lines += fmt.Sprintf("ratio %s %.2f\n", r.name, r.over/r.under)
		}
	}
	fmt.Print("\n", lines)
}
