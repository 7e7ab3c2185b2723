// Package reply turns the pipeline's results and errors into the API's messages and statuses.
package reply

import (
	"errors"
	"fmt"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"

	"github.com/skelwatch/skelwatch/pose"
	"github.com/skelwatch/skelwatch/server/internal/memory"
)

// Invalid is INVALID_ARGUMENT for a fault in the request's field, which may be empty.
// A *pose.FieldError names a part of that field.
func Invalid(field string, err error) error {
	field, cause := locate(field, err)
	violation := &errdetails.BadRequest_FieldViolation{Field: field, Description: cause}
	detail := &errdetails.BadRequest{FieldViolations: []*errdetails.BadRequest_FieldViolation{violation}}
	return detailed(codes.InvalidArgument, field+": "+cause, detail)
}

// Exhausted is RESOURCE_EXHAUSTED for the limit that the named setting sets.
func Exhausted(setting string, limit any) error {
	cause := fmt.Sprintf("this would pass the server's limit of %v (--%s)", limit, setting)
	violation := &errdetails.QuotaFailure_Violation{Subject: setting, Description: cause}
	detail := &errdetails.QuotaFailure{Violations: []*errdetails.QuotaFailure_Violation{violation}}
	return detailed(codes.ResourceExhausted, cause, detail)
}

// OutOfMemory is RESOURCE_EXHAUSTED for work that the budget has no room for.
func OutOfMemory(budget *memory.Budget) error {
	return Exhausted("memory-mb", fmt.Sprintf("%d MiB of memory", budget.Limit()>>20))
}

func locate(field string, err error) (path, cause string) {
	fault, ok := errors.AsType[*pose.FieldError](err)
	switch {
	case !ok:
		return field, err.Error()
	case field == "":
		return fault.Field, fault.Cause
	}
	return field + "." + fault.Field, fault.Cause
}

func detailed(code codes.Code, message string, detail protoadapt.MessageV1) error {
	bare := status.New(code, message)
	if full, err := bare.WithDetails(detail); err == nil {
		return full.Err()
	}
	return bare.Err()
}
