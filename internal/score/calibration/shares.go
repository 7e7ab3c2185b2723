package calibration

// GlobalShare is the part of some observations' evidence that is owed to the whole body's movement and size,
// and not to limbs and posture. ofMovement is that part of the joints' movement, which decides for
// what either can cause: the model's error, the velocity and the growth.
func (c *Camera) GlobalShare(observations []Observation, ofMovement float32) float32 {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	var global, total float32
	for n := range observations {
		o := &observations[n]
		for i := range factors {
			f, share := &factors[i], ofMovement
			if f.weigh == nil || !c.serving.factors[i].known {
				continue
			}
			if f.globalShare != nil {
				share = f.globalShare(c.serving.factors[i].density.distanceShares(f.point(o)), ofMovement)
			}
			evidence := f.weigh(c.serving.factorRarity(i, o))
			global += share * evidence
			total += evidence
		}
	}
	if total == 0 {
		return ofMovement
	}
	return min(global/total, 1)
}

// Part is the evidence that one factor gave.
type Part struct {
	Factor   string
	Evidence float32
}

// Parts sums each scored factor's evidence over some observations.
func (c *Camera) Parts(observations []Observation) (parts []Part) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for i := range factors {
		if factors[i].weigh == nil {
			continue
		}
		part := Part{Factor: factors[i].name}
		for n := range observations {
			part.Evidence += c.serving.factorEvidence(i, &observations[n])
		}
		parts = append(parts, part)
	}
	return parts
}
