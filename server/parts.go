package server

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Size alone is no bound on a message's memory: an empty frame or detection takes two bytes to send and a hundred
// to hold. So a limit on size also allows only one such part for every bytesPerPart. A COCO-17 detection takes 210.
const (
	bytesPerPart = 64
	partsPerMiB  = 1 << 20 / bytesPerPart
	// bytesPerPerson has room for a whole-body skeleton of 200 joints with optical flow.
	bytesPerPerson = 4 << 10
)

// countParts counts the fields of an encoded message and of those within it, as far as it is well formed.
// Numbers are left out: they take little more room decoded.
func countParts(data []byte, message protoreflect.MessageDescriptor) (parts int) {
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			break
		}
		if field := message.Fields().ByNumber(number); field != nil && kind == protowire.BytesType {
			switch field.Kind() {
			case protoreflect.MessageKind:
				_, _, tag := protowire.ConsumeTag(data)
				inner, _ := protowire.ConsumeBytes(data[tag:])
				parts += 1 + countParts(inner, field.Message())
			case protoreflect.StringKind:
				parts++
			}
		}
		data = data[size:]
	}
	return parts
}
