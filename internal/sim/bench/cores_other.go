//go:build !linux

package main

func usableCores() []int { return nil }
