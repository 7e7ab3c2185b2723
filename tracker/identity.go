package tracker

// Identities measures how well the tracks of one video keep to the true ids. The zero value is ready.
type Identities struct {
	people  []person
	rows    map[int64]int // of people, by true id
	columns map[int64]int // by track
	counts  Accuracy
}

type person struct {
	last  int64
	poses map[int]int // by column
}

// Accuracy holds counts that add up over videos.
type Accuracy struct {
	// Poses is the number of detections that have a true id.
	Poses int `json:"poses"`
	// Kept is how many of them got their person's track, under the best one-to-one pairing of people and tracks.
	Kept int `json:"kept"`
	// Switches is how often a person's track differed from the one they last had.
	Switches int `json:"switches"`
}

// IDF1 is the share of poses that kept their id, or 0 if there are none.
func (a Accuracy) IDF1() float64 { return float64(a.Kept) / float64(max(a.Poses, 1)) }

// Plus joins the counts of two videos.
func (a Accuracy) Plus(b Accuracy) Accuracy {
	return Accuracy{a.Poses + b.Poses, a.Kept + b.Kept, a.Switches + b.Switches}
}

// Add records, in order of time, the track that a pose was given. None counts as wrong.
func (m *Identities) Add(trueID, track int64) {
	m.counts.Poses++
	if track == None {
		return
	}
	if m.rows == nil {
		m.rows, m.columns = map[int64]int{}, map[int64]int{}
	}
	row := number(m.rows, trueID)
	if row == len(m.people) {
		m.people = append(m.people, person{track, map[int]int{}})
	}
	p := &m.people[row]
	if p.last != track {
		m.counts.Switches++
	}
	p.last = track
	p.poses[number(m.columns, track)]++
}

// Accuracy sums up the poses added so far.
func (m *Identities) Accuracy() Accuracy {
	var pairs []Pair
	for row, p := range m.people {
		for column, poses := range p.poses {
			pairs = append(pairs, Pair{row, column, -float64(poses)})
		}
	}
	counts := m.counts
	for _, pair := range new(Assigner).Assign(len(m.rows), len(m.columns), pairs, 0) {
		if pair != Unassigned {
			counts.Kept -= int(pairs[pair].Cost)
		}
	}
	return counts
}

// number counts ids from 0 in the order they first appear.
func number(numbers map[int64]int, id int64) int {
	n, known := numbers[id]
	if !known {
		n = len(numbers)
		numbers[id] = n
	}
	return n
}
