package intake

import (
	"slices"
	"time"
)

// slotState is what is remembered of the person in a slot.
type slotState struct {
	// unseenFor is the time between the last two frames that had the person.
	seenAt, unseenFor time.Duration
	// last is kept only for the sender's tracks.
	last      lastSeen
	stillness stillness
}

// slotTable maps tracks to small indexes, so that later stages keep their state in slices.
type slotTable struct {
	// keys says whose each slot is. A scan of it beats a map at these sizes, and never allocates.
	keys   []trackKey
	states []slotState
	free   []int
}

// assignSlots finds each person's slot. People who have one go first, so that no newcomer takes it.
func (in *Intake) assignSlots() {
	slots, people, now := &in.slots, in.frame.People, in.frame.At
	// A speed measured by a guessed clock could make a walker a runner, so nobody is followed until it has settled.
	maxGap, settling := in.pace.maxGap(), in.clock.Settling()
	for slot, key := range slots.keys {
		if key != vacant && (settling || now-slots.states[slot].seenAt > maxGap) {
			in.release(slot)
		}
	}
	// If a pause may lie before this frame, it must not continue a track. If none does, the track goes on after it.
	if settling || in.clock.InDoubt() {
		return
	}
	for i, key := range in.keys {
		if key == vacant {
			continue
		}
		if slot := slices.Index(slots.keys, key); slot >= 0 {
			people[i].Slot = slot
			state := &slots.states[slot]
			state.unseenFor = now - state.seenAt
			state.seenAt = now
		}
	}
	for i, key := range in.keys {
		if key == vacant || people[i].Slot != NoSlot {
			continue
		}
		slot := in.takeFreeSlot()
		slots.keys[slot] = key
		slots.states[slot] = slotState{seenAt: now}
		people[i].Slot = slot
		people[i].Fresh = true
	}
}

// takeFreeSlot returns a slot for a newcomer. At the limit, that is the one of whoever was unseen the longest.
func (in *Intake) takeFreeSlot() int {
	slots := &in.slots
	if len(slots.free) == 0 && len(slots.keys) < in.config.MaxTracks {
		slots.keys = append(slots.keys, vacant)
		slots.states = append(slots.states, slotState{})
		return len(slots.keys) - 1
	}
	if len(slots.free) == 0 {
		oldest := 0
		for slot := range slots.states {
			if slots.states[slot].seenAt < slots.states[oldest].seenAt {
				oldest = slot
			}
		}
		in.release(oldest)
	}
	last := len(slots.free) - 1
	slot := slots.free[last]
	slots.free = slots.free[:last]
	return slot
}

func (in *Intake) release(slot int) {
	in.slots.keys[slot] = vacant
	in.slots.free = append(in.slots.free, slot)
	in.static.rememberLost(&in.slots.states[slot].stillness, in.frame.At)
}
