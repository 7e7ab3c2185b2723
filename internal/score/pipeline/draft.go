package pipeline

import "github.com/skelwatch/skelwatch/internal/score/network"

// Draft is an explanation whose run of the model is put off, because it may never be wanted: an event sets many
// peaks, and only the latest is told of. The zero value has no explanation.
type Draft struct {
	explanation *Explanation
	// scorer is nil unless the explanation is unfinished.
	scorer *Scorer
	view   view
	rows   network.Rows
}

// Begin replaces the draft with that of one detection. It keeps nothing that the stream will change.
func (d *Draft) Begin(r *Result, detection int) {
	person, c := &r.People[detection], r.live
	d.explanation = person.Explanation
	d.scorer = nil
	if c == nil || person.Explanation != nil || !person.Scored {
		return
	}
	d.explanation = c.beginExplanation(detection)
	d.scorer = c.scorer
	d.view = c.measurer.view
	d.rows.Copy(c.measurer.tracks[c.measurements[detection].slot].mped)
}

// Finish returns what Result.Explain would have returned when the draft began.
func (d *Draft) Finish() *Explanation {
	if d.scorer != nil {
		var expectation network.Expectation
		w := d.scorer.borrowWorker()
		w.explain(d.scorer.model, &d.rows, &expectation)
		w.run()
		d.scorer.returnWorker(w)
		d.explanation.setExpected(&expectation, d.view)
		d.scorer = nil
	}
	return d.explanation
}
