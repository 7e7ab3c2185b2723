package model

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/skelwatch/skelwatch/internal/compute/nn"
	"github.com/skelwatch/skelwatch/internal/sim/shareddata"
)

func TestEngineMatchesTheAuthorsWindow(t *testing.T) {
	for _, name := range []string{"hr-shanghaitech", "hr-avenue"} {
		m, err := Load(shareddata.Path(t, "reference/"+name+".safetensors"))
		must(t, err)
		data, err := os.ReadFile(shareddata.Path(t, "reference/"+name+"-window.json"))
		must(t, err)
		var want struct {
			Scaled, Reconstructed, Predicted map[string][][]float32
			ReconstructionError              []float32 `json:"reconstruction_error"`
			PredictionError                  []float32 `json:"prediction_error"`
		}
		must(t, json.Unmarshal(data, &want))

		onEveryKernel(t, func(t *testing.T) {
			window := make([]float32, (m.Window+m.Horizon)*m.RowSize())
			for p := range parts {
				for step, values := range want.Scaled[p.String()] {
					copy(p.Of(window[step*m.RowSize():]), values)
				}
			}
			engine := m.NewEngine(Outputs)
			embedAll(engine, window)
			got := engine.Run([][]float32{window})
			for p := range parts {
				wantClose(
					t,
					name+" reconstructed "+p.String(),
					got.Reconstructed(0, p),
					slices.Concat(want.Reconstructed[p.String()]...),
				)
				wantClose(t, name+" predicted "+p.String(), got.Predicted(0, p), slices.Concat(want.Predicted[p.String()]...))
			}
			reconstruction, prediction := got.Errors(0)
			wantClose(
				t,
				name+" errors",
				slices.Concat(reconstruction, prediction),
				slices.Concat(want.ReconstructionError, want.PredictionError),
			)
		})
	}
}

// The tape machine runs the whole graph from the features on: nothing is cut, cached or reused.
// letWindows gives the tape machine's inputs one window in each lane.
func letWindows(t *testing.T, fields map[*nn.Node]int, windows [][]float32) {
	for node, offset := range fields {
		tile := make([]float32, node.DataSize())
		for i := range tile {
			if window := windows[i%nn.TapeLanes]; offset < len(window) {
				tile[i] = window[offset+i/nn.TapeLanes]
			}
		}
		must(t, gorgonia.Let(node, tensor.New(tensor.WithShape(node.Shape()...), tensor.WithBacking(tile))))
	}
}

func TestEngineMatchesGorgoniasTapeMachine(t *testing.T) {
	for name, shape := range testShapes {
		t.Run(name, func(t *testing.T) {
			onEveryKernel(t, func(t *testing.T) {
				m := randomModel(t, shape)
				windows := randomWindows(m, nn.TapeLanes, m.RowSize())
				engine := m.NewEngine(PartErrors | States | Outputs)
				for _, window := range windows {
					embedAll(engine, window)
				}
				got := engine.Run(windows)

				served := m.servingGraph()
				letWindows(t, fieldsOf(served.rows, m.RowSize()), windows)
				tape := gorgonia.NewTapeMachine(served.graph.Expr)
				must(t, tape.RunAll())
				for lane := range windows {
					var want []float32
					for _, node := range (&Results{shape: m.Shape}).choose(served.unrolled, PartErrors|States|Outputs) {
						for row := range nn.Rows(node) {
							want = append(want, node.Value().(*tensor.Dense).Float32s()[row*nn.TapeLanes+lane])
						}
					}
					wantClose(t, "outputs", got.at(lane, span{0, len(want)}), want)
				}
				must(t, tape.Close())
			})
		})
	}
}

func TestAWindowScoresAlikeInAnyCompany(t *testing.T) {
	onEveryKernel(t, func(t *testing.T) {
		m := randomModel(t, testShapes["mped"])
		windows := randomWindows(m, 2*TileSize()+1, m.RowSize())
		engine := m.NewEngine(0)
		var alone [][]float32
		for _, window := range windows {
			embedAll(engine, window)
			reconstruction, prediction := engine.Run([][]float32{window}).Errors(0)
			alone = append(alone, slices.Concat(reconstruction, prediction))
		}
		for count := range len(windows) + 1 {
			results := engine.Run(windows[:count])
			for i := range count {
				reconstruction, prediction := results.Errors(i)
				if !slices.Equal(slices.Concat(reconstruction, prediction), alone[i]) {
					t.Fatalf("window %d of %d: errors %v %v, but alone %v", i, count, reconstruction, prediction, alone[i])
				}
			}
		}
		rows := [][]float32{windows[0]}
		if allocations := testing.AllocsPerRun(3, func() { engine.Embed(rows); engine.Run(windows) }); allocations > 0 {
			t.Errorf("a warm engine allocated %v times", allocations)
		}
	})
}

