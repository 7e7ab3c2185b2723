package kernel

import (
	"log/slog"
	"reflect"
	"strings"
	"testing"
)

func TestEverySetPassesTheSelfCheck(t *testing.T) {
	for _, set := range sets {
		if err := set.selfCheck(); err != nil {
			t.Error(err)
		}
	}
	if Current() != sets[0] {
		t.Errorf("the default is %s, not %s", Current().Name, sets[0].Name)
	}
}

// functionsOf returns each function of the assembly, so that it can be replaced.
// It goes by reflection, so that a new function cannot be forgotten.
func functionsOf(a *assembly) (functions []reflect.Value) {
	add := func(value reflect.Value) {
		if value.Kind() == reflect.Func && !value.IsNil() {
			functions = append(functions, reflect.NewAt(value.Type(), value.Addr().UnsafePointer()).Elem())
		}
	}
	for _, field := range reflect.ValueOf(a).Elem().Fields() {
		add(field)
		if field.Kind() == reflect.Array {
			for i := range field.Len() {
				add(field.Index(i))
			}
		}
	}
	return functions
}

// withFault returns a copy of the set, in which one function's first float is off by 0.01, or its count by 1.
func withFault(set *Set, function int) *Set {
	simd := *set.simd
	correct := functionsOf(set.simd)[function]
	functionsOf(&simd)[function].Set(reflect.MakeFunc(correct.Type(), func(arguments []reflect.Value) []reflect.Value {
		results := correct.Call(arguments)
		if len(results) > 0 {
			return []reflect.Value{reflect.ValueOf(int(results[0].Int()) - 1)}
		}
		*arguments[0].Interface().(*float32) += 0.01
		return nil
	}))
	return &Set{Name: "faulty", Width: set.Width, simd: &simd}
}

func TestAFaultInAnyFunctionFallsBackToTheNextSet(t *testing.T) {
	if len(sets) == 1 {
		t.Skip("this processor runs no assembly")
	}
	for _, set := range sets[:len(sets)-1] {
		functions := functionsOf(set.simd)
		if len(functions) < int(formulaCount) {
			t.Fatalf("%s: found only %d functions", set.Name, len(functions))
		}
		for i := range functions {
			var log strings.Builder
			got := firstCorrect([]*Set{withFault(set, i), set, plainGo}, slog.New(slog.NewTextHandler(&log, nil)))
			if got != set || !strings.Contains(log.String(), "kernel faulty disagrees") {
				t.Errorf("%s, with a fault in function %d: chose %s, and logged %q", set.Name, i, got.Name, log.String())
			}
		}
	}
}

func BenchmarkSelfCheck(b *testing.B) {
	for b.Loop() {
		if err := sets[0].selfCheck(); err != nil {
			b.Fatal(err)
		}
	}
}
