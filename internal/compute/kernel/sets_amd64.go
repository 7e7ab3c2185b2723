//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

func supportedAssembly() []*Set {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return nil
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ:
		return []*Set{avx512, avx2}
	default:
		return []*Set{avx2}
	}
}

var avx2 = &Set{Name: "avx2", Width: 8, simd: &assembly{
	dense:    [...]denseStrip{dense1AVX2, dense2AVX2, dense3AVX2},
	outer:    [...]func(out, x, y *float32, columns, stride int){outer1AVX2, outer2AVX2, outer3AVX2},
	listRows: [...]func(entries *uint64, tile *float32, rows int, step uint64) int{listRows1AVX2, listRows2AVX2, listRows3AVX2},
	elementwise: [...]func(out, a, b, c *float32, bytes int){
		Sum:             sumAVX2,
		Product:         productAVX2,
		Blend:           blendAVX2,
		Squash:          tanhAVX2,
		TimesDifference: timesDifferenceAVX2,
		TimesRest:       timesRestAVX2,
		ReLUGradient:    reluGradientAVX2,
		GateGradient:    gateGradientAVX2,
		TanhGradient:    tanhGradientAVX2,
	},
	stepError:         stepErrorAVX2,
	stepErrorGradient: stepErrorGradientAVX2,
	gather:            gatherAVX2,
}}

var avx512 = &Set{Name: "avx512", Width: 16, simd: &assembly{
	dense:    [...]denseStrip{dense1AVX512, dense2AVX512, dense3AVX512},
	outer:    [...]func(out, x, y *float32, columns, stride int){outer1AVX512, outer2AVX512, outer3AVX512},
	listRows: [...]func(entries *uint64, tile *float32, rows int, step uint64) int{listRows1AVX512, listRows2AVX512, listRows3AVX512},
	elementwise: [...]func(out, a, b, c *float32, bytes int){
		Sum:             sumAVX512,
		Product:         productAVX512,
		Blend:           blendAVX512,
		Squash:          tanhAVX512,
		TimesDifference: timesDifferenceAVX512,
		TimesRest:       timesRestAVX512,
		ReLUGradient:    reluGradientAVX512,
		GateGradient:    gateGradientAVX512,
		TanhGradient:    tanhGradientAVX512,
	},
	stepError:         stepErrorAVX512,
	stepErrorGradient: stepErrorGradientAVX512,
	gather:            gatherAVX2,
}}
