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
	// Count is the number of acts.
	Count
)

var names = [Count]string{"fall", "lying", "fight", "run", "ride"}

// String is the act's name in replies and files.
func (a Act) String() string { return names[a] }

// Probabilities holds one probability for each Act. Acts do not exclude each other.
type Probabilities [Count]float32

// Likeliest returns the act with the highest probability.
func (p *Probabilities) Likeliest() (Act, float32) {
	best := Fall
	for act := range Count {
		if p[act] > p[best] {
			best = act
		}
	}
	return best, p[best]
}
