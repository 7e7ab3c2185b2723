package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

// leastSamples is the fewest samples of a profile from which the networks' share is told.
const leastSamples = 20

// printTables prints what was measured as the Markdown tables of docs/speed.md, in that page's order.
func (b *bench) printTables() {
	printTable(b.serverRows(), "On one core", "Measured", "Peak memory")
	printTable(comparisons(b.toONNXRuntime()), "`ratio`", "Work", "skelwatch", "ONNX Runtime", "Ratio")
	printTable(comparisons(b.toOpenVINO()), "`ratio`", "Work", "skelwatch", "OpenVINO", "Ratio")
	printTable(comparisons(b.toPyTorch()), "`ratio`", "Training", "skelwatch", "PyTorch", "Ratio")
	var costs [][]string
	for _, cells := range comparisons(b.toItself()) {
		costs = append(costs, slices.Delete(cells, 2, 4))
	}
	printTable(costs, "`ratio`", "Compares", "Ratio")
	printTable(b.interfaceRows(), "Call or command", "Small input", "Large input", "Peak memory", "In the networks")
}

func printTable(rows [][]string, headings ...string) {
	if len(rows) == 0 {
		return
	}
	fmt.Println()
	rule := slices.Repeat([]string{"---"}, len(headings))
	for _, cells := range append([][]string{headings, rule}, rows...) {
		fmt.Println("|", strings.Join(cells, " | "), "|")
	}
}

func (b *bench) serverRows() (rows [][]string) {
	for _, name := range []string{
		capacity, medianLatency, ninthLatency, promptRuns, streamRate, eventRate, calmRate, multiStreamRate,
		slowCameras, loneCamera, explainedCamera, cameraMemory, startUp, pythonFrame, pythonCrowd,
	} {
		if r, measured := b.figures[name]; measured {
			rows = append(rows, []string{name, r.value(), r.megabytes()})
		}
	}
	return rows
}

// comparisons leaves out the ratios that lack a side.
func comparisons(ratios []ratio) (rows [][]string) {
	for _, r := range ratios {
		if r.measured() {
			rows = append(rows, []string{"`" + r.name + "`", r.meaning, r.over.value(), r.under.value(), rounded(r.value())})
		}
	}
	return rows
}

// addInterface gives a call or a command its line in the table, and returns the name of its row for an input's size.
func (b *bench) addInterface(name string, size size) string {
	if !slices.Contains(b.interfaces, name) {
		b.interfaces = append(b.interfaces, name)
	}
	return name + ", " + size.name
}

func (b *bench) interfaceRows() (rows [][]string) {
	for _, name := range b.interfaces {
		least, most := b.figures[name+", "+small.name], b.figures[name+", "+large.name]
		rows = append(rows, []string{name, least.value(), most.value(), most.megabytes(), most.modelShare()})
	}
	return rows
}

func (r row) value() string {
	if r.unit == "" {
		return ""
	}
	return rounded(r.rate) + " " + r.unit
}

func (u usage) megabytes() string {
	if u.memory == 0 {
		return ""
	}
	return rounded(u.memory/1e6) + " MB"
}

func (u usage) modelShare() string {
	if u.sampled < leastSamples {
		return ""
	}
	return fmt.Sprintf("%.0f%%", 100*u.inModel/u.sampled)
}

// rounded keeps three significant digits, and groups the thousands.
func rounded(value float64) string {
	value, _ = strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64) // It is a number.
	return message.NewPrinter(language.English).Sprint(number.Decimal(value))
}
