package main

import (
	"os"
	"runtime"
)

// allowTwoThreads keeps frames from waiting for the disk on a single core. Go takes up to 20 ms to notice that a
// thread is blocked in a system call, and meanwhile runs nothing in its place, so with only one thread each synced
// write of an event would stop all scoring. A GOMAXPROCS variable stays in force.
func allowTwoThreads() {
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) == 1 {
		runtime.GOMAXPROCS(2)
	}
}