func TestNewestOnlyGivesTheLastError(t *testing.T) {
	for name, shape := range testShapes {
		m := randomModel(t, shape)
		windows, engine := randomWindows(m, 1, m.RowSize()), m.NewEngine(NewestOnly)
		embedAll(engine, windows[0])
		reconstruction, prediction := m.NewEngine(0).Run(windows).Errors(0)
		all := slices.Concat(reconstruction, prediction)
		reconstruction, prediction = engine.Run(windows).Errors(0)
		wantClose(t, name, slices.Concat(reconstruction, prediction), all[len(all)-1:])
	}
}

func TestEveryWayToRunAWindowAgrees(t *testing.T) {
	for name, shape := range testShapes {
		m := randomModel(t, shape)
		windows, whole := randomWindows(m, 1, m.RowSize()), m.NewEngine(Outputs)
		unembedded := m.NewEngine(Outputs | Unembedded).Run(windows)
		embedAll(whole, windows[0])
		want, recalled, foreseen := whole.Run(
			windows,
		), m.NewEngine(LastReconstructed).
			Run(windows),
			m.NewEngine(LastPredicted).
				Run(windows)
		for p := range parts {
			last := func(rows []float32) []float32 { return rows[max(0, len(rows)-p.Size()):] }
			wantClose(t, name, unembedded.Reconstructed(0, p), want.Reconstructed(0, p))
			wantClose(t, name, unembedded.Predicted(0, p), want.Predicted(0, p))
			wantClose(t, name, recalled.Reconstructed(0, p), last(want.Reconstructed(0, p)))
			wantClose(t, name, foreseen.Predicted(0, p), last(want.Predicted(0, p)))
		}
	}
}

func TestFoldingChangesNoOutput(t *testing.T) {
	for _, shift := range []float32{-0.03, 0.03} {
		m := randomModel(t, testShapes["mped"])
		plain := newNetwork(m.Shape, &layout{graph: nn.NewGraph(), weights: m.Weights})
		for _, st := range []*stage{plain.encoder, plain.reconstructor, plain.predictor} {
			bias := plain.graph.Values(st.branches[Local].message.bias)
			for i := range bias {
				bias[i] += shift
			}
		}
		folded := newNetwork(m.Shape, &layout{graph: nn.NewGraph(), weights: m.Weights})
		if folded.fold(); folded.predictor.branches[Local].flipped != (shift > 0) {
			t.Fatalf("with biases moved by %v, flipped is %v", shift, shift < 0)
		}
		outputs := func(n *network) []float32 {
			u := n.unroll()
			program := nn.Program{Fields: fieldsOf(u.rows, FeatureSize)}
			for _, step := range u.outputs {
				program.Outputs = append(program.Outputs, step[:]...)
			}
			values, _ := n.graph.NewRunner(program).Run(randomWindows(m, 5, FeatureSize))
			return values
		}
		wantClose(t, "outputs", outputs(folded), outputs(plain))
	}
}

func TestOverlaidRowsGiveTheSamePredictionErrors(t *testing.T) {
	for name, shape := range testShapes {
		m := randomModel(t, shape)
		window, whole, overlaid := randomWindows(m, 1, m.RowSize())[0], m.NewEngine(0), m.NewEngine(Overlaid)
		var short []float32
		for row := range slices.Chunk(window, m.RowSize()) {
			short = append(short, row[:m.OverlaidRowSize()]...)
		}
		embedAll(whole, window)
		embedAll(overlaid, short[:m.Window*m.OverlaidRowSize()])
		_, want := whole.Run([][]float32{window}).Errors(0)
		_, got := overlaid.Run([][]float32{short}).Errors(0)
		wantClose(t, name, got, want)
	}
}
