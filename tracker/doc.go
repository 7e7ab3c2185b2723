// Package tracker follows people from frame to frame by their skeletons alone.
//
// Lengths are measured in body heights and time in seconds, so a Tracker needs
// neither the camera's resolution nor its frame rate.
//
// # A track's life
//
// A confident detection that fits no track, and is no second skeleton of somebody
// else in its frame, starts a track and gets its id at once. In each later frame the
// track is moved to where its speed and the camera's motion should have taken it, and
// nearby detections are priced by position, direction, box overlap and the likeness of
// their joints. An [Assigner] picks the cheapest pairing of the whole frame.
//
// A track that gets no detection coasts, less and less sure of its place, and ends
// after [Config].MaxGap. When a pairing could nearly as well have been another, the id
// is kept but the [Label] says Fresh, so that nothing is computed across what may be
// two people.
package tracker
