package acts

// Act is something that the network recognises a person doing.
type Act int

// The acts.
const (
	Fall  Act = iota // going down without control, and the moment after landing
	Lying            // being on the ground, however one got there
	Fight            // exchanging blows with somebody within reach
	Run
	Ride // gliding without steps, as on a bicycle, a scooter or a skateboard
	// Count is the number of built-in acts. Those that a site has taught follow them.
	Count
)

var names = [Count]string{"fall", "lying", "fight", "run", "ride"}

// String is a built-in act's name in replies and files.
func (a Act) String() string { return names[a] }

// Probabilities holds one probability for each built-in Act, and then one for each TaughtAct.
// Acts do not exclude each other.
type Probabilities [Count + MaxTaught]float32

// Highest returns the highest probability of any act, built in or taught.
func (p *Probabilities) Highest() float32 {
	// It compares, because the max builtin pays for NaN handling.
	var highest float32
	for _, probability := range p {
		if probability > highest {
			highest = probability
		}
	}
	return highest
}

// Likeliest returns the built-in act with the highest probability.
func (p *Probabilities) Likeliest() (Act, float32) {
	best := Fall
	for act := range Count {
		if p[act] > p[best] {
			best = act
		}
	}
	return best, p[best]
}
