package numpy_test

import (
	"math"
	"testing"

	"github.com/skelwatch/skelwatch/internal/data/numpy"
)

func TestEveryTypeOfNumber(t *testing.T) {
	// The bytes are those of numpy.array(want, kind).tobytes().
	for kind, test := range map[string]struct {
		bytes string
		want  [2]float64
	}{
		"|b1": {"\x01\x00", [2]float64{1, 0}},
		"|i1": {"\xfe\x7f", [2]float64{-2, 127}},
		"<u2": {"\xff\xff\x02\x01", [2]float64{65535, 258}},
		">i4": {"\xff\xff\xff\xfd\x00\x00\x01\x00", [2]float64{-3, 256}},
		"<f2": {"\x00\xc1\xd1\x63", [2]float64{-2.5, 1000.5}},
		">f2": {"\x00\x01\x7c\x00", [2]float64{0x1p-24, math.Inf(1)}},
		"<f4": {"\x00\x00\xc0\x3f\x00\x00\x80\xbe", [2]float64{1.5, -0.25}},
	} {
		header := "{'descr': '" + kind + "', 'fortran_order': False, 'shape': (2,), }\n"
		array, err := numpy.Parse(
			[]byte(numpy.Magic + "\x01\x00" + string([]byte{byte(len(header)), 0}) + header + test.bytes),
		)
		if err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		if got := [2]float64{array.At(0), array.At(1)}; got != test.want {
			t.Errorf("%s: %v, want %v", kind, got, test.want)
		}
	}
}
