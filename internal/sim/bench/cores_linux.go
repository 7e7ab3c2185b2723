package main

import (
	"os/exec"

	"golang.org/x/sys/unix"
)

// usableCores returns up to two cores that programs can be pinned to.
func usableCores() (cores []int) {
	var allowed unix.CPUSet
	if _, err := exec.LookPath("taskset"); err != nil || unix.SchedGetaffinity(0, &allowed) != nil {
		return nil
	}
	for core := 0; len(cores) < min(2, allowed.Count()); core++ {
		if allowed.IsSet(core) {
			cores = append(cores, core)
		}
	}
	return cores
}
