package main

import "fmt"

// The rows that ratios and the server's table are made of.
const (
	streamRate      = "200 cameras, each on its own connection"
	eventRate       = "Events that they raise meanwhile"
	calmRate        = "200 such cameras of generated walkers"
	multiStreamRate = "200 cameras, 32 in each message"
	capacity        = "Cameras in real time, with 99% of frames answered within 40 ms"
	medianLatency   = "At half that load, the 99th percentile in the median run"
	ninthLatency    = "The same in the ninth best of 10 runs"
	promptRuns      = "Runs in which it was within 5 ms"
	loneCamera      = "One camera, frame by frame"
	explainedCamera = "One camera, with explanations"
	slowCameras     = "5,000 cameras at one frame a second"
	cameraMemory    = "Memory for each camera, among 1,000"
	pythonFrame     = "The Python client's processor time for a frame of 10 people"
	pythonCrowd     = "The same for 100 people"
	startUp         = "From start to first score"
)

// ratio is one row divided by another.
type ratio struct {
	name, meaning string
	over, under   row
}

func (r ratio) measured() bool { return r.over.rate > 0 && r.under.rate > 0 }

func (r ratio) value() float64 { return r.over.rate / r.under.rate }

// toPeer compares skelwatch with an engine that runs MPED-RNN. The suffix ends the ratios' names.
func (b *bench) toPeer(engine, suffix string) []ratio {
	f := b.figures
	best := f[engine+", best batch"]
	return []ratio{
		{"sliding" + suffix, "MPED-RNN on every window of real trajectories", f["Sliding"], best},
		{"independent" + suffix, "MPED-RNN on windows that share no frames", f["Independent"], best},
		{"batch1" + suffix, "MPED-RNN on one window a call, as the peer too", f["Batch1"], f[engine+", batch 1"]},
		{"batch8" + suffix, "MPED-RNN on eight windows a call, as the peer too", f["Batch8"], f[engine+", batch 8"]},
		{"stream" + suffix, "The whole server, with " + streamRate, f[streamRate], best},
		{"multistream" + suffix, "The whole server, with " + multiStreamRate, f[multiStreamRate], best},
		{"lone-camera" + suffix, "The whole server, with one camera; the peer takes 10 windows a call",
			f[loneCamera], f[engine+", batch 10"]},
		{"scorerpc" + suffix, "The whole server, with ScoreTrajectories", f["ScoreTrajectories, large"], best},
	}
}

func (b *bench) toONNXRuntime() []ratio {
	f := b.figures
	return append(b.toPeer("onnxruntime", ""),
		ratio{"acts", "The act network, on one row of each person", f["Acts"], f["acts-onnxruntime, best batch"]})
}

func (b *bench) toOpenVINO() []ratio { return b.toPeer("openvino", "-openvino") }

func (b *bench) toPyTorch() []ratio {
	f := b.figures
	return []ratio{
		{"train", "MPED-RNN, in batches of 256 windows", f["Step"], f["torch-train, best batch"]},
		{"acts-train", "The act network, in batches of 192 sequences of 48 rows",
			f["ActsTraining"], f["acts-torch-train, best batch"]},
	}
}

// toItself compares one of skelwatch's jobs with another.
func (b *bench) toItself() []ratio {
	f := b.figures
	streamed := f[streamRate].usage
	return []ratio{
		{"score-cores", "The rate of scoring on two cores, to that on one", f["Cameras-2"], f["Cameras"]},
		{"train-cores", "The rate of training on two cores, to that on one", f["Step-2"], f["Step"]},
		{"crowd", "The time of a frame of 300 people, to one of 10",
			f["Crowd/calm/people=10"], f["Crowd/calm/people=300"]},
		{"event-crowd", "The same during an event, with its clips",
			f["Crowd/alarm/people=10"], f["Crowd/alarm/people=300"]},
		{"tracker-crowd", "The same for the tracker alone", f["Update/people=10"], f["Update/people=300"]},
		{"tracker", "The time of 10 sliding windows, to that of tracking 10 people",
			row{rate: crowd * f["Update/people=10"].rate}, f["Sliding"]},
		{"acts-cost", "The server's time for a streamed frame, to the part that is not for acts",
			row{rate: streamed.sampled}, row{rate: streamed.sampled - streamed.inActs}},
		{"json", "The rate of a large ScoreClip as JSON over HTTP, to that by gRPC",
			f["ScoreClip as JSON over HTTP, large"], f["ScoreClip, large"]},
	}
}

// toTargets are at least 1 when a figure of the server's table is as low as it should be.
func (b *bench) toTargets() []ratio {
	f := b.figures
	return []ratio{
		{name: "latency", over: row{rate: promptReply}, under: f[ninthLatency]},
		{name: "camera-memory", over: row{rate: 300}, under: f[cameraMemory]},
		{name: "startup", over: row{rate: 100}, under: f[startUp]},
	}
}

// printRatios prints a line for programs to read for each ratio whose two sides were measured.
func (b *bench) printRatios() {
	fmt.Println()
	for _, group := range [][]ratio{b.toONNXRuntime(), b.toOpenVINO(), b.toPyTorch(), b.toItself(), b.toTargets()} {
		for _, r := range group {
			if r.measured() {
				fmt.Printf("ratio %s %.2f\n", r.name, r.value())
			}
		}
	}
}
