// Package systemtest tests the built programs from outside, as real processes on loopback, beside the
// real programs that they are deployed with. Run it with `.ci/run install integration`.
package systemtest
